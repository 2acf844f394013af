"""The sentences of a big file, kept in memory-mapped files that all processes share, and read when they are needed."""

import hashlib
import mmap
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from ud_research.corpus.reading import sentence_from
from ud_research.corpus.sentence import Origin, Sentence

Keep = Callable[[Callable[[], Any], Any], Any]  # gives a function's result, from the cache if that has its key
# A sentence's row in the index: where its text, comments and rows start in the file and where they end, then the rest.
_TEXT, _COMMENTS, _ROWS, _END, _WORDS, _LINE, _OPENS_PARAGRAPH, _SPACE_AFTER = range(8)


def write_store(folder: Path, sentences: Iterable[Sentence]) -> None:
    index, end = [], 0
    with (folder / "sentences.bin").open("wb") as file:
        for sentence in sentences:
            assert sentence.origin
            comments = "".join(line + "\n" for line in sentence.comments)
            parts = sentence.text, comments, str(sentence)[len(comments) : -2]
            offsets = [end, *((end := end + file.write(part.encode())) for part in parts)]
            index.append(
                (*offsets, len(sentence), sentence.origin.line, sentence.opens_paragraph, sentence.has_space_after)
            )
    np.save(folder / "index.npy", np.array(index, np.int64))


class Store:
    """The name of `folder` stands for its content. `name` is that of the CoNLL-U file."""

    def __init__(self, folder: Path, name: str, keep: Keep) -> None:
        self.folder, self.name, self.keep = folder, name, keep
        self.index = np.asarray(np.load(folder / "index.npy", mmap_mode="r"))
        with (folder / "sentences.bin").open("rb") as file:
            self._bytes = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)

    def __reduce__(self) -> tuple[Any, ...]:
        return Store, (self.folder, self.name, self.keep)

    def sentences(self) -> list[Sentence]:
        return [StoredSentence(self, number) for number in range(len(self.index))]

    def read(self, number: int, first: int, end: int) -> str:
        return self._bytes[self.index.item(number, first) : self.index.item(number, end)].decode()


@lru_cache(maxsize=64)
def _loaded(store: Store, number: int) -> Sentence:
    lines = store.read(number, _COMMENTS, _END).split("\n")
    return sentence_from(lines, store.name, store.index.item(number, _LINE), False, False)


def _read_only(get: Callable[["StoredSentence"], Any]) -> Any:
    return property(get)


class StoredSentence(Sentence):
    """A `Sentence` that holds only its place in a store, and cannot be changed."""

    __slots__ = "number", "store"

    def __init__(self, store: Store, number: int) -> None:
        self.store, self.number = store, number

    def __reduce__(self) -> tuple[Any, ...]:
        return StoredSentence, (self.store, self.number)

    def __len__(self) -> int:
        return self._value(_WORDS)

    def _value(self, column: int) -> int:
        return self.store.index.item(self.number, column)

    def loaded(self) -> Sentence:
        return _loaded(self.store, self.number)

    __class__ = _read_only(lambda self: Sentence)  # for `==`, and for the copy that `dataclasses.replace` makes
    words = _read_only(lambda self: self.loaded().words)
    multiwords = _read_only(lambda self: self.loaded().multiwords)
    empty_nodes = _read_only(lambda self: self.loaded().empty_nodes)
    # These need no words, so a launch can go through millions of them in seconds.
    comments = _read_only(lambda self: self.store.read(self.number, _COMMENTS, _ROWS).split("\n")[:-1])
    text = _read_only(lambda self: self.store.read(self.number, _TEXT, _COMMENTS))
    origin = _read_only(lambda self: Origin(self.store.name, self._value(_LINE)))
    opens_paragraph = _read_only(lambda self: bool(self._value(_OPENS_PARAGRAPH)))
    has_space_after = _read_only(lambda self: bool(self._value(_SPACE_AFTER)))


def remembered[T](sentences: Sequence[Sentence], compute: Callable[[], T], key: Callable[[], Any] = list) -> T:
    """The result of `compute`, which is cached if any of `sentences` are stored: JSON values, or an array.

    It may depend on them, on the code that its module imports, and on the JSON values that `key` gives.
    """
    stores = {sentence.store: None for sentence in sentences if isinstance(sentence, StoredSentence)}
    if not stores:
        return compute()
    places, content = {store: place for place, store in enumerate(stores)}, hashlib.sha256()
    for s in sentences:
        content.update(
            (f"{places[s.store]}:{s.number} " if isinstance(s, StoredSentence) else f"{s.origin}{s}").encode(
                "utf-8", "replace"
            )
        )
    files = [[store.folder.name, store.name] for store in stores]
    return next(iter(stores)).keep(compute, [files, content.hexdigest(), key()])
