"""Training the stand-alone tagger and sentence splitter."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from torch import Tensor

from ud_research.inference.labelling import splitter_targets, tagger_targets
from ud_research.inputs.featurizer import Featurizer
from ud_research.inputs.words import given_words
from ud_research.model.labellers import Labeller
from ud_research.model.layers import label_loss, stitch_tensors
from ud_research.training.data.examples import Example
from ud_research.training.data.passage_steps import Cut, PassageOptions, PassageSteps
from ud_research.training.engine.fitting import Stage
from ud_research.training.engine.hardware import TrainerOptions


@dataclass
class LabellerOptions(PassageOptions):
    enabled: bool = False
    lr: float | None = None  # by default finetune.lr, lowered for large encoders


class LabellerSteps(PassageSteps):
    def __init__(
        self,
        name: str,
        data: Sequence[Example],
        featurizer: Featurizer,
        options: LabellerOptions,
        seed: int,
        trainer: TrainerOptions,
    ) -> None:
        super().__init__(data, featurizer, options, seed, trainer)
        self._name = name

    def build(self, cuts: list[Cut], random: np.random.Generator) -> tuple[Any, int]:
        passages, featurizer = self.passages(cuts), self.featurizer
        text = featurizer.text(featurizer.normalize([passage.text for passage in passages]))
        words = given_words(text.normalized, passages)
        upos = [word.upos for passage in passages for sentence in passage.sentences for word in sentence]
        is_tagger = self._name == "tagger"
        labels = (
            tagger_targets(text, words, upos, featurizer.vocabulary) if is_tagger else splitter_targets(text, words)
        )
        self.hide_pieces(text.pieces.ids, random)
        return (featurizer.pieces(text), labels), len(labels)


class Labelling(Stage):
    def __init__(self, name: str, model: Labeller, options: LabellerOptions, steps: LabellerSteps, rate: float) -> None:
        super().__init__(name, options, steps, steps.words_per_step, rate)
        self.model = model

    def losses(self, batch: Any) -> dict[str, Tensor]:
        pieces, labels = batch
        return {
            "labels": label_loss(stitch_tensors([self.model(*group) for group in pieces.groups], pieces.keep), labels)
        }
