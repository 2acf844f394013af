"""Checkpoints that survive being stopped at any moment."""

import logging
import pickle
from pathlib import Path
from typing import Any

import torch
from lightning_fabric.plugins import TorchCheckpointIO
from pytorch_lightning import Callback, Trainer

from ud_research.errors import InputError
from ud_research.files import replacing
from ud_research.training.engine import ranks
from ud_research.training.engine.signals import StopRequest

log = logging.getLogger(__name__)


class Checkpoints(Callback):
    """Saves between steps: at intervals, and on SIGTERM, after which the process exits with 143."""

    def __init__(self, path: Path, every: int) -> None:
        self._path, self._every = path, every
        self._stop = StopRequest()

    def on_train_start(self, trainer: Trainer, stage: Any) -> None:
        self._stop.listen()

    def on_train_batch_end(self, trainer: Trainer, stage: Any, outputs: Any, batch: Any, batch_index: int) -> None:
        if not stage.ends_step(batch_index):
            return
        stop = trainer.strategy.reduce_boolean_decision(self._stop.is_made, all=False)
        is_last = trainer.global_step == stage.total
        if stop or is_last or trainer.global_step % self._every == 0:
            trainer.save_checkpoint(self._path, weights_only=False)
        if stop:
            log.warning("Stopped at step %d of %s. The same run_dir resumes.", trainer.global_step, stage.name)
            ranks.gather(None)  # nobody leaves before the checkpoint is written
            self._stop.obey()

    def on_save_checkpoint(self, trainer: Trainer, stage: Any, checkpoint: dict[str, Any]) -> None:
        # Lightning counts a batch as completed only after this hook, and would repeat its number.
        progress = checkpoint["loops"]["fit_loop"]["epoch_loop.batch_progress"]
        for counts in (progress["total"], progress["current"]):
            counts["completed"] = counts["ready"]


class AtomicCheckpointIO(TorchCheckpointIO):
    """Lightning's own save moves a file from the temporary folder, which is not atomic across disks."""

    def save_checkpoint(self, checkpoint: dict[str, Any], path: Any, storage_options: Any = None) -> None:
        with replacing(Path(path)) as unfinished, unfinished.open("wb") as file:
            try:
                torch.save(checkpoint, file)
            except RuntimeError as error:  # torch hides a full disk behind its own message
                raise error.__context__ or error from None

    def load_checkpoint(self, path: Any, map_location: Any = None, weights_only: bool | None = None) -> dict[str, Any]:
        try:
            return dict(torch.load(path, map_location="cpu", weights_only=True))
        except (RuntimeError, OSError, EOFError, pickle.UnpicklingError) as error:
            raise InputError(f"{path} is damaged or half written. Delete it to start this stage again.") from error
