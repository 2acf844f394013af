"""Raw text for the tokenizer and for pretraining, read through `datasets` without holding it in memory."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from ud_research.corpus.treebanks import data_folder
from ud_research.errors import InputError
from ud_research.files import file_hash, write_json
from ud_research.pipeline.batching import batched
from ud_research.tokenization.pieces import PieceTokenizer
from ud_research.tokenization.view import Viewer
from ud_research.training.overlap import Overlap

_UNKNOWN = "\uffff"  # stands for the unknown piece in prepared text; Unicode sets it aside for such use
_FORMATS = {".txt": "text", ".text": "text", ".jsonl": "json", ".json": "json", ".parquet": "parquet"}
_CHUNK = 1_000_000  # characters handled at once


@dataclass
class Corpus:
    """Each line is one document."""

    path: str  # a file (also looked for in $UD_DATA), a dataset folder, or a name on the hub
    column: str = "text"
    name: str | None = None  # a hub dataset's configuration
    split: str = "train"
    unknown: list[str] = field(default_factory=list)  # marks that stand for an unknown word, such as <unk>

    @classmethod
    def parse(cls, entry: Any) -> "Corpus":
        try:
            corpus = cls(**entry) if isinstance(entry, dict) else cls(str(entry))
        except TypeError as error:
            raise InputError(
                f"A corpus is a path, or has the keys path, column, name, split, unknown: {entry}"
            ) from error
        corpus.unknown = [corpus.unknown] if isinstance(corpus.unknown, str) else corpus.unknown
        return corpus

    def fingerprint(self, cache: Path) -> str:
        file = self._file()
        return file_hash(file) if file else str(self._dataset(cache)._fingerprint)

    def lines(self, cache: Path) -> Iterator[str]:
        for rows in self._dataset(cache).select_columns(self.column).iter(batch_size=1000):
            for row in rows[self.column]:
                for mark in self.unknown:
                    row = row and row.replace(mark, _UNKNOWN)
                yield from filter(str.strip, (row or "").splitlines())

    def _file(self) -> Path | None:
        for path in (Path(self.path).expanduser(), data_folder() / self.path):
            if path.is_file():
                return path
        if Path(self.path).suffix in (*_FORMATS, ".gz"):
            raise InputError(f"The corpus {self.path} is not a file, here or in {data_folder()}.")
        return None

    def _dataset(self, cache: Path) -> Any:
        import datasets

        file, folder = self._file(), str(cache / "datasets")
        try:
            if file is None:
                dataset = datasets.load_dataset(self.path, self.name, split=self.split, cache_dir=folder)
            elif (kind := _FORMATS.get(Path(file.name.removesuffix(".gz")).suffix, "text")) == "text":
                dataset = datasets.Dataset.from_text(str(file), cache_dir=folder, encoding="utf-8-sig")
            else:  # unlike load_dataset, these readers do not report to the hub
                dataset = getattr(datasets.Dataset, f"from_{kind}")(str(file), cache_dir=folder)
        except (OSError, ValueError, datasets.exceptions.DatasetsError) as error:
            raise InputError(f"Cannot read the corpus {self.path}: {error.__cause__ or error}") from error
        if "string" not in getattr(dataset.features.get(self.column), "dtype", ""):
            raise InputError(f"The corpus {self.path} has no text column {self.column!r}, only {dataset.column_names}.")
        return dataset


def write_text_folder(
    folder: Path, own: Sequence[str], corpora: Sequence[Corpus], viewer: Viewer, overlap: Overlap | None, cache: Path
) -> None:
    """Write the lines as the model reads them, less those that overlap, and a report of the counts."""
    folder.mkdir()
    report = {}
    with (folder / "text.txt").open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(line + "\n" for line in viewer(own).passages())
        for corpus in corpora:
            counts = report[corpus.path] = {"lines": 0, "dropped": 0}
            for chunk in batched(corpus.lines(cache), len, _CHUNK):
                lines = viewer(chunk).passages()
                dropped = overlap(lines) if overlap else set()
                file.writelines(line + "\n" for number, line in enumerate(lines) if number not in dropped)
                counts["lines"] += len(lines)
                counts["dropped"] += len(dropped)
    write_json(folder / "report.json", report)


def known_text(folder: Path) -> Iterator[str]:
    """The stretches between unknown marks, for a tokenizer to learn from."""
    return (part for line in _lines(folder) for part in line.split(_UNKNOWN))


def write_pieces(folder: Path, text: Path, tokenizer: PieceTokenizer) -> None:
    """All documents, each between its special pieces, as one array of 32-bit ids."""
    folder.mkdir()
    with (folder / "pieces.bin").open("wb") as file:
        for chunk in batched(_lines(text), len, _CHUNK):
            documents = [line.split(_UNKNOWN) for line in chunk]
            encoded = iter(tokenizer.ids([part for parts in documents for part in parts]))
            ids: list[int] = []
            for parts in documents:
                ids += tokenizer.prefix + next(encoded)
                for following in islice(encoded, len(parts) - 1):
                    ids += [tokenizer.unknown, *following]
                ids += tokenizer.suffix
            file.write(np.array(ids, np.int32).tobytes())


def _lines(folder: Path) -> Iterator[str]:
    with (folder / "text.txt").open(encoding="utf-8", newline="\n") as file:
        yield from (line[:-1] for line in file)
