"""Scores as text: the official script's layouts, and ours with one column for each condition."""

from collections.abc import Iterable, Mapping
from itertools import chain
from typing import Any

from ud_research.evaluation.metrics import METRICS, Score
from ud_research.evaluation.significance import Comparison

Summaries = Mapping[str, Mapping[str, Any] | None]  # by metric; None where the gold data lacks it
_RULE = "-----------+-----------+-----------+-----------+-----------"


def short_report(scores: Mapping[str, Score]) -> str:
    names = {"LAS": "LAS F1 Score", "MLAS": "MLAS Score", "BLEX": "BLEX Score"}
    return "\n".join(f"{name}: {100 * scores[metric].f1:.2f}" for metric, name in names.items())


def verbose_report(scores: Mapping[str, Score]) -> str:
    lines = ["Metric     | Precision |    Recall |  F1 Score | AligndAcc", _RULE]
    for metric, score in scores.items():
        values = [score.summary()[key] for key in ("precision", "recall", "f1", "aligned_accuracy")]
        lines.append(f"{metric:11}|" + " |".join("" if value is None else f"{100 * value:10.2f}" for value in values))
    return "\n".join(lines)


def counts_report(scores: Mapping[str, Score]) -> str:
    lines = ["Metric     | Correct   |      Gold | Predicted | Aligned", _RULE]
    for metric, score in scores.items():
        summary = score.summary()
        aligned = summary["correct" if metric == "Words" else "aligned"] or ""
        values = [summary["correct"], summary["gold"], summary["system"], aligned]
        lines.append(f"{metric:11}|" + " |".join(f"{value:10}" for value in values))
    return "\n".join(lines)


def conditions_report(metrics: Mapping[str, Mapping[str, Summaries]]) -> str:
    """F1 by split and condition. A dash marks a metric whose gold column is empty."""
    columns = {f"{split} {name}": summaries for split, by in metrics.items() for name, summaries in by.items()}
    widths = [max(len(title), 9) for title in columns]
    names = metric_names(columns.values())
    first = max(10, *map(len, names))
    lines = ["F1".ljust(first) + "".join(f" | {title:>{width}}" for title, width in zip(columns, widths, strict=True))]
    lines.append("-" * first + "".join("-+-" + "-" * width for width in widths))
    for metric in names:
        cells = zip((f1_cell(column.get(metric)) for column in columns.values()), widths, strict=True)
        lines.append(metric.ljust(first) + "".join(f" | {cell:>{width}}" for cell, width in cells))
    return "\n".join(lines)


def sets_report(metrics: Mapping[str, Mapping[str, Summaries]]) -> str:
    """F1 with a line for each test set and condition."""
    names = metric_names(found for by_condition in metrics.values() for found in by_condition.values())
    rows = [["Test set", "Input", "Size", *names]]
    for name, by_condition in metrics.items():
        for condition, found in by_condition.items():
            rows.append([name, condition, str((found["Words"] or {})["gold"]), *(f1_cell(found.get(m)) for m in names)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(f"{cell:{'<' if i < 2 else '>'}{widths[i]}}" for i, cell in enumerate(row)) for row in rows
    )


def metric_names(columns: Iterable[Summaries]) -> list[str]:
    """The usual metrics, then any of MISC."""
    return list(dict.fromkeys(chain(METRICS, *columns)))


def f1_cell(summary: Mapping[str, Any] | None) -> str:
    return f"{100 * summary['f1']:.2f}" if summary else "-"


def comparison_report(comparisons: Mapping[str, Comparison]) -> str:
    def cell(value: float, interval: tuple[float, float], sign: str = "") -> str:
        return f"{100 * value:{sign}.2f} [{100 * interval[0]:{sign}.2f}, {100 * interval[1]:{sign}.2f}]"

    rows = [("Metric", "First F1 [95%]", "Second F1 [95%]", "Difference [95%]", "p")]
    for metric, c in comparisons.items():
        cells = cell(c.first, c.first_interval), cell(c.second, c.second_interval)
        rows.append((metric, *cells, cell(c.difference, c.difference_interval, "+"), f"{c.p_value:.3f}"))
    return "\n".join(f"{row[0]:10} | {row[1]:>23} | {row[2]:>23} | {row[3]:>23} | {row[4]:>5}" for row in rows)
