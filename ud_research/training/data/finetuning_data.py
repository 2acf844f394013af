"""The batches of fine-tuning, in which the model is told some things at random."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ud_research.corpus.sentence import TAG_COLUMNS
from ud_research.inputs.featurizer import Featurizer
from ud_research.inputs.words import UNKNOWN, YES, given_words
from ud_research.model.network import Batch
from ud_research.model.parsers import ParserOptions
from ud_research.training.data.augmentation import varied
from ud_research.training.data.examples import Example, Targets
from ud_research.training.data.frozen_vectors import FrozenVectors
from ud_research.training.data.passage_steps import Cut, PassageOptions, PassageSteps
from ud_research.training.data.substitution import Substitutes
from ud_research.training.engine.hardware import TrainerOptions

_HIDDEN_SPACES = 0.1  # share of passages that do not tell the spaces, as `tokens` input cannot


@dataclass
class FinetuneOptions(PassageOptions):
    lr: float = 6e-3
    mask_rate: float = 0.08
    final_rate: float = 0.3
    average: float = 0.15  # the weights that are checked are a mean over about this share of the steps; 0 for none
    swaps: float = 0.06  # phrases replaced by others from the training data, for each word
    tag_weight: float = 0.4  # of the losses for lemmas, UPOS, XPOS and FEATS, against the others
    known_sentences: float = 0.4  # share of passages whose sentence boundaries the model is told
    known_tags: float = 0.1  # the same for tags and lemmas
    checks: int = 4  # of raw dev LAS; the best weights are kept


class FinetuningSteps(PassageSteps):
    def __init__(
        self,
        data: Sequence[Example],
        featurizer: Featurizer,
        parser: ParserOptions,
        options: FinetuneOptions,
        seed: int,
        trainer: TrainerOptions,
        frozen: FrozenVectors | None = None,
    ) -> None:
        super().__init__(data, featurizer, options, seed, trainer)
        self._options, self._targets, self._frozen = options, Targets(self.featurizer, parser), frozen
        # Frozen vectors are those of the text as it stands.
        self._substitutes = None if frozen else Substitutes(self._sentences, options.swaps)

    def build(self, cuts: list[Cut], random: np.random.Generator) -> tuple[Batch, int]:
        featurizer, options = self.featurizer, self._options
        passages = self.passages(cuts)
        if self._substitutes:
            swapped = (self._substitutes(own, first, random) for own, (first, _) in zip(passages, cuts, strict=True))
            passages = [varied(passage, random) for passage in swapped]
        text = featurizer.text(featurizer.normalize([passage.text for passage in passages]))
        words = given_words(text.normalized, passages)
        states = (
            self._frozen(text, words, [i for first, end in cuts for i in range(first, end)]) if self._frozen else None
        )

        def drawn(share: float) -> np.ndarray:
            """For each word, whether its passage is among `share` of them."""
            return np.repeat(random.random(len(passages)) < share, np.diff(words.offsets))

        words.opens_sentence[~drawn(options.known_sentences)] = UNKNOWN
        words.opens_sentence[words.offsets[:-1]] = YES
        words.spaces_known = ~drawn(_HIDDEN_SPACES)
        annotated = [word for passage in passages for sentence in passage.sentences for word in sentence]
        with_tags = drawn(options.known_tags)
        for column in TAG_COLUMNS:
            told = (with_tags & drawn(0.8)).tolist()
            words.tags[column] = [getattr(w, column) if tell else "_" for w, tell in zip(annotated, told, strict=True)]
        self.hide_pieces(text.pieces.ids, random)

        batch = [Example(passage, self.has_feats[first]) for passage, (first, _) in zip(passages, cuts, strict=True)]
        pieces = featurizer.pieces(text) if states is None else states
        targets = self._targets(text, words, batch, random)
        return Batch(pieces, featurizer.gaps(text), featurizer.words(text, words), targets), len(text.pieces.ids)
