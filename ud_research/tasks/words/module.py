from typing import Any

import torch
from torch import Tensor, nn

from ud_research.inference.boundaries import KINDS
from ud_research.model.layers import FeatureSum, label_loss
from ud_research.model.task_module import Backbone, Hidden, TaskModule
from ud_research.tasks.words.task import WordBoundaries

_SMOOTHING = 0.03  # where tokens are cut. Else rare cuts are learnt by heart, and unseen tokens stay whole.


class GapHead(nn.Module):
    def __init__(self, task: WordBoundaries, piece_width: int, rules: int) -> None:
        super().__init__()
        self.left = nn.Linear(piece_width, task.width)
        self.right = nn.Linear(piece_width, task.width, bias=False)
        self.features = FeatureSum(len(task.features), task.width, task.feature_dropout, scale=3.0)
        self.output = nn.Linear(task.width, KINDS + 1 + rules)

    def forward(self, pieces: Tensor, left: Tensor, right: Tensor, features: Tensor) -> Tensor:
        """`[character, label]`, from `[piece, width]` and the pieces on both sides of each gap."""
        around = self.left(pieces).index_select(0, left) + self.right(pieces).index_select(0, right)
        return self.output((around + self.features(features)).relu())


class Module(TaskModule[WordBoundaries]):
    def build(self, backbone: Backbone) -> dict[str, nn.Module]:
        return {"gaps": GapHead(self.task, backbone.piece_width, len(backbone.vocabulary.expansions))}

    def losses(self, hidden: Hidden, targets: Any) -> dict[str, Tensor]:
        inputs, labels = targets
        scores = self.parts["gaps"](hidden.pieces, *inputs)
        smoothing = _SMOOTHING * self.task.has_lexicon
        parts = zip(scores.tensor_split([KINDS], 1), labels, strict=True)
        return {"gaps": torch.stack([label_loss(*part, smoothing) for part in parts]).sum()}

    def examples(self, size: int) -> dict[str, tuple[Tensor, ...]]:
        left, right = torch.randint(size, (2, size + 1))
        features = torch.randint(len(self.task.features), (size + 1, self.task.feature_count))
        return {"gaps": (torch.randn(size, self.backbone.piece_width), left, right, features)}
