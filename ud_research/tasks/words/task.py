from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ud_research.inference.boundaries import decode_words, gap_labels
from ud_research.inference.doc import Doc
from ud_research.inference.task import ALL_CHANGES, Task
from ud_research.inputs.features import GAP_FEATURES, FeatureTable, count_hashes, gap_hashes
from ud_research.inputs.featurizer import Text, passage_ends
from ud_research.inputs.gold import Gold, GoldBatches
from ud_research.options import NOT_NEGATIVE, POSITIVE, PROBABILITY, SHARE, option
from ud_research.tasks.words.lexicon import LEXICON_FEATURES, Lexicon, known_words


@dataclass
class WordBoundaries(Task):
    kind = "words"
    module = "ud_research.tasks.words.module:Module"
    survives = ALL_CHANGES
    writes = ("words",)

    width: int = option(32, POSITIVE)  # of the layer that scores the gap after each character
    max_features: int = option(40_000, NOT_NEGATIVE)  # character n-grams with a vector of their own
    feature_dropout: float = option(0.3, SHARE)
    # Known words inside a token count too, if more than this share of the words are cut off one.
    lexicon: float = option(0.02, PROBABILITY)

    def learn(self, data: GoldBatches) -> None:
        if self.has_lexicon or ("features" not in self.learnt and _cut_share(data) > self.lexicon):
            self.learnt["lexicon"] = known_words(data, self.learnt.get("lexicon", {}))
        counts = count_hashes(np.zeros(0, np.int64))
        for gold in data:
            counts += count_hashes(self._hashes(gold.text, np.flatnonzero(gold.normalized.visible), is_training=True))
        known = FeatureTable(self.learnt.get("features", ()))
        self.learnt["features"] = known.extended(counts, 2, self.max_features).hashes

    @cached_property
    def features(self) -> FeatureTable:
        return FeatureTable(self.learnt["features"])

    @property
    def has_lexicon(self) -> bool:
        return "lexicon" in self.learnt

    @property
    def feature_count(self) -> int:
        return GAP_FEATURES + LEXICON_FEATURES * self.has_lexicon

    @cached_property
    def _lexicons(self) -> list[Lexicon]:
        """For parsing, and for training."""
        return [Lexicon(self.learnt["lexicon"], with_rare) for with_rare in (True, False)]

    def _hashes(self, text: Text, characters: NDArray[np.int64], is_training: bool) -> NDArray[np.int64]:
        hashes = gap_hashes(*text, characters)
        if not self.has_lexicon:
            return hashes
        return np.concatenate([hashes, self._lexicons[is_training].hashes(text.normalized, characters)], axis=1)

    def inputs(self, text: Text, is_training: bool = False) -> Sequence[NDArray[np.int64]]:
        """For the gap after each visible character: its piece, the next character's piece, and its features."""
        normalized, pieces = text
        characters = np.flatnonzero(normalized.visible)
        following = np.append(characters[1:], characters[-1])
        closes = passage_ends(normalized, characters)
        following[closes] = characters[closes]
        features = self.features(self._hashes(text, characters, is_training))
        return pieces.last[characters], pieces.first[following], features

    def targets(self, gold: Gold) -> Any:
        labels = gap_labels(gold.normalized, gold.words, gold.featurizer.vocabulary)
        return self.inputs(gold.text, is_training=True), labels

    def predict(self, doc: Doc) -> None:
        if not doc.has_words:
            scores = doc.score("gaps", doc.pieces, *self.inputs(doc.text))
            doc.set_words(decode_words(doc.normalized, scores, doc.featurizer.vocabulary, doc.forced))

    @classmethod
    def from_format_1(cls, model: Mapping[str, Any], vocabulary: Mapping[str, Any]) -> dict[str, Task]:
        options = {name: model["network"]["segmenter"][name] for name in ("width", "max_features", "feature_dropout")}
        return {"words": cls(**options).knowing({"features": vocabulary["gap_features"]})}


def _cut_share(data: GoldBatches) -> float:
    cut, total = np.sum([(gold.words.cuts, len(gold.words.forms)) for gold in data], axis=0)
    return float(cut / total)
