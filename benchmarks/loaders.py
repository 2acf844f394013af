"""The pieces a second that one data-loading process builds, at a GPU's batch sizes: python benchmarks/loaders.py"""

import tempfile
import time
from contextlib import suppress

from measuring import show
from pytorch_lightning import Callback

import ud_research

CASES = {
    "Pretraining, Kyoto": "+experiment=lzh_mini encoder.window=128 pretrain.batch_pieces=32768",
    "Fine-tuning, Kyoto": "+experiment=lzh_mini pretrain.enabled=false finetune.batch_pieces=8192",
    "Fine-tuning, Sequoia": "+experiment=fr_mini pretrain.enabled=false finetune.batch_pieces=8192",
}


class Measured(Exception):
    pass


class Timing(Callback):
    """Builds batches in place of training on them."""

    rate = 0.0

    def setup(self, trainer, module, stage) -> None:
        steps, pieces, index = module.objective.steps, 0, 0
        steps[0]  # fills the caches
        start = time.process_time()
        while (seconds := time.process_time() - start) < 3:
            pieces += steps[index := index + 1][1]
        Timing.rate = pieces / seconds
        raise Measured


def main() -> None:
    show("Stage", "Pieces for each CPU second")
    for name, overrides in CASES.items():
        with tempfile.TemporaryDirectory() as folder, suppress(Measured):
            places = f"run_dir={folder}/run", f"cache_dir={folder}/cache"
            timed = "trainer=cpu", "trainer.threads=1", "trainer.callbacks=[{_target_:__main__.Timing}]"
            ud_research.train(*overrides.split(), *timed, *places)
        show(name, f"{Timing.rate:,.0f}")


if __name__ == "__main__":
    main()
