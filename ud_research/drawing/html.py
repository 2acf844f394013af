"""Trees as HTML: in a page that needs nothing else, and in a notebook."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from ud_research.drawing.svg import tree_svg
from ud_research.drawing.tree import Tree

_SHOWN = 50  # trees in a notebook cell
_HEAD = '<!DOCTYPE html>\n<html>\n<head><meta charset="utf-8"><title>Dependency trees</title></head>\n<body>\n'


def _figure(tree: Tree) -> str:
    # Without max-width, a notebook's own style would shrink a long tree until it cannot be read.
    picture = tree_svg(tree).replace("<svg ", '<svg style="max-width:none;direction:ltr" ', 1)
    direction = ' dir="rtl"' * tree.is_right_to_left  # so that a long tree shows its start
    return f'<div{direction} style="overflow-x:auto;margin-bottom:1em">{picture}</div>\n'


def html_page(trees: Iterable[Tree]) -> Iterator[str]:
    yield _HEAD
    yield from map(_figure, trees)
    yield "</body>\n</html>\n"


@dataclass
class Gallery:
    """Trees that a notebook shows."""

    trees: Sequence[Tree]

    def _repr_html_(self) -> str:
        rest = len(self.trees) - _SHOWN
        return "".join(map(_figure, self.trees[:_SHOWN])) + (f"<p>and {rest} more sentences</p>" if rest > 0 else "")
