"""A folder of exported vectors, read a part at a time."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as arrow
from numpy.typing import NDArray
from pyarrow import compute, parquet

from ud_research.errors import InputError

WORDS, SENTENCES = "words.parquet", "sentences.parquet"
WORD_COLUMNS = ("form", "lemma", "upos", "xpos", "feats", "head", "deprel", "misc")
METADATA = b"ud_research"
_CONTEXT = 6  # words on each side


def layer_column(layer: int) -> str:
    return f"layer_{layer}"


class Store:
    """`words` is a table of all columns but the vectors. A word is known by its row in it."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder).expanduser()
        try:
            self._file = parquet.ParquetFile(self.folder / WORDS)
            self.settings: dict[str, Any] = json.loads((self._file.schema_arrow.metadata or {})[METADATA])
        except (OSError, KeyError, arrow.ArrowInvalid) as error:
            raise InputError(f"{folder} is not a folder that `ud-research vectors export` wrote: {error}") from error
        self.layers: list[int] = self.settings["layers"]
        self.words = self._file.read([name for name in self._file.schema_arrow.names if not name.startswith("layer_")])

    def layer(self, number: int) -> int:
        """A negative number counts from the last of those that were exported."""
        if number in self.layers:
            return number
        if -len(self.layers) <= number < 0:
            return self.layers[number]
        raise InputError(f"Layer {number} was not exported, only {', '.join(map(str, self.layers))}.")

    def parts(self, layer: int) -> Iterator[NDArray[np.float32]]:
        """`[word, width]`, for all words in order."""
        name = layer_column(self.layer(layer))
        for group in range(self._file.num_row_groups):
            column = self._file.read_row_group(group, [name])[name].combine_chunks()
            yield column.flatten().to_numpy().reshape(len(column), -1)

    def vectors(self, layer: int, rows: NDArray[np.int64]) -> NDArray[np.float32]:
        """`[row, width]`, for rows in rising order."""
        taken, first = [], 0
        for part in self.parts(layer):
            taken.append(part[rows[(rows >= first) & (rows < first + len(part))] - first])
            first += len(part)
        return np.concatenate(taken)

    def first_sentences(self, count: int, layer: int) -> tuple[list[dict[str, Any]], NDArray[np.float32]]:
        """Their numbers and texts, and their vectors as `[sentence, width]`."""
        name = layer_column(self.layer(layer))
        try:
            with parquet.ParquetFile(self.folder / SENTENCES) as file:
                rows = next(file.iter_batches(count, columns=["sentence", "text", name])).to_pylist()
        except (OSError, arrow.ArrowInvalid) as error:
            raise InputError(f"{self.folder / SENTENCES} is missing or damaged: {error}") from error
        return rows, np.array([row.pop(name) for row in rows], np.float32)

    def rows_with(self, words: list[str]) -> NDArray[np.int64]:
        """Those whose form or lemma is one of `words`."""
        found = [compute.is_in(self.words[name], arrow.array(words, arrow.string())) for name in ("form", "lemma")]
        return np.flatnonzero(compute.or_(*found).to_numpy())

    def row_of(self, sent_id: str, word_id: int) -> int:
        """`sent_id` may be `FILE:ID`."""
        qualified = compute.binary_join_element_wise(self.words["file"], self.words["sent_id"], ":")
        named = [compute.equal(column, sent_id) for column in (self.words["sent_id"], qualified)]
        rows = np.flatnonzero(compute.or_(*named).to_numpy())
        rows = rows[self.words["word_id"].to_numpy()[rows] == word_id]
        if len(rows) != 1:
            cause = "Several sentences have that sent_id: write FILE:ID" if len(rows) else "There is no such word"
            raise InputError(f"Cannot find word {word_id} of the sentence {sent_id}. {cause}.")
        return int(rows[0])

    def context(self, row: int) -> str:
        """The word in brackets, between its neighbours."""
        first = max(0, row - _CONTEXT)
        near = self.words.slice(first, row - first + _CONTEXT + 1).to_pylist()
        return "".join(
            (f"[{word['form']}]" if index == row else word["form"]) + " " * ("SpaceAfter=No" not in word["misc"])
            for index, word in enumerate(near, first)
            if word["sentence"] == near[row - first]["sentence"]
        ).rstrip()
