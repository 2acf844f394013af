from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ud_research.inference.boundaries import decode_words, gap_labels
from ud_research.inference.doc import Doc
from ud_research.inference.task import ALL_CHANGES, Task
from ud_research.inputs.features import FeatureTable, count_hashes, gap_hashes
from ud_research.inputs.featurizer import Text, passage_ends
from ud_research.inputs.gold import Gold, GoldBatches
from ud_research.options import NOT_NEGATIVE, POSITIVE, SHARE, option


@dataclass
class WordBoundaries(Task):
    kind = "words"
    module = "ud_research.tasks.words.module:Module"
    survives = ALL_CHANGES
    writes = ("words",)

    width: int = option(32, POSITIVE)  # of the layer that scores the gap after each character
    max_features: int = option(40_000, NOT_NEGATIVE)  # character n-grams with a vector of their own
    feature_dropout: float = option(0.3, SHARE)

    def learn(self, data: GoldBatches) -> None:
        counts = count_hashes(np.zeros(0, np.int64))
        for gold in data:
            counts += count_hashes(gap_hashes(*gold.text, np.flatnonzero(gold.text.normalized.visible)))
        known = FeatureTable(self.learnt.get("features", ()))
        self.learnt["features"] = known.extended(counts, 2, self.max_features).hashes

    @cached_property
    def features(self) -> FeatureTable:
        return FeatureTable(self.learnt["features"])

    def inputs(self, text: Text) -> Sequence[NDArray[np.int64]]:
        """For the gap after each visible character: its piece, the next character's piece, and its features."""
        normalized, pieces = text
        characters = np.flatnonzero(normalized.visible)
        following = np.append(characters[1:], characters[-1])
        closes = passage_ends(normalized, characters)
        following[closes] = characters[closes]
        features = self.features(gap_hashes(normalized, pieces, characters))
        return pieces.last[characters], pieces.first[following], features

    def targets(self, gold: Gold) -> Any:
        return self.inputs(gold.text), gap_labels(gold.text.normalized, gold.words, gold.featurizer.vocabulary)

    def predict(self, doc: Doc) -> None:
        if not doc.has_words:
            scores = doc.score("gaps", doc.pieces, *self.inputs(doc.text))
            doc.set_words(decode_words(doc.normalized, scores, doc.featurizer.vocabulary, doc.forced))

    @classmethod
    def from_format_1(cls, model: Mapping[str, Any], vocabulary: Mapping[str, Any]) -> dict[str, Task]:
        options = {name: model["network"]["segmenter"][name] for name in ("width", "max_features", "feature_dropout")}
        return {"words": cls(**options).knowing({"features": vocabulary["gap_features"]})}
