"""Graph-based parsing after Dozat and Manning (2017), over spans that may hold several sentences."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ud_research.inference.boundaries import IGNORE
from ud_research.inference.parsers.biaffine import ATTENTION_REACH
from ud_research.inputs.featurizer import Array
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.inputs.windows import plan_windows
from ud_research.inputs.words import UNKNOWN
from ud_research.model.layers import Dropout, label_loss
from ud_research.model.parsers import Gold, ParserOptions, Sizes

_DISTANCES = (1, 2, 3, 4, 5, 7, 10, 14, 20, 30, 45, 70)  # where each bucket starts
_FARTHEST = _DISTANCES[-1]


@dataclass
class Options(ParserOptions):
    arc_width: int = 96
    relation_width: int = 64
    dropout: float = 0.15
    is_joint: ClassVar[bool] = True


class ArcTargets(NamedTuple):
    rows: Array  # [passage, word]: the word's row among all words of the batch
    places: Array  # [passage, word]: its first piece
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

    def __init__(self, options: Options, width: int, with_attention: bool) -> None:
        super().__init__()
        size = options.arc_width
        self.roles = nn.Linear(width, 2 * size)
        self.bilinear = nn.Linear(size, size)
        self.distances = nn.Linear(size, 2 * len(_DISTANCES) + 2)
        self.dropout = Dropout(options.dropout)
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


class RelationHead(nn.Module):
    def __init__(self, width: int, size: int, dropout: float, vocabulary: Vocabulary) -> None:
        super().__init__()
        self.roles = nn.Linear(width, 2 * size)
        self.output = nn.Linear(3 * size, len(vocabulary.labels["deprel"]))
        self.dropout = Dropout(dropout)

    def forward(self, words: Tensor, head_rows: Tensor) -> Tensor:
        """`[word, relation]`, for the arc from the word at `head_rows` to each word."""
        dependents, heads = self.dropout(functional.leaky_relu(self.roles(words), 0.1)).chunk(2, -1)
        heads = heads.index_select(0, head_rows)
        return self.output(torch.cat([dependents, heads, dependents * heads], -1))


def parts(options: Options, sizes: Sizes, vocabulary: Vocabulary) -> dict[str, nn.Module]:
    return {
        "arcs": ArcHead(options, sizes.words, sizes.has_attention),
        "deprel": RelationHead(sizes.words, options.relation_width, options.dropout, vocabulary),
    }


def targets(options: Options, gold: Gold) -> tuple[Any, ...]:
    """A word chooses among all words of its passage, or of its sentence if the model is told them."""
    words, groups = gold.words, []
    sentence = np.repeat(gold.offsets[:-1], np.diff(gold.offsets))
    for group in plan_windows(words.offsets, gold.featurizer.call_size).groups:
        rows, mask = group.items, group.mask
        hidden = (words.opens_sentence[rows] == UNKNOWN).any(axis=1)[:, None, None]
        together = hidden | (sentence[rows][:, :, None] == sentence[rows][:, None, :])
        allowed = together & mask[:, None, :] & ~np.eye(rows.shape[1], dtype=np.bool_)
        heads = np.where(gold.heads[rows] > 0, gold.head_rows[rows] - rows[:, :1] + 1, gold.heads[rows])
        with_root = np.pad(allowed, ((0, 0), (0, 0), (1, 0)), constant_values=True)
        groups.append(
            ArcTargets(rows, gold.text.pieces.first[words.first[rows]], with_root, np.where(mask, heads, IGNORE))
        )
    return groups, gold.head_rows, gold.relations


def losses(parts: Any, pieces: Tensor, words: Tensor, targets: tuple[Any, ...]) -> dict[str, Tensor]:
    groups, head_rows, relations = targets
    sums = []
    for rows, places, allowed, heads in groups:
        attention = None if parts["arcs"].attention_weight is None else pieces[places, -2 * ATTENTION_REACH - 1 :]
        scores = parts["arcs"](functional.embedding(rows, words), attention, places).masked_fill(~allowed, -1e4)
        sums.append(label_loss(scores.flatten(0, 1), heads.flatten()))
    return {"arcs": torch.stack(sums).sum(), "deprel": label_loss(parts["deprel"](words, head_rows), relations)}
