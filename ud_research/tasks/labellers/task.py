from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ud_research.inference.task import ALL_CHANGES, Task
from ud_research.inputs.featurizer import Text
from ud_research.inputs.gold import Gold
from ud_research.options import POSITIVE, option
from ud_research.training.schedule import PassageSchedule

Numbers = NDArray[np.int64]


@dataclass
class Labeller(PassageSchedule, Task):
    """One label on each piece. Its `kind` also names its part of the network and its folder."""

    module = "ud_research.tasks.labellers.module:Module"
    stage = "ud_research.tasks.labellers.stage:Labellers"
    survives = ALL_CHANGES  # it learns nothing from fine-tuning's batches

    enabled: bool = False
    lr: float | None = option(None, POSITIVE)  # by default finetune.lr, lowered for large encoders

    @property
    def piece_labels(self) -> list[str]:
        raise NotImplementedError

    def piece_targets(self, gold: Gold) -> Numbers:
        raise NotImplementedError


def units(text: Text, first_characters: Numbers) -> tuple[Numbers, Numbers, Numbers]:
    """For each piece: the token or sentence that it starts in, and how many pieces of that come before and after it."""
    pieces, places = text.pieces, np.arange(len(text.pieces.ids))
    characters = np.flatnonzero(text.normalized.visible)
    first_character = characters[np.minimum(np.searchsorted(pieces.last[characters], places), len(characters) - 1)]
    unit = np.searchsorted(first_characters, first_character, side="right") - 1
    return unit, places - np.searchsorted(unit, unit), np.searchsorted(unit, unit, side="right") - 1 - places
