"""What a stage shows while it runs."""

import logging
from typing import Any

from pytorch_lightning import Callback, Trainer
from tqdm import tqdm

log = logging.getLogger(__name__)


class Progress(Callback):
    """A bar on a terminal, and a line at each tenth of the way in a log file."""

    def on_train_start(self, trainer: Trainer, stage: Any) -> None:
        if trainer.global_step:
            log.info("Resuming %s at step %d of %d.", stage.name, trainer.global_step, stage.total)
        hidden = None if trainer.is_global_zero else True
        self._bar = tqdm(desc=stage.name, total=stage.total, initial=trainer.global_step, unit="step", disable=hidden)

    def on_train_batch_end(self, trainer: Trainer, stage: Any, outputs: Any, batch: Any, batch_index: int) -> None:
        if not stage.ends_step(batch_index):
            return
        self._bar.update()
        if stage.recent_loss is not None:
            self._bar.set_postfix(loss=stage.recent_loss, refresh=False)
            if self._bar.disable and trainer.global_step % max(100, stage.total // 10) == 0:
                log.info(
                    "%s: step %d of %d, loss %.3f", stage.name, trainer.global_step, stage.total, stage.recent_loss
                )

    def on_train_end(self, trainer: Trainer, stage: Any) -> None:
        self._bar.close()
