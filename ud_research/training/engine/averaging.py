"""A moving average of the weights in training, which generalises better than the latest ones.

Lightning's `WeightAveraging` would copy the whole module, with its frozen layers and its training data.
"""

import torch
from torch import Tensor, nn

_EVERY = 4  # steps


class WeightAverage:
    """Reaches back over about `share` of the steps so far, so one setting fits schedules of any length."""

    def __init__(self, network: nn.Module, share: float) -> None:
        self._weights = [weight for weight in network.parameters() if weight.requires_grad and share]
        self._share = share
        self.values: list[Tensor] = [weight.detach().clone() for weight in self._weights]

    def after_step(self, step: int) -> None:
        if step % _EVERY == 0:
            self._update(step)

    def swap_in(self, step: int) -> None:
        if step % _EVERY:
            self._update(step)
        self.swap_out()

    @torch.no_grad()
    def swap_out(self) -> None:
        for value, weight in zip(self.values, self._weights, strict=True):
            latest = weight.clone()
            weight.copy_(value)
            value.copy_(latest)

    @torch.no_grad()
    def _update(self, step: int) -> None:
        self.values = [value.to(weight.device) for value, weight in zip(self.values, self._weights, strict=True)]
        for value, weight in zip(self.values, self._weights, strict=True):
            value.lerp_(weight, _EVERY / (_EVERY + self._share * step))
