"""A table folder: `table.yaml`, which says what to run, and `results/`, which says what came of it."""

import re
from collections.abc import Callable
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from ud_research.errors import InputError
from ud_research.evaluation.metrics import METRICS
from ud_research.evaluation.scoring import label_map
from ud_research.files import open_text, value_hash

_SIZES = {"train_sentences": "sentences", "train_words": "words"}
# What a row may also have of its own.
_SHARED = {"overrides": [], "seeds": "0", "conditions": ["raw", "gold"], "folds": ""} | dict.fromkeys(_SIZES, "")
# Columns that describe the run: the heading of each, and its figure in a result file.
MEASURES: dict[str, tuple[str, Callable[[dict[str, Any]], float]]] = {
    "minutes": ("Minutes", lambda result: result["seconds"] / 60),
    "speed": ("1,000 words/s", lambda result: result["run"]["words_per_second"] / 1000),
    "pieces_per_word": ("Pieces a word", lambda result: result["run"]["tokenizer"]["pieces_per_word"]),
    "boundaries_inside_pieces": (
        "Boundaries inside pieces, %",
        lambda result: 100 * result["run"]["tokenizer"]["boundaries_inside_pieces"],
    ),
}


def is_metric(column: str) -> bool:
    return column in METRICS or column.startswith("misc:")


@dataclass
class Row:
    name: str
    overrides: list[str]
    notes: dict[str, str]  # text for columns that are not measured, such as the release
    seeds: list[int]
    conditions: list[str]
    written: str  # its name in table.yaml, where one row stands for one of each size
    fold_count: int | None = None
    unit: str | None = None  # of `size`, if it is a point of a learning curve
    size: int | None = None  # of its training sample, or None for all

    @property
    def folds(self) -> list[int | None]:
        return [*range(self.fold_count)] if self.fold_count else [None]

    @property
    def jobs(self) -> list["Job"]:
        return [Job(seed, fold) for seed in self.seeds for fold in self.folds]


class Job(NamedTuple):
    """One run of a row."""

    seed: int
    fold: int | None = None

    def __str__(self) -> str:
        return f"seed {self.seed}" + f", fold {self.fold}" * (self.fold is not None)


@dataclass
class TestSet:
    source: str  # as in data.test
    relabel: list[str]  # OLD=NEW


@dataclass
class TablePlan:
    folder: Path
    rows: list[Row]
    columns: list[str] = field(default_factory=lambda: ["UPOS", "UAS", "LAS"])  # metrics, measures or notes
    split: str = "dev"
    sets: dict[str, TestSet] = field(default_factory=dict)  # by name: shown in place of the split
    errors: list[str] = field(default_factory=list)  # the sets, or the split, whose errors are counted and plotted
    intervals: bool = False
    baseline: str | None = None
    caption: str = ""
    page: str | None = None  # a Markdown file that shows the table between its markers

    @property
    def tested(self) -> list[str]:
        return list(self.sets) or [self.split]

    @property
    def extras(self) -> dict[str, Any]:
        """What a result file must have been made with, besides its row's overrides."""
        asked = {"sets": {name: asdict(own) for name, own in self.sets.items()}, "errors": self.errors}
        return {key: value for key, value in asked.items() if value}

    def result_file(self, row: Row, job: Job) -> Path:
        slug = re.sub(r"\W+", "-", row.name.lower(), flags=re.ASCII).strip("-")
        exact = (
            slug if slug == row.name.replace(" ", "-") and "-" not in row.name else f"{slug}-{value_hash(row.name)[:4]}"
        )
        fold = "" if job.fold is None else f"-fold{job.fold}"
        return self.folder / "results" / f"{exact}-seed{job.seed}{fold}.json"


