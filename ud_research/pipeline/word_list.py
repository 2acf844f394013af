"""A user's names and terms, which are always words of their own."""

from collections.abc import Iterable

import numpy as np
import regex
from numpy.typing import NDArray

from ud_research.pipeline.boundaries import FREE, NOTHING, TOKEN
from ud_research.tokenization.view import UNSPACED, View, Viewer

# In a script with spaces, an entry is not found inside a longer word.
_LETTER = rf"[[\p{{L}}\p{{N}}\p{{M}}]--{UNSPACED}]"
_EDGE = rf"(?:(?<!{_LETTER})|(?!{_LETTER}))"


class WordList:
    def __init__(self, entries: Iterable[str], viewer: Viewer) -> None:
        if isinstance(entries, str):
            raise TypeError("The word list is a list of strings, not one string.")
        typed = [entry.strip() for entry in entries if entry.strip()]
        read = viewer(typed).passages() if typed else []
        self._pattern = regex.compile(rf"(?V1){_EDGE}\L<entries>{_EDGE}", entries=set(read)) if read else None

    def forced(self, view: View) -> NDArray[np.int64]:
        """The kind of gap after each character, or `FREE`. The leftmost entry wins, and of those the longest."""
        forced = np.full(len(view.text), FREE)
        for match in self._pattern.finditer(view.text) if self._pattern else ():
            start, end = match.span()
            if view.can_end[start - 1] and view.can_end[end - 1]:
                forced[start:end] = NOTHING
                forced[[start - 1 if view.visible[start - 1] else start - 2, end - 1]] = TOKEN
        return forced
