"""The batches of fine-tuning, in which the model is told some things at random."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ud_research.corpus.sentence import TAG_COLUMNS
from ud_research.inference.task import Task
from ud_research.inputs.featurizer import Featurizer, WordInputs
from ud_research.inputs.gold import Example, Gold
from ud_research.inputs.words import UNKNOWN, YES
from ud_research.model.network import Batch
from ud_research.options import NOT_NEGATIVE, POSITIVE, PROBABILITY, SHARE, option, target
from ud_research.training.data.augmentation import Augmentation
from ud_research.training.data.frozen_vectors import FrozenVectors
from ud_research.training.data.passage_steps import Cut, PassageSteps
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.schedule import PassageSchedule
from ud_research.training.targets import build

log = logging.getLogger(__name__)
DEFAULT_LR = 6e-3
_HIDDEN_SPACES = 0.1  # share of passages that do not tell the spaces, as `tokens` input cannot


@dataclass
class FinetuneOptions(PassageSchedule):
    objective: Any = target("ud_research.training.finetuning.JointTraining")
    lr: float | None = option(None, POSITIVE)  # by default 6e-3, or with init_from less, by the size of the data
    mask_rate: float = option(0.08, SHARE)
    final_rate: float = option(0.3, SHARE)
    average: float = option(0.15, SHARE)  # validate a moving average over about this share of the steps; 0 for none
    known_sentences: float = option(0.4, PROBABILITY)  # share of passages whose sentence boundaries the model is told
    known_tags: float = option(0.1, PROBABILITY)  # the same for tags and lemmas
    checks: int = option(4, POSITIVE)  # validations on raw dev text; the best weights are kept
    styles: bool = True  # keep several treebanks' ways of annotating apart; false reads them all as one
    loss_weights: dict[str, float] = option({}, NOT_NEGATIVE)  # by task; 1 for those not named
    augmentations: dict[str, Any] = option({})  # by `_target_`, applied in this order; null leaves one out
    # conf/train.yaml passes these two on to the two above.
    tag_weight: float = option(0.4, NOT_NEGATIVE)  # the loss weight of lemmas, UPOS, XPOS and FEATS
    swaps: float = option(0.06, SHARE)  # phrases replaced by others from the training data, for each word

    def built_augmentations(self) -> dict[str, Augmentation]:
        entries = self.augmentations.items()
        return {name: build(entry, f"finetune.augmentations.{name}") for name, entry in entries if entry is not None}


class FinetuningSteps(PassageSteps):
    def __init__(
        self,
        data: Sequence[Example],
        featurizer: Featurizer,
        tasks: Mapping[str, Task],
        options: FinetuneOptions,
        seed: int,
        trainer: TrainerOptions,
        frozen: FrozenVectors | None = None,
    ) -> None:
        super().__init__(data, featurizer, options, seed, trainer)
        self._options, self._frozen = options, frozen
        self._tasks = {name: task for name, task in tasks.items() if task.has_data}
        self._augmentations = []
        # Frozen vectors are those of the text as it stands.
        for name, augmentation in {} if frozen else options.built_augmentations().items():
            if harmed := [key for key, task in self._tasks.items() if augmentation.changes not in task.survives]:
                log.info("The augmentation %s is left out, since the task %s does not survive it.", name, harmed[0])
            else:
                augmentation.prepare(data, list(self._tasks.values()))
                self._augmentations.append(augmentation)

    def build(self, cuts: list[Cut], random: np.random.Generator) -> tuple[Batch, int]:
        featurizer, options = self.featurizer, self._options
        gold = Gold(featurizer, [self._augmented(example, random) for example in self.examples(cuts)], random)
        text, words = gold.text, gold.words
        states = self._frozen(text, words, [i for cut in cuts for i in range(*cut)]) if self._frozen else None

        def drawn(share: float) -> np.ndarray:
            """For each word, whether its passage is among `share` of them."""
            return np.repeat(random.random(len(cuts)) < share, np.diff(words.offsets))

        words.opens_sentence[~drawn(options.known_sentences)] = UNKNOWN
        words.opens_sentence[words.offsets[:-1]] = YES
        words.spaces_known = ~drawn(_HIDDEN_SPACES)
        with_tags = drawn(options.known_tags)
        for column in TAG_COLUMNS:
            told = zip(gold.annotated, (with_tags & drawn(0.8)).tolist(), strict=True)
            words.given[column] = [getattr(word, column) if tell else "_" for word, tell in told]
        self.hide_pieces(text.pieces.ids, random)

        pieces = featurizer.pieces(text) if states is None else states
        targets = {name: task.targets(gold) for name, task in self._tasks.items()}
        readings = filter(None, (task.reading(gold) for task in self._tasks.values()))
        read, places = next(readings, (words, slice(None)))
        groups, keep = featurizer.words(text, read)
        return Batch(pieces, WordInputs(groups, keep[places]), targets), len(text.pieces.ids)

    def _augmented(self, example: Example, random: np.random.Generator) -> Example:
        passage = example.passage
        for augmentation in self._augmentations:
            passage = augmentation(passage, random)
        return Example(passage, example.columns)
