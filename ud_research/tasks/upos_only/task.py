"""It learns from gold tags. When parsing, it reads the given tags, or else the predicted ones."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ud_research.inference.doc import Doc
from ud_research.inference.task import Task
from ud_research.inputs.gold import Gold, GoldBatches
from ud_research.inputs.windows import Windows, plan_windows, stitch
from ud_research.options import NOT_NEGATIVE, POSITIVE, SHARE, option
from ud_research.tasks.biaffine.task import Biaffine


@dataclass
class UposOnly(Biaffine):
    kind = "upos"
    module = "ud_research.tasks.upos_only.module:Module"
    reads_attention = False
    reads, writes = ("upos",), ("head", "deprel")

    dropout: float = option(0.2, SHARE)
    width: int = option(64, POSITIVE)  # of the tag embeddings, and of each direction of its BiLSTM
    layers: int = option(2, NOT_NEGATIVE)

    def learn(self, data: GoldBatches) -> None:
        super().learn(data)
        self.learnt["tags"] = list(dict.fromkeys([*self.learnt.get("tags", ()), *data.values("upos")]))

    def _windows(self, tags: Sequence[str], offsets: NDArray[np.int64], call_size: int) -> Windows:
        """Each sentence's tags by number, where 0 is a missing or unknown one."""
        numbers = {tag: number for number, tag in enumerate(self.learnt["tags"], 1)}
        ids, windows = np.array([numbers.get(tag, 0) for tag in tags]), plan_windows(offsets, call_size)
        return windows._replace(groups=[group._replace(items=ids[group.items]) for group in windows.groups])

    def targets(self, gold: Gold) -> Any:
        tags, offsets = [word.upos for word in gold.annotated], gold.sentence_offsets
        return self._windows(tags, offsets, gold.featurizer.call_size), self.tree_targets(gold, offsets)

    def predict(self, doc: Doc) -> None:
        groups, keep = self._windows(doc["upos"], doc.sentence_offsets, doc.featurizer.call_size)
        vectors = stitch([doc.score("tag_reader", *group) for group in groups], keep)
        self.write_trees(doc, vectors, doc.sentence_offsets, np.full(len(keep), -np.inf, np.float32))

    @classmethod
    def from_format_1(cls, model: Mapping[str, Any], vocabulary: Mapping[str, Any]) -> dict[str, Task]:
        tags, found = {"tags": vocabulary["labels"].get("upos", [])}, super().from_format_1(model, vocabulary)
        return {name: task.knowing(task.learnt | tags) for name, task in found.items()}
