"""One batch of text on its way through the tasks."""

from collections.abc import Callable, Sequence
from copy import copy
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ud_research.corpus.columns import is_optional
from ud_research.decoding.joint import span_offsets
from ud_research.decoding.trees import best_tree
from ud_research.inference.constraints.sentences import add_line_evidence, constrain_starts
from ud_research.inference.forms import typed_forms
from ud_research.inputs.featurizer import Featurizer, PieceInputs, Text
from ud_research.inputs.vocabulary import ROOT
from ud_research.inputs.windows import stitch
from ud_research.inputs.words import UNKNOWN, YES, Words
from ud_research.tokenization.normalization import NormalizedText

Vectors = NDArray[np.float32]
CONFIDENCES = ("upos", "head", "deprel")  # the columns whose probabilities are written out


class Scorer(Protocol):
    """Runs one named part of the network, in torch or in onnxruntime."""

    def __call__(self, part: str, *inputs: NDArray[Any]) -> Vectors: ...


class Doc:
    """Some passages, their words, and columns by name with one value for each word: `doc["upos"]`, `doc["misc:NER"]`.

    Whatever is written first stays, and what the user gives is written before any task runs.
    The encoder and the word layer run when their vectors are first asked for.
    """

    words: Words

    def __init__(
        self,
        featurizer: Featurizer,
        score: Scorer,
        normalized: NormalizedText,
        forced: NDArray[np.int64],
        with_confidence: bool,
    ) -> None:
        self.featurizer, self.score, self.normalized = featurizer, score, normalized
        self.forced = forced  # [character]: the kind of gap that must follow it, or FREE
        self.with_confidence = with_confidence
        self.has_words = self.words_are_given = False

    def set_words(self, words: Words, are_given: bool = False) -> None:
        """Begin anew with these words: only the columns that come with them stay."""
        self.words, self.has_words, self.words_are_given = words, True, are_given
        self.columns: dict[str, list[Any]] = dict(words.given)
        self.confidence: dict[str, NDArray[Any]] = {}
        self.has_given_arcs = "head" in words.given or "deprel" in words.given
        self.start_odds: Vectors | None = None  # [word]: the log odds that it starts a sentence
        self.evidence: Vectors | float = 0.0  # from outside the network, added to those
        self.uncertain, self.start_weight = 0.0, 1.0  # see `spans`
        for derived in ("vectors", "forms", "sentence_offsets"):
            vars(self).pop(derived, None)

    def trial(self) -> "Doc":
        """The same words and piece vectors, with nothing predicted."""
        _ = self.pieces
        other = copy(self)
        other.set_words(self.words, self.words_are_given)
        return other

    @cached_property
    def text(self) -> Text:
        return self.featurizer.text(self.normalized)

    @cached_property
    def _piece_inputs(self) -> PieceInputs:
        return self.featurizer.pieces(self.text)

    def score_pieces(self, part: str) -> Vectors:
        """`[piece, width]`, from a part that reads windows of ids as the encoder does."""
        groups, keep = self._piece_inputs
        return stitch([self.score(part, ids, mask) for ids, mask in groups], keep)

    @cached_property
    def pieces(self) -> Vectors:
        """`[piece, width]`"""
        return self.score_pieces("encoder")

    @cached_property
    def vectors(self) -> Vectors:
        """`[word, width]`. A known sentence is read alone, since it is parsed better so than between its neighbours."""
        groups, keep = self.featurizer.words(self.text, self.words, self.words.known_offsets)
        rows: Callable[[Any], Any] = partial(self.pieces.take, axis=0)
        return stitch([self.score("words", rows(first), rows(last), *rest) for first, last, *rest in groups], keep)

    @cached_property
    def forms(self) -> list[str]:
        """As typed, where `words.forms` has them as the model reads them."""
        return typed_forms(self.normalized, self.words)

    @property
    def undecided(self) -> NDArray[np.bool_]:
        """The words that may or may not start a sentence."""
        return (self.words.opens_sentence == UNKNOWN) & self.words.opens_token

    def _odds(self) -> Vectors:
        odds = np.where(self.words.opens_sentence == YES, np.inf, -np.inf).astype(np.float32)
        if self.start_odds is not None:
            undecided = self.undecided
            odds[undecided] = (self.start_odds + self.evidence)[undecided]
            if conventions := (vocabulary := self.featurizer.vocabulary).conventions:
                add_line_evidence(odds, self.normalized, self.words)
                if vocabulary.has_marks:
                    constrain_starts(odds, self.normalized, self.words, conventions, self.uncertain)
        return odds

    def spans(self) -> tuple[NDArray[np.int64], Vectors]:
        """For a parser that decides sentences with its trees, and then sets `sentence_offsets`.

        These are the offsets of the spans between sure starts, and a score for each start with log odds
        within ± `uncertain`.
        """
        odds = self._odds()
        scores = np.where(odds > -self.uncertain, odds * np.float32(self.start_weight), np.float32(-np.inf))
        return span_offsets(odds, self.undecided, self.uncertain), scores

    @cached_property
    def sentence_offsets(self) -> NDArray[np.int64]:
        """`[sentence + 1]`: where each one's words start."""
        return span_offsets(self._odds(), self.undecided, 0.0)

    @property
    def is_start(self) -> NDArray[np.bool_]:
        flags = np.zeros(len(self.words.forms), np.bool_)
        flags[self.sentence_offsets[:-1]] = True
        return flags

    def __getitem__(self, column: str) -> list[Any]:
        """`_` where there is no value yet. In `head`, which counts within the sentence, that is None."""
        return self.columns.get(column) or [None if column == "head" else "_"] * len(self.words.forms)

    def write(self, column: str, values: Sequence[Any], confidence: Callable[[], NDArray[Any]] | None = None) -> None:
        """Fill in the values that `column` lacks. `confidence` is called for their probabilities, if those are wanted.

        Given arcs stay, and the tree is the one around them that has the most of the heads in `values`.
        """
        old = self.columns.get(column)
        is_new: Any = old is None or [value in ("_", None) and not is_optional(column) for value in old]
        if column == "head" and self.has_given_arcs:
            values = self._around_given_arcs(values)
        elif old is not None:
            values = [new if chosen else kept for chosen, kept, new in zip(is_new, old, values, strict=True)]
        if column == "deprel" and ((root := self.featurizer.vocabulary.root) != ROOT or self.has_given_arcs):
            pairs = zip(self["head"], values, strict=True)
            values = [root if head == 0 else "dep" if head and value == ROOT else value for head, value in pairs]
        self.columns[column] = list(values)
        if confidence and self.with_confidence and column in CONFIDENCES:
            self.confidence[column] = np.where(is_new, confidence(), self.confidence.get(column, 1.0))

    def constrain(self, arcs: Vectors, first: int) -> None:
        """Make the given arcs win in `[dependent, head]`, the scores of the sentence that starts at word `first`."""
        given, own = self.words.given, slice(first, first + len(arcs))
        for row, relation in enumerate(given.get("deprel", [])[own]):
            if relation != "_":
                arcs[row, 0] += 1e4 if relation in (ROOT, self.featurizer.vocabulary.root) else -1e4
        for row, head in enumerate(given.get("head", [])[own]):
            if head is not None:
                arcs[row], arcs[row, head] = -1e9, 0

    def _around_given_arcs(self, heads: Sequence[int]) -> list[int]:
        result = []
        for first, end in pairwise(self.sentence_offsets.tolist()):
            places = np.arange(end - first + 1, dtype=np.float32)
            arcs = -abs(places[1:, None] - places) / len(places) ** 2  # of other heads, the nearest
            arcs[np.arange(end - first), heads[first:end]] = 1
            self.constrain(arcs, first)
            result += best_tree(arcs).tolist()
        return result
