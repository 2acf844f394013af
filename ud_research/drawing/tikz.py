"""Trees for LaTeX, drawn with the package tikz-dependency."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import pairwise

import regex

from ud_research.drawing.fonts import families_for
from ud_research.drawing.tree import FORM_SIZE, Tree, places, printable, text_width
from ud_research.markup import latex_text

_POINT = 10 / FORM_SIZE  # for each unit of `places`
_LEVEL = 14  # points between an arc and the one above it
_LATIN_1 = 0x100  # pdfLaTeX reads the letters below this
_UNSHAPED = ("DFLT", "latn", "grek", "cyrl")  # scripts that come out right under any other's rules
# The stretches that run against the text around them. A number keeps its own signs, as in 3.5% and 1:0.
_RIGHT = r"[\p{bc=R}\p{bc=AL}]"
_RIGHT_TO_LEFT = regex.compile(rf"({_RIGHT}(?:\P{{bc=L}}*(?:{_RIGHT}|\d))?[\p{{bc=NSM}}\p{{bc=BN}}]*)")
_NUMBER = r"\p{bc=ET}*[\p{bc=EN}\p{bc=AN}]+(?:[\p{bc=CS}\p{bc=ES}][\p{bc=EN}\p{bc=AN}]+)*\p{bc=ET}*"
_LEFT_TO_RIGHT = regex.compile(rf"(\p{{bc=L}}(?:[^\p{{bc=R}}\p{{bc=AL}}]*[\p{{bc=L}}\d])?\p{{bc=NSM}}*|{_NUMBER})")


def _escaped(text: str) -> str:
    """The package takes an escaped & to end a cell, and TeX would join -- and the like into one sign."""
    return re.sub(r"([-'`,])(?=\1)", r"\1{}", latex_text(text)).replace(r"\&", r"\symbol{38}")


@lru_cache(maxsize=4096)
def _text(text: str, is_right_to_left: bool = False) -> str:
    """TeX has no bidirectional algorithm, so each stretch is given its direction, by LuaTeX's own command."""
    if not is_right_to_left:
        parts = _RIGHT_TO_LEFT.split(printable(text))
        return "".join(_text(part, True) if i % 2 else _escaped(part) for i, part in enumerate(parts))
    escaped = map(_escaped, _LEFT_TO_RIGHT.split(printable(text)))
    inner = "".join(rf"\mbox{{\textdir TLT {part}}}" if i % 2 else part for i, part in enumerate(escaped))
    return rf"\mbox{{\textdir TRT {inner}}}"


def _picture(tree: Tree) -> str:
    centres, _, levels, shifts = places(tree.sentence)
    onward = -1 if tree.is_right_to_left else 1
    words, centres = tree.sentence.words[::onward], [onward * x for x in centres[::onward]]  # from the left
    cells = {word.id: cell for cell, word in enumerate(words, 1)}

    def column(number: int, name: str) -> str:
        text = _text(getattr(tree.sentence.words[number - 1], name), name == "form" and onward < 0)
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
            if shift := onward * shifts.get(word.id, 0):  # halved, since the package applies an edge's options twice
                style += f", label style={{xshift={_POINT * shift / 2:.1f}pt}}"
            opening = rf"\depedge[{style}]{{{cells[word.head]}}}" if word.head else rf"\deproot[{style}]"
            lines.append(f"{opening}{{{cells[word.id]}}}{{{column(word.id, 'deprel')}}}")
    if title := _text(tree.title):
        lines.append(rf"\node[anchor=south west, gray] at (current bounding box.north west) {{\scriptsize {title}}};")
    return "\n".join([*lines, r"\end{dependency}", ""])


def _fallback(family: str, characters: str) -> str:
    """A font is shaped for one script. Unless it is named, Arabic letters stay apart and vowel signs go astray."""
    from fontTools.unicodedata import ot_tags_from_script, script  # so that `parse` starts without it

    tags = Counter(ot_tags_from_script(script(character))[0] for character in characters)
    tag = max(tags, key=lambda tag: (tag not in _UNSHAPED, tags[tag], tag))
    return f'"{family}:mode=harf;script={tag};"'


def tikz_document(trees: Iterable[Tree]) -> Iterator[str]:
    """A page for each tree. Each `dependency` environment can also be pasted into a paper."""
    pictures = "\n".join(map(_picture, trees))
    yield "\\documentclass[multi=dependency, border=12pt]{standalone}\n\\usepackage{tikz-dependency}\n"
    if unusual := "".join({character for character in pictures if ord(character) >= _LATIN_1}):
        fonts = families_for(unusual)
        fallbacks = ", ".join(map(_fallback, fonts.names, fonts.characters))
        yield "% Compile with lualatex.\n\\usepackage{fontspec}\n"
        yield f'\\directlua{{luaotfload.add_fallback("others", {{{fallbacks}}})}}\n'
        yield "\\setmainfont{Latin Modern Roman}[Renderer=HarfBuzz, Ligatures=TeXOff, RawFeature={fallback=others}]\n"
    else:
        yield "\\usepackage[T1]{fontenc}\n"
    yield f"\\begin{{document}}\n{pictures}\\end{{document}}\n"
