"""Raw text for the tokenizer and for pretraining, read through `datasets` without holding it in memory."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ud_research.corpus.treebanks import data_folder
from ud_research.errors import InputError
from ud_research.files import file_hash

UNKNOWN_MARK = "\uffff"  # stands for the unknown piece in prepared text; Unicode sets it aside for such use
_FORMATS = {".txt": "text", ".text": "text", ".jsonl": "json", ".json": "json", ".parquet": "parquet"}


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

    def __str__(self) -> str:
        """Its path, with whatever tells it from another corpus that has that path."""
        chosen = [key for key in ("name", "split", "column") if getattr(self, key) != getattr(Corpus, key)]
        return " ".join([self.path, *(f"{key}={getattr(self, key)}" for key in chosen)])

    def fingerprint(self, cache: Path) -> str:
        file = self._file()  # `datasets` documents its hash of the content, and has no public name for it
        return file_hash(file) if file else str(self._dataset(cache)._fingerprint)

    def lines(self, cache: Path) -> Iterator[str]:
        for rows in self._dataset(cache).select_columns(self.column).iter(batch_size=1000):
            for row in rows[self.column]:
                for mark in self.unknown:
                    row = row and row.replace(mark, UNKNOWN_MARK)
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
        if file and (self.name or self.split != Corpus.split):
            raise InputError(f"The corpus {self.path} is one file. Only a dataset has a name and a split.")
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
