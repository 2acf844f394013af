"""The batches of fine-tuning: runs of whole sentences, cut anew in every epoch."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ud_research.corpus.running_text import Paragraph
from ud_research.corpus.sentence import TAG_COLUMNS
from ud_research.model.network import Batch
from ud_research.pipeline.inputs import Featurizer
from ud_research.pipeline.words import UNKNOWN, YES, given_words
from ud_research.training.augmentation import varied
from ud_research.training.examples import Example, Targets, featurized
from ud_research.training.hardware import TrainerOptions
from ud_research.training.steps import Schedule, Steps

_HIDDEN_SPACES = 0.1  # share of passages that do not tell the spaces, as `tokens` input cannot
Cut = tuple[int, int]  # a passage's first sentence and the one after its last, over all training data


@dataclass
class FinetuneOptions(Schedule):
    lr: float = 4e-3
    passage_words: int = 64  # a passage takes sentences until it has between half this many words and all
    lone_sentences: float = 0.15  # share of passages that are one sentence
    known_sentences: float = 0.4  # share of passages whose sentence boundaries the model is told
    known_tags: float = 0.1  # the same for tags and lemmas
    mask_rate: float = 0.15  # share of pieces that are hidden
    checks: int = 8  # of raw dev LAS; the best weights are kept


def default_epochs(words: int) -> int:
    """Ten times the data gets about three times the work."""
    return int(np.clip(round(30 * (50_000 / words) ** 0.5), 3, 150))


class FinetuningSteps(Steps):
    def __init__(
        self,
        data: Sequence[Example],
        featurizer: Featurizer,
        options: FinetuneOptions,
        seed: int,
        trainer: TrainerOptions,
    ) -> None:
        self._featurizer, self._options = replace(featurizer, call_size=2 * options.batch_pieces), options
        self._targets = Targets(featurizer.vocabulary, self._featurizer.call_size)
        self._sentences = [sentence for example in data for sentence in example.paragraph.sentences]
        self._texts = [text for example in data for text in example.paragraph.texts]
        sizes = [len(example.paragraph.texts) for example in data]
        self._has_feats = np.repeat([example.has_feats for example in data], sizes)
        self._paragraph_end = np.repeat(np.cumsum(sizes), sizes)
        self._words_before = np.cumsum([0, *map(len, self._sentences)])
        lengths = [
            np.diff(text.pieces.first[words.first[words.starts == YES]], append=len(text.pieces.ids))
            for text, words, _ in featurized(featurizer, [example.paragraph for example in data])
        ]
        self._pieces_before = np.cumsum(np.concatenate([[0], *lengths]))
        steps_per_epoch = min(len(self._sentences), -(-int(self._pieces_before[-1]) // options.batch_pieces))
        self.words_per_step = self._words_before[-1] / steps_per_epoch
        super().__init__(
            options, options.epochs or default_epochs(self._words_before[-1]), steps_per_epoch, seed, trainer
        )

    def plan(self, random: np.random.Generator) -> list[list[Cut]]:
        """Every sentence once, in batches of about equal pieces whose passages are of like length."""
        options, count = self._options, len(self._sentences)
        wanted = (
            random.uniform(0.5, 1, count) * options.passage_words * (random.random(count) >= options.lone_sentences)
        )
        ends = np.minimum(
            np.searchsorted(self._words_before, self._words_before[:-1] + np.maximum(wanted, 1)), self._paragraph_end
        )
        edges = [0]
        while edges[-1] < count:
            edges.append(int(ends[edges[-1]]))
        if len(edges) <= self.steps_per_epoch:
            edges = list(range(count + 1))
        order = np.argsort(np.diff(self._words_before[edges]) * random.uniform(0.95, 1.05, len(edges) - 1))
        pieces = np.cumsum(np.diff(self._pieces_before[edges])[order])
        steps = np.arange(self.steps_per_epoch + 1)
        splits = np.searchsorted(pieces, steps * pieces[-1] / self.steps_per_epoch, side="right")
        # No batch may be empty, even beside a passage that is larger than a whole batch.
        splits = np.minimum(np.maximum.accumulate(splits - steps), len(order) - self.steps_per_epoch) + steps
        splits[0] = 0
        batches = [[(edges[i], edges[i + 1]) for i in order[a:b].tolist()] for a, b in pairwise(splits.tolist())]
        return [batches[i] for i in random.permutation(len(batches))]

    def build(self, cuts: list[Cut], random: np.random.Generator) -> tuple[Batch, int]:
        featurizer, options = self._featurizer, self._options
        passages = [varied(Paragraph(self._sentences[a:b], self._texts[a:b]), random) for a, b in cuts]
        text = featurizer.text(featurizer.view([passage.text for passage in passages]))
        words = given_words(text.view, passages)

        def drawn(share: float) -> np.ndarray:
            """For each word, whether its passage is among `share` of them."""
            return np.repeat(random.random(len(passages)) < share, np.diff(words.edges))

        words.starts[~drawn(options.known_sentences)] = UNKNOWN
        words.starts[words.edges[:-1]] = YES
        words.spaces_known = ~drawn(_HIDDEN_SPACES)
        annotated = [word for passage in passages for sentence in passage.sentences for word in sentence]
        with_tags = drawn(options.known_tags)
        for column in TAG_COLUMNS:
            told = (with_tags & drawn(0.8)).tolist()
            words.tags[column] = [getattr(w, column) if tell else "_" for w, tell in zip(annotated, told, strict=True)]
        ids = text.pieces.ids
        ids[random.random(len(ids)) < options.mask_rate] = featurizer.tokenizer.mask
        # The training text has no unknown pieces, and the model must learn to read them.
        ids[(ids == featurizer.tokenizer.mask) & (random.random(len(ids)) < 0.5)] = featurizer.tokenizer.unknown

        batch = [Example(passage, self._has_feats[first]) for passage, (first, _) in zip(passages, cuts, strict=True)]
        inputs = featurizer.pieces(text), featurizer.gaps(text), featurizer.words(text, words)
        return Batch(*inputs, self._targets(text, words, batch)), len(ids)
