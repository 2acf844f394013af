"""The one LightningModule, which trains any objective."""

import logging
import math
import time
from collections.abc import Mapping
from typing import Any

import torch
from pytorch_lightning import LightningModule
from torch import Tensor
from torch.optim.lr_scheduler import ReduceLROnPlateau

from ud_research.errors import InputError
from ud_research.training.engine import ranks
from ud_research.training.engine.averaging import WeightAverage
from ud_research.training.engine.objective import Objective
from ud_research.training.engine.optimizers import optimization

log = logging.getLogger(__name__)
LOG_EVERY = 20  # steps


class _Interval:
    """What has happened since the losses were last logged."""

    def __init__(self) -> None:
        self.start = self.idle_since = time.perf_counter()
        self.sums: dict[str, Tensor] = {}
        self.shards = self.pieces = 0
        self.waited = 0.0


class TrainingModule(LightningModule):
    """To Lightning, a whole stage is one epoch. `best` and `best_weights` are those of the best validation."""

    def __init__(self, objective: Objective) -> None:
        super().__init__()
        self.objective, self.name, self.total = objective, objective.name, objective.steps.total
        objective.log = self.log
        self.best: dict[str, Any] | None = None
        self.best_weights: dict[str, Tensor] = {}
        # A constant divisor gives every unit the same weight, however the batch is sharded.
        self._scale = objective.steps.shards / objective.steps.units_per_step
        self._average = WeightAverage(objective, objective.average)
        self._interval = _Interval()
        self._frozen = {name for name, weight in objective.named_parameters() if not weight.requires_grad}
        self.strict_loading = not self._frozen

    def _changing(self) -> dict[str, Tensor]:
        """The objective's state without what has been frozen from the start, which can be gigabytes."""
        state = self.objective.state_dict(keep_vars=True).items()
        return {name: x.detach() for name, x in state if x.requires_grad or name not in self._frozen}

    def ends_step(self, batch_index: int) -> bool:
        return (batch_index + 1) % self.trainer.accumulate_grad_batches == 0

    def configure_optimizers(self) -> Any:
        objective = self.objective
        optimizer, scheduler = optimization(
            self.name, objective.steps.schedule, objective.parameter_groups(), self.total
        )
        timing = {"interval": "step"}
        if isinstance(scheduler, ReduceLROnPlateau):  # stepped after each validation, below
            if not objective.validations:
                raise InputError(f"{self.name}.scheduler waits for a validation score, and this stage has none.")
            timing = {"interval": "epoch", "monitor": "dev/best"}
        return {"optimizer": optimizer, "lr_scheduler": {"scheduler": scheduler, **timing}}

    def on_train_start(self) -> None:
        self._plan_validation()
        self._interval = _Interval()

    def on_train_batch_start(self, batch: Any, batch_idx: int) -> None:
        self._interval.waited += time.perf_counter() - self._interval.idle_since

    def training_step(self, shard: tuple[Any, int, int], index: int) -> Tensor:
        batch, pieces, seed = shard
        torch.default_generator.manual_seed(seed)
        if self.device.type == "cuda":
            torch.cuda.manual_seed(seed)
        losses = {name: loss * (self._scale * bool(pieces)) for name, loss in self.objective.losses(batch).items()}
        losses["loss"] = torch.stack(list(losses.values())).sum()
        interval = self._interval
        interval.sums |= {name: interval.sums.get(name, 0) + loss.detach() for name, loss in losses.items()}
        interval.pieces, interval.shards = interval.pieces + pieces, interval.shards + 1
        return losses["loss"]

    def on_before_optimizer_step(self, optimizer: torch.optim.Optimizer) -> None:
        self._lr = max(group["lr"] for group in optimizer.param_groups)
        # Not the trainer's own clipping, which refuses a fused optimizer under mixed precision.
        if limit := self.objective.steps.schedule.gradient_clip:
            torch.nn.utils.clip_grad_norm_(self.parameters(), limit, foreach=True)

    def on_train_batch_end(self, outputs: Any, batch: Any, batch_idx: int) -> None:
        if self.ends_step(batch_idx):
            self._average.after_step(self.global_step)
            if is_last := self.global_step == self.total:
                self.trainer.log_every_n_steps = 1  # type: ignore[attr-defined]
            if is_last or self.global_step % LOG_EVERY == 0:
                self._report()
        self._interval.idle_since = time.perf_counter()

    def _report(self) -> None:
        """Log this process's mean losses, and all processes' throughput."""
        interval, self._interval = self._interval, _Interval()
        values = {name: float(total) / interval.shards for name, total in interval.sums.items()}
        seconds = self._interval.start - interval.start
        values["lr"] = self._lr
        values["pieces_per_second"] = sum(ranks.gather(interval.pieces)) / seconds
        values["waiting_for_data"] = interval.waited / seconds
        if not math.isfinite(sum(ranks.gather(values["loss"]))):
            raise InputError(f"The loss is not finite at step {self.global_step}. Try a lower {self.name}.lr.")
        self._log_numbers({f"{self.name}/{name}": value for name, value in values.items()}, f"{self.name}/loss")

    def _log_numbers(self, values: Mapping[str, float], shown: str) -> None:
        """Lightning would number the steps from 0, and move each value to the GPU."""
        for name, value in {**values, "step": self.global_step}.items():
            self.log(name, torch.tensor(value, dtype=torch.float64), prog_bar=name == shown, batch_size=1)

    def _plan_validation(self) -> None:
        """Lightning takes only one interval, and ours differ by a step unless they divide the total."""
        count = max(1, self.objective.validations)
        step = -(-self.total * (self.global_step * count // self.total + 1) // count)
        self.trainer.val_check_batch = step * self.trainer.accumulate_grad_batches

    def on_validation_start(self) -> None:
        self._average.swap_in(self.global_step)

    def validation_step(self, batch: Any, index: int) -> None:
        scores, chosen_by = self.objective.validate()
        metric, score = chosen_by.rpartition("/")[2], scores[chosen_by]
        # On a tie with the starting weights, those that have seen the data win.
        if not self.best or (score, not self.best["step"]) > (self.best["score"], False):
            before = {} if self.global_step else {"before": score}
            self.best = (self.best or before) | {"metric": metric, "score": score, "step": self.global_step}
            self.best_weights = {name: x.to("cpu", copy=True) for name, x in self._changing().items()}
        self._log_numbers(scores | {"dev/best": self.best["score"]}, chosen_by)
        if isinstance(scheduler := self.lr_schedulers(), ReduceLROnPlateau):
            scheduler.step(score)
        log.info("Validation at step %d of %d: %s", self.global_step, self.total, self.objective.describe(scores))

    def on_validation_end(self) -> None:
        """This comes after the callbacks' hook, so a `ModelCheckpoint` saves the weights that were scored."""
        self._average.swap_out()
        self._plan_validation()
        self._interval.idle_since = time.perf_counter()

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["state_dict"] = {f"objective.{name}": x for name, x in self._changing().items()}
        checkpoint |= {"best": self.best, "best_weights": self.best_weights, "average": self._average.values}

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.best, self.best_weights = checkpoint["best"], checkpoint["best_weights"]
        self._average.values = checkpoint["average"]
