"""Arc-standard transitions with Swap (Nivre, 2009), for many sentences at once.

Words are numbered across the whole batch, and -1 stands for no word. The word left on the stack at
the end is the root.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ud_research.decoding.probability import probability_of

SHIFT, LEFT_ARC, RIGHT_ARC, SWAP = range(4)
ACTIONS = 4
SLOTS = 9
_SWAPS_A_WORD = 8  # when parsing; keeps the time linear whatever the scores
Numbers = NDArray[np.int64]


class Configurations:
    """Each sentence keeps its stack and its buffer in its own stretch of one array, and both end in their top."""

    def __init__(self, offsets: Numbers) -> None:
        self._base, self.lengths = offsets[:-1], np.diff(offsets)
        self._stack = np.zeros(offsets[-1], np.int64)
        self._buffer = np.repeat(offsets[:-1] + offsets[1:] - 1, self.lengths) - np.arange(offsets[-1])
        self._stacked, self._buffered = np.zeros_like(self.lengths), self.lengths.copy()
        self.swaps = np.zeros_like(self.lengths)
        self.heads = np.full(offsets[-1], -1)
        # One more entry, so that "no word" has no children.
        self._leftmost, self._rightmost = np.full((2, offsets[-1] + 1), -1)

    def unfinished(self) -> Numbers:
        return np.flatnonzero((self._buffered > 0) | (self._stacked > 1))

    def slots(self, active: Numbers) -> Numbers:
        """`[sentence, SLOTS]`: three words of the stack, two of the buffer, and the top two's outermost children."""

        def top(words: Numbers, sizes: Numbers, count: int) -> Numbers:
            places = sizes[active, None] - 1 - np.arange(count)
            return np.where(places >= 0, words[self._base[active, None] + np.maximum(places, 0)], -1)

        stack = top(self._stack, self._stacked, 3)
        children = self._leftmost[stack[:, :2]], self._rightmost[stack[:, :2]]
        return np.concatenate([stack, top(self._buffer, self._buffered, 2), *children], axis=1)

    @staticmethod
    def allowed(slots: Numbers) -> NDArray[np.bool_]:
        """`[sentence, action]`. Only words in their first order may be swapped, so parsing ends."""
        has_two = slots[:, 1] >= 0
        return np.stack([slots[:, 3] >= 0, has_two, has_two, has_two & (slots[:, 1] < slots[:, 0])], axis=1)

    def apply(self, active: Numbers, slots: Numbers, actions: Numbers) -> None:
        shifts, swaps = actions == SHIFT, actions == SWAP
        self._buffered[active] += swaps.astype(int) - shifts
        self._stacked[active] += np.where(shifts, 1, -1)
        self.swaps[active] += swaps
        base = self._base[active]
        self._buffer[(base + self._buffered[active] - 1)[swaps]] = slots[swaps, 1]
        stays = np.select([shifts, actions == RIGHT_ARC], [slots[:, 3], slots[:, 1]], slots[:, 0])
        self._stack[base + self._stacked[active] - 1] = stays
        for action, head, dependent, outermost in (
            (LEFT_ARC, 0, 1, self._leftmost),
            (RIGHT_ARC, 1, 0, self._rightmost),
        ):
            chosen = slots[actions == action]
            self.heads[chosen[:, dependent]] = chosen[:, head]
            outermost[chosen[:, head]] = chosen[:, dependent]


def parse(offsets: Numbers, score: Callable[[Numbers], NDArray[np.float32]]) -> tuple[Numbers, NDArray[np.float64]]:
    """Each word's head by greedy choice, and the probability of the action that attached it.

    `score` takes `[sentence, SLOTS]` and gives `[sentence, action]`.
    """
    state = Configurations(offsets)
    probabilities = np.ones(offsets[-1])
    while len(active := state.unfinished()):
        slots = state.slots(active)
        allowed = state.allowed(slots)
        allowed[:, SWAP] &= state.swaps[active] < _SWAPS_A_WORD * state.lengths[active]
        scores = np.where(allowed, score(slots), -np.inf)
        actions = scores.argmax(axis=1)
        attaches = (actions == LEFT_ARC) | (actions == RIGHT_ARC)
        dependents = np.where(actions == LEFT_ARC, slots[:, 1], slots[:, 0])
        probabilities[dependents[attaches]] = probability_of(scores, actions)[attaches]
        state.apply(active, slots, actions)
    return state.heads, probabilities


def oracle(offsets: Numbers, heads: Numbers) -> tuple[Numbers, Numbers]:
    """The slots of every configuration on the way to the trees `heads`, and the action to take in each."""
    state = Configurations(offsets)
    order = np.append(_projective_order(heads), -1)
    missing = np.bincount(heads[heads >= 0], minlength=len(heads) + 1)  # children not yet attached
    steps = [(np.zeros((0, SLOTS), np.int64), np.zeros(0, np.int64))]
    while len(active := state.unfinished()):
        slots = state.slots(active)
        top, below = slots[:, 0], slots[:, 1]
        actions = np.select(
            [
                below < 0,
                (heads[below] == top) & (missing[below] == 0),
                (heads[top] == below) & (missing[top] == 0),
                order[top] < order[below],
            ],
            [SHIFT, LEFT_ARC, RIGHT_ARC, SWAP],
            SHIFT,
        )
        missing[top[actions == LEFT_ARC]] -= 1
        missing[below[actions == RIGHT_ARC]] -= 1
        state.apply(active, slots, actions)
        steps.append((slots, actions))
    return np.concatenate([slots for slots, _ in steps]), np.concatenate([actions for _, actions in steps])


def _projective_order(heads: Numbers) -> Numbers:
    """Each word's place in an in-order walk of its tree, in which no arcs cross."""
    children: list[list[int]] = [[] for _ in range(len(heads) + 1)]
    for word, head in enumerate(heads.tolist()):
        children[head].append(word)
    walk = []
    waiting = [(root, False) for root in reversed(children[-1])]
    while waiting:
        word, is_opened = waiting.pop()
        if is_opened:
            walk.append(word)
        else:
            waiting += [(other, other == word) for other in sorted([word, *children[word]], reverse=True)]
    return np.argsort(walk)