def read_plan(folder: Path) -> TablePlan:
    path = folder if folder.suffix in (".yaml", ".yml") else folder / "table.yaml"
    try:
        with open_text(path) as file:
            # Every value stays a string, so that a release 2.10 or a row called no is kept as typed.
            given = yaml.load(file, yaml.BaseLoader)
        if not isinstance(given, dict) or not isinstance(given.get("rows"), dict):
            raise ValueError("it has no map called rows")
        shared = {key: given.pop(key, default) for key, default in _SHARED.items()}
        rows = [row for name, value in given.pop("rows").items() for row in _rows(name, value, shared)]
        given |= {key: _list(given[key]) for key in ("columns", "errors") if key in given}
        given["sets"] = {name: _test_set(value) for name, value in given.get("sets", {}).items()}
        given["intervals"] = yaml.safe_load(given.get("intervals", "false"))
        plan = TablePlan(path.parent, rows, **given)
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is not a table ({error}). It needs rows, each a name with its overrides, and may have "
            "overrides, columns, seeds, folds, train_sentences, train_words, split, sets, errors, intervals, "
            "conditions, baseline, caption and page."
        ) from error
    if not rows or not all(row.conditions and 0 < len(row.seeds) == len(set(row.seeds)) for row in rows):
        raise InputError(f"{path} needs at least one row, condition and seed, and no seed twice.")
    if not isinstance(plan.intervals, bool):
        raise InputError(f"{path}: intervals is true or false.")
    for row in rows:
        if stray := [key for key in row.notes if key not in plan.columns]:
            raise InputError(
                f"{path}: the row {row.name} has {stray[0]}, which is neither a column nor one of {', '.join(_SHARED)}."
            )
        if any(override.lstrip("+").startswith("seed=") for override in row.overrides):
            raise InputError(f"{path}: the row {row.name} sets seed among its overrides. List its seeds under `seeds`.")
        if sum(other.name == row.name for other in rows) > 1:
            raise InputError(f"{path} has the row {row.name} twice.")
    if plan.baseline not in (None, *(name for row in rows for name in (row.name, row.written))):
        raise InputError(f"{path}: the baseline {plan.baseline} is not one of the rows.")
    if unknown := set(plan.errors) - set(plan.tested):
        raise InputError(f"{path}: errors has {unknown.pop()}, which is none of {', '.join(plan.tested)}.")
    for own in plan.sets.values():
        label_map(own.relabel)
    for column in plan.columns:
        if not (is_metric(column) or column in MEASURES or any(column in row.notes for row in rows)):
            known = ", ".join([*METRICS, "misc:KEY", *MEASURES])
            raise InputError(f"{path}: the column {column} is not a key of a row, or one of {known}.")
    return plan


def _list(value: Any) -> list[str]:
    if isinstance(value, str):
        return [value] if value else []
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError(f"{value} is not a list of strings")
    return value


def _rows(name: str, value: Any, shared: dict[str, Any]) -> list[Row]:
    """One for each size."""
    notes = dict(value) if isinstance(value, dict) else {"overrides": value}
    overrides = _list(shared["overrides"]) + _list(notes.pop("overrides", []))
    seeds, conditions = (_list(notes.pop(key, shared[key])) for key in ("seeds", "conditions"))
    folds = int(given) if (given := notes.pop("folds", shared["folds"])) else None
    sizes = {key: own for key in _SIZES if (own := _list(notes.pop(key, shared[key])))}
    if len(sizes) > 1:
        raise ValueError(f"the row {name} has both train_sentences and train_words")
    if folds is not None and folds < 2:
        raise ValueError("folds must be at least 2")
    taken = {f"data.{key}" for key in (*(("folds", "fold") if folds else ()), *(_SIZES if sizes else ()))}
    if twice := taken.intersection(override.lstrip("+").partition("=")[0] for override in overrides):
        raise ValueError(f"the row {name} has {twice.pop()} among its overrides, and the table sets that")
    overrides += [f"data.folds={folds}"] if folds else []
    row = Row(name, overrides, notes, [int(seed) for seed in seeds], conditions, name, folds)
    return [_sized(row, key, size) for key in sizes for size in sizes[key]] or [row]


def _sized(row: Row, key: str, given: str) -> Row:
    row = replace(row, name=f"{row.name}, {given} {_SIZES[key]}", unit=_SIZES[key])
    return row if given == "all" else replace(row, overrides=[*row.overrides, f"data.{key}={given}"], size=int(given))


def _test_set(value: Any) -> TestSet:
    given: dict[str, Any] = value if isinstance(value, dict) else {"source": value}
    return TestSet(relabel=_list(given.pop("relabel", [])), **given)
