"""Annotated text, as a task learns from it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ud_research.corpus.columns import is_optional, optional_columns, values_of
from ud_research.corpus.dictionary import Entry
from ud_research.corpus.running_text import Paragraph, paragraphs
from ud_research.corpus.sentence import Sentence, Word
from ud_research.corpus.stored import remembered
from ud_research.inputs.featurizer import Featurizer, Text
from ud_research.inputs.words import Words, given_words
from ud_research.tokenization.normalization import NormalizedText

IGNORE = -100  # the target of what is missing or unknown: it adds no loss
_CHARACTERS = 400_000  # about the most in one of `GoldBatches`


class Example(NamedTuple):
    passage: Paragraph
    columns: frozenset[str] = frozenset()  # the optional ones that its file has. In the others, `_` is missing.


def examples(files: Sequence[Sequence[Sentence]]) -> list[Example]:
    return [example for sentences in files for example in _examples(sentences)]


def _examples(sentences: Sequence[Sentence]) -> list[Example]:
    words = (word for sentence in sentences for word in sentence)
    columns = frozenset(remembered(sentences, lambda: sorted(optional_columns(words))))
    return [Example(paragraph, columns) for paragraph in paragraphs(sentences)]


@dataclass
class Gold:
    """A batch of annotated passages. Its lists and arrays have one entry for each word, and are made on demand."""

    featurizer: Featurizer
    examples: Sequence[Example]
    random: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))
    drawn: dict[str, Any] = field(default_factory=dict)  # what a task has drawn for it and needs again

    def __post_init__(self) -> None:
        self.examples = [Example(passage.loaded(), columns) for passage, columns in self.examples]

    @cached_property
    def normalized(self) -> NormalizedText:
        return self.featurizer.normalize([example.passage.text for example in self.examples])

    @cached_property
    def text(self) -> Text:
        return self.featurizer.text(self.normalized)

    @cached_property
    def words(self) -> Words:
        """In training, these also say which sentence boundaries and tags the model is told."""
        passages = [example.passage for example in self.examples]
        return given_words(self.normalized, passages, self.featurizer.vocabulary.segmented_rules)

    @cached_property
    def sentences(self) -> list[Sentence]:
        return [sentence for example in self.examples for sentence in example.passage.sentences]

    @cached_property
    def annotated(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence]

    @cached_property
    def sentence_offsets(self) -> NDArray[np.int64]:
        return np.cumsum([0, *map(len, self.sentences)])

    @cached_property
    def heads(self) -> NDArray[np.int64]:
        """Within the sentence, or IGNORE."""
        return np.array([IGNORE if word.head is None else word.head for word in self.annotated])

    @cached_property
    def head_rows(self) -> NDArray[np.int64]:
        return head_rows(self.heads, self.sentence_offsets)

    def column(self, name: str) -> list[str | None]:
        """Each word's value, or None where it is missing."""
        values = values_of(self.annotated, name)
        if not is_optional(name):
            return [None if value == "_" else value for value in values]
        known = (name in columns for passage, columns in self.examples for s in passage.sentences for _ in s.words)
        return [value if is_known else None for value, is_known in zip(values, known, strict=True)]

    def numbered(self, column: str, numbers: Mapping[str, int]) -> NDArray[np.int64]:
        return np.array([IGNORE if value is None else numbers.get(value, IGNORE) for value in self.column(column)])


def head_rows(heads: NDArray[np.int64], sentence_offsets: NDArray[np.int64]) -> NDArray[np.int64]:
    """Where each word's head is in the batch. A root, or a word without a head, points at itself."""
    firsts = np.repeat(sentence_offsets[:-1], np.diff(sentence_offsets))
    return np.where(heads > 0, firsts + heads - 1, np.arange(len(heads)))


@dataclass
class GoldBatches:
    """All of `examples`, in parts of up to 50 sentences. It can be read any number of times."""

    featurizer: Featurizer
    examples: Sequence[Example]
    parts_at_once: int = 200
    dictionary: Sequence[Entry] = ()  # the user's

    def __iter__(self) -> Iterator[Gold]:
        parts = [
            Example(Paragraph(passage.sentences[i : i + 50], passage.texts[i : i + 50]), columns)
            for passage, columns in self.examples
            for i in range(0, len(passage.texts), 50)
        ]
        for first in range(0, len(parts), self.parts_at_once):
            some = parts[first : first + self.parts_at_once]
            step = -(-len(some) // (1 + sum(len(part.passage.text) for part in some) // _CHARACTERS))
            yield from (Gold(self.featurizer, some[i : i + step]) for i in range(0, len(some), step))

    def values(self, column: str) -> list[str]:
        """The distinct values of a column, sorted."""
        return sorted({value for gold in self for value in gold.column(column) if value is not None})
