"""What pretraining and fine-tuning share: the trainer, the optimizer and the order of steps.

A stage is a fixed number of steps. The data and the random numbers of a step follow from the seed
and the step's number alone, so a resumed run needs no more than weights and optimizer state.
"""

import os
import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as lightning
import torch
from lightning_fabric.plugins.environments import LightningEnvironment, TorchElasticEnvironment
from pytorch_lightning.loggers import Logger
from pytorch_lightning.strategies import DDPStrategy
from torch import Tensor
from torch.utils.data import DataLoader, Dataset

from ud_research.errors import InputError
from ud_research.training import ranks
from ud_research.training.callbacks import AtomicCheckpointIO, Checkpoints, Progress

_LOG_EVERY = 20


@dataclass
class TrainerOptions:
    accelerator: str = "auto"  # cpu, cuda, or auto: a GPU when there is one
    devices: int = 1  # processes on each node; -1 for all its GPUs
    nodes: int = 1
    precision: str = "auto"  # 32, bf16, or auto: bf16 on a GPU that has it
    accumulate: int = 1  # each process takes its share of a batch in this many parts
    compile: bool = False  # torch.compile the encoder
    workers: int | None = None  # data-loading processes for each device; by default 4 on a GPU, 0 on a CPU
    threads: int | None = None  # of each process; by default the cores are shared out
    checkpoint_every: int = 200  # steps
    node_rank: int | None = None  # SLURM supplies this and master_addr
    master_addr: str | None = None
    master_port: int = 29500

    def resolved(self) -> "TrainerOptions":
        """The same, with the hardware choices made for this machine."""
        gpus = torch.cuda.device_count()
        accelerator = ("cuda" if gpus else "cpu") if self.accelerator == "auto" else self.accelerator
        if accelerator not in ("cpu", "cuda") or self.precision not in ("auto", "32", "bf16"):
            raise InputError("trainer.accelerator is cpu, cuda or auto, and trainer.precision is 32, bf16 or auto.")
        on_gpu = accelerator == "cuda"
        devices = self.devices if self.devices > 0 else max(gpus, 1) if on_gpu else 2
        if on_gpu and devices > gpus:
            raise InputError(
                f"The run asks for {devices} GPU(s), and torch finds {gpus}. For the CPU, pass trainer=cpu."
            )
        precision = "bf16" if on_gpu and torch.cuda.is_bf16_supported(including_emulation=False) else "32"
        return replace(
            self,
            accelerator=accelerator,
            devices=devices,
            precision=precision if self.precision == "auto" else self.precision,
            workers=4 * on_gpu if self.workers is None else self.workers,
            threads=self.threads or max(1, torch.get_num_threads() // devices),
        )

    @property
    def device(self) -> torch.device:
        return (
            torch.device("cuda", int(os.environ.get("LOCAL_RANK", 0)))
            if self.accelerator == "cuda"
            else torch.device("cpu")
        )


@dataclass
class Schedule:
    """AdamW, with a rate that rises and then falls to zero in straight lines."""

    epochs: int | None = None  # by default chosen from the size of the data
    max_steps: int | None = None  # ends a long schedule sooner, decay included
    batch_pieces: int = 1024  # in one step, over all devices
    warmup: float = 0.06  # share of the steps
    weight_decay: float = 0.05


class Steps(Dataset[Any], lightning.LightningDataModule):
    """The batches of a stage. Each process takes `accumulate` shards of every step's batch."""

    def __init__(
        self, schedule: Schedule, epochs: int, steps_per_epoch: int, seed: int, trainer: TrainerOptions
    ) -> None:
        super().__init__()
        self.epochs, self.steps_per_epoch, self.seed, self.options = epochs, steps_per_epoch, seed, trainer
        self.total = min(epochs * steps_per_epoch, schedule.max_steps or epochs * steps_per_epoch)
        self.shards = ranks.world_size() * trainer.accumulate
        self._first_shard = ranks.rank() * trainer.accumulate
        self._planned: tuple[int, Any] = (-1, None)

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

    def train_dataloader(self) -> DataLoader[Any]:
        assert self.trainer
        order = _Remaining(self.trainer, self.total, self.options.accumulate)
        on_gpu = self.options.accelerator == "cuda"
        return DataLoader(
            self, batch_size=None, sampler=order, num_workers=self.options.workers or 0, pin_memory=on_gpu
        )


class _Remaining:
    """The shard numbers from the trainer's current step on."""

    def __init__(self, trainer: lightning.Trainer, steps: int, accumulate: int) -> None:
        self.trainer, self.size, self.accumulate = trainer, steps * accumulate, accumulate

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.trainer.global_step * self.accumulate, self.size))


