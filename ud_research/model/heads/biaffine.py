"""Graph-based parsing after Dozat and Manning (2017), over spans that may hold several sentences."""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from ud_research.model.layers import Dropout, label_loss
from ud_research.pipeline.inputs import Array

_DISTANCES = (1, 2, 3, 4, 5, 7, 10, 14, 20, 30, 45, 70)  # where each bucket starts
_FARTHEST = _DISTANCES[-1]


@dataclass
class BiaffineOptions:
    kind: str = "biaffine"
    arc_width: int = 96
    relation_width: int = 64
    dropout: float = 0.2


class ArcTargets(NamedTuple):
    rows: Array  # [passage, word]: the word's row among all words of the batch
    allowed: Array  # [passage, dependent, head]
    heads: Array  # [passage, dependent], with the root at 0


def _buckets() -> Tensor:
    """The bucket of each signed distance from `-_FARTHEST` on. Bucket 0 is the root's."""
    distances = torch.arange(-_FARTHEST, _FARTHEST + 1)
    return (
        1 + len(_DISTANCES) + distances.sign() * torch.bucketize(distances.abs(), torch.tensor(_DISTANCES), right=True)
    )


class ArcHead(nn.Module):
    buckets: Tensor

    def __init__(self, options: BiaffineOptions, width: int) -> None:
        super().__init__()
        size = options.arc_width
        self.roles = nn.Linear(width, 2 * size)
        self.bilinear = nn.Linear(size, size)
        self.distances = nn.Linear(size, 2 * len(_DISTANCES) + 2)
        self.dropout = Dropout(options.dropout)
        self.scale = size**-0.5
        self.register_buffer("buckets", _buckets(), persistent=False)

    def forward(self, words: Tensor) -> Tensor:
        """`[span, dependent, head]` with the root at head 0, from `[span, word, width]`.

        Each word scores its own distance to its head, and its being the root of its sentence.
        """
        dependents, heads = self.dropout(functional.leaky_relu(self.roles(words), 0.1)).chunk(2, -1)
        positions = torch.arange(words.shape[1], device=words.device)
        buckets = self.buckets[(positions - positions[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST]
        distances = self.distances(dependents)
        arcs = self.bilinear(dependents) @ heads.transpose(1, 2) * self.scale
        return torch.cat([distances[..., :1], arcs + distances.gather(2, buckets.expand_as(arcs))], -1)

    def loss(self, words: Tensor, groups: list[ArcTargets]) -> Tensor:
        losses = []
        for rows, allowed, heads in groups:
            scores = self(functional.embedding(rows, words)).masked_fill(~allowed, -1e4)
            losses.append(label_loss(scores.flatten(0, 1), heads.flatten()))
        return torch.stack(losses).sum()


class RelationHead(nn.Module):
    def __init__(self, options: BiaffineOptions, width: int, relations: int) -> None:
        super().__init__()
        self.roles = nn.Linear(width, 2 * options.relation_width)
        self.output = nn.Linear(3 * options.relation_width, relations)
        self.dropout = Dropout(options.dropout)

    def forward(self, words: Tensor, head_rows: Tensor) -> Tensor:
        """`[word, relation]`, for the arc from the word at `head_rows` to each word."""
        dependents, heads = self.dropout(functional.leaky_relu(self.roles(words), 0.1)).chunk(2, -1)
        heads = heads.index_select(0, head_rows)
        return self.output(torch.cat([dependents, heads, dependents * heads], -1))

    def loss(self, words: Tensor, targets: tuple[Tensor, Tensor]) -> Tensor:
        head_rows, relations = targets
        return label_loss(self(words, head_rows), relations)
