"""Sentence boundaries chosen together with the trees.

`start_odds` holds each word's log odds of starting a sentence; `-inf` rules it out. Arc scores are
`[dependent, head]` with the root at head 0, over words that may belong to several sentences.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from ud_research.decoding.trees import best_tree

MAX_SENTENCE = 400  # words; a longer stretch is cut at its likeliest boundary
_CHEAP_SPAN = 128  # words; the chart of a longer span costs more than the network does


@njit(cache=True, nogil=True)
def span_offsets(start_odds: NDArray[np.float32], allowed: NDArray[np.bool_], certain: float) -> NDArray[np.int64]:
    """Cut the words into spans that are decoded apart, and return their offsets from 0 to n.

    A span ends at every start scoring over `certain`. Long spans are cut further where `allowed`.
    """
    n = len(start_odds)
    offsets = [0]
    while offsets[-1] < n:
        first = offsets[-1]
        end = first + 1
        best = -1
        while end < n and start_odds[end] <= certain:
            if allowed[end] and (best < 0 or start_odds[end] >= start_odds[best]):
                best = end
            length = end - first
            if best >= 0 and (length >= MAX_SENTENCE or (length >= _CHEAP_SPAN and start_odds[best] > 0)):
                end = best
                break
            end += 1
        offsets.append(end)
    return np.array(offsets)


@njit(cache=True, nogil=True, fastmath={"reassoc", "nnan", "nsz"})
def _best_sum(left: NDArray[np.float32], right: NDArray[np.float32]) -> float:
    best = left[0] + right[0]
    for k in range(1, len(left)):
        best = max(best, left[k] + right[k])
    return best


@njit(cache=True, nogil=True)
def best_segmentation(arcs: NDArray[np.float32], start_odds: NDArray[np.float32]) -> NDArray[np.bool_]:
    """The starts that maximise their own scores plus each sentence's best projective tree.

    One Eisner chart over the whole span holds the best tree of every candidate sentence.
    """
    n = len(start_odds)
    # complete[h, e]: the best subtree of head h that reaches to word e, on either side. by_end is
    # its transpose, and partial[h, d] is the same for a subtree that ends in the arc from h to d.
    complete = np.zeros((n, n), np.float32)
    by_end = np.zeros((n, n), np.float32)
    partial = np.zeros((n, n), np.float32)
    for width in range(1, n):
        for i in range(n - width):
            j = i + width
            inside = _best_sum(complete[i, i:j], complete[j, i + 1 : j + 1])
            partial[i, j] = inside + arcs[j, i + 1]
            partial[j, i] = inside + arcs[i, j + 1]
            complete[i, j] = by_end[j, i] = _best_sum(partial[i, i + 1 : j + 1], by_end[j, i + 1 : j + 1])
            complete[j, i] = by_end[i, j] = _best_sum(partial[j, i:j], by_end[i, i:j])
    best = np.full(n + 1, -np.inf)
    best[0] = 0.0
    previous = np.zeros(n + 1, np.int64)
    for first in range(n):
        if first and start_odds[first] == -np.inf:
            continue
        before = best[first] + (start_odds[first] if first else 0.0)
        for end in range(first + 1, n + 1):
            if end == n or start_odds[end] > -np.inf:
                for root in range(first, end):
                    total = before + arcs[root, 0] + by_end[first, root] + by_end[end - 1, root]
                    if total > best[end]:
                        best[end], previous[end] = total, first
    chosen = np.zeros(n, np.bool_)
    end = n
    while end:
        end = previous[end]
        chosen[end] = True
    return chosen


@njit(cache=True, nogil=True)
def decode_spans(
    arcs: NDArray[np.float32],
    firsts: NDArray[np.int64],
    lengths: NDArray[np.int64],
    start_odds: NDArray[np.float32],
    is_start: NDArray[np.bool_],
    heads: NDArray[np.int64],
) -> None:
    """Fill in `is_start` and `heads` (counted within each sentence) for a padded batch of spans."""
    for row in range(len(firsts)):
        first, n = firsts[row], lengths[row]
        is_start[first] = True
        if n > 1 and start_odds[first + 1 : first + n].max() > -np.inf:
            is_start[first : first + n] = best_segmentation(arcs[row], start_odds[first : first + n])
        begin = 0
        for end in range(1, n + 1):
            if end == n or is_start[first + end]:
                for word in range(begin, end):  # over the arcs from the sentence before, which no tree has
                    arcs[row, word, begin] = arcs[row, word, 0]
                heads[first + begin : first + end] = best_tree(arcs[row, begin:end, begin : end + 1])
                begin = end
