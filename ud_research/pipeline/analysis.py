"""From the network's scores to words, tags, sentences and trees, for one batch of passages."""

import unicodedata
from collections.abc import Sequence
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ud_research.decoding.joint import decode_spans, span_edges
from ud_research.pipeline.boundaries import decode_words
from ud_research.pipeline.inputs import Featurizer, Text
from ud_research.pipeline.windows import plan_windows, stitch
from ud_research.pipeline.words import UNKNOWN, YES, Words

Vectors = NDArray[np.float32]


class Scorer(Protocol):
    """Runs one named part of the network. `Network.parts` lists the parts and their arguments."""

    def __call__(self, part: str, *inputs: NDArray[Any]) -> Vectors: ...


class Annotation(NamedTuple):
    """One entry for each word of the batch."""

    is_start: NDArray[np.bool_]
    lemma: list[str]
    upos: list[str]
    xpos: list[str]
    feats: list[str]
    head: Sequence[int | None]
    deprel: list[str]


class Analyser:
    def __init__(self, featurizer: Featurizer, score: Scorer) -> None:
        self.featurizer, self.score = featurizer, score
        self.vocabulary, self.settings = featurizer.vocabulary, featurizer.settings

    def encode(self, text: Text) -> Vectors:
        """`[piece, width]`"""
        inputs = self.featurizer.pieces(text)
        return stitch([self.score("encoder", ids, mask) for ids, mask in inputs.groups], inputs.keep)

    def find_words(self, text: Text, pieces: Vectors, breaks: NDArray[np.bool_] | None = None) -> Words:
        return decode_words(text.view, self.score("gaps", pieces, *self.featurizer.gaps(text)), self.vocabulary, breaks)

    def annotate(
        self, text: Text, pieces: Vectors, words: Words, typed_forms: list[str], evidence: Vectors | float = 0.0
    ) -> Annotation:
        """`evidence` is added to each word's log odds of starting a sentence."""
        inputs = self.featurizer.words(text, words)
        outputs = [self.score("words", pieces[first], pieces[last], *rest) for first, last, *rest in inputs.groups]
        vectors = stitch(outputs, inputs.keep)
        upos, xpos, feats = (
            self._given_or(words, column, self._tags(column, vectors)) for column in ("upos", "xpos", "feats")
        )
        lemmas = self._given_or(words, "lemma", self._lemmas(vectors, words.forms, typed_forms, upos))
        is_start, heads, relations = self._trees(vectors, words, evidence)
        return Annotation(is_start, lemmas, upos, xpos, feats, heads, relations)

    @staticmethod
    def _given_or(words: Words, column: str, predicted: list[str]) -> list[str]:
        """A kept column is filled in where it is `_`, except FEATS, where `_` is a value."""
        given = words.tags.get(column, predicted)
        if given is predicted or column == "feats":
            return given
        return [guess if value == "_" else value for value, guess in zip(given, predicted, strict=True)]

    def _tags(self, column: str, vectors: Vectors) -> list[str]:
        if labels := self.vocabulary.labels.get(column):
            return [labels[number] for number in self.score(column, vectors).argmax(axis=1).tolist()]
        return ["_"] * len(vectors)

    def _lemmas(self, vectors: Vectors, forms: list[str], typed_forms: list[str], upos: list[str]) -> list[str]:
        """From the lexicon if it has the form with that tag, or else by the best edit that fits."""
        edits, lexicon = self.vocabulary.edits, self.vocabulary.lexicon
        if not edits:
            return ["_"] * len(forms)
        empty: dict[str, str] = {}
        lemmas = [lexicon.get(tag, empty).get(form, "") for form, tag in zip(forms, upos, strict=True)]
        if unseen := [index for index, lemma in enumerate(lemmas) if not lemma]:
            scores = self.score("lemma", vectors[unseen])
            for index, row, best in zip(unseen, scores, scores.argmax(axis=1).tolist(), strict=True):
                form = unicodedata.normalize("NFC", typed_forms[index])
                while not (lemma := edits[best].apply(form)):  # edit 0 copies the form, so this ends
                    row[best] = -np.inf
                    best = int(row.argmax())
                lemmas[index] = lemma
        return lemmas

    def _trees(
        self, vectors: Vectors, words: Words, evidence: Vectors | float
    ) -> tuple[NDArray[np.bool_], Sequence[int | None], list[str]]:
        relations = self.vocabulary.labels.get("deprel")
        uncertain = self.settings.uncertain if relations else 0.0
        undecided = (words.starts == UNKNOWN) & words.opens_token
        starts = np.where(words.starts == YES, np.inf, -np.inf).astype(np.float32)
        if undecided.any():
            starts[undecided] = (self.score("starts", vectors)[:, 0] + evidence)[undecided]
        edges = span_edges(starts, undecided, uncertain)
        is_start = np.zeros(len(vectors), np.bool_)
        if not relations:
            is_start[edges[:-1]] = True
            return is_start, [None] * len(vectors), ["_"] * len(vectors)

        starts = np.where(starts > -uncertain, starts * np.float32(self.settings.start_weight), np.float32(-np.inf))
        heads = np.zeros(len(vectors), np.int64)
        for index, lengths in plan_windows(edges, self.featurizer.call_size).groups:
            decode_spans(self.score("arcs", vectors[index]), index[:, 0].copy(), lengths, starts, is_start, heads)
        places = np.arange(len(vectors))
        sentence_start = np.maximum.accumulate(places * is_start)
        scores = self.score("deprel", vectors, np.where(heads > 0, sentence_start + heads - 1, places))
        numbers = np.where(heads > 0, 1 + scores[:, 1:].argmax(axis=1), 0)
        return is_start, heads.tolist(), [relations[number] for number in numbers.tolist()]
