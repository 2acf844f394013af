"""Cutting a stream of text into passages of bounded size, wherever its chunks happen to end."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from ud_research.corpus.sentence import Sentence
from ud_research.errors import InputError

BLOCK = 20_000  # characters: about one batch, and the most of one paragraph that is read at once
MAX_LINE = 100_000  # characters in a line that is one sentence
_CONTEXT = 200  # characters that must follow a sentence before it counts as finished
_BREAK = r"(?:\r\n|\r(?!\n)|\n)"
_PARAGRAPH_END = re.compile(rf"(?:{_BREAK}[^\S\r\n]*+{_BREAK}|\u2029)\s*+")
_LINE_END = re.compile(rf"{_BREAK}\s*+")
_VISIBLE = re.compile(r"\S")


class Passage(NamedTuple):
    """A paragraph, a line, or a block of a long paragraph, with the whitespace that follows it."""

    text: str
    offset: int
    opens_paragraph: bool
    is_finished: bool


class PassageReader:
    """Call `take` for passages and hand their sentences to `accept`, until `take` gives none."""

    def __init__(self, chunks: Iterable[str], by_line: bool, first_id: int = 1) -> None:
        self._chunks = iter(chunks)
        self._by_line = by_line
        self._limit = MAX_LINE if by_line else BLOCK
        self._buffer = ""
        self._offset = 0  # of the buffer in the text
        self._at = 0  # in the buffer
        self._mid_paragraph = False
        self._next_id = first_id

    def take(self) -> list[Passage]:
        passages: list[Passage] = []
        size = 0
        while size < BLOCK and (passage := self._next()):
            passages.append(passage)
            size += len(passage.text)
            if not passage.is_finished:
                break
        return passages

    def accept(self, passages: list[Passage], parsed: list[list[Sentence]]) -> list[Sentence]:
        """Number the sentences. Those at the end of an unfinished passage are dropped and read again."""
        result = []
        for passage, sentences in zip(passages, parsed, strict=True):
            if not passage.is_finished:
                safe = passage.offset + len(passage.text) - _CONTEXT
                count = max(1, sum((sentence.words[0].start or 0) <= safe for sentence in sentences) - 1)
                if count < len(sentences):
                    self._at = (sentences[count].words[0].start or 0) - self._offset
                    del sentences[count:]
            for number, sentence in enumerate(sentences, self._next_id):
                sentence.comments.insert(0, f"# sent_id = {number}")
            if passage.opens_paragraph:
                sentences[0].comments.insert(0, "# newpar")
            self._next_id += len(sentences)
            result += sentences
        return result

    def _next(self) -> Passage | None:
        body = self._visible_from(0)
        if body is None:
            return None
        self._fill(body + self._limit)
        start = self._at
        found = (_LINE_END if self._by_line else _PARAGRAPH_END).search(
            self._buffer, start + body, start + body + self._limit
        )
        length = (found.start() if found else start + body + self._limit) - start
        following = self._visible_from(length)
        text = self._buffer[self._at : None if following is None else self._at + following]
        tail = text[len(text.rstrip()) :]
        is_finished = following is None or bool((_LINE_END if self._by_line else _PARAGRAPH_END).search(tail))
        if self._by_line and not is_finished:
            raise InputError(
                f"The line at character {self._offset + self._at} has more than {MAX_LINE:,} characters, too many for "
                "one sentence. For running text, use the input kind `text`."
            )
        passage = Passage(text, self._offset + self._at, not (self._mid_paragraph or self._by_line), is_finished)
        self._at += len(text)
        self._mid_paragraph = not is_finished
        return passage

    def _visible_from(self, distance: int) -> int | None:
        """How far ahead the first visible character is, at `distance` or later. None at the end."""
        while not (found := _VISIBLE.search(self._buffer, self._at + distance)):
            held = len(self._buffer) - self._at
            distance = max(distance, held)
            self._fill(2 * distance + 1)
            if len(self._buffer) - self._at == held:
                return None
        return found.start() - self._at

    def _fill(self, size: int) -> None:
        """Hold at least `size` unread characters, if the text has them."""
        held = len(self._buffer) - self._at
        parts = []
        while held < size and (chunk := next(self._chunks, None)) is not None:
            parts.append(chunk)
            held += len(chunk)
        if parts:
            self._buffer = self._buffer[self._at :] + "".join(parts)
            self._offset += self._at
            self._at = 0
