"""Cutting a long line of raw text into several, since a tokenizer needs about 200 bytes for each character."""

from collections.abc import Iterable, Iterator

import regex

_LAST_SPACE = regex.compile(r"(?r)\s")
_LAST_STOP = regex.compile(r"(?r)[\p{Sentence_Terminal}\uffff](?=\p{L})")
_LAST_LETTER = regex.compile(r"(?r)(?=\p{Lo})(?!\p{GCB=V}|\p{GCB=T}|\p{GCB=SM})")  # that starts a character of its own


def short_lines(chunks: Iterable[str], longest: int) -> Iterator[str]:
    """One line, which comes in chunks cut anywhere. It is cut at a space where there is one near, or else at a stop."""
    rest = ""
    for chunk in chunks:
        rest, start = rest + chunk, 0
        while len(rest) - start > longest:
            near = start + longest // 2, start + longest
            found = (
                _LAST_SPACE.search(rest, *near) or _LAST_STOP.search(rest, *near) or _LAST_LETTER.search(rest, *near)
            )
            yield rest[start : (start := found.end() if found else near[1])]
        rest = rest[start:]
    yield rest
