"""A table's learning curve: each metric against the size of the training data."""

from itertools import product
from statistics import mean
from typing import Any

from ud_research.drawing.plotting import MARKERS, Plot, plotting
from ud_research.tables.cells import mean_score
from ud_research.tables.plan import TablePlan, is_metric
from ud_research.tables.results import Key, Runs


def learning_curve(plan: TablePlan, table: list[Runs]) -> Plot:
    """A panel for each metric, test set and condition. A row without sizes is a dashed level."""
    unit = "words" if any(row.unit == "words" for row in plan.rows) else "sentences"
    names = list(dict.fromkeys(row.written for row in plan.rows))
    metrics = list(filter(is_metric, plan.columns))
    conditions = dict.fromkeys(condition for row in plan.rows for condition in row.conditions)
    inputs = list(product(plan.tested, conditions))
    ticks = _apart(sorted(round(_size(runs, unit)) for runs in table if runs.row.unit))
    with plotting(max(5, 3.8 * len(metrics)), 3 * len(inputs) + 0.5, [*names, *metrics, *plan.tested]) as plot:
        grid, legend = plot.subplots(len(inputs), len(metrics), squeeze=False), {}
        for panel, ((tested, condition), metric) in zip(grid.flat, product(inputs, metrics), strict=True):
            for number, name in enumerate(names):
                own = [runs for runs in table if runs.row.written == name and condition in runs.row.conditions]
                if drawn := _draw(panel, own, (tested, condition, metric), unit, number):
                    legend[name] = drawn
            panel.set(title=f"{tested}, {condition}", xlabel=f"Training {unit}", ylabel=f"{metric}, F1", xscale="log")
            panel.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
            panel.minorticks_off()
            panel.grid(alpha=0.3)
        plot.legend(list(legend.values()), list(legend), loc="outside upper center", ncols=3, frameon=False)
    return plot


def _draw(panel: Any, series: list[Runs], key: Key, unit: str, number: int) -> Any:
    """Points are joined only if they come from one version of the data and the code. Returns what a legend shows."""
    points = [(runs, cell) for runs in series if (cell := mean_score(runs, key))]
    drawn, colour = None, f"C{number}"
    if points and not series[0].row.unit:
        for _, cell in points:
            drawn = panel.axhline(cell.mean, color=colour, linestyle="--")
        return drawn
    points.sort(key=lambda point: _size(point[0], unit))
    while points:
        first, *others = points
        joined = [first, *(own for own in others if own[0].is_same_version(first[0]) and own[0].row != first[0].row)]
        points = [own for own in others if not any(own is one for one in joined)]
        sizes, cells = [_size(runs, unit) for runs, _ in joined], [cell for _, cell in joined]
        deviations = [cell.deviation or 0 for cell in cells]
        style = {"color": colour, "marker": MARKERS[number % len(MARKERS)], "markersize": 4}
        drawn = panel.errorbar(sizes, [cell.mean for cell in cells], deviations, **style)
    return drawn


def _size(runs: Runs, unit: str) -> float:
    """What was trained on, on average over folds."""
    if unit == "words":
        return float(mean(sum(file["words"] for file in result["run"]["data"]["train"]) for result in runs.results))
    return float(mean(result["training_sentences"] for result in runs.results))


def _apart(sizes: list[int]) -> list[int]:
    """Those whose labels do not touch on a logarithmic axis."""
    kept, step = sizes[:1], (sizes[-1] / sizes[0]) ** (1 / 8)
    for size in sizes:
        kept += [size] * (size > step * kept[-1])
    return kept
