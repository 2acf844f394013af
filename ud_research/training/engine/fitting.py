"""What pretraining and fine-tuning share: the optimizer, the logging and the trainer."""

import time
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as lightning
import torch
from lightning_fabric.plugins.environments import LightningEnvironment, TorchElasticEnvironment
from pytorch_lightning.loggers import Logger
from pytorch_lightning.strategies import DDPStrategy
from torch import Tensor

from ud_research.errors import InputError
from ud_research.training.data.steps import Schedule, Steps, StepsModule
from ud_research.training.engine import ranks
from ud_research.training.engine.checkpoints import AtomicCheckpointIO, Checkpoints
from ud_research.training.engine.progress import Progress

_LOG_EVERY = 20


class Stage(lightning.LightningModule):
    """Subclasses give `losses`, each summed over a shard. `rate` is the peak learning rate."""

    def __init__(self, name: str, schedule: Schedule, steps: Steps, units_per_step: float, rate: float) -> None:
        super().__init__()
        self.name, self.schedule, self.total, self.rate = name, schedule, steps.total, rate
        # A constant divisor gives every unit the same weight, however the batch is sharded.
        self._scale = steps.shards / units_per_step
        self._since = time.perf_counter()
        self._pieces = 0
        self._idle_since, self._waited = self._since, 0.0
        self._sums: dict[str, Tensor] = {}
        self._count = 0
        self.recent_loss: float | None = None

    def losses(self, batch: Any) -> dict[str, Tensor]:
        raise NotImplementedError

    def rates(self) -> list[tuple[list[torch.nn.Parameter], float]]:
        """The parameters to train, in groups with their peak learning rates."""
        return [(list(self.parameters()), self.rate)]

    def after_step(self) -> None:
        """Called on every rank once the weights have changed, before any checkpoint."""

    def ends_step(self, batch_index: int) -> bool:
        return (batch_index + 1) % self.trainer.accumulate_grad_batches == 0

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> None:
        self._waited += time.perf_counter() - self._idle_since

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        self._idle_since = time.perf_counter()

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
        seconds = time.perf_counter() - self._since
        values["pieces_per_second"] = sum(ranks.gather(self._pieces)) / seconds
        values["waiting_for_data"] = self._waited / seconds
        self.recent_loss = values["loss"]
        if not np.isfinite(sum(ranks.gather(values["loss"]))):
            raise InputError(f"The loss is not finite at step {self.global_step}. Try a lower {self.name}.lr.")
        self.send({f"{self.name}/{name}": value for name, value in values.items()})
        self._since, self._pieces, self._sums, self._count, self._waited = time.perf_counter(), 0, {}, 0, 0.0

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
        low = self.schedule.final_rate
        scheduler = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / rising, low + (1 - low) * (total - step) / max(1, total - rising))
        )
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, "interval": "step"}}


class _StepEnd(lightning.Callback):
    """A callback, because Lightning calls the module's own hook only after the checkpoint is saved."""

    def on_train_batch_end(self, trainer: Any, stage: Any, outputs: Any, batch: Any, batch_index: int) -> None:
        if stage.ends_step(batch_index):
            stage.report()
            stage.after_step()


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
        callbacks=[_StepEnd(), Progress(), Checkpoints(checkpoint, options.checkpoint_every)],
        logger=loggers,
        max_steps=steps.total,
        max_epochs=-1,
        accumulate_grad_batches=options.accumulate,
        use_distributed_sampler=False,
        enable_checkpointing=False,
        enable_progress_bar=False,
        enable_model_summary=False,
    )
    resume_from = checkpoint if checkpoint.is_file() else None
    trainer.fit(stage, datamodule=StepsModule(steps), ckpt_path=resume_from, weights_only=True)