class Stage(lightning.LightningModule):
    """Subclasses give `losses`, each summed over a shard, and `rates`."""

    def __init__(self, name: str, schedule: Schedule, steps: Steps, units_per_step: float) -> None:
        super().__init__()
        self.name, self.schedule, self.total = name, schedule, steps.total
        # A constant divisor gives every unit the same weight, however the batch is sharded.
        self._scale = steps.shards / units_per_step
        self._since = time.perf_counter()
        self._pieces = 0
        self._sums: dict[str, Tensor] = {}
        self._count = 0
        self.recent_loss: float | None = None

    def losses(self, batch: Any) -> dict[str, Tensor]:
        raise NotImplementedError

    def rates(self) -> list[tuple[list[torch.nn.Parameter], float]]:
        """The parameters to train, in groups with their peak learning rates."""
        raise NotImplementedError

    def after_step(self) -> None:
        """Called on every rank once the weights have changed, before any checkpoint."""

    def training_step(self, shard: tuple[Any, int, int], index: int) -> Tensor:
        batch, pieces, seed = shard
        torch.default_generator.manual_seed(seed)
        if self.device.type == "cuda":
            torch.cuda.manual_seed(seed)
        losses = {name: loss * (self._scale * bool(pieces)) for name, loss in self.losses(batch).items()}
        losses["loss"] = torch.stack(list(losses.values())).sum()
        self._sums = {name: self._sums.get(name, 0) + loss.detach() for name, loss in losses.items()}
        self._pieces += pieces
        self._count += 1
        return losses["loss"]

    def report(self) -> None:
        """Log this process's mean losses, and all processes' throughput, since the last report."""
        if self.global_step % _LOG_EVERY and self.global_step != self.total:
            return
        values = {name: float(total) / self._count for name, total in self._sums.items()}
        values["pieces_per_second"] = sum(ranks.gather(self._pieces)) / (time.perf_counter() - self._since)
        self.recent_loss = values["loss"]
        if not np.isfinite(sum(ranks.gather(values["loss"]))):
            raise InputError(f"The loss is not finite at step {self.global_step}. Try a lower {self.name}.lr.")
        self.send({f"{self.name}/{name}": value for name, value in values.items()})
        self._since, self._pieces, self._sums, self._count = time.perf_counter(), 0, {}, 0

    def send(self, values: dict[str, float]) -> None:
        for logger in self.loggers:
            logger.log_metrics(values, step=self.global_step)

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        # Not the trainer's own clipping, which refuses a fused optimizer under mixed precision.
        torch.nn.utils.clip_grad_norm_(self.parameters(), 2.0, foreach=True)

    def configure_optimizers(self) -> Any:
        groups = [
            {"params": chosen, "lr": rate, "weight_decay": self.schedule.weight_decay * decays}
            for parameters, rate in self.rates()
            for decays in (True, False)
            if (chosen := [p for p in parameters if p.requires_grad and (p.ndim > 1) == decays])
        ]
        optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        total, rising = self.total, max(1, round(self.schedule.warmup * self.total))
        scheduler = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / rising, (total - step) / max(1, total - rising))
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}


def fit(stage: Stage, steps: Steps, checkpoint: Path, loggers: list[Logger]) -> None:
    """Run a stage to its end, from `checkpoint` if that exists."""
    options = steps.options
    is_distributed = ranks.world_size() > 1
    trainer = lightning.Trainer(
        accelerator=options.accelerator,
        devices=options.devices,
        num_nodes=options.nodes,
        strategy=DDPStrategy(find_unused_parameters=True, broadcast_buffers=False) if is_distributed else "auto",
        precision="bf16-mixed" if options.precision == "bf16" else "32-true",
        plugins=[AtomicCheckpointIO(), TorchElasticEnvironment() if is_distributed else LightningEnvironment()],
        callbacks=[Progress(), Checkpoints(checkpoint, options.checkpoint_every)],
        logger=loggers,
        max_steps=steps.total,
        max_epochs=-1,
        accumulate_grad_batches=options.accumulate,
        use_distributed_sampler=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    trainer.fit(stage, datamodule=steps, ckpt_path=checkpoint if checkpoint.is_file() else None, weights_only=True)
