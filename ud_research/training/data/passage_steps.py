"""Batches of annotated text: runs of whole sentences, cut anew in every epoch."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ud_research.corpus.running_text import Paragraph
from ud_research.inputs.featurizer import Featurizer
from ud_research.inputs.gold import Example, GoldBatches
from ud_research.training.data.big_files import learnt_once
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.engine.steps import Steps
from ud_research.training.schedule import PassageSchedule

Cut = tuple[int, int]  # a passage's first sentence and the one after its last, over all training data


def default_epochs(words: int, reference: float) -> int:
    """Ten times the data gets about three times the work."""
    return max(3, round(reference * min((50_000 / words) ** 0.5, 10 / 3)))


def _pieces_before(featurizer: Featurizer, data: Sequence[Example]) -> NDArray[np.int64]:
    """`[sentence + 1]`"""
    lengths = [
        np.diff(gold.text.pieces.first[gold.words.first[gold.sentence_offsets[:-1]]], append=len(gold.text.pieces.ids))
        for gold in GoldBatches(featurizer, data)
    ]
    return np.cumsum(np.concatenate([[0], *lengths]))


class PassageSteps(Steps):
    def __init__(
        self,
        data: Sequence[Example],
        featurizer: Featurizer,
        options: PassageSchedule,
        seed: int,
        trainer: TrainerOptions,
    ) -> None:
        self.featurizer, self._passage_options = (
            replace(featurizer, call_size=max(2048, 2 * options.batch_pieces)),
            options,
        )
        self._sentences = [sentence for example in data for sentence in example.passage.sentences]
        # Loader processes share one string. They would each copy a list of them.
        texts = [text for example in data for text in example.passage.texts]
        self._text, self._text_offsets = "".join(texts), np.cumsum([0, *map(len, texts)])
        sizes = [len(example.passage.texts) for example in data]
        self._columns = [columns for passage, columns in data for _ in passage.texts]
        self._paragraph_end = np.repeat(np.cumsum(sizes), sizes)
        self._words_before = np.cumsum([0, *map(len, self._sentences)])
        self._pieces_before = learnt_once(data, lambda: _pieces_before(featurizer, data), featurizer)
        steps_per_epoch = min(len(self._sentences), -(-int(self._pieces_before[-1]) // options.batch_pieces))
        if options.batch_sentences:
            steps_per_epoch = -(-len(self._sentences) // options.batch_sentences)
        self.units_per_step = self._words_before[-1] / steps_per_epoch
        epochs = options.epochs or default_epochs(int(self._words_before[-1]), options.reference_epochs)
        super().__init__(options, epochs, steps_per_epoch, seed, trainer)

    def plan(self, random: np.random.Generator) -> list[list[Cut]]:
        """Every sentence once, in batches of about equal pieces whose passages are of like length."""
        options, count = self._passage_options, len(self._sentences)
        wanted = (
            random.uniform(0.5, 1, count) * options.passage_words * (random.random(count) >= options.lone_sentences)
        )
        ends = np.minimum(
            np.searchsorted(self._words_before, self._words_before[:-1] + np.maximum(wanted, 1)), self._paragraph_end
        )
        offsets = [0]
        while offsets[-1] < count:
            offsets.append(int(ends[offsets[-1]]))
        if len(offsets) <= self.steps_per_epoch:
            offsets = list(range(count + 1))
        order = np.argsort(np.diff(self._words_before[offsets]) * random.uniform(0.95, 1.05, len(offsets) - 1))
        pieces = np.cumsum(np.diff(self._pieces_before[offsets])[order])
        steps = np.arange(self.steps_per_epoch + 1)
        splits = np.searchsorted(pieces, steps * pieces[-1] / self.steps_per_epoch, side="right")
        # No batch may be empty, even beside a passage that is larger than a whole batch.
        splits = np.minimum(np.maximum.accumulate(splits - steps), len(order) - self.steps_per_epoch) + steps
        splits[0] = 0
        batches = [[(offsets[i], offsets[i + 1]) for i in order[a:b].tolist()] for a, b in pairwise(splits.tolist())]
        return [batches[i] for i in random.permutation(len(batches))]

    def examples(self, cuts: list[Cut]) -> list[Example]:
        return [Example(Paragraph(self._sentences[a:b], self._texts(a, b)), self._columns[a]) for a, b in cuts]

    def _texts(self, first: int, end: int) -> list[str]:
        return [self._text[a:b] for a, b in pairwise(self._text_offsets[first : end + 1].tolist())]

    def hide_pieces(self, ids: NDArray[np.int64], random: np.random.Generator) -> None:
        tokenizer = self.featurizer.tokenizer
        ids[random.random(len(ids)) < self._passage_options.mask_rate] = tokenizer.mask
        # The training text has no unknown pieces, and the model must learn to read them.
        ids[(ids == tokenizer.mask) & (random.random(len(ids)) < 0.5)] = tokenizer.unknown
