"""A task that predicts each word's depth in its tree. This side is NumPy, so parsing needs no torch."""

from dataclasses import dataclass

import numpy as np

from ud_research.inference.doc import Doc
from ud_research.inference.task import ALL_CHANGES, Task
from ud_research.inputs.gold import IGNORE, Gold
from ud_research.options import POSITIVE, option


@dataclass
class Depth(Task):
    kind = "depth"  # as in the entry point
    module = "ud_example.module:DepthModule"
    writes = ("misc:Depth",)
    survives = ALL_CHANGES  # its targets follow from the tree, whatever an augmentation has done to that

    deepest: int = option(6, POSITIVE)  # words below this depth count as being at it

    def targets(self, gold: Gold) -> np.ndarray:
        depths = np.zeros(len(gold.heads), np.int64)
        is_known = gold.heads != IGNORE
        for _ in range(self.deepest):
            depths = np.where(gold.heads > 0, depths[gold.head_rows] + 1, 0)
            is_known &= is_known[gold.head_rows]
        return np.where(is_known, depths, IGNORE)

    def predict(self, doc: Doc) -> None:
        scores = doc.score("depth", doc.vectors)
        doc.write("misc:Depth", [str(depth) for depth in scores.argmax(axis=1)])
