"""What a stage shows while it runs."""

import logging
from typing import Any

from pytorch_lightning import Trainer
from pytorch_lightning.callbacks import TQDMProgressBar
from tqdm import tqdm

log = logging.getLogger(__name__)


class Progress(TQDMProgressBar):
    """One bar for the whole stage on a terminal, and a line at each tenth of the way in a log file."""

    def init_train_tqdm(self) -> Any:
        done = self.trainer.global_step * self.trainer.accumulate_grad_batches
        name, total = self.trainer.lightning_module.name, self.total_train_batches
        return tqdm(desc=name, total=total, initial=done, unit="batch", disable=self.is_disabled or None)

    def init_validation_tqdm(self) -> Any:
        return tqdm(disable=True)

    init_sanity_tqdm = init_validation_tqdm

    def on_train_epoch_start(self, trainer: Trainer, *_: Any) -> None:
        """The bar goes on."""

    def get_metrics(self, trainer: Trainer, module: Any) -> dict[str, Any]:
        return dict(trainer.progress_bar_metrics)

    def on_train_batch_end(self, trainer: Trainer, module: Any, outputs: Any, batch: Any, batch_index: int) -> None:
        if not self.train_progress_bar.disable:
            super().on_train_batch_end(trainer, module, outputs, batch, batch_index)
        elif module.ends_step(batch_index) and trainer.global_step % max(100, module.total // 10) == 0:
            loss = trainer.callback_metrics.get(f"{module.name}/loss", float("nan"))
            log.info("%s: step %d of %d, loss %.3f", module.name, trainer.global_step, module.total, loss)
