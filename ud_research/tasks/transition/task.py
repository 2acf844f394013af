from dataclasses import dataclass
from typing import Any

import numpy as np

from ud_research.inference.doc import Doc
from ud_research.inputs.gold import IGNORE, Gold
from ud_research.tasks.relations.task import RelationLabeller
from ud_research.tasks.transition.system import Configurations, oracle, parse


@dataclass
class Transition(RelationLabeller):
    """`arc_width` is that of each word's vector in a slot."""

    kind = "transition"
    module = "ud_research.tasks.transition.module:Module"

    def targets(self, gold: Gold) -> Any:
        """The oracle's path through each sentence that has all its heads."""
        lengths = np.diff(gold.sentence_offsets)
        is_whole = np.logical_and.reduceat(gold.heads != IGNORE, gold.sentence_offsets[:-1])
        rows = np.flatnonzero(np.repeat(is_whole, lengths))
        heads = np.where(gold.heads[rows] > 0, np.searchsorted(rows, gold.head_rows[rows]), -1)
        slots, actions = oracle(np.cumsum([0, *lengths[is_whole]]), heads)
        path = np.append(rows, 0)[slots], (slots >= 0) * 1, Configurations.allowed(slots), actions
        return path, self.relation_targets(gold)

    def predict(self, doc: Doc) -> None:
        words, offsets = doc.score("slot_words", doc.vectors), doc.sentence_offsets
        heads, confidence = parse(offsets, lambda slots: doc.score("actions", words[slots], (slots >= 0) * 1))
        firsts = np.repeat(offsets[:-1], np.diff(offsets))
        doc.write("head", np.where(heads < 0, 0, heads - firsts + 1).tolist(), lambda: confidence)
        self.write_relations(doc, doc.vectors)
