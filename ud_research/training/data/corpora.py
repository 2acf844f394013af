"""Raw text for the tokenizer and for pretraining, read without holding it in memory."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field, fields
from functools import cached_property
from pathlib import Path
from random import Random
from typing import Any

from ud_research.corpus.treebanks import data_folder
from ud_research.errors import InputError
from ud_research.files import file_hash, folder_hash
from ud_research.training.cache import Cache
from ud_research.training.data.corpus_files import DAMAGE, LONGEST_LINE, SUFFIXES, check_column, rows
from ud_research.training.data.long_lines import short_lines

UNKNOWN_MARK = "\uffff"  # stands for the unknown piece in prepared text; Unicode sets it aside for such use
_TELLING = ("name", "split", "column", "max_characters")
_STREAMED = "text.jsonl"
_NOT_DATA = (".*", "cache-*.arrow")  # `datasets` keeps the results of a `map` in a saved folder


@dataclass
class Corpus:
    """Each line is one document."""

    path: str  # a file or a dataset folder (also looked for in $UD_DATA), or a name on the hub
    column: str = "text"
    name: str | None = None  # a hub dataset's configuration
    split: str = "train"
    unknown: list[str] = field(default_factory=list)  # marks that stand for an unknown word, such as <unk>
    max_characters: int | None = None  # read a sample of about this size; a hub dataset is streamed up to it

    @classmethod
    def parse(cls, entry: Any) -> "Corpus":
        try:
            corpus = cls(**entry) if isinstance(entry, dict) else cls(str(entry))
        except TypeError as error:
            keys = ", ".join(own.name for own in fields(cls))
            raise InputError(f"A corpus is a path, or has the keys {keys}: {entry}") from error
        if (limit := corpus.max_characters) is not None and not (isinstance(limit, int | float) and limit > 0):
            raise InputError(f"The max_characters of the corpus {corpus.path} must be a number above 0, not {limit}.")
        corpus.unknown = [corpus.unknown] if isinstance(corpus.unknown, str) else corpus.unknown
        return corpus

    def __str__(self) -> str:
        """Its path, with whatever tells it from another corpus that has that path."""
        chosen = [key for key in _TELLING if getattr(self, key) != getattr(Corpus, key)]
        return " ".join([self.path, *(f"{key}={getattr(self, key)}" for key in chosen)])

    def fingerprint(self, cache: Path) -> str:
        if self._local:
            return self._hash
        if self.max_characters:
            return file_hash(self._streamed(cache))
        with self._plain_errors():  # `datasets` documents its hash of a hub dataset, and has no public name for it
            return str(self._dataset(cache)._fingerprint)

    def lines(self, cache: Path) -> Iterator[str]:
        if not self.max_characters:
            return self._all_lines(cache)
        if not self._local:
            return rows(self._streamed(cache), "text")
        # Each line draws the same lot whatever the limit, so a smaller sample is part of a larger one.
        share, random = self.max_characters / max(1, sum(map(len, self._all_lines(cache)))), Random(0)
        return (line for line in self._all_lines(cache) if random.random() < share)

    def _streamed(self, cache: Path) -> Path:
        """What was read of a hub dataset is kept, so that later runs have the same text and need no network."""

        def build(folder: Path) -> None:
            folder.mkdir()
            room = self.max_characters or 0
            with (folder / _STREAMED).open("w", encoding="utf-8") as file:
                for line in self._all_lines(cache):
                    file.write(json.dumps({"text": line}, ensure_ascii=False) + "\n")
                    if (room := room - len(line)) <= 0:
                        break

        return Cache(str(cache)).get_alone("streamed", asdict(self), build) / _STREAMED

    def _all_lines(self, cache: Path) -> Iterator[str]:
        path = self._local
        with self._plain_errors():
            if path and path.is_file():
                values = rows(path, self.column)
            else:
                batches = self._dataset(cache).select_columns(self.column).iter(batch_size=1000)
                values = (value for batch in batches for value in batch[self.column])
            for value in values:
                if not isinstance(value, str | None):
                    raise InputError(f"it has no text column {self.column!r}: that holds {type(value).__name__}.")
                for mark in self.unknown:
                    value = value and value.replace(mark, UNKNOWN_MARK)
                for line in (value or "").splitlines():
                    yield from filter(str.strip, short_lines([line], LONGEST_LINE))

    @cached_property
    def _local(self) -> Path | None:
        path = next((p for p in (Path(self.path).expanduser(), data_folder() / self.path) if p.exists()), None)
        if path is None and Path(self.path).suffix in SUFFIXES:
            raise InputError(f"The corpus {self.path} is not a file, here or in {data_folder()}.")
        if path and path.is_file() and (self.name or self.split != Corpus.split):
            raise InputError(f"The corpus {self.path} is one file. Only a dataset has a name and a split.")
        return path

    @cached_property
    def _hash(self) -> str:
        assert self._local
        return file_hash(self._local) if self._local.is_file() else folder_hash(self._local, _NOT_DATA)

    def _dataset(self, cache: Path) -> Any:
        import datasets

        path, folder = self._local, cache / "datasets"
        try:
            if path and (path / datasets.config.DATASETDICT_JSON_FILENAME).is_file():
                if self.split not in (splits := datasets.load_from_disk(str(path))):
                    raise InputError(f"it has no split {self.split!r}, only {list(splits)}.")
                dataset = splits[self.split]
            elif path and (path / datasets.config.DATASET_STATE_JSON_FILENAME).is_file():
                if self.split != Corpus.split:
                    raise InputError("it was saved without splits.")
                dataset = datasets.load_from_disk(str(path))
            elif path and re.search(r"[*?]|\[.+\]", str(path.resolve())):
                raise InputError("`datasets` takes *, ? and [...] in a folder's path for a pattern. Rename it.")
            elif self.max_characters and not path:
                stream = datasets.load_dataset(self.path, self.name, split=self.split, streaming=True)
                dataset = stream.shuffle(seed=0, buffer_size=1000)  # which also takes its files in a random order
            else:  # by itself, `datasets` knows local files by their names and times
                source, folder = (str(path), folder / self._hash) if path else (self.path, folder)
                dataset = datasets.load_dataset(source, self.name, split=self.split, cache_dir=str(folder))
        except datasets.exceptions.DatasetsError as error:
            raise InputError(str(error.__cause__ or error)) from error
        check_column(self.column, dataset.column_names or list(next(iter(dataset), ())))
        return dataset

    @contextmanager
    def _plain_errors(self) -> Iterator[None]:
        try:
            yield
        except DAMAGE as error:
            raise InputError(f"Cannot read the corpus {self.path}: {error}") from error
