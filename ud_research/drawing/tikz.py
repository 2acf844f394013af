"""Trees for LaTeX, drawn with the package tikz-dependency."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from ud_research.drawing.fonts import families_for
from ud_research.drawing.tree import FORM_SIZE, Tree, places, printable, text_width
from ud_research.markup import latex_text

_POINT = 10 / FORM_SIZE  # for each unit of `places`
_LEVEL = 14  # points between an arc and the one above it
_LATIN_1 = 0x100  # pdfLaTeX reads the letters below this


def _text(text: str) -> str:
    """The package takes an escaped & to end a cell, and TeX would join -- and the like into one sign."""
    return re.sub(r"([-'`,])(?=\1)", r"\1{}", latex_text(printable(text))).replace(r"\&", r"\symbol{38}")


def _picture(tree: Tree) -> str:
    words = tree.sentence.words
    centres, _, levels, shifts = places(tree.sentence)

    def column(number: int, name: str) -> str:
        text = _text(getattr(words[number - 1], name))
        return rf"\textcolor{{red}}{{\textbf{{{text}}}}}" if tree.is_marked(number, name) else text

    # Each form has a box of the width that was guessed, so that the arcs have room for their labels in any font.
    widths = [text_width(word.form, FORM_SIZE) for word in words]
    gaps = [
        b - a - (left + right) / 2 for (a, b), (left, right) in zip(pairwise(centres), pairwise(widths), strict=True)
    ]
    forms = [
        rf"\makebox[{_POINT * width:.0f}pt]{{{column(w.id, 'form')}}}" for w, width in zip(words, widths, strict=True)
    ]
    first_row = (
        "".join(rf"{form} \&[{_POINT * gap:.0f}pt] " for form, gap in zip(forms, gaps, strict=False)) + forms[-1]
    )
    tags = r" \& ".join(rf"\makebox[0pt]{{\scriptsize {column(word.id, 'upos')}}}" for word in words)
    lines = [r"\begin{dependency}[edge slant=0pt, edge horizontal padding=3pt]"]
    lines += [r"\begin{deptext}[nodes={inner xsep=0pt}]", first_row + r" \\", tags + r" \\", r"\end{deptext}"]
    for word in words:
        if word.head is not None:
            style = f"edge height={_LEVEL * levels[word.id]}pt"
            style += ", edge style={red, dashed}" * tree.is_marked(word.id, "head")
            if shift := shifts.get(word.id):  # halved, since the package applies an edge's options twice
                style += f", label style={{xshift={_POINT * shift / 2:.1f}pt}}"
            opening = rf"\depedge[{style}]{{{word.head}}}" if word.head else rf"\deproot[{style}]"
            lines.append(f"{opening}{{{word.id}}}{{{column(word.id, 'deprel')}}}")
    if title := _text(tree.title):
        lines.append(rf"\node[anchor=south west, gray] at (current bounding box.north west) {{\scriptsize {title}}};")
    return "\n".join([*lines, r"\end{dependency}", ""])


def tikz_document(trees: Iterable[Tree]) -> Iterator[str]:
    """A page for each tree. Each `dependency` environment can also be pasted into a paper."""
    pictures = "\n".join(map(_picture, trees))
    yield "\\documentclass[multi=dependency, border=8pt]{standalone}\n\\usepackage{tikz-dependency}\n"
    if unusual := "".join({character for character in pictures if ord(character) >= _LATIN_1}):
        fallbacks = ", ".join(f'"{family}:mode=harf;"' for family in families_for(unusual).names)
        yield "% Compile with lualatex.\n\\usepackage{fontspec}\n"
        yield f'\\directlua{{luaotfload.add_fallback("others", {{{fallbacks}}})}}\n'
        yield "\\setmainfont{Latin Modern Roman}[Ligatures=TeXOff, RawFeature={fallback=others}]\n"
    else:
        yield "\\usepackage[T1]{fontenc}\n"
    yield f"\\begin{{document}}\n{pictures}\\end{{document}}\n"
