"""Fine-tuning on model-labelled text and the treebank in turn."""

from dataclasses import dataclass
from typing import Any

from ud_research.errors import InputError
from ud_research.options import NOT_NEGATIVE, POSITIVE, SHARE, option
from ud_research.training.engine.steps import Steps


@dataclass
class DistillOptions:
    enabled: bool | None = None  # by default, if there are corpora or labelled files
    corpora: list[Any] = option([])  # raw text for the teacher to label, as in pretrain.corpora
    teacher: str | None = None  # a run, a model or a hub name; by default one that is trained on this run's data
    teacher_overrides: list[str] = option(["+experiment=large"])  # how that one is trained
    max_words: int = option(3_000_000, POSITIVE)  # about the most to label, sampled across the corpora
    labelled: list[str] = option([])  # CoNLL-U files that a model has labelled already
    treebank_share: float = option(0.1, SHARE)  # of the steps
    last_passes: int = option(3, NOT_NEGATIVE)  # over the treebank alone

    @property
    def is_on(self) -> bool:
        return bool(self.corpora or self.labelled) if self.enabled is None else self.enabled

    def check(self) -> None:
        if self.is_on and not (self.corpora or self.labelled):
            raise InputError("A student needs raw text to learn from: pass 'distill.corpora=[FILE]'.")


class DistilledSteps(Steps):
    """An epoch is one pass over the model-labelled text. Each step is the next of one of the two schedules."""

    def __init__(self, treebank: Steps, labelled: Steps, options: DistillOptions) -> None:
        self._treebank, self._labelled, self._share = treebank, labelled, options.treebank_share
        self.units_per_step = labelled.units_per_step
        mixed = round(labelled.total / (1 - self._share))
        last = min(options.last_passes * treebank.steps_per_epoch, mixed // 4)
        super().__init__(labelled.schedule, 1, mixed + last, labelled.seed, labelled.options)
        self._mixed = self.total - last

    def __str__(self) -> str:
        gold = self._gold_before(self.total)
        passes = (self.total - gold) / self._labelled.steps_per_epoch, gold / self._treebank.steps_per_epoch
        return "{} steps ({:.3g} epochs of model-labelled text, {:.3g} of the treebank)".format(self.total, *passes)

    def _gold_before(self, step: int) -> int:
        return int(min(step, self._mixed) * self._share) + max(0, step - self._mixed)

    def __getitem__(self, index: int) -> tuple[Any, int, int]:
        step, shard = divmod(index, self.options.accumulate)
        gold = self._gold_before(step)
        part, own = (self._treebank, gold) if self._gold_before(step + 1) > gold else (self._labelled, step - gold)
        return part[own * self.options.accumulate + shard]
