"""A table's figures, from its result files."""

from dataclasses import dataclass
from itertools import product
from statistics import mean, stdev

from ud_research.errors import InputError
from ud_research.evaluation.errors.mistakes import Mistakes, summed
from ud_research.evaluation.metrics import METRICS
from ud_research.evaluation.significance import LEVEL, compare, interval
from ud_research.tables.plan import MEASURES, Row, TablePlan, is_metric
from ud_research.tables.results import Key, Runs, commits, listed

_SAMPLES = 5000


@dataclass
class Cell:
    """A figure over seeds and folds. `p_value` and `gain` are against the baseline row."""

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


def table_lines(plan: TablePlan, table: list[Runs]) -> list[Line]:
    lines = []
    for tested, runs in product(plan.tested, table):
        size = sum(file["words"] for file in runs.gold(tested))
        for condition in runs.row.conditions:
            cells: dict[str, Cell | str | None] = {}
            for column in plan.columns:
                if column in MEASURES:
                    heading, figure = MEASURES[column]
                    cells[heading] = _cell(list(map(figure, runs.results)))
                elif is_metric(column):
                    cells[column] = _score(runs, _baseline(runs, table, tested), (tested, condition, column))
                else:
                    cells[column] = runs.row.notes.get(column)
            lines.append(Line(runs.name, condition, cells, f"{tested} ({size:,} words)" if plan.sets else None))
    for column in filter(is_metric, plan.columns):
        if column not in METRICS and not any(line.cells[column] for line in lines):
            raise InputError(f"No row has a score for {column}: no task predicts it, or the gold data lacks it.")
    return lines


def _baseline(runs: Runs, table: list[Runs], tested: str) -> Runs | None:
    baselines = (other for other in table if _is_baseline(runs.plan, other.row, runs.row))
    return next((other for other in baselines if runs.is_comparable(other, tested)), None)


def _is_baseline(plan: TablePlan, other: Row, row: Row) -> bool:
    """Of a baseline with several sizes, each is that of the rows of its size."""
    is_its_size = plan.baseline == other.written and other.size == row.size and (not row.size or other.unit == row.unit)
    return other is not row and (plan.baseline == other.name or is_its_size)


def _score(runs: Runs, baseline: Runs | None, key: Key) -> Cell | None:
    if not (cell := mean_score(runs, key)):
        return None
    if runs.plan.intervals:
        low, high = interval(runs.counts(key), _SAMPLES)
        cell.interval = 100 * low, 100 * high
    if baseline and key[1] in baseline.row.conditions and _f1(baseline, key):
        comparison = compare(baseline.counts(key)[None], runs.counts(key)[None], _SAMPLES)[0]
        cell.p_value, cell.gain = comparison.p_value, 100 * comparison.difference
    return cell


def mean_score(runs: Runs, key: Key) -> Cell | None:
    return _cell(values) if (values := _f1(runs, key)) else None


def _f1(runs: Runs, key: Key) -> list[float]:
    tested, condition, metric = key
    found = [result["metrics"][tested][condition].get(metric) for result in runs.results]
    return [100 * summary["f1"] for summary in found] if all(found) else []


def _cell(values: list[float]) -> Cell:
    return Cell(float(mean(values)), stdev(values) if len(values) > 1 else None)


def table_mistakes(plan: TablePlan, table: list[Runs]) -> dict[str, dict[str, Mistakes]]:
    """By test set and row, for each row's first seed and condition, and over the folds of a split."""
    rows = [(runs.name, runs.row.conditions[0], runs.parts) for runs in table]
    return {
        name: {
            f"{row} ({condition})": summed([part["mistakes"][name][condition] for part in parts])
            for row, condition, parts in rows
        }
        for name in plan.errors
    }


def _averaged(seeds: tuple[int, ...], folds: int, of: int) -> str:
    text = listed("seed", list(seeds))
    if of:
        text = f"{f'{folds} of ' * (folds < of)}{of} folds with {text}"
    return "mean ± standard deviation over " * (len(seeds) * folds > 1) + text


def table_caption(plan: TablePlan, table: list[Runs]) -> str:
    parts = [plan.caption, "F1;" if plan.sets else f"F1 on the {plan.split} split;"]
    kinds_of_runs = {(tuple(runs.seeds), len(runs.folds), runs.row.fold_count or 0) for runs in table}
    described = (_averaged(*own) for own in sorted(kinds_of_runs, key=lambda own: (-len(own[0]), own)))
    parts.append(", or else ".join(described) + ".")
    if len(table) > len(plan.rows):
        kinds = "Seeds and folds" if any(row.fold_count for row in plan.rows) else "Seeds"
        parts.append(f"{kinds} that ran with different options, data or code are shown apart.")
    if plan.intervals:
        parts.append("In brackets, 95% intervals.")
    if plan.baseline:
        baseline = plan.baseline + " of the same size" * all(row.name != plan.baseline for row in plan.rows)
        parts.append(f"Bold is better and ↓ is worse than {baseline} at p < {LEVEL}, by paired bootstrap.")
        others = [runs for runs in table if any(_is_baseline(plan, row, runs.row) for row in plan.rows)]
        if untested := [own.name for own in others if not all(_baseline(own, table, name) for name in plan.tested)]:
            parts.append(f"Not tested where the data or the code is not the baseline's: {'; '.join(untested)}.")
    results = [result for runs in table for result in runs.results]
    machines = {
        f"{h['gpu'] or h['cpu']}, {h['processes']} × {h['threads']} thread{'s' * (h['threads'] > 1)}"
        for h in (result["run"]["hardware"] for result in results)
    }
    code = dict.fromkeys(commit for result in results for commit in commits(result))
    return " ".join([*parts, f"Hardware: {'; '.join(sorted(machines))}.", f"Code: {', '.join(code)}."]).strip()
