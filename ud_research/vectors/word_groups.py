"""A user's list of words, each with its group."""

import csv
from pathlib import Path

from ud_research.errors import InputError
from ud_research.files import open_text


def read_groups(path: Path | str, encoding: str | None = None) -> dict[str, str]:
    """One or two columns, parted by tabs, semicolons or commas. A word without a group is its own."""
    with open_text(path, encoding) as file:
        lines = [line for line in file if line.strip()]
    delimiter = max("\t;,", key=lambda mark: sum(mark in line[1:] for line in lines))
    rows = [[cell.strip() for cell in row] for row in csv.reader(lines, delimiter=delimiter)]
    if not (groups := {word: next(filter(None, rest), word) for word, *rest in rows if word}):
        raise InputError(f"The word list {path} is empty.")
    return groups
