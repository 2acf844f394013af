"""Whitespace and markup in the MISC column, from which a parsed text can be rebuilt exactly."""

import re
from collections.abc import Iterable

from ud_research.corpus.sentence import Sentence, Token, space_after, values_by_key

_ESCAPES = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}
_UNESCAPES = {escape: character for character, escape in _ESCAPES.items()}


def escape(text: str) -> str:
    return re.sub(r"[\s|\\]", lambda m: _ESCAPES.get(m[0], f"\\u{ord(m[0]):04X}"), text)


def unescape(text: str) -> str:
    return re.sub(r"\\u[0-9A-Fa-f]{4}|\\[strnp\\]", lambda m: _UNESCAPES.get(m[0]) or chr(int(m[0][2:], 16)), text)


def gap_misc(gap: str) -> str:
    """MISC for a token that is followed by the whitespace `gap`."""
    return "_" if gap == " " else f"SpacesAfter={escape(gap)}" if gap else "SpaceAfter=No"


def with_item(misc: str, item: str) -> str:
    return item if misc == "_" else f"{misc}|{item}"


def spacing_of(token: Token) -> tuple[str, str, str]:
    """The whitespace before a token, the token with any whitespace that it holds, and the whitespace after it."""
    items = values_by_key(token.misc)
    return (
        unescape(items.get("SpacesBefore", "")),
        unescape(items["SpacesInToken"]) if "SpacesInToken" in items else token.form,
        unescape(items.get("SpacesAfter", " " * space_after(token))),
    )


def exact_text(sentences: Iterable[Sentence]) -> str:
    """The text that was parsed, with all its whitespace and markup."""
    parts = []
    for sentence in sentences:
        for token, _ in sentence.tokens():
            items = values_by_key(token.misc)
            for key, plain in zip(("MarkupBefore", "MarkupInToken", "MarkupAfter"), spacing_of(token), strict=True):
                parts.append(unescape(items[key]) if key in items else plain)
    return "".join(parts)
