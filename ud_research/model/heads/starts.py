"""Sentence boundaries."""

from torch import Tensor, nn
from torch.nn import functional

from ud_research.inference.boundaries import IGNORE


class StartHead(nn.Sequential):
    """`[word, 1]`: the log odds that the word starts a sentence."""

    def __init__(self, width: int) -> None:
        super().__init__(nn.Linear(width, 64), nn.ReLU(), nn.Linear(64, 1))

    def loss(self, words: Tensor, labels: Tensor) -> Tensor:
        return functional.binary_cross_entropy_with_logits(
            self(words)[:, 0].float(), (labels == 1).float(), (labels != IGNORE).float(), reduction="sum"
        )
