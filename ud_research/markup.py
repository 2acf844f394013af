"""Keeping users' text as text in Markdown, LaTeX and CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_LATEX = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$", "↓": r"$\downarrow$", "×": r"$\times$",
    "[": "{[}", "]": "{]}", "*": "{*}", "\n": " ",
} | {character: "\\" + character for character in "&%$#_{}"}  # fmt: skip


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def latex_text(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def csv_text(rows: Iterable[Sequence[str | float | None]]) -> str:
    """Numbers get four decimals. Text that a spreadsheet would take for a formula gets a leading apostrophe."""

    def cell(value: str | float | None) -> str | int | None:
        if isinstance(value, str):
            return "'" + value if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value
        return f"{value:.4f}" if isinstance(value, float) else value

    output = io.StringIO()
    csv.writer(output, lineterminator="\n").writerows(map(cell, row) for row in rows)
    return output.getvalue()
