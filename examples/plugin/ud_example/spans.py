"""A pretraining objective that masks runs of pieces."""

import numpy as np

from ud_research.training.pretraining import MaskedLanguageModelling, PretrainingSetup, PretrainingSteps


class SpanSteps(PretrainingSteps):
    def __init__(self, setup: PretrainingSetup, length: int) -> None:
        super().__init__(setup)
        self.length = length

    def choose(self, ids: np.ndarray, random: np.random.Generator) -> np.ndarray:
        rows, width = ids.shape
        spans = random.random((rows, -(-width // self.length))) < self.mask_rate
        return spans.repeat(self.length, axis=1)[:, :width]


class SpanMasking(MaskedLanguageModelling):
    def __init__(self, setup: PretrainingSetup, length: int = 3) -> None:
        super().__init__(setup, SpanSteps(setup, length))
