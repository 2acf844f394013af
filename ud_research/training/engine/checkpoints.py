"""Checkpoints that survive being stopped at any moment."""

import logging
import pickle
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from lightning_fabric.plugins import TorchCheckpointIO
from pytorch_lightning import Callback, Trainer

from ud_research.files import replacing
from ud_research.training.engine import ranks
from ud_research.training.engine.signals import StopRequest

log = logging.getLogger(__name__)


@dataclass(eq=False)
class Checkpoints(Callback):
    """Saves between steps: at intervals, at the end, and on SIGTERM, after which the process exits with 143."""

    path: Path
    every: int
    key: str  # of all that training started from, and without which it cannot go on
    code: str  # it may go on under other code, but is done again if it had finished
    on_save: Callable[[], None]

    def __post_init__(self) -> None:
        self._stop, self._is_finished = StopRequest(), False

    def usable(self) -> Path | None:
        if not self.path.is_file():
            return None
        try:
            saved = torch.load(self.path, map_location="cpu", weights_only=True, mmap=True)
            is_same = saved.get("key") == self.key and (saved["code"] == self.code or not saved["is_finished"])
            fault = None if is_same else "is from other code or another starting point"
        except (RuntimeError, OSError, EOFError, ValueError, pickle.UnpicklingError):
            fault = "is damaged or half written"
        if fault:
            log.warning("%s %s, so this stage starts again.", self.path, fault)
        return None if fault else self.path

    def on_train_start(self, trainer: Trainer, module: Any) -> None:
        self._stop.listen()
        self._saved_at = trainer.global_step
        if trainer.global_step:
            log.info("Resuming %s at step %d of %d.", module.name, trainer.global_step, module.total)

    def on_train_batch_start(self, trainer: Trainer, module: Any, batch: Any, batch_index: int) -> None:
        """Only now is the step before wholly done, its validation included."""
        if trainer.global_step > self._saved_at and module.ends_step(batch_index - 1):
            self._save(trainer, module, trainer.global_step % self.every == 0)

    def on_train_end(self, trainer: Trainer, module: Any) -> None:
        self._is_finished = True
        self._save(trainer, module, True)

    def _save(self, trainer: Trainer, module: Any, is_due: bool) -> None:
        stop = trainer.strategy.reduce_boolean_decision(self._stop.is_made, all=False)
        if stop or is_due:
            trainer.save_checkpoint(self.path, weights_only=False)
            self.on_save()
        if stop:
            log.warning("Stopped at step %d of %s. The same run_dir resumes.", trainer.global_step, module.name)
            ranks.gather(None)  # nobody leaves before the checkpoint is written
            self._stop.obey()

    def on_save_checkpoint(self, trainer: Trainer, module: Any, checkpoint: dict[str, Any]) -> None:
        checkpoint |= {"key": self.key, "code": self.code, "is_finished": self._is_finished}
        # Lightning has counted the batch that is about to start, and would skip its number.
        progress = checkpoint["loops"]["fit_loop"]["epoch_loop.batch_progress"]
        progress["is_last_batch"] = False
        for counts in (progress["total"], progress["current"]):
            counts["ready"] = counts["completed"]

    def on_load_checkpoint(self, trainer: Trainer, module: Any, checkpoint: dict[str, Any]) -> None:
        trainer.should_stop = checkpoint["is_finished"]  # an early stop holds


class AtomicCheckpointIO(TorchCheckpointIO):
    """Lightning's own save moves a file from the temporary folder, which is not atomic across disks."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        with replacing(Path(path)) as unfinished, unfinished.open("wb") as file:
            try:
                torch.save(checkpoint, file)
            except RuntimeError as error:  # torch hides a full disk behind its own message
                raise error.__context__ or error from None

    def load_checkpoint(self, path: Any, map_location: Any = None, weights_only: bool | None = None) -> dict[str, Any]:
        return dict(torch.load(path, map_location="cpu", weights_only=True))
