from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ud_research.inference.doc import Doc
from ud_research.inference.task import ALL_CHANGES, Task
from ud_research.inputs.gold import IGNORE, Gold
from ud_research.inputs.words import UNKNOWN
from ud_research.options import NOT_NEGATIVE, POSITIVE, option


@dataclass
class SentenceBoundaries(Task):
    kind = "sentences"
    module = "ud_research.tasks.sentences.module:Module"
    survives = ALL_CHANGES
    reads, writes = ("words",), ("sentences",)

    uncertain: float = option(6.0, NOT_NEGATIVE)  # a parser that can decides the starts with log odds within ± this
    start_weight: float = option(0.5, POSITIVE)  # of those log odds against the arc scores

    def targets(self, gold: Gold) -> Any:
        is_start = [word.id == 1 for word in gold.annotated]
        return np.where(gold.words.opens_sentence == UNKNOWN, is_start, IGNORE)

    def predict(self, doc: Doc) -> None:
        if doc.start_odds is None and doc.undecided.any():
            doc.start_odds = doc.score("starts", doc.vectors)[:, 0]
        doc.uncertain, doc.start_weight = self.uncertain, self.start_weight

    @classmethod
    def from_format_1(cls, model: Mapping[str, Any], vocabulary: Mapping[str, Any]) -> dict[str, Task]:
        return {"sentences": cls(**{name: model["settings"][name] for name in ("uncertain", "start_weight")})}
