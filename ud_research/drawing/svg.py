"""A tree as SVG, with arcs above the words."""

import unicodedata
from html import escape

from ud_research.corpus.sentence import Sentence

_LEVEL = 24  # pixels between an arc and the one above it
_GAP = 18


def _width(text: str, size: int) -> float:
    """A generous guess, since only the viewer knows its fonts."""
    return size * sum(
        0 if unicodedata.category(c) == "Mn" else 1.0 if unicodedata.east_asian_width(c) in "WF" else 0.64 for c in text
    )


def _text(x: float, y: float, text: str, size: int, colour: str = "currentColor") -> str:
    printable = "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cs") else c for c in text)
    return f'<text x="{x:.0f}" y="{y:.0f}" font-size="{size}" fill="{colour}">{escape(printable)}</text>'


def tree_svg(sentence: Sentence) -> str:
    arcs = sorted((word for word in sentence if word.head), key=lambda word: abs(word.id - (word.head or 0)))
    heights = [0] * (len(sentence) + 1)  # of the highest arc over the gap after each word
    levels = {}
    for word in arcs:
        left, right = sorted((word.id, word.head or 0))
        levels[word.id] = max(heights[left:right]) + 1
        heights[left:right] = [levels[word.id]] * (right - left)

    widths = [max(_width(word.form, 16), _width(word.upos, 11)) for word in sentence]
    centres = [0.0]
    for word, width in zip(sentence, widths, strict=True):
        x = centres[-1] + (width + (widths[word.id - 2] if word.id > 1 else 0)) / 2 + _GAP
        for arc in arcs:
            left, right = sorted((arc.id, arc.head or 0))
            if right == word.id:
                x = max(x, centres[left] + _width(arc.deprel, 11) + _GAP)
        centres.append(x)

    base = _LEVEL * (max(heights) + 1) + 14
    parts = []
    for word in sentence:
        x = centres[word.id]
        parts += [_text(x, base + 18, word.form, 16), _text(x, base + 36, word.upos, 11, "#888")]
        if word.head is None:
            continue
        if word.head:
            top = base - _LEVEL * levels[word.id]
            source = centres[word.head] + (5 if word.head < word.id else -5)
            path, label_x = f"M{source:.0f} {base}V{top}H{x:.0f}V{base}", (source + x) / 2
        else:
            top = 14
            path, label_x = f"M{x:.0f} {top}V{base}", x
        parts.append(f'<path d="{path}m-3 -6l3 6l3 -6" fill="none" stroke="#4878a8"/>')
        parts.append(_text(label_x, top - 4, word.deprel, 11, "#4878a8"))
    size = f'width="{centres[-1] + widths[-1] / 2 + _GAP:.0f}" height="{base + 44}"'
    style = 'text-anchor="middle" font-family="sans-serif"'
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size} {style}>{"".join(parts)}</svg>'
