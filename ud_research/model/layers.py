"""Small pieces that several parts of the network share."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from ud_research.inputs.gold import IGNORE


class Dropout(nn.Dropout):
    """Dropout that draws one random byte for each value, several times cheaper on a CPU."""

    def forward(self, values: Tensor) -> Tensor:
        dropped = min(255, round(self.p * 256))
        if not self.training or not dropped:
            return values
        count = values.numel()
        bits = torch.empty(-(-count // 8), dtype=torch.int64, device=values.device).random_(-(2**63), None)
        kept = bits.view(torch.uint8)[:count].view(values.shape) >= dropped
        return values * (kept.to(values.dtype) * (256 / (256 - dropped)))


class FeatureSum(nn.Module):
    """The sum of the vectors of hashed features. Row 0 stands for an unseen or dropped feature."""

    def __init__(self, rows: int, width: int, dropout: float, scale: float) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(rows, width))
        self.dropout = dropout
        self.scale = scale  # speeds up rows that are seldom updated

    def forward(self, features: Tensor) -> Tensor:
        """`[..., feature]` to `[..., width]`"""
        if not self.training:
            return functional.embedding(features, self.weight).sum(-2) * self.scale
        kept = features * (torch.rand(features.shape, device=features.device) >= self.dropout)
        if not kept.is_cpu:  # where a bag would wait for the device
            return functional.embedding(kept, self.weight, padding_idx=0).sum(-2) * self.scale
        rows = kept.flatten(0, -2)
        counts = rows.count_nonzero(1)  # `padding_idx` would rule out the fast kernel
        total = functional.embedding_bag(rows[rows > 0], self.weight, counts.cumsum(0) - counts, mode="sum")
        return total.unflatten(0, features.shape[:-1]) * self.scale


class TreebankEmbedding(nn.Module):
    """A scale and a shift of the piece vectors for each style. A new style starts by changing nothing."""

    def __init__(self, styles: int, width: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.zeros(styles, 2 * width))

    def forward(self, pieces: Tensor, style: Tensor) -> Tensor:
        """`[..., width]`, in the style whose number is given as `[1]`."""
        scale, shift = functional.embedding(style, self.weight).chunk(2, -1)
        return pieces * (1 + scale) + shift


def label_loss(scores: Tensor, labels: Tensor, smoothing: float = 0.0) -> Tensor:
    """Cross-entropy summed over `[item, label]`. Missing labels add nothing."""
    return functional.cross_entropy(
        scores.float(), labels, ignore_index=IGNORE, reduction="sum", label_smoothing=smoothing
    )


def stitch_tensors(outputs: list[Tensor], keep: Tensor) -> Tensor:
    return torch.cat([output.flatten(0, 1) for output in outputs]).index_select(0, keep)
