from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ud_research.decoding.probability import probability_of
from ud_research.inference.doc import Doc, Vectors
from ud_research.inference.task import ALL_CHANGES, Task
from ud_research.inputs.gold import IGNORE, Gold, GoldBatches, head_rows
from ud_research.inputs.vocabulary import ROOT
from ud_research.options import POSITIVE, SHARE, option


@dataclass
class RelationLabeller(Task):
    """Its labels are the relations, with that of the root first."""

    survives = ALL_CHANGES

    arc_width: int = option(96, POSITIVE)
    relation_width: int = option(64, POSITIVE)
    dropout: float = option(0.2, SHARE)

    @property
    def writes(self) -> Sequence[str]:
        return "head", "deprel"

    def learn(self, data: GoldBatches) -> None:
        """Heads alone are enough for a parser, and relations alone are not."""
        has_heads = any(word.head is not None for gold in data for word in gold.annotated)
        others = sorted({word.deprel for gold in data for word in gold.annotated if word.head != 0} - {ROOT, "_"})
        self.add_labels([ROOT, *(others or ["dep"])] if has_heads else [])

    def learn_style(self, data: GoldBatches, known: Mapping[str, Any]) -> dict[str, Any]:
        return {"labels": sorted({*known.get("labels", ()), *data.values("deprel")})}

    def relation_targets(self, gold: Gold) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        return gold.head_rows, np.where(gold.heads > 0, gold.numbered("deprel", self.numbers), IGNORE)

    def write_relations(self, doc: Doc, vectors: Vectors) -> None:
        heads, labels = np.array(doc["head"]), self.labels
        scores = self.within_style(doc.score("deprel", vectors, head_rows(heads, doc.sentence_offsets)))[:, 1:]
        best = scores.argmax(axis=1)
        relations = [labels[number] for number in np.where(heads > 0, 1 + best, 0).tolist()]
        doc.write("deprel", relations, lambda: np.where(heads > 0, probability_of(scores, best), 1.0))

    @classmethod
    def from_format_1(cls, model: Mapping[str, Any], vocabulary: Mapping[str, Any]) -> dict[str, Task]:
        options = dict(model["network"]["parser"])
        if options.pop("kind") != cls.kind:
            return {}
        return {"parser": cls(**options).knowing({"labels": vocabulary["labels"].get("deprel", [])})}
