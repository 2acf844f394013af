from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ud_research.inputs.featurizer import ATTENTION_REACH
from ud_research.model.layers import Dropout, label_loss
from ud_research.model.task_module import Backbone, Hidden, TaskModule
from ud_research.tasks.biaffine.task import DISTANCES, Biaffine
from ud_research.tasks.relations.module import RelationHead

_FARTHEST = DISTANCES[-1]


def _buckets() -> Tensor:
    """The bucket of each signed distance from `-_FARTHEST` on. Bucket 0 is the root's."""
    distances = torch.arange(-_FARTHEST, _FARTHEST + 1)
    return 1 + len(DISTANCES) + distances.sign() * torch.bucketize(distances.abs(), torch.tensor(DISTANCES), right=True)


class ArcHead(nn.Module):
    buckets: Tensor

    def __init__(self, task: Biaffine, width: int, with_attention: bool) -> None:
        super().__init__()
        size = task.arc_width
        self.roles = nn.Linear(width, 2 * size)
        self.bilinear = nn.Linear(size, size)
        self.distances = nn.Linear(size, 2 * len(DISTANCES) + 2)
        self.dropout = Dropout(task.dropout)
        self.scale = size**-0.5
        self.attention_weight = nn.Parameter(torch.ones(())) if with_attention else None
        self.register_buffer("buckets", _buckets(), persistent=False)

    def forward(self, words: Tensor, attention: Tensor | None = None, places: Tensor | None = None) -> Tensor:
        """`[span, dependent, head]` with the root at head 0, from `[span, word, width]`.

        Each word scores its own distance to its head, and its being the root of its sentence.
        `attention` is that of each word's first piece to its neighbours, and `places` numbers those pieces.
        """
        dependents, heads = self.dropout(functional.leaky_relu(self.roles(words), 0.1)).chunk(2, -1)
        positions = torch.arange(words.shape[1], device=words.device)
        buckets = self.buckets[(positions - positions[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST]
        distances = self.distances(dependents)
        arcs = self.bilinear(dependents) @ heads.transpose(1, 2) * self.scale
        if self.attention_weight is not None and attention is not None and places is not None:
            offsets = places[:, None, :] - places[:, :, None]
            paid = attention.gather(2, offsets.clamp(-ATTENTION_REACH, ATTENTION_REACH) + ATTENTION_REACH)
            arcs = arcs + self.attention_weight * paid * (offsets.abs() <= ATTENTION_REACH)
        return torch.cat([distances[..., :1], arcs + distances.gather(2, buckets.expand_as(arcs))], -1)


class Module(TaskModule[Biaffine]):
    def build(self, backbone: Backbone) -> dict[str, nn.Module]:
        return {
            "arcs": ArcHead(self.task, backbone.word_width, backbone.has_attention),
            "deprel": RelationHead(self.task, backbone.word_width),
        }

    def losses(self, hidden: Hidden, targets: Any) -> dict[str, Tensor]:
        groups, relations = targets
        sums = []
        for rows, places, allowed, heads in groups:
            attention = hidden.pieces[places, -2 * ATTENTION_REACH - 1 :] if self.backbone.has_attention else None
            scores = self.parts["arcs"](functional.embedding(rows, hidden.words), attention, places)
            sums.append(label_loss(scores.masked_fill(~allowed, -1e4).flatten(0, 1), heads.flatten()))
        return {"arcs": torch.stack(sums).sum(), "deprel": self.parts["deprel"].loss(hidden.words, *relations)}

    def examples(self, size: int) -> dict[str, tuple[Tensor, ...]]:
        spans = torch.randn(size, size + 1, self.parts["arcs"].roles.in_features)
        return {"arcs": (spans,), "deprel": self.parts["deprel"].example(size)}
