"""Trees by transitions, with all sentences of a batch taking each step together."""

import numpy as np
from numpy.typing import NDArray

from ud_research.decoding import transitions
from ud_research.inference.parsers.biaffine import with_relations
from ud_research.inference.state import State, Trees, Vectors, starts_at


def parse(state: State, offsets: NDArray[np.int64], starts: Vectors) -> Trees:
    words = state.score("slot_words", state.vectors)
    heads, sureness = transitions.parse(offsets, lambda slots: state.score("actions", words[slots], (slots >= 0) * 1))
    if state.confidence is not None:
        state.confidence["head"] = sureness
    sentence_start = np.repeat(offsets[:-1], np.diff(offsets))
    return with_relations(state, starts_at(offsets), np.where(heads < 0, 0, heads - sentence_start + 1))
