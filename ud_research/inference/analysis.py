"""From the network's scores to words, tags, sentences and trees, for one batch of passages."""

import unicodedata
from functools import cached_property
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from ud_research.decoding.joint import span_offsets
from ud_research.decoding.probability import probability_of
from ud_research.inference.boundaries import decode_words
from ud_research.inference.labelling import splitter_starts, tagger_gap_scores, tagger_upos
from ud_research.inference.state import Annotation, Scorer, State, Trees, Vectors, starts_at
from ud_research.inputs.featurizer import Featurizer
from ud_research.inputs.windows import stitch
from ud_research.inputs.words import NO, UNKNOWN, YES, Words
from ud_research.tokenization.normalization import NormalizedText


class Analysis:
    """`parser` is a module of `pipeline.parsers`, or None for a model without trees."""

    def __init__(
        self, featurizer: Featurizer, score: Scorer, parser: ModuleType | None, normalized: NormalizedText
    ) -> None:
        self._featurizer, self._score, self._parser = featurizer, score, parser
        self._vocabulary, self._settings = featurizer.vocabulary, featurizer.settings
        self._text = featurizer.text(normalized)
        self._inputs = featurizer.pieces(self._text)
        self._pieces = self._on_pieces("encoder")
        self._piece_tags: NDArray[np.int64] | None = None

    def _on_pieces(self, part: str) -> Vectors:
        return stitch([self._score(part, ids, mask) for ids, mask in self._inputs.groups], self._inputs.keep)

    @cached_property
    def _tagger_logits(self) -> Vectors:
        return self._on_pieces("tagger")

    def find_words(self, forced: NDArray[np.int64]) -> Words:
        if self._vocabulary.token_tags:
            scores, self._piece_tags = tagger_gap_scores(self._text, self._tagger_logits, self._vocabulary)
        else:
            scores = self._score("gaps", self._pieces, *self._featurizer.gaps(self._text))
        return decode_words(self._text.normalized, scores, self._vocabulary, forced)

    def settle_sentences(self, words: Words, evidence: Vectors) -> None:
        """Decide the sentences of the passages that have any `evidence`, which adds to the log odds of a start."""
        state = self._state(words, with_confidence=False)
        offsets, starts = self._spans(state, evidence)
        is_start = self._trees(state, offsets, starts).is_start if self._settings.uncertain else starts_at(offsets)
        suggested = np.repeat(np.logical_or.reduceat(evidence != 0, words.offsets[:-1]), np.diff(words.offsets))
        words.opens_sentence[suggested] = np.where(is_start, YES, NO)[suggested]

    def refine_words(self, words: Words, forced: NDArray[np.int64], with_confidence: bool) -> Words:
        """The parser's own words, if it is one that finds them."""
        if not self._parser or not hasattr(self._parser, "find_words"):
            return words
        state = self._state(words, with_confidence)
        self._piece_tags = None
        return self._parser.find_words(state, self._spans(state)[0], forced)

    def annotate(self, words: Words, typed_forms: list[str], with_confidence: bool) -> Annotation:
        """What the user gives comes first, then the parser's own tags, the tagger's, and the heads'."""
        state = self._state(words, with_confidence)
        columns = {column: self._tags(column, state) for column in ("upos", "xpos", "feats")}
        if self._vocabulary.token_tags:
            upos, sureness = tagger_upos(self._text, words, self._tagger_logits, self._piece_tags, self._vocabulary)
            columns["upos"] = _overlaid("upos", upos, columns["upos"])
            if state.confidence is not None:
                state.confidence["upos"] = np.where(np.array(upos) == "_", state.confidence["upos"], sureness)
        state.upos = _overlaid("upos", words.tags.get("upos"), columns["upos"])
        trees = self._trees(state, *self._spans(state))
        for source in (trees.tags or {}, words.tags):
            columns = {column: _overlaid(column, source.get(column), values) for column, values in columns.items()}
        if state.confidence and "upos" in state.confidence and "upos" in words.tags:
            state.confidence["upos"][np.array(words.tags["upos"]) != "_"] = 1
        lemmas = _overlaid("lemma", words.tags.get("lemma"), self._lemmas(state, typed_forms, columns["upos"]))
        upos, xpos, feats = columns.values()
        return Annotation(trees.is_start, lemmas, upos, xpos, feats, trees.heads, trees.relations, state.confidence)

    def _state(self, words: Words, with_confidence: bool) -> State:
        # A known sentence is parsed better alone than between its neighbours.
        inputs, pieces = self._featurizer.words(self._text, words, words.known_offsets), self._pieces
        outputs = [self._score("words", pieces[first], pieces[last], *rest) for first, last, *rest in inputs.groups]
        vectors = stitch(outputs, inputs.keep)
        return State(
            self._featurizer, self._score, self._text, pieces, words, vectors, [], {} if with_confidence else None
        )

    def _tags(self, column: str, state: State) -> list[str]:
        if not (labels := self._vocabulary.labels.get(column)):
            return ["_"] * len(state.vectors)
        scores = self._score(column, state.vectors)
        best = scores.argmax(axis=1)
        if state.confidence is not None and column == "upos":
            state.confidence[column] = probability_of(scores, best)
        return [labels[number] for number in best.tolist()]

    def _lemmas(self, state: State, typed_forms: list[str], upos: list[str]) -> list[str]:
        """From the lexicon if it has the form with that tag, or else by the best edit that fits."""
        edits, lexicon = self._vocabulary.edits, self._vocabulary.lexicon
        if not edits:
            return ["_"] * len(upos)
        empty: dict[str, str] = {}
        lemmas = [lexicon.get(tag, empty).get(form, "") for form, tag in zip(state.words.forms, upos, strict=True)]
        if unseen := [index for index, lemma in enumerate(lemmas) if not lemma]:
            scores = self._score("lemma", state.vectors[unseen])
            for index, row, best in zip(unseen, scores, scores.argmax(axis=1).tolist(), strict=True):
                form = unicodedata.normalize("NFC", typed_forms[index])
                while not (lemma := edits[best].apply(form)):  # edit 0 copies the form, so this ends
                    row[best] = -np.inf
                    best = int(row.argmax())
                lemmas[index] = unicodedata.normalize("NFC", lemma)
        return lemmas

    def _spans(self, state: State, evidence: Vectors | float = 0.0) -> tuple[NDArray[np.int64], Vectors]:
        """The edges of the spans between certain sentence starts, and the scores of the uncertain ones."""
        words, settings = state.words, self._settings
        undecided = (words.opens_sentence == UNKNOWN) & words.opens_token
        starts = np.where(words.opens_sentence == YES, np.inf, -np.inf).astype(np.float32)
        if undecided.any():
            if settings.splitter:
                odds = splitter_starts(self._text, words, self._on_pieces("splitter"))
            else:
                odds = self._score("starts", state.vectors)[:, 0]
            starts[undecided] = (odds + evidence)[undecided]
        uncertain = settings.uncertain if self._parser else 0.0
        weighted = np.where(starts > -uncertain, starts * np.float32(settings.start_weight), np.float32(-np.inf))
        return span_offsets(starts, undecided, uncertain), weighted

    def _trees(self, state: State, offsets: NDArray[np.int64], starts: Vectors) -> Trees:
        if self._parser:
            return self._parser.parse(state, offsets, starts)
        return Trees(starts_at(offsets), [None] * len(starts), ["_"] * len(starts))


def _overlaid(column: str, preferred: list[str] | None, others: list[str]) -> list[str]:
    """`preferred`, filled in where it is `_`, except in FEATS, where `_` is a value."""
    if preferred is None or column == "feats":
        return preferred or others
    return [other if value == "_" else value for value, other in zip(preferred, others, strict=True)]
