"""A table as Markdown, LaTeX and CSV. Names from the user stay text in each."""

import csv
import io
import re
from collections.abc import Callable, Sequence

from ud_research.evaluation.table_cells import Cell, Line

_LATEX = {
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}",
    ">": r"\textgreater{}", "|": r"\textbar{}", "±": r"$\pm$", "↓": r"$\downarrow$", "×": r"$\times$",
    "[": "{[}", "]": "{]}", "*": "{*}", "\n": " ",
} | {character: "\\" + character for character in "&%$#_{}"}  # fmt: skip


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))


def _latex_text(text: str) -> str:
    return text.translate(str.maketrans(_LATEX))


def _grid(lines: Sequence[Line], escape: Callable[[str], str], bold: str) -> list[list[str]]:
    def shown(cell: Cell | str | None) -> str:
        if not isinstance(cell, Cell):
            return escape(cell or "-")
        text = f"{cell.mean:.1f}" if cell.deviation is None else f"{cell.mean:.1f} ± {cell.deviation:.1f}"
        if not cell.is_significant:
            return escape(text)
        return bold % escape(text) if cell.gain > 0 else escape(f"{text} ↓")

    header = ["", "Input", *map(escape, lines[0].cells)]
    return [header, *([escape(line.row), escape(line.condition), *map(shown, line.cells.values())] for line in lines)]


def markdown(lines: Sequence[Line], caption: str) -> str:
    header, *rows = _grid(lines, _markdown_text, "**%s**")
    rule = ["---", "---", *["---:"] * (len(header) - 2)]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows)) + f"\n{_markdown_text(caption)}\n"


def latex(lines: Sequence[Line], caption: str) -> str:
    header, *rows = (" & ".join(row) + r" \\" for row in _grid(lines, _latex_text, r"\textbf{%s}"))
    table = [
        rf"\begin{{tabular}}{{ll{'r' * len(lines[0].cells)}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
    ]
    closing = [r"\end{tabular}", rf"\caption{{{_latex_text(caption)}}}", r"\end{table}"]
    return "\n".join([r"% Needs \usepackage{booktabs}.", r"\begin{table}", r"\centering", *table, *closing]) + "\n"


def comma_separated(lines: Sequence[Line]) -> str:
    """One line for each cell, unrounded enough to compute with."""

    def text(value: str) -> str:
        return "'" + value if value.startswith(("=", "+", "-", "@", "\t", "\r")) else value  # or it is a formula

    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(["row", "condition", "column", "value", "deviation", "p_value"])
    for line in lines:
        for column, cell in line.cells.items():
            if isinstance(cell, Cell):
                values = ["" if x is None else f"{x:.4f}" for x in (cell.mean, cell.deviation, cell.p_value)]
            else:
                values = [text(cell or ""), "", ""]
            writer.writerow([text(line.row), line.condition, text(column), *values])
    return output.getvalue()
