"""A result in a folder, and the record that says what it was made from."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ud_research.errors import InputError
from ud_research.files import display_name, file_hash, read_json, replacing, value_hash, write_json

RECORDS = ".ud-research"  # a folder among the results


@dataclass
class Result:
    """Its record gives, by the hash of a result's content, the key of all that it was made from.

    The record is written first and names the old content too, so a stop at any moment leaves no doubt.
    """

    source: Path
    folder: Path
    name: Path  # within the folder

    @property
    def path(self) -> Path:
        return self.folder / self.name

    @property
    def _record(self) -> Path:
        name = value_hash(self.name.as_posix())
        return self.folder / RECORDS / name[:2] / f"{name[2:]}.json"

    def _present(self) -> dict[str, str]:
        """The record's entry for the file that is there, if any. One without an entry is the user's."""
        if not os.path.lexists(self.path):
            return {}
        entries = read_json(self._record) if self._record.is_file() else {}
        if not self.path.is_file() or (content := file_hash(self.path)) not in entries:
            how = "has changed since it was written" if entries else "was not written by this command"
            raise InputError(f"{display_name(self.path)} {how}, and is kept. To parse its text, move it away.")
        return {content: entries[content]}

    def is_made_from(self, key: str) -> bool:
        return key in self._present().values()

    def write(self, parts: Iterable[str], key: str) -> None:
        self._record.parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.path, scratch=self._record.parent) as partial:
            with partial.open("w", encoding="utf-8", newline="\n") as file:
                file.writelines(parts)
            write_json(self._record, self._present() | {file_hash(partial): key})

    def remove(self) -> None:
        if self._present():
            self.path.unlink()
