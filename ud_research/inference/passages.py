"""Cutting a stream of text into passages of bounded size, wherever its chunks happen to end.

Passages are parsed apart from each other, so any number can be parsed at once.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

from ud_research.errors import LimitError

BLOCK = 20_000  # characters: the most of one paragraph that is parsed at once
MAX_LINE = 100_000  # characters in a line that is one sentence
MAX_GAP = 1_000_000  # characters of whitespace in a row, all of which go into one MISC
_PROBE = 300  # characters first parsed to find where a block can end
_BREAK = r"(?:\r\n|\r(?!\n)|\n)"
_PARAGRAPH_END = re.compile(rf"{_BREAK}[^\S\r\n]*+{_BREAK}|\u2029")
_LINE_END = re.compile(_BREAK)
_BOM = re.compile("\ufeff")  # as a string read from a file may start with
_VISIBLE = re.compile(r"\S")

FindStarts = Callable[[str], tuple[list[int], list[int]]]  # where a text's sentences start, and its tokens


class Passage(NamedTuple):
    """A paragraph, a line, or a block of a long paragraph, with the whitespace that follows it."""

    text: str
    offset: int
    opens_paragraph: bool
    line: int = 1  # on which it starts


def read_passages(chunks: Iterable[str], by_line: bool, find_starts: FindStarts) -> Iterator[Passage]:
    text = _Lookahead(chunks)
    text.skip(text.find(_BOM, 0, 1) == 0)
    end, limit = (_LINE_END, MAX_LINE) if by_line else (_PARAGRAPH_END, BLOCK)
    opens, line = not by_line, 1
    while (body := text.visible_from(0)) is not None:
        following = text.visible_from(text.find(end, body, body + limit))
        passage = text.peek(following)
        is_whole = following is None or bool(end.search(passage, len(passage.rstrip())))
        if by_line and not is_whole:
            line += passage.count("\n", 0, body)
            raise LimitError(
                f"Line {line} has more than {MAX_LINE:,} characters, too many for one "
                "sentence. For running text, use the input kind `text`."
            )
        if not is_whole:
            passage = passage[: _block_end(passage, find_starts)]
        yield Passage(passage, text.offset, opens, line)
        line += passage.count("\n")
        text.skip(len(passage))
        opens = is_whole and not by_line


def _block_end(block: str, find_starts: FindStarts) -> int:
    """A sentence start near the end of `block`, found with some context on both sides.

    Failing that it is a token start, and failing that the end of the block.
    """
    size = _PROBE
    while True:
        first = max(0, len(block.rstrip()) - size)
        sentences, tokens = find_starts(block[first:])
        if inner := [start for start in sentences[1:] if size / 4 <= start <= 3 * size / 4]:
            return first + inner[len(inner) // 2]
        if not first:
            return (sentences[1:] or tokens[1:] or [len(block)])[-1]
        size *= 4


class _Lookahead:
    """A text that comes in chunks. Distances count from `offset`, the first character not yet skipped."""

    def __init__(self, chunks: Iterable[str]) -> None:
        self._chunks = iter(chunks)
        self._buffer = ""
        self._at = 0
        self.offset = 0

    def peek(self, size: int | None) -> str:
        return self._buffer[self._at : None if size is None else self._at + size]

    def skip(self, size: int) -> None:
        self._at += size
        self.offset += size

    def find(self, pattern: re.Pattern[str], start: int, end: int) -> int:
        """The distance of the first match between `start` and `end`, or else `end`."""
        self._fill(end)
        found = pattern.search(self._buffer, self._at + start, self._at + end)
        return found.start() - self._at if found else end

    def visible_from(self, distance: int) -> int | None:
        """The distance of the first visible character from `distance` on. None at the end of the text."""
        while not (found := _VISIBLE.search(self._buffer, self._at + distance)):
            held = len(self._buffer) - self._at
            if held - distance > MAX_GAP or not self._fill(2 * held + 1):
                break
        if (found.start() if found else len(self._buffer)) - self._at - distance > MAX_GAP:
            place = self.offset + distance + 1
            raise LimitError(f"Character {place:,} lies in a run of over {MAX_GAP:,} whitespace characters.")
        return found.start() - self._at if found else None

    def _fill(self, size: int) -> bool:
        """Hold `size` characters if the text has them, and say whether any more were read."""
        held = len(self._buffer) - self._at
        parts = []
        while held < size and (chunk := next(self._chunks, None)) is not None:
            parts.append(chunk)
            held += len(chunk)
        if parts:
            self._buffer, self._at = self._buffer[self._at :] + "".join(parts), 0
        return any(parts)
