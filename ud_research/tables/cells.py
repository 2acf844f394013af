"""A table's figures, from its result files."""

from dataclasses import dataclass
from itertools import product
from statistics import mean, stdev
from typing import Any

from ud_research.errors import InputError
from ud_research.evaluation.errors.mistakes import Mistakes
from ud_research.evaluation.metrics import METRICS
from ud_research.evaluation.significance import LEVEL, compare, interval
from ud_research.tables.plan import MEASURES, Row, TablePlan
from ud_research.tables.results import read_counts, read_result

_SAMPLES = 5000


@dataclass
class Cell:
    """A figure over seeds. `p_value` and `gain` are against the baseline row."""

    mean: float
    deviation: float | None
    p_value: float | None = None
    gain: float = 0.0
    interval: tuple[float, float] | None = None

    @property
    def is_significant(self) -> bool:
        return self.p_value is not None and self.p_value < LEVEL


@dataclass
class Line:
    """One row under one input condition. Conditions are never mixed in a figure."""

    row: str
    condition: str
    cells: dict[str, Cell | str | None]
    test_set: str | None  # in a table with several


def table_lines(plan: TablePlan) -> list[Line]:
    baseline = next((row for row in plan.rows if row.name == plan.baseline), None)
    results = {row.name: [read_result(plan, row, seed) for seed in row.seeds] for row in plan.rows}
    lines = []
    for tested, row in product(plan.tested, plan.rows):
        runs = results[row.name]
        if len({run["options_hash"] for run in runs}) > 1:
            raise InputError(
                f"The seeds of the row {row.name} ran with different options: its experiment changed between them. "
                f"Delete the older files in {plan.folder / 'results'}."
            )
        if any(_gold_of(run, tested) != _gold_of(runs[0], tested) for run in runs + results[(baseline or row).name]):
            raise InputError(
                f"The row {row.name} was scored on other {tested} data than its other seeds or the baseline."
            )
        for condition in row.conditions:
            cells: dict[str, Cell | str | None] = {}
            for column in plan.columns:
                if column in MEASURES:
                    heading, figure = MEASURES[column]
                    cells[heading] = _cell([figure(run) for run in runs])
                elif column not in METRICS:
                    cells[column] = row.notes.get(column)
                elif all(found := [run["metrics"][tested][condition][column] for run in runs]):
                    cell = cells[column] = _cell([100 * summary["f1"] for summary in found])
                    _add_statistics(cell, plan, row, baseline, (tested, condition, column))
                else:
                    cells[column] = None
            size = sum(file["words"] for file in runs[0]["run"]["data"][tested])
            lines.append(Line(row.name, condition, cells, f"{tested} ({size:,} words)" if plan.sets else None))
    return lines


def _add_statistics(cell: Cell, plan: TablePlan, row: Row, baseline: Row | None, key: tuple[str, str, str]) -> None:
    if plan.intervals:
        low, high = interval(read_counts(plan, row, key), _SAMPLES)
        cell.interval = 100 * low, 100 * high
    if baseline and row is not baseline and key[1] in baseline.conditions:
        comparison = compare(read_counts(plan, baseline, key)[None], read_counts(plan, row, key)[None], _SAMPLES)[0]
        cell.p_value, cell.gain = comparison.p_value, 100 * comparison.difference


def table_mistakes(plan: TablePlan) -> dict[str, dict[str, Mistakes]]:
    """By test set and row, for each row's first seed and condition."""
    results = [(row, row.conditions[0], read_result(plan, row, row.seeds[0])) for row in plan.rows]
    return {
        name: {f"{row.name} ({condition})": result["mistakes"][name][condition] for row, condition, result in results}
        for name in plan.errors
    }


def table_caption(plan: TablePlan) -> str:
    runs = [read_result(plan, row, seed)["run"] for row in plan.rows for seed in row.seeds]
    parts = [plan.caption, "F1;" if plan.sets else f"F1 on the {plan.split} split;"]
    seeds = sorted({tuple(row.seeds) for row in plan.rows}, key=lambda own: (-len(own), own))
    described = (
        f"mean ± standard deviation over seeds {', '.join(map(str, own))}" if len(own) > 1 else f"seed {own[0]}"
        for own in seeds
    )
    parts.append(", or else ".join(described) + ".")
    if plan.intervals:
        parts.append("In brackets, 95% intervals.")
    if plan.baseline:
        parts.append(f"Bold is better and ↓ is worse than {plan.baseline} at p < {LEVEL}, by paired bootstrap.")
    machines = {
        f"{h['gpu'] or h['cpu']}, {h['processes']} × {h['threads']} thread{'s' * (h['threads'] > 1)}"
        for h in (run["hardware"] for run in runs)
    }
    return " ".join([*parts, f"Hardware: {'; '.join(sorted(machines))}."]).strip()


def _cell(values: list[float]) -> Cell:
    return Cell(float(mean(values)), stdev(values) if len(values) > 1 else None)


def _gold_of(result: dict[str, Any], tested: str) -> list[Any]:
    keys = ("sha256", "held_out", "selected", "cleaned")
    return [[file.get(key) for key in keys] for file in result["run"]["data"][tested]]
