"""Making treebank text look like the text that people type."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np

from ud_research.corpus.running_text import Paragraph
from ud_research.corpus.sentence import Sentence
from ud_research.errors import InputError
from ud_research.inference.task import Task
from ud_research.inputs.gold import Example
from ud_research.options import PROBABILITY


@dataclass
class Augmentation:
    """Changes a training passage at random, leaving the one that it is given as it is."""

    changes: ClassVar[str] = "typing"  # it is used only if every task `survives` that

    rate: float

    def __post_init__(self) -> None:
        if not isinstance(self.rate, int | float) or not PROBABILITY.holds(self.rate):
            raise InputError(f"The rate of {type(self).__name__} must be {PROBABILITY.demand}, not {self.rate}.")

    def prepare(self, data: Sequence[Example], tasks: Sequence[Task]) -> None:
        """Called once, with all training data."""

    def __call__(self, passage: Paragraph, random: np.random.Generator) -> Paragraph:
        raise NotImplementedError


class NoFinalStop(Augmentation):
    def __call__(self, passage: Paragraph, random: np.random.Generator) -> Paragraph:
        if random.random() < self.rate and _ends_in_spare_stop(last := passage.sentences[-1]):
            return passage.with_sentence(-1, replace(last, words=last.words[:-1]))
        return passage


class Capitals(Augmentation):
    def __call__(self, passage: Paragraph, random: np.random.Generator) -> Paragraph:
        if random.random() < self.rate and len(passage.text.upper()) == len(passage.text):
            sentences = [_in_capitals(sentence, 1, len(sentence)) for sentence in passage.sentences]
            return Paragraph(sentences, list(map(str.upper, passage.texts)))
        return passage


class CapitalMultiwords(Augmentation):
    """So that ZUM is expanded among lower-case words too. The rate is for each multiword token."""

    def __call__(self, passage: Paragraph, random: np.random.Generator) -> Paragraph:
        for index, sentence in enumerate(passage.sentences):
            for token in sentence.multiwords:
                if random.random() < self.rate:
                    changed = _in_capitals(passage.sentences[index], token.first, token.last)
                    passage = passage.with_sentence(index, changed)
        return passage


def _ends_in_spare_stop(sentence: Sentence) -> bool:
    stop = sentence.words[-1]
    return (
        len(sentence) > 1
        and stop.form in (".", "。", "?", "!", "।")
        and stop.head != 0
        and all(word.head != stop.id for word in sentence)
        and all(token.last != stop.id for token in sentence.multiwords)
    )


def _in_capitals(sentence: Sentence, first: int, last: int) -> Sentence:
    return replace(
        sentence,
        words=[replace(word, form=word.form.upper()) if first <= word.id <= last else word for word in sentence],
        multiwords=[replace(t, form=t.form.upper()) if first <= t.first <= last else t for t in sentence.multiwords],
    )
