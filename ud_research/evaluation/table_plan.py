"""A table folder: `table.yaml`, which says what to run, and `results/`, which says what came of it."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from ud_research.errors import InputError
from ud_research.evaluation.metrics import METRICS
from ud_research.files import open_text, value_hash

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


@dataclass
class Row:
    name: str
    overrides: list[str]
    notes: dict[str, str]  # text for columns that are not measured, such as the release


@dataclass
class TablePlan:
    folder: Path
    rows: list[Row]
    columns: list[str] = field(default_factory=lambda: ["UPOS", "UAS", "LAS"])  # metrics, measures or notes
    seeds: list[int] = field(default_factory=lambda: [0])
    split: str = "dev"
    conditions: list[str] = field(default_factory=lambda: ["raw", "gold"])
    baseline: str | None = None
    caption: str = ""
    page: str | None = None  # a Markdown file that shows the table between its markers

    def result_file(self, row: Row, seed: int) -> Path:
        slug = re.sub(r"\W+", "-", row.name.lower(), flags=re.ASCII).strip("-")
        exact = (
            slug if slug == row.name.replace(" ", "-") and "-" not in row.name else f"{slug}-{value_hash(row.name)[:4]}"
        )
        return self.folder / "results" / f"{exact}-seed{seed}.json"


def read_plan(folder: Path) -> TablePlan:
    path = folder if folder.suffix == ".yaml" else folder / "table.yaml"
    try:
        with open_text(path) as file:
            # Every value stays a string, so that a release 2.10 or a row called no is kept as typed.
            given = yaml.load(file, yaml.BaseLoader)
        shared = _list(given.pop("overrides", []))
        rows = [_row(name, value, shared) for name, value in given.pop("rows").items()]
        given |= {key: _list(given[key]) for key in ("columns", "conditions") if key in given}
        seeds = [int(seed) for seed in _list(given.pop("seeds", "0"))]
        plan = TablePlan(path.parent, rows, seeds=seeds, **given)
    except (yaml.YAMLError, AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"{path} is not a table ({error}). It needs rows, each a name with its overrides, and may have "
            "overrides, columns, seeds, split, conditions, baseline, caption and page."
        ) from error
    if not (rows and plan.conditions and seeds) or len(set(seeds)) < len(seeds):
        raise InputError(f"{path} needs at least one row, condition and seed, and no seed twice.")
    if plan.baseline not in (None, *(row.name for row in rows)):
        raise InputError(f"{path}: the baseline {plan.baseline} is not one of the rows.")
    for column in plan.columns:
        if column not in (*METRICS, *MEASURES) and not any(column in row.notes for row in rows):
            raise InputError(
                f"{path}: the column {column} is not a key of a row, or one of {', '.join([*METRICS, *MEASURES])}."
            )
    return plan


def _list(value: Any) -> list[str]:
    if isinstance(value, str):
        return [value] if value else []
    if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
        raise ValueError(f"{value} is not a list of strings")
    return value


def _row(name: str, value: Any, shared: list[str]) -> Row:
    notes = dict(value) if isinstance(value, dict) else {"overrides": value}
    return Row(name, shared + _list(notes.pop("overrides", [])), notes)
