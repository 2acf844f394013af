"""A table's figures, from its result files."""

from dataclasses import dataclass
from statistics import mean, stdev
from typing import Any

import numpy as np

from ud_research.errors import InputError
from ud_research.evaluation.metrics import METRICS
from ud_research.evaluation.significance import LEVEL, compare
from ud_research.evaluation.table_plan import MEASURES, Row, TablePlan
from ud_research.files import read_json

_SAMPLES = 5000


@dataclass
class Cell:
    """A figure over seeds. `p_value` and `gain` are against the baseline row."""

    mean: float
    deviation: float | None
    p_value: float | None = None
    gain: float = 0.0

    @property
    def is_significant(self) -> bool:
        return self.p_value is not None and self.p_value < LEVEL


@dataclass
class Line:
    """One row under one input condition. Conditions are never mixed in a figure."""

    row: str
    condition: str
    cells: dict[str, Cell | str | None]


def table_lines(plan: TablePlan) -> list[Line]:
    baseline = next((row for row in plan.rows if row.name == plan.baseline), None)
    results = {row.name: [_result(plan, row, seed) for seed in plan.seeds] for row in plan.rows}
    lines = []
    for row in plan.rows:
        runs = results[row.name]
        if len({run["options_hash"] for run in runs}) > 1:
            raise InputError(
                f"The seeds of the row {row.name} ran with different options: its experiment changed between them. "
                f"Delete the older files in {plan.folder / 'results'}."
            )
        compared = [run for name in {row.name, plan.baseline or row.name} for run in results[name]]
        if any(_gold_of(run, plan) != _gold_of(runs[0], plan) for run in compared):
            raise InputError(
                f"The row {row.name} was scored on other {plan.split} data than its other seeds or the baseline."
            )
        for condition in plan.conditions:
            cells: dict[str, Cell | str | None] = {}
            for column in plan.columns:
                if column in MEASURES:
                    heading, figure = MEASURES[column]
                    cells[heading] = _cell([figure(run) for run in runs])
                elif column not in METRICS:
                    cells[column] = row.notes.get(column)
                elif all(found := [run["metrics"][plan.split][condition][column] for run in runs]):
                    cell = cells[column] = _cell([100 * summary["f1"] for summary in found])
                    if baseline and row is not baseline:
                        first, second = (_counts(plan, side, condition, column) for side in (baseline, row))
                        comparison = compare(first, second, _SAMPLES)[0]
                        cell.p_value, cell.gain = comparison.p_value, 100 * comparison.difference
                else:
                    cells[column] = None
            lines.append(Line(row.name, condition, cells))
    return lines


def table_caption(plan: TablePlan) -> str:
    runs = [_result(plan, row, seed)["run"] for row in plan.rows for seed in plan.seeds]
    seeds = ", ".join(map(str, plan.seeds))
    parts = [plan.caption, f"F1 on the {plan.split} split;"]
    parts.append(f"mean ± standard deviation over seeds {seeds}." if len(plan.seeds) > 1 else f"seed {seeds}.")
    if plan.baseline:
        parts.append(f"Bold is better and ↓ is worse than {plan.baseline} at p < {LEVEL}, by paired bootstrap.")
    machines = {
        f"{h['gpu'] or h['cpu']}, {h['processes']} × {h['threads']} thread{'s' * (h['threads'] > 1)}"
        for h in (run["hardware"] for run in runs)
    }
    return " ".join([*parts, f"Hardware: {'; '.join(sorted(machines))}."]).strip()


def _cell(values: list[float]) -> Cell:
    return Cell(mean(values), stdev(values) if len(values) > 1 else None)


def _result(plan: TablePlan, row: Row, seed: int) -> dict[str, Any]:
    path = plan.result_file(row, seed)
    result: dict[str, Any] = read_json(path) if path.is_file() else {}
    if not fits(result, plan, row):
        raise InputError(f"The row {row.name} has no result for seed {seed} as table.yaml now stands. Run it first.")
    return result


def fits(result: dict[str, Any], plan: TablePlan, row: Row) -> bool:
    """Whether a result file's content is what the plan asks for this row."""
    return result.get("overrides") == row.overrides and set(plan.conditions) <= set(
        result["metrics"].get(plan.split, ())
    )


def _gold_of(result: dict[str, Any], plan: TablePlan) -> list[Any]:
    return [(file["sha256"], file.get("held_out")) for file in result["run"]["data"][plan.split]]


def counts_key(split: str, condition: str, metric: str) -> str:
    return f"{split}-{condition}-{metric}"


def _counts(plan: TablePlan, row: Row, condition: str, metric: str) -> np.ndarray:
    """`[1, seed, sentence, 4]`"""
    counts = []
    for seed in plan.seeds:
        with np.load(plan.result_file(row, seed).with_suffix(".npz")) as saved:
            counts.append(saved[counts_key(plan.split, condition, metric)])
    return np.stack(counts)[None].astype(np.int64)
