"""The best well-formed sequence of B-/I- labels (Viterbi)."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

WHOLE, BEGIN, INSIDE = range(3)  # X, B-X and I-X


@njit(cache=True, nogil=True)
def best_spans(
    scores: NDArray[np.float32], may_start: NDArray[np.bool_], must_start: NDArray[np.bool_]
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """Each piece's tag and role, from `[piece, tag, role]`. A span is X alone, or B-X and one or more I-X.

    The first piece must start a span, and `must_start` overrules `may_start`.
    """
    n, tags, _ = scores.shape
    best = np.full((n, tags, 3), -np.inf)
    closed = np.zeros(n, np.int64)  # the best state of each piece that can end a span, as tag * 3 + role
    before = 0.0
    for piece in range(n):
        for tag in range(tags):
            if may_start[piece] or must_start[piece]:
                best[piece, tag, WHOLE] = before + scores[piece, tag, WHOLE]
                best[piece, tag, BEGIN] = before + scores[piece, tag, BEGIN]
            if not must_start[piece]:
                best[piece, tag, INSIDE] = (
                    max(best[piece - 1, tag, BEGIN], best[piece - 1, tag, INSIDE]) + scores[piece, tag, INSIDE]
                )
        before = -np.inf
        for state in range(3 * tags):
            if state % 3 != BEGIN and best[piece, state // 3, state % 3] > before:
                before, closed[piece] = best[piece, state // 3, state % 3], state
    chosen, roles = np.zeros(n, np.int64), np.zeros(n, np.int64)
    for piece in range(n - 1, -1, -1):
        if piece == n - 1 or roles[piece + 1] != INSIDE:
            chosen[piece], roles[piece] = closed[piece] // 3, closed[piece] % 3
        else:
            tag = chosen[piece] = chosen[piece + 1]
            roles[piece] = BEGIN if best[piece, tag, BEGIN] >= best[piece, tag, INSIDE] else INSIDE
    return chosen, roles
