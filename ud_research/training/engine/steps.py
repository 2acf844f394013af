"""The order of a stage's batches.

A stage is a fixed number of steps. The data and the random numbers of a step follow from the seed
and the step's number alone, so a resumed run needs no more than weights and optimizer state.
"""

from collections.abc import Iterator
from typing import Any, cast

import numpy as np
import pytorch_lightning as lightning
from torch.utils.data import DataLoader, Dataset

from ud_research.training.engine import ranks
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.engine.signals import WORKER_START, prepare_worker
from ud_research.training.schedule import Schedule


class Steps(Dataset[Any]):
    """The batches of a stage. Each process takes `accumulate` shards of every step's batch."""

    units_per_step: float  # the mean number of words, or of whatever else the losses are summed over

    def __init__(
        self, schedule: Schedule, epochs: int, steps_per_epoch: int, seed: int, trainer: TrainerOptions
    ) -> None:
        self.schedule, self.steps_per_epoch, self.seed, self.options = schedule, steps_per_epoch, seed, trainer
        self.total = min(epochs * steps_per_epoch, schedule.max_steps or epochs * steps_per_epoch)
        self.shards = ranks.world_size() * trainer.accumulate
        self._first_shard = ranks.rank() * trainer.accumulate
        self._planned: tuple[int, Any] = (-1, None)

    def __str__(self) -> str:
        return f"{self.total} steps ({self.total / self.steps_per_epoch:.3g} epochs)"

    def plan(self, random: np.random.Generator) -> Any:
        """An epoch's batches: a sequence of `steps_per_epoch` sequences of items."""
        raise NotImplementedError

    def build(self, items: Any, random: np.random.Generator) -> tuple[Any, int]:
        """The tensors for some items, and their number of pieces."""
        raise NotImplementedError

    def __getitem__(self, index: int) -> tuple[Any, int, int]:
        """A shard's tensors, its pieces and its seed. A shard left without items has 0 pieces."""
        step, shard = divmod(index, self.options.accumulate)
        shard += self._first_shard
        epoch, place = divmod(step, self.steps_per_epoch)
        if self._planned[0] != epoch:
            self._planned = epoch, self.plan(np.random.default_rng([self.seed, 0, epoch]))
        items = self._planned[1][place]
        random = np.random.default_rng([self.seed, 1, step, shard])
        # Every rank must run every step, so one without work repeats an item that counts for nothing.
        batch, pieces = self.build(items[shard :: self.shards] if shard < len(items) else items[:1], random)
        return batch, pieces * (shard < len(items)), int(random.integers(2**62))


class StepsModule(lightning.LightningDataModule):
    """Loads the shards from the trainer's current step on. It is its own sampler."""

    def __init__(self, steps: Steps) -> None:
        super().__init__()
        self._steps, self._options = steps, steps.options

    def __len__(self) -> int:
        return self._steps.total * self._options.accumulate

    def __iter__(self) -> Iterator[int]:
        assert self.trainer
        return iter(range(self.trainer.global_step * self._options.accumulate, len(self)))

    def train_dataloader(self) -> DataLoader[Any]:
        on_gpu = self._options.accelerator == "cuda"
        return DataLoader(
            self._steps,
            None,
            sampler=self,
            num_workers=self._options.workers or 0,
            pin_memory=on_gpu,
            worker_init_fn=prepare_worker,
            multiprocessing_context=WORKER_START if self._options.workers else None,
        )

    def val_dataloader(self) -> DataLoader[Any]:
        """One empty batch: an objective validates by itself, as through the parser that users call."""
        return DataLoader(cast(Dataset[int], [0]), None)
