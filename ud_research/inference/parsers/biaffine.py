"""Trees from arc scores, with the uncertain sentence boundaries inside each span."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ud_research.decoding.joint import decode_spans
from ud_research.decoding.probability import probability_of
from ud_research.inference.state import State, Trees, Vectors
from ud_research.inputs.windows import plan_windows

ATTENTION_REACH = 32  # pieces on each side; a piece's attention to them ends its vector


def parse(state: State, offsets: NDArray[np.int64], starts: Vectors) -> Trees:
    is_start, heads = np.zeros(offsets[-1], np.bool_), np.zeros(offsets[-1], np.int64)
    sureness = np.ones(offsets[-1])
    for group in plan_windows(offsets, state.featurizer.call_size).groups:
        inputs: list[NDArray[Any]] = [state.vectors[group.items]]
        if state.featurizer.settings.arc_attention:
            places = state.text.pieces.first[state.words.first[group.items]]
            inputs += [state.pieces[places, -2 * ATTENTION_REACH - 1 :], places]
        arcs = state.score("arcs", *inputs)
        decode_spans(arcs, group.items[:, 0].copy(), group.lengths, starts, is_start, heads)
        if state.confidence is not None:
            sureness[group.items[group.mask]] = _among_own_sentence(
                arcs, is_start[group.items], heads[group.items], group.mask
            )
    if state.confidence is not None:
        state.confidence["head"] = sureness
    return with_relations(state, is_start, heads)


def with_relations(state: State, is_start: NDArray[np.bool_], heads: NDArray[np.int64]) -> Trees:
    places = np.arange(len(heads))
    sentence_start = np.maximum.accumulate(places * is_start)
    scores = state.score("deprel", state.vectors, np.where(heads > 0, sentence_start + heads - 1, places))[:, 1:]
    best = scores.argmax(axis=1)
    if state.confidence is not None:
        state.confidence["deprel"] = np.where(heads > 0, probability_of(scores, best), 1.0)
    relations = state.featurizer.vocabulary.labels["deprel"]
    return Trees(is_start, heads.tolist(), [relations[number] for number in np.where(heads > 0, 1 + best, 0).tolist()])


def _among_own_sentence(
    arcs: Vectors, is_start: NDArray[np.bool_], heads: NDArray[np.int64], mask: NDArray[np.bool_]
) -> Vectors:
    """The probability of each word's head. The last three are `[span, word]`."""
    places = np.arange(mask.shape[1])
    first = np.maximum.accumulate(places * (is_start & mask), axis=1)
    allowed = (first[:, :, None] == first[:, None, :]) & mask[:, None, :] & (places[:, None] != places)
    scores = np.where(np.pad(allowed, ((0, 0), (0, 0), (1, 0)), constant_values=True), arcs, -np.inf)
    return probability_of(scores, np.where(heads > 0, first + heads, 0))[mask]
