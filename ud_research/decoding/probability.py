"""From scores to probabilities."""

import numpy as np
from numpy.typing import NDArray


def log_softmax(scores: NDArray[np.floating]) -> NDArray[np.float32]:
    """Over the last axis."""
    shifted = scores - scores.max(axis=-1, keepdims=True)
    return np.asarray(shifted - np.log(np.exp(shifted).sum(axis=-1, keepdims=True)), np.float32)


def probability_of(scores: NDArray[np.floating], chosen: NDArray[np.int64]) -> NDArray[np.float32]:
    """Of one label for each item of `[..., label]`."""
    return np.exp(np.take_along_axis(log_softmax(scores), chosen[..., None], axis=-1)[..., 0])
