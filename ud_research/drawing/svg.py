"""Trees as SVG, with arcs above the words."""

from collections.abc import Iterable, Iterator
from html import escape

from ud_research.drawing.tree import FORM_SIZE, LABEL_SIZE, Tree, places, printable, text_width

_LEVEL = 24  # pixels between an arc and the one above it
_TITLE = 22
_ARC, _TAG, _MARKED = "#4878a8", "#808080", "#d62728"


def _text(x: float, y: float, text: str, size: int, colour: str, more: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" font-size="{size}" fill="{colour}"{more}>{escape(printable(text))}</text>'


def _drawing(tree: Tree) -> tuple[str, float, float]:
    """The elements, their width and their height. A marked arc is dashed as well as red, and marked text is bold."""
    centres, width, levels, shifts = places(tree.sentence)
    onward = -1 if tree.is_right_to_left else 1
    centres = centres if onward > 0 else [width - x for x in centres]
    base = _TITLE * bool(tree.title) + _LEVEL * max(levels.values(), default=0) + 16
    parts = [_text(4, 14, tree.title, 12, _TAG, ' text-anchor="start"')] if tree.title else []
    labels = []  # drawn last, over any arc that crosses them

    def column(number: int, name: str, x: float, y: float, size: int, colour: str) -> str:
        text = getattr(tree.sentence.words[number - 1], name)
        direction = ' direction="rtl"' * (name == "form" and onward < 0)  # which also turns brackets round
        if tree.is_marked(number, name):
            return _text(x, y, text, size, _MARKED, direction + ' font-weight="bold"')
        return _text(x, y, text, size, colour, direction)

    for word, x in zip(tree.sentence, centres, strict=True):
        parts.append(column(word.id, "form", x, base + 22, FORM_SIZE, "currentColor"))
        parts.append(column(word.id, "upos", x, base + 42, LABEL_SIZE, _TAG))
        if word.head is None:
            continue
        top = base - _LEVEL * levels[word.id]
        source = centres[word.head - 1] + onward * (6 if word.head < word.id else -6) if word.head else x
        line = f"M{source:.0f} {base}V{top}H{x:.0f}V{base}" if word.head else f"M{x:.0f} {top}V{base}"
        stroke = f'stroke="{_MARKED}" stroke-dasharray="6 2"' if tree.is_marked(word.id, "head") else f'stroke="{_ARC}"'
        parts.append(f'<path d="{line}m-3 -6l3 6l3 -6" fill="none" {stroke}/>')
        middle = (source + x) / 2 + onward * shifts.get(word.id, 0)
        labels.append(column(word.id, "deprel", middle, top - 4, LABEL_SIZE, _ARC))
    return "".join(parts + labels), max(width, text_width(tree.title, 12) + 8), base + 52


def _svg(content: str, width: float, height: float) -> str:
    size = f'width="{width:.0f}" height="{height:.0f}" viewBox="0 0 {width:.0f} {height:.0f}"'
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} text-anchor="middle" font-family="sans-serif">{content}</svg>'
    )


def tree_svg(tree: Tree) -> str:
    return _svg(*_drawing(tree))


def svg_file(trees: Iterable[Tree]) -> Iterator[str]:
    """One picture, with the trees below each other."""
    groups, widest, y = [], 0.0, 0.0
    for content, width, height in map(_drawing, trees):
        groups.append(f'<g transform="translate(0 {y:.0f})">{content}</g>\n')
        widest, y = max(widest, width), y + height
    yield _svg("".join(groups), widest, y) + "\n"
