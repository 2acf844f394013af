"""Finding corpus lines that repeat dev or test text."""

from collections.abc import Sequence

import numpy as np
import regex
from numpy.typing import NDArray

from ud_research.corpus.running_text import han_share
from ud_research.tokenization.view import code_points

# Editions differ in case, spacing and punctuation, so only letters and digits are compared.
_IGNORED = regex.compile(r"[^\p{L}\p{N}]+")
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def long_run(text: str) -> int:
    """How many characters make about ten words: too many to be shared by chance."""
    share = han_share(text)
    return 10 if share > 0.7 else 20 if share > 0.1 else 50


class Overlap:
    def __init__(self, held_out: Sequence[str], length: int) -> None:
        self._length = length
        self._known = np.unique(self._runs(held_out)[0])

    def __call__(self, lines: Sequence[str]) -> set[int]:
        """The numbers of the lines that share `length` characters in a row with the held-out text."""
        if not len(self._known):
            return set()
        hashes, numbers = self._runs(lines)
        places = np.minimum(np.searchsorted(self._known, hashes), len(self._known) - 1)
        return set(numbers[self._known[places] == hashes].tolist())

    def _runs(self, lines: Sequence[str]) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
        """The hash of every run that lies within one line, and that line's number."""
        letters = [_IGNORED.sub("", line.lower()) for line in lines]
        codes = code_points("".join(letters)).astype(np.uint64)
        numbers = np.repeat(np.arange(len(lines)), [len(line) for line in letters])
        count = max(0, len(codes) - self._length + 1)
        hashes = np.zeros(count, np.uint64)
        for offset in range(self._length):
            hashes = hashes * _MULTIPLIER + codes[offset : offset + count]
        inside = numbers[:count] == numbers[len(numbers) - count :]
        return hashes[inside], numbers[:count][inside]
