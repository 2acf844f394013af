"""Plots of error counts, with a panel for each test set and the systems side by side."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, Literal

import numpy as np

from ud_research.drawing.plotting import MARKERS, Plot, plotting
from ud_research.evaluation.errors.mistakes import Mistakes

Counts = Mapping[str, Mapping[str, Mistakes]]  # by test set, then by system
_MOST_LABELS = 20  # in a confusion matrix
_MORE_LABELS = 4  # columns for predicted labels that have no row


def _names(counts: Counts) -> list[str]:
    labels = (
        label
        for by in counts.values()
        for own in by.values()
        for label in (*own["relation"], *own["predicted"], *own["upos"])
    )
    return [*counts, *(system for by in counts.values() for system in by), *labels]


def _first(by_system: Mapping[str, Mistakes]) -> Mistakes:
    """For what concerns the gold data alone."""
    return next(iter(by_system.values()))


def distance_plot(counts: Counts) -> Plot:
    with plotting(4.6 * len(counts) + 0.6, 3.8, _names(counts)) as plot:
        panels = plot.subplots(1, len(counts), sharey=True, squeeze=False)[0]
        for panel, (name, by_system) in zip(panels, counts.items(), strict=True):
            lines = []
            for number, own in enumerate(by_system.values()):
                rates = np.array([100 * wrong / words for words, _, wrong in own["distance"].values()])
                style = {"marker": MARKERS[number % len(MARKERS)], "color": f"C{number}"}
                is_root = np.array([distance == "root" for distance in own["distance"]], np.bool_)
                panel.plot(np.flatnonzero(is_root), rates[is_root], **style)
                lines += panel.plot(np.flatnonzero(~is_root), rates[~is_root], **style)
            distances = _first(by_system)["distance"]
            panel.set_xticks(range(len(distances)), [f"{d}\n{n[0]}" for d, n in distances.items()], fontsize=7)
            panel.set(title=name, xlabel="Distance to the gold head, and number of words")
            panel.grid(axis="y", alpha=0.3)
        panels[0].set(ylabel="Wrong head or relation, %", ylim=(0, None))
        _legend(plot, lines, list(by_system))
    return plot


def relation_plot(counts: Counts) -> Plot:
    rates = {
        name: {s: {r: 100 * wrong / n for r, (n, _, wrong) in own["relation"].items()} for s, own in by.items()}
        for name, by in counts.items()
    }
    return _bars(counts, rates, "Wrong head or relation, %")


def frequency_plot(counts: Counts) -> Plot:
    def shares(numbers: Mapping[str, int]) -> dict[str, float]:
        return {relation: 100 * number / sum(numbers.values()) for relation, number in numbers.items()}

    values = {
        name: {system: shares(own["predicted"]) for system, own in by.items()}
        | {"(gold)": shares({relation: n[0] for relation, n in _first(by)["relation"].items()})}
        for name, by in counts.items()
    }
    return _bars(counts, values, "Share of all relations, %")


def _bars(counts: Counts, values: Mapping[str, Mapping[str, Mapping[str, float]]], unit: str) -> Plot:
    """`values` is by test set, series and relation. All panels have the same relations, commonest first."""
    totals: Counter[str] = Counter()
    for by_system in counts.values():
        totals.update({relation: n[0] for relation, n in _first(by_system)["relation"].items()})
    drawn = (relation for by_series in values.values() for own in by_series.values() for relation in own)
    relations = list(dict.fromkeys([*(relation for relation, _ in totals.most_common()), *drawn]))
    series = list(next(iter(values.values())))
    width = max(6, 1.5 + len(relations) * (0.2 + 0.06 * len(series)))
    with plotting(width, 3.1 * len(counts) + 0.4, _names(counts)) as plot:
        panels = plot.subplots(len(counts), sharey=True, squeeze=False)[:, 0]
        for panel, name in zip(panels, counts, strict=True):
            step, middles = 0.8 / len(series), np.arange(len(relations))
            bars = [
                panel.bar(middles - 0.4 + step * (i + 0.5), [own.get(r, 0) for r in relations], step, color=f"C{i}")
                for i, own in enumerate(values[name].values())
            ]
            gold = _first(counts[name])["relation"]
            labels = [f"{relation} ({gold.get(relation, [0])[0]})" for relation in relations]
            panel.set_xticks(middles, labels, rotation=45, ha="right", rotation_mode="anchor")
            panel.set(title=name, ylabel=unit)
            panel.margins(x=0.01)
        _legend(plot, bars, series)
    return plot


def _legend(plot: Plot, handles: list[Any], names: list[str]) -> None:
    plot.legend(handles, names, loc="outside upper center", ncols=min(len(names), 5), frameon=False)


def confusion_plot(counts: Counts, column: Literal["upos", "deprel"]) -> Plot:
    """The commonest labels. A cell's shade is its share of the gold label; the right answers are left blank."""
    systems = len(next(iter(counts.values())))
    with plotting(5.4 * systems, 5.4 * len(counts), _names(counts)) as plot:
        grid = plot.subplots(len(counts), systems, squeeze=False)
        for panels, (name, by_system) in zip(grid, counts.items(), strict=True):
            totals = Counter({label: sum(row.values()) for label, row in _first(by_system)[column].items()})
            rows = [label for label, _ in totals.most_common(_MOST_LABELS)]
            for panel, (system, own) in zip(panels, by_system.items(), strict=True):
                wrong = [Counter({b: n for b, n in own[column][a].items() if b != a}) for a in rows]
                others = [label for label, _ in sum(wrong, Counter()).most_common() if label not in rows]
                columns = rows + others[:_MORE_LABELS] + ["(other)"] * (len(others) > _MORE_LABELS)
                for row in wrong:
                    row["(other)"] = sum(row[label] for label in others[_MORE_LABELS:])
                cells = np.array([[row[label] for label in columns] for row in wrong])
                if rows:
                    shares = cells / np.array([totals[label] for label in rows])[:, None]
                    panel.imshow(shares, cmap="Reds", vmin=0, vmax=1)
                    for i, j in zip(*np.nonzero(cells), strict=True):
                        colour = "white" if shares[i, j] > 0.6 else "black"
                        panel.text(j, i, cells[i, j], ha="center", va="center", fontsize=6, color=colour)
                panel.set_xticks(range(len(columns)), columns, rotation=90)
                panel.set_yticks(range(len(rows)), rows)
                panel.set(title=f"{system}, {name}" if name else system, xlabel="Predicted", ylabel="Gold")
    return plot
