"""Cutting sequences into padded batches of overlapping windows, and stitching the results back."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Group(NamedTuple):
    """Windows of about one length."""

    items: NDArray[np.int64]  # [window, position]: the item there; padding repeats a real item
    lengths: NDArray[np.int64]  # [window]

    @property
    def mask(self) -> NDArray[np.bool_]:
        return np.arange(self.items.shape[1]) < self.lengths[:, None]


class Windows(NamedTuple):
    groups: list[Group]
    keep: NDArray[np.int64]  # [item]: its row in the groups' outputs, flattened and joined


def plan_windows(
    offsets: NDArray[np.int64],
    call_size: int,
    size: int | None = None,
    context: int = 0,
    before: int = 0,
    after: int = 0,
) -> Windows:
    """Windows over the sequences between `offsets`, which must not be empty, in groups of `call_size` positions.

    A sequence longer than `size` gets overlapping windows, and each item is read from the window
    in which it has `context` items on both sides. Each window has `before` and
    `after` spare positions for special pieces. A sequence's windows depend on its length alone.
    """
    starts, lengths = offsets[:-1], np.diff(offsets)
    owned = starts  # the first item that is read from each window
    if size is not None and lengths.max() > size:
        overlap = 2 * context
        counts = np.maximum(1, -((overlap - lengths) // (size - overlap)))
        sequence = np.repeat(np.arange(len(counts)), counts)
        number = np.arange(len(sequence)) - np.repeat(np.cumsum(counts) - counts, counts)
        widths = np.minimum(lengths, -(-(lengths + overlap * (counts - 1)) // counts))
        starts = starts[sequence] + number * (lengths - widths)[sequence] // np.maximum(counts - 1, 1)[sequence]
        lengths = widths[sequence]
        owned = np.where(number == 0, starts, (starts + np.roll(starts + lengths, 1)) // 2)

    groups = []
    row_start = np.zeros(len(starts), np.int64)
    cells = 0
    for members in by_length(lengths, call_size):
        width = int(lengths[members[0]]) + before + after
        positions = np.clip(np.arange(width) - before, 0, lengths[members, None] - 1)
        groups.append(Group(starts[members, None] + positions, lengths[members] + before + after))
        row_start[members] = cells + width * np.arange(len(members))
        cells += width * len(members)
    shift = np.repeat(row_start + before - starts, np.diff(np.append(owned, offsets[-1])))
    return Windows(groups, shift + np.arange(offsets[-1]))


def stitch(outputs: list[NDArray[Any]], keep: NDArray[np.int64]) -> NDArray[Any]:
    rows = [output.reshape(-1, output.shape[-1]) for output in outputs]
    return (rows[0] if len(rows) == 1 else np.concatenate(rows)).take(keep, axis=0)


def by_length(lengths: NDArray[np.int64], call_size: int) -> Iterator[NDArray[np.int64]]:
    """Longest first. A group ends where a narrower one would save an eighth of a call in padding."""
    order = np.argsort(-lengths, kind="stable")
    while len(order):
        width = int(lengths[order[0]])
        fitting = lengths[order[: max(1, call_size // width)]]
        saved = (width - fitting) * np.arange(len(fitting), 0, -1)
        count = int(saved.argmax()) if saved.max() > call_size / 8 else len(fitting)
        yield order[:count]
        order = order[count:]
