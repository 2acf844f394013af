"""New sentences from old ones, by swapping phrases that play the same part (Shi, Livescu and Gimpel, 2021)."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ud_research.corpus.columns import MISC, with_value
from ud_research.corpus.running_text import Paragraph
from ud_research.corpus.sentence import Sentence, Token, space_after
from ud_research.inference.task import Task
from ud_research.inputs.gold import Example
from ud_research.training.data.augmentation import Augmentation

_LONGEST = 12  # words in a phrase


class Phrase(NamedTuple):
    """A word and all below it, which are the words `first` to `last` of `sentence`."""

    sentence: Sentence
    top: int
    first: int
    last: int


Place = tuple[Phrase, list[Phrase]]  # a phrase, and those that may stand for it


class PhraseSwaps(Augmentation):
    """A phrase may stand for any other with the same tags, relation and kind of head. The rate is for each word.

    A sentence that an earlier augmentation has changed is left alone.
    """

    changes = "phrases"

    def prepare(self, data: Sequence[Example], tasks: Sequence[Task]) -> None:
        by_role: dict[tuple[object, ...], list[Phrase]] = defaultdict(list)
        keys = {column for task in tasks for column in task.writes if column.startswith(MISC)}
        self._places: list[list[Place]] = []
        for passage, columns in data if self.rate else ():
            for sentence in passage.sentences:
                self._places.append([])
                for phrase in _phrases(sentence):
                    words = sentence.words[phrase.first - 1 : phrase.last]
                    # A file without a key of MISC cannot lend its words to one in which no value means "none".
                    alike = by_role[_role(phrase), columns & keys, *(task.phrase_key(words) for task in tasks)]
                    alike.append(phrase)
                    self._places[-1].append((phrase, alike))

    @cached_property
    def _by_sentence(self) -> dict[int, list[Place]]:
        """Made on first use, since a sentence has another `id` in each loader process."""
        return {id(places[0][0].sentence): places for places in self._places if places}

    def __call__(self, passage: Paragraph, random: np.random.Generator) -> Paragraph:
        for index, sentence in enumerate(passage.sentences):
            places = self._by_sentence.get(id(sentence), [])
            count = random.poisson(self.rate * len(sentence)) if places else 0
            drawn = [places[int(draw * len(places))] for draw in random.random(count)]
            untouched = len(sentence) + 1  # from right to left, so that the words still to swap keep their numbers
            for old, alike in sorted(drawn, key=lambda place: -place[0].last):
                if old.last < untouched:
                    sentence = _swapped(sentence, old, alike[random.integers(len(alike))])
                    untouched = old.first
            if count:
                passage = passage.with_sentence(index, sentence)
        return passage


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
