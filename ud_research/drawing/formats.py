"""The kinds of picture that the commands write."""

import sys
from collections.abc import Callable, Iterable, Iterator

from ud_research.drawing.fonts import families_for
from ud_research.drawing.html import html_page
from ud_research.drawing.svg import svg_file
from ud_research.drawing.terminal import terminal_text
from ud_research.drawing.tikz import tikz_document
from ud_research.drawing.tree import Tree

PICTURES: dict[str, Callable[[Iterable[Tree]], Iterator[str]]] = {
    "tree": terminal_text,
    "svg": svg_file,
    "html": html_page,
    "tikz": tikz_document,
}
_COMMON = 0x250  # any font has the Latin letters below this


def pictures(trees: Iterable[Tree], kind: str) -> Iterator[str]:
    """The text of the file, in parts. A missing font is only a warning, since the file may be opened elsewhere."""
    used: set[str] = set()
    for part in PICTURES[kind](trees):
        used.update(part)
        yield part
    unusual = "".join(character for character in used if ord(character) >= _COMMON)
    if kind != "tree" and unusual and (fonts := families_for(unusual)).missing:
        print(f"warning: {fonts.complaint} Until then they will not show on this computer.", file=sys.stderr)
