"""Training each stand-alone labeller on its own copy of the encoder."""

import logging
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ud_research.files import replacing
from ud_research.inputs.gold import Gold
from ud_research.model.encoder_folder import save_pretrained
from ud_research.model.encoders import fine_tuning_lr
from ud_research.model.layers import label_loss, stitch_tensors
from ud_research.tasks.labellers.module import TokenClassifier
from ud_research.tasks.labellers.task import Labeller
from ud_research.training.data.finetuning_data import DEFAULT_LR
from ud_research.training.data.passage_steps import Cut, PassageSteps
from ud_research.training.engine import ranks
from ud_research.training.engine.objective import Objective
from ud_research.training.stages.stage import Run, Stage
from ud_research.training.stages.tokenizer import Tokenizer

log = logging.getLogger(__name__)


class LabellerSteps(PassageSteps):
    schedule: Labeller

    def build(self, cuts: list[Cut], random: np.random.Generator) -> tuple[Any, int]:
        gold = Gold(self.featurizer, self.examples(cuts), random)
        labels = self.schedule.piece_targets(gold)
        self.hide_pieces(gold.text.pieces.ids, random)
        return (self.featurizer.pieces(gold.text), labels), len(labels)


class Labelling(Objective):
    def __init__(self, name: str, steps: LabellerSteps, lr: float, classifier: TokenClassifier) -> None:
        super().__init__(name, steps, lr)
        self.classifier = classifier

    def losses(self, batch: Any) -> dict[str, Tensor]:
        (groups, keep), labels = batch
        return {"labels": label_loss(stitch_tensors([self.classifier(*group) for group in groups], keep), labels)}


class Labellers(Stage):
    name = "labellers"
    needs = ("pretrain",)

    def is_done(self, run: Run) -> bool:
        return run.folder.model.is_dir() or not _untrained(run)

    def __call__(self, run: Run) -> None:
        for name in ranks.on_first(lambda: _untrained(run)):
            _train(run, name)


def _untrained(run: Run) -> list[str]:
    new = {name: task for name, task in run.config.enabled_tasks.items() if name not in run.start.tasks}
    return [
        name for name, task in new.items() if isinstance(task, Labeller) and not (run.folder.path / task.kind).is_dir()
    ]


def _train(run: Run, name: str) -> None:
    (featurizer, tasks), config = run.learnt, run.config
    task = tasks[name]
    assert isinstance(task, Labeller) and isinstance(run.start, Tokenizer)
    checkpoint = run.start.checkpoint(run)
    checkpoint.config.id2label = dict(enumerate(task.piece_labels))
    checkpoint.config.label2id = {label: number for number, label in enumerate(task.piece_labels)}
    torch.manual_seed(config.seed)
    classifier = TokenClassifier(checkpoint)
    steps = LabellerSteps(run.data, featurizer, task, config.seed, config.trainer)
    log.info("Training the %s for %s.", task.kind, steps)
    lr = task.lr or fine_tuning_lr(classifier.model, config.finetune.lr or DEFAULT_LR)
    run.fit(Labelling(task.kind, steps, lr, classifier))

    def save() -> None:
        with replacing(run.folder.path / task.kind) as folder:
            save_pretrained(classifier.model, featurizer.tokenizer, folder)

    ranks.on_first(save)
