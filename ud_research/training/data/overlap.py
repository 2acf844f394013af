"""Finding corpus lines that repeat dev or test text."""

from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from ud_research.corpus.running_text import han_share
from ud_research.tokenization.normalization import code_points

# Editions differ in case, spacing and punctuation, so only letters and digits are compared.
_IGNORED = regex.compile(r"[^\p{L}\p{N}]+")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def long_run(text: str) -> int:
    """How many characters make about ten words: too many to be shared by chance."""
    share = han_share(text)
    return 10 if share > 0.7 else 20 if share > 0.1 else 50


class Overlap:
    def __init__(self, paragraphs: Sequence[str], sentences: Sequence[str], length: int) -> None:
        self._length = length
        self._sentences = set(_letters([*sentences, *paragraphs])) - {""}
        hashes, first, last = self._runs(_letters(paragraphs))
        self._known = np.unique(hashes[first == last])

    def __call__(self, lines: Sequence[str]) -> set[int]:
        """The numbers of the lines that are a held-out sentence or paragraph, or hold part of a long run of one.

        A run may go over several lines, as it does in an edition with a line for each clause.
        """
        letters = _letters(lines)
        found = {number for number, line in enumerate(letters) if line in self._sentences}
        if len(self._known):
            hashes, first, last = self._runs(letters)
            shared = self._known[np.minimum(np.searchsorted(self._known, hashes), len(self._known) - 1)] == hashes
            for start, end in set(zip(first[shared].tolist(), last[shared].tolist(), strict=True)):
                found.update(range(start, end + 1))
        return found

    def _runs(self, lines: list[str]) -> tuple[NDArray[np.uint64], NDArray[np.int64], NDArray[np.int64]]:
        """The hash of every run, and the numbers of the lines in which it starts and ends."""
        codes = code_points("".join(lines)).astype(np.uint64)
        numbers = np.repeat(np.arange(len(lines)), [len(line) for line in lines])
        count = max(0, len(codes) - self._length + 1)
        hashes = np.zeros(count, np.uint64)
        for offset in range(self._length):
            hashes = hashes * _MULTIPLIER + codes[offset : offset + count]
        return hashes, numbers[:count], numbers[len(numbers) - count :]


def _letters(lines: Sequence[str]) -> list[str]:
    return [_IGNORED.sub("", line.lower()) for line in lines]
