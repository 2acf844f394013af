"""New sentences from old ones, by swapping phrases that play the same part (Shi, Livescu and Gimpel, 2021)."""

from array import array
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ud_research.corpus.columns import MISC, with_value
from ud_research.corpus.running_text import Paragraph
from ud_research.corpus.sentence import Sentence, Token, space_after
from ud_research.inference.task import Task
from ud_research.inputs.gold import Example
from ud_research.training.data.augmentation import Augmentation
from ud_research.training.data.big_files import learnt_once

_LONGEST = 12  # words in a phrase


class Phrase(NamedTuple):
    """A word and all below it, which are the words `first` to `last` of `sentence`."""

    sentence: Sentence
    top: int
    first: int
    last: int


class PhraseSwaps(Augmentation):
    """A phrase may stand for any other with the same tags, relation and kind of head. The rate is for each word.

    A sentence that an earlier augmentation has changed is left alone.
    """

    changes = "phrases"

    def prepare(self, data: Sequence[Example], tasks: Sequence[Task]) -> None:
        """All is kept in arrays, which loader processes share."""
        data = data if self.rate else ()
        self._sentences = [sentence for example in data for sentence in example.passage.sentences]
        self._phrases = learnt_once(data, lambda: _phrase_table(data, tasks), tasks=tasks)
        numbers, roles = self._phrases[:, 0], self._phrases[:, -1]
        self._sentence_offsets = np.searchsorted(numbers, np.arange(len(self._sentences) + 1))
        self._by_role, self._role_offsets = np.argsort(roles, kind="stable"), np.cumsum([0, *np.bincount(roles)])

    @cached_property
    def _identities(self) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each sentence's `id` in order, and its number. Made on first use, since a loader process can have others."""
        return np.unique(np.fromiter(map(id, self._sentences), np.int64), return_index=True)

    def _rows_of(self, sentence: Sentence) -> range:
        identities, numbers = self._identities
        place = identities.searchsorted(id(sentence))
        if place == len(identities) or identities[place] != id(sentence):
            return range(0)
        return range(*self._sentence_offsets[numbers[place] : numbers[place] + 2])

    def _phrase(self, row: int) -> Phrase:
        number, top, first, last, _ = self._phrases[row].tolist()
        return Phrase(self._sentences[number].loaded(), top, first, last)

    def __call__(self, passage: Paragraph, random: np.random.Generator) -> Paragraph:
        for index, sentence in enumerate(passage.sentences):
            rows = self._rows_of(sentence)
            count = random.poisson(self.rate * len(sentence)) if rows else 0
            drawn = [(self._phrase(row := rows[int(draw * len(rows))]), row) for draw in random.random(count)]
            untouched = len(sentence) + 1  # from right to left, so that the words still to swap keep their numbers
            for old, row in sorted(drawn, key=lambda pair: -pair[0].last):
                if old.last < untouched:
                    role = self._phrases[row, -1]
                    alike = self._by_role[self._role_offsets[role] : self._role_offsets[role + 1]]
                    sentence = _swapped(sentence, old, self._phrase(alike[random.integers(len(alike))]))
                    untouched = old.first
            if count:
                passage = passage.with_sentence(index, sentence)
        return passage


def _phrase_table(data: Sequence[Example], tasks: Sequence[Task]) -> NDArray[np.int32]:
    """`[phrase, 5]`: the number of its sentence, its top, first and last word, and the number of its role."""
    roles: dict[tuple[object, ...], int] = {}
    keys = {column for task in tasks for column in task.writes if column.startswith(MISC)}
    # A file without a key of MISC cannot lend its words to one in which no value means "none".
    sentences = ((sentence.loaded(), columns & keys) for passage, columns in data for sentence in passage.sentences)
    table = array("i")
    for number, (sentence, columns) in enumerate(sentences):
        for phrase in _phrases(sentence):
            words = sentence.words[phrase.first - 1 : phrase.last]
            role = _role(phrase), columns, *(task.phrase_key(words) for task in tasks)
            table.extend((number, *phrase[1:], roles.setdefault(role, len(roles))))
    return np.array(table, np.int32).reshape(-1, 5)


def _phrases(sentence: Sentence) -> Iterator[Phrase]:
    """Those without gaps that hold their multiword tokens whole."""
    if any(word.head is None for word in sentence):
        return
    below: list[list[int]] = [[] for _ in range(len(sentence) + 1)]
    for word in sentence:
        node = word.id
        while node:
            below[node].append(word.id)
            node = sentence.words[node - 1].head or 0
    joined = {number for token in sentence.multiwords for number in range(token.first, token.last)}  # to the next
    for word in sentence:
        first, last = below[word.id][0], below[word.id][-1]
        is_whole = last - first + 1 == len(below[word.id]) and not joined & {first - 1, last}
        if word.head and word.upos != "PUNCT" and is_whole and last - first < _LONGEST:
            yield Phrase(sentence, word.id, first, last)


def _role(phrase: Phrase) -> tuple[object, ...]:
    words = phrase.sentence.words
    top = words[phrase.top - 1]
    head = words[(top.head or 0) - 1]
    # An opening phrase has a capital, and one without a space after it may be elided.
    setting = phrase.first == 1, top.id == phrase.last and space_after(top)
    return top.upos, top.xpos, top.feats, top.deprel, head.upos, head.id < top.id, setting


def _swapped(sentence: Sentence, old: Phrase, new: Phrase) -> Sentence:
    growth, shift = (new.last - new.first) - (old.last - old.first), old.first - new.first

    def moved(number: int | None) -> int:
        assert number is not None
        return number + growth * (number > old.last)

    kept = [replace(word, id=moved(word.id), head=moved(word.head)) for word in sentence]
    inserted = [
        replace(
            word, id=word.id + shift, head=kept[old.top - 1].head if word.id == new.top else (word.head or 0) + shift
        )
        for word in new.sentence.words[new.first - 1 : new.last]
    ]
    tokens = [
        replace(token, first=moved(token.first), last=moved(token.last))
        for token in sentence.multiwords
        if not old.first <= token.first <= old.last
    ] + [
        replace(token, first=token.first + shift, last=token.last + shift)
        for token in new.sentence.multiwords
        if new.first <= token.first <= new.last
    ]
    tokens.sort(key=lambda token: token.first)
    result = Sentence([*kept[: old.first - 1], *inserted, *kept[old.last :]], tokens)
    end = _token_ending(result, old.last + growth)
    if space_after(end) != (is_spaced := space_after(_token_ending(sentence, old.last))):
        end.misc = with_value(end.misc, f"{MISC}SpaceAfter", "_" if is_spaced else "No")
    return result


def _token_ending(sentence: Sentence, last: int) -> Token:
    return next((token for token in sentence.multiwords if token.last == last), sentence.words[last - 1])
