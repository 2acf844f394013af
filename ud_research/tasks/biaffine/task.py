from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations, product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ud_research.decoding.joint import decode_spans
from ud_research.decoding.probability import probability_of
from ud_research.inference.doc import Doc, Vectors
from ud_research.inputs.featurizer import ATTENTION_REACH, Array
from ud_research.inputs.gold import IGNORE, Gold
from ud_research.inputs.windows import plan_windows
from ud_research.inputs.words import UNKNOWN
from ud_research.options import SHARE, option
from ud_research.tasks.relations.task import RelationLabeller

DISTANCES = (1, 2, 3, 4, 5, 7, 10, 14, 20, 30, 45, 70)  # between two words, at which each bucket starts
_BLOCK = 320  # words


class ArcTargets(NamedTuple):
    rows: Array  # [span, word]: the word's row among all words of the batch
    places: Array  # [span, word]: its first piece
    allowed: Array  # [span, dependent, head]
    heads: Array  # [span, dependent], with the root at 0


@dataclass
class Biaffine(RelationLabeller):
    kind = "biaffine"
    module = "ud_research.tasks.biaffine.module:Module"
    reads_attention = True

    dropout: float = option(0.15, SHARE)

    @property
    def writes(self) -> Sequence[str]:
        return "head", "deprel", "sentences"

    def targets(self, gold: Gold) -> Any:
        return self.tree_targets(gold, gold.words.offsets)

    def tree_targets(self, gold: Gold, offsets: NDArray[np.int64]) -> Any:
        """A word chooses among all words of its span, or of its sentence if the model is told them."""
        words, groups = gold.words, []
        sentence = np.repeat(gold.sentence_offsets[:-1], np.diff(gold.sentence_offsets))
        for group in plan_windows(offsets, gold.featurizer.call_size).groups:
            rows, mask = group.items, group.mask
            hidden = (words.opens_sentence[rows] == UNKNOWN).any(axis=1)[:, None, None]
            together = hidden | (sentence[rows][:, :, None] == sentence[rows][:, None, :])
            allowed = together & mask[:, None, :] & ~np.eye(rows.shape[1], dtype=np.bool_)
            heads = np.where(gold.heads[rows] > 0, gold.head_rows[rows] - rows[:, :1] + 1, gold.heads[rows])
            places = gold.text.pieces.first[words.first[rows]]
            groups.append(ArcTargets(rows, places, _with_root(allowed), np.where(mask, heads, IGNORE)))
        return groups, self.relation_targets(gold)

    def predict(self, doc: Doc) -> None:
        self.write_trees(doc, doc.vectors, *doc.spans())

    def write_trees(self, doc: Doc, vectors: Vectors, offsets: NDArray[np.int64], start_scores: Vectors) -> None:
        """The spans between `offsets` are cut further where `start_scores` and the arcs together favour it."""
        is_start, heads = np.zeros(offsets[-1], np.bool_), np.zeros(offsets[-1], np.int64)
        confidence = np.ones(offsets[-1])
        for group in plan_windows(offsets, doc.featurizer.call_size).groups:
            rows, firsts = group.items, group.items[:, 0].copy()
            arcs = (_arcs if rows.shape[1] <= 2 * _BLOCK else _arcs_in_blocks)(doc, vectors, rows)
            if doc.has_given_arcs:
                for own, first, length in zip(arcs, firsts, group.lengths, strict=True):
                    doc.constrain(own[:length], first)
            decode_spans(arcs, firsts, group.lengths, start_scores, is_start, heads)
            if doc.with_confidence:
                confidence[rows[group.mask]] = _among_own_sentence(arcs, is_start[rows], heads[rows], group.mask)
        doc.sentence_offsets = np.append(np.flatnonzero(is_start), len(is_start))
        doc.write("head", heads.tolist(), lambda: confidence)
        self.write_relations(doc, vectors)


def _arcs(doc: Doc, vectors: Vectors, rows: NDArray[np.int64]) -> Vectors:
    inputs: list[NDArray[Any]] = [vectors.take(rows, axis=0)]
    if doc.featurizer.settings.arc_attention:
        places = doc.text.pieces.first[doc.words.first[rows]]
        inputs += [doc.pieces[places, -2 * ATTENTION_REACH - 1 :], places]
    return doc.score("arcs", *inputs)


def _arcs_in_blocks(doc: Doc, vectors: Vectors, rows: NDArray[np.int64]) -> Vectors:
    """The same, two blocks of words at a time, since the network needs about 15 times the memory of its result."""
    count = rows.shape[1]
    arcs = np.empty((len(rows), count, count + 1), np.float32)
    for a, b in combinations(range(0, count, _BLOCK), 2):
        # The words before the second block keep the two as far apart as the network can tell.
        read = np.r_[a : a + _BLOCK, max(a + _BLOCK, b - DISTANCES[-1]) : min(count, b + _BLOCK)]
        scores, size = _arcs(doc, vectors, rows[:, read]), min(_BLOCK, count - b)
        blocks = (a, 0, _BLOCK), (b, len(read) - size, size)
        for (to, at, height), (to_head, at_head, width) in product(blocks, blocks):
            arcs[:, to : to + height, 0] = (own := scores[:, at : at + height])[..., 0]
            arcs[:, to : to + height, 1 + to_head :][..., :width] = own[..., 1 + at_head :][..., :width]
    return arcs


def _with_root(allowed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    return np.pad(allowed, ((0, 0), (0, 0), (1, 0)), constant_values=True)


def _among_own_sentence(
    arcs: Vectors, is_start: NDArray[np.bool_], heads: NDArray[np.int64], mask: NDArray[np.bool_]
) -> Vectors:
    """The probability of each word's head. The last three are `[span, word]`."""
    places = np.arange(mask.shape[1])
    first = np.maximum.accumulate(places * (is_start & mask), axis=1)
    chosen, found = np.where(heads > 0, first + heads, 0), []
    for own in (np.s_[:, start : start + _BLOCK] for start in range(0, len(places), _BLOCK)):
        allowed = (first[own][..., None] == first[:, None]) & mask[:, None] & (places[own[1], None] != places)
        found.append(probability_of(np.where(_with_root(allowed), arcs[own], -np.inf), chosen[own]))
    return np.concatenate(found, axis=1)[mask]
