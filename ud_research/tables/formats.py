"""A table as Markdown, LaTeX and CSV. Names from the user stay text in each."""

from collections.abc import Callable, Sequence

from ud_research.markup import csv_text, latex_text, markdown_text
from ud_research.tables.cells import Cell, Line


def _keys(line: Line) -> list[str]:
    return [line.row, *([line.test_set] if line.test_set else []), line.condition]


def _grid(lines: Sequence[Line], escape: Callable[[str], str], bold: str) -> list[list[str]]:
    def shown(cell: Cell | str | None) -> str:
        if not isinstance(cell, Cell):
            return escape(cell or "-")
        text = f"{cell.mean:.1f}" if cell.deviation is None else f"{cell.mean:.1f} ± {cell.deviation:.1f}"
        text += " ({:.1f} to {:.1f})".format(*cell.interval) if cell.interval else ""
        if not cell.is_significant:
            return escape(text)
        return bold % escape(text) if cell.gain > 0 else escape(f"{text} ↓")

    header = ["", *["Test set"] * bool(lines[0].test_set), "Input", *map(escape, lines[0].cells)]
    return [header, *([*map(escape, _keys(line)), *map(shown, line.cells.values())] for line in lines)]


def markdown(lines: Sequence[Line], caption: str) -> str:
    header, *rows = _grid(lines, markdown_text, "**%s**")
    rule = ["---"] * len(_keys(lines[0])) + ["---:"] * len(lines[0].cells)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows)) + f"\n{markdown_text(caption)}\n"


def latex(lines: Sequence[Line], caption: str) -> str:
    header, *rows = (" & ".join(row) + r" \\" for row in _grid(lines, latex_text, r"\textbf{%s}"))
    table = [
        rf"\begin{{tabular}}{{{'l' * len(_keys(lines[0]))}{'r' * len(lines[0].cells)}}}",
        r"\toprule",
        header,
        r"\midrule",
        *rows,
        r"\bottomrule",
    ]
    closing = [r"\end{tabular}", rf"\caption{{{latex_text(caption)}}}", r"\end{table}"]
    return "\n".join([r"% Needs \usepackage{booktabs}.", r"\begin{table}", r"\centering", *table, *closing]) + "\n"


def comma_separated(lines: Sequence[Line]) -> str:
    """One line for each cell, unrounded enough to compute with."""
    has_intervals = any(isinstance(cell, Cell) and cell.interval for line in lines for cell in line.cells.values())
    header = ["row", *["test_set"] * bool(lines[0].test_set), "condition", "column", "value", "deviation", "p_value"]
    header += ["low", "high"] * has_intervals
    rows: list[list[str | float | None]] = []
    for line in lines:
        for column, cell in line.cells.items():
            if isinstance(cell, Cell):
                rows.append([*_keys(line), column, cell.mean, cell.deviation, cell.p_value, *(cell.interval or ())])
            else:
                rows.append([*_keys(line), column, cell])
    return csv_text([header, *(row + [None] * (len(header) - len(row)) for row in rows)])
