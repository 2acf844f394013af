"""The biaffine parser on vectors that are made from UPOS tags alone."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ud_research.inference.parsers import biaffine
from ud_research.inference.state import State, Trees, Vectors
from ud_research.inputs.featurizer import Featurizer
from ud_research.inputs.windows import Windows, plan_windows, stitch


def tag_windows(featurizer: Featurizer, tags: Sequence[str], offsets: NDArray[np.int64]) -> Windows:
    """Each sentence's tags by number, where 0 is a missing or unknown one."""
    numbers = {tag: number for number, tag in enumerate(featurizer.vocabulary.labels.get("upos", ()), 1)}
    ids = np.array([numbers.get(tag, 0) for tag in tags])
    windows = plan_windows(offsets, featurizer.call_size)
    return windows._replace(groups=[group._replace(items=ids[group.items]) for group in windows.groups])


def parse(state: State, offsets: NDArray[np.int64], starts: Vectors) -> Trees:
    windows = tag_windows(state.featurizer, state.upos, offsets)
    vectors = stitch([state.score("tag_reader", *group) for group in windows.groups], windows.keep)
    return biaffine.parse(replace(state, vectors=vectors), offsets, starts)
