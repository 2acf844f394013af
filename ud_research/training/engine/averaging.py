"""A running average of the weights in training, which generalises better than the latest ones."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor, nn

EVERY = 4  # steps


class WeightAverage:
    """Reaches back over about `share` of the steps so far, so one setting fits schedules of any length."""

    def __init__(self, network: nn.Module, share: float) -> None:
        self._weights = [weight for weight in network.parameters() if weight.requires_grad and share]
        self._share = share
        self.values: list[Tensor] = [weight.detach().clone() for weight in self._weights]

    @torch.no_grad()
    def update(self, step: int) -> None:
        self.values = [value.to(weight.device) for value, weight in zip(self.values, self._weights, strict=True)]
        for value, weight in zip(self.values, self._weights, strict=True):
            value.lerp_(weight, EVERY / (EVERY + self._share * step))

    @contextmanager
    def applied(self) -> Iterator[None]:
        self._swap()
        try:
            yield
        finally:
            self._swap()

    @torch.no_grad()
    def _swap(self) -> None:
        for value, weight in zip(self.values, self._weights, strict=True):
            latest = weight.clone()
            weight.copy_(value)
            value.copy_(latest)
