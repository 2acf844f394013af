"""A user's dictionary of lemmas: one form, UPOS and lemma a line, separated by tabs."""

import unicodedata
from pathlib import Path
from typing import NamedTuple

from ud_research.corpus.labels import UPOS
from ud_research.errors import InputError
from ud_research.files import open_text

ANY_TAG = "_"
_TAGS = {*UPOS.split(), ANY_TAG}
_HEADER = ("form", "lemma")


class Entry(NamedTuple):
    form: str
    upos: str  # or ANY_TAG
    lemma: str


def read_dictionary(name: str) -> list[Entry]:
    """Blank lines, comments without a tab, a header and any further columns are passed over."""
    path, entries = Path(name).expanduser(), []
    if not path.is_file():
        raise InputError(f"data.dictionary: there is no file {name}.")
    with open_text(path) as file:
        for number, line in enumerate(file, 1):
            cells = [_unquoted(cell.strip()) for cell in unicodedata.normalize("NFC", line).split("\t")]
            if not any(cells) or (cells[0].startswith("#") and not any(cells[1:])):
                continue
            if len(cells) < 3 or not (cells[0] and cells[2]):
                raise InputError(f"{name}:{number}: expected a form, a UPOS and a lemma, separated by tabs.")
            entry = Entry(cells[0], cells[1].upper() or ANY_TAG, cells[2])
            if entry.upos in _TAGS:
                entries.append(entry)
            elif entries or (entry.form.lstrip("# ").lower(), entry.lemma.lower()) != _HEADER:
                raise InputError(
                    f"{name}:{number}: {cells[1]} is no UPOS. The columns are form, UPOS (or {ANY_TAG} for any), lemma."
                )
    if not entries:
        raise InputError(f"The dictionary {name} has no entries.")
    return entries


def _unquoted(cell: str) -> str:
    """As a spreadsheet may save it."""
    return cell[1:-1].replace('""', '"').strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
