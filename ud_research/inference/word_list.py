"""Stretches of text that are always one word: a user's names and terms."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import regex
from numpy.typing import NDArray

from ud_research.inference.boundaries import FREE, NOTHING, TOKEN
from ud_research.tokenization.line_breaks import UNSPACED
from ud_research.tokenization.normalization import NormalizedText, Normalizer

# In a script with spaces, an entry is not found inside a longer word.
_INSIDE_WORD = regex.compile(rf"(?V1)[[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED}]{{2}}")
_FOREIGN = regex.compile(r"(?:[\p{Latin}\d]\p{M}*|(?<=\d)[.,](?=\d))+")


class WordList:
    """With `keep_foreign`, numbers and Latin words are whole too, for a model that has never seen any."""

    def __init__(self, entries: Iterable[str], normalizer: Normalizer, keep_foreign: bool) -> None:
        if isinstance(entries, str):
            raise TypeError("The word list is a list of strings, not one string.")
        typed = [entry.strip().partition("\t")[0].strip() for entry in entries if entry.strip()]  # the first column
        self._entries = set(normalizer(typed).passages()) if typed else set()
        lengths = defaultdict(set)
        for entry in self._entries:
            lengths[entry[0]].add(len(entry))
        self._lengths = {first: sorted(own, reverse=True) for first, own in lengths.items()}
        self._keep_foreign = keep_foreign

    def forced(self, normalized: NormalizedText, constrained: NDArray[np.int64]) -> NDArray[np.int64]:
        """The kind of gap after each character, or `FREE`: as in `constrained`, but for the entries.

        The leftmost entry wins, and of those the longest.
        """
        forced, text, spans = constrained, normalized.text, []
        if self._keep_foreign:
            forced = np.full(len(text), FREE)
            _keep_whole(forced, normalized, [match.span() for match in _FOREIGN.finditer(text)])
            forced = np.where(constrained == FREE, forced, constrained)

        def is_edge(at: int) -> bool:
            return bool(normalized.can_end[at - 1]) and not _INSIDE_WORD.match(text, at - 1)

        end = 0
        for start, first in enumerate(text if self._entries else ""):
            for length in self._lengths.get(first, ()):
                if (
                    start >= end
                    and text[start : start + length] in self._entries
                    and is_edge(start)
                    and is_edge(start + length)
                ):
                    spans.append((start, end := start + length))
        _keep_whole(forced, normalized, spans)
        return forced


def _keep_whole(forced: NDArray[np.int64], normalized: NormalizedText, spans: list[tuple[int, int]]) -> None:
    for start, end in spans:
        forced[start:end] = NOTHING
        for last in (start - 1 if normalized.visible[start - 1] else start - 2, end - 1):
            forced[last] = TOKEN if normalized.can_end[last] else FREE
