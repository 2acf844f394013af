"""Larger batches on a GPU, where a small one takes as long as a large one."""

import logging
from dataclasses import replace

from ud_research.training.engine import ranks
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.schedule import Schedule

log = logging.getLogger(__name__)
_FEWEST_STEPS = 2000


def for_hardware[S: Schedule](schedule: S, steps: int, trainer: TrainerOptions) -> tuple[S, float]:
    """For a schedule of so many steps: the one to follow, and the factor for its learning rate."""
    growth = min(trainer.batch_growth * ranks.world_size(), steps // _FEWEST_STEPS)
    is_fixed = trainer.batch_growth == 1 or schedule.max_steps or schedule.batch_sentences
    if trainer.accelerator != "cuda" or is_fixed or growth < 2:
        return schedule, 1.0
    pieces, faster = schedule.batch_pieces * growth, growth**0.25
    log.info("For the GPU, batches grow to %d pieces, and the learning rate by a factor of %.2f.", pieces, faster)
    return replace(schedule, batch_pieces=pieces), faster
