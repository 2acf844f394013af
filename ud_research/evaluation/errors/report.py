"""Error counts as tables and plots, by name."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from ud_research.drawing.plotting import Plot
from ud_research.errors import InputError
from ud_research.evaluation.errors.mistakes import Mistakes
from ud_research.evaluation.errors.plots import Counts, confusion_plot, distance_plot, frequency_plot, relation_plot
from ud_research.files import write_text
from ud_research.markup import csv_text

Record = dict[str, str | float]
_PLOTS = {
    "distance": distance_plot,
    "relation": relation_plot,
    "frequency": frequency_plot,
    "upos_confusion": partial(confusion_plot, column="upos"),
    "relation_confusion": partial(confusion_plot, column="deprel"),
}


class ErrorReport:
    def __init__(self, counts: Counts) -> None:
        self._counts = counts

    def table(self, name: str) -> list[Record]:
        """Rows for `csv.DictWriter` or `pandas.DataFrame`."""
        _check(name)
        return [
            ({"test_set": test_set} if test_set else {}) | {"system": system} | record
            for test_set, by_system in self._counts.items()
            for system, own in by_system.items()
            for record in _records(name, own)
        ]

    def plot(self, name: str) -> Plot:
        _check(name)
        return _PLOTS[name](self._counts)  # type: ignore[operator]

    def save(self, folder: Path | str, plots: str = "png") -> None:
        """A CSV file and a plot for each table that has rows. The tables come first, as they need no font."""
        tables = {name: records for name in _PLOTS if (records := self.table(name))}
        if not tables:
            raise InputError("The gold data has neither heads nor UPOS, so there are no errors to count.")
        for name, records in tables.items():
            write_text(Path(folder) / f"{name}.csv", csv_text([list(records[0]), *(list(r.values()) for r in records)]))
        for name in tables:
            self.plot(name).save(Path(folder) / f"{name}.{plots}")


def _check(name: str) -> None:
    if name not in _PLOTS:
        raise InputError(f"There is no table or plot {name!r}: choose from {', '.join(_PLOTS)}.")


def _records(name: str, own: Mistakes) -> Iterator[Record]:
    if name in ("distance", "relation"):
        for key, (words, heads, labelled) in own["distance" if name == "distance" else "relation"].items():
            errors: Record = {name: key, "words": words, "wrong_head": heads, "wrong_head_or_relation": labelled}
            yield errors | {"head_error_rate": heads / words, "labelled_error_rate": labelled / words}
    elif name == "frequency":
        gold, predicted = {relation: n[0] for relation, n in own["relation"].items()}, own["predicted"]
        for relation in gold | predicted if gold else ():
            numbers = {"gold": gold.get(relation, 0), "predicted": predicted.get(relation, 0)}
            totals = {"gold": sum(gold.values()), "predicted": sum(predicted.values()) or 1}
            yield {
                "relation": relation,
                **numbers,
                **{f"{side}_share": numbers[side] / totals[side] for side in totals},
            }
    else:
        matrix = own["upos" if name == "upos_confusion" else "deprel"]
        cells = [(wanted, found, count) for wanted, row in matrix.items() for found, count in row.items()]
        for wanted, found, count in sorted(cells, key=lambda cell: (cell[0] == cell[1], -cell[2], cell[:2])):
            yield {"gold": wanted, "predicted": found, "words": count}
