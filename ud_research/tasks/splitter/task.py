"""The labels count down to each sentence's end."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ud_research.inference.doc import Doc, Vectors
from ud_research.inference.task import Task
from ud_research.inputs.gold import Gold
from ud_research.inputs.words import YES
from ud_research.tasks.labellers.task import Labeller, Numbers, units

_LABELS = ("B", "M", "E3", "E2", "E", "S")
_B, _M, _E3, _E2, _E, _S = range(6)


@dataclass
class Splitter(Labeller):
    kind = "splitter"
    reads, writes = ("words",), ("sentences",)

    @property
    def piece_labels(self) -> list[str]:
        return list(_LABELS)

    def piece_targets(self, gold: Gold) -> Numbers:
        _, before, after = units(gold.text, gold.words.first[gold.words.opens_sentence == YES])
        return np.select([(before == 0) & (after == 0), before == 0], [_S, _B], _E - np.minimum(after, 3))

    def predict(self, doc: Doc) -> None:
        """A word's log odds of starting a sentence are the mean of what its first piece and the piece before it say."""
        if doc.undecided.any():
            logits, first = doc.score_pieces(self.kind), doc.text.pieces.first[doc.words.first]
            doc.start_odds = (_odds(logits, [_B, _S])[first] + _odds(logits, [_E, _S])[first - 1]) / 2

    @classmethod
    def from_format_1(cls, model: Mapping[str, Any], vocabulary: Mapping[str, Any]) -> dict[str, Task]:
        return {cls.kind: cls(enabled=True)} if model["settings"].get("splitter") else {}


def _odds(logits: Vectors, labels: list[int]) -> Vectors:
    chosen = np.isin(np.arange(len(_LABELS)), labels)
    return np.logaddexp.reduce(logits[:, chosen], axis=1) - np.logaddexp.reduce(logits[:, ~chosen], axis=1)
