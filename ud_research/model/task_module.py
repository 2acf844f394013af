"""The torch side of a task."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from ud_research.inference.task import Task
from ud_research.inputs.vocabulary import Vocabulary


class Backbone(NamedTuple):
    """What a task's parts are built on."""

    piece_width: int
    word_width: int
    has_attention: bool  # whether the vectors of pieces end in their attention
    vocabulary: Vocabulary
    folder: Path  # the run's or the saved model's, for a task that has files of its own


class Hidden(NamedTuple):
    """The shared layers' output for a training batch."""

    pieces: Tensor  # [piece, width]
    words: Tensor  # [word, width]
    encoder: Callable[[Tensor, Tensor], Tensor]  # of ids and mask, for a task that makes further passes


class TaskModule[T: Task]:
    def __init__(self, task: T, backbone: Backbone) -> None:
        self.task, self.backbone = task, backbone
        self.parts: dict[str, Any] = self.build(backbone)

    def build(self, backbone: Backbone) -> dict[str, nn.Module]:
        """Its parts, by the names that the task passes to `Doc.score`. Each returns one tensor."""
        raise NotImplementedError

    def losses(self, hidden: Hidden, targets: Any) -> dict[str, Tensor]:
        """Each is a sum over the batch. `targets` are those of the task, as tensors."""
        return {}

    def examples(self, size: int) -> dict[str, tuple[Tensor, ...]]:
        """Random inputs for each part, to export and check it with. Each axis that can vary must grow with `size`.

        By default a part takes `[word, width]`. A model with a part that has no example parses in torch.
        """
        return {name: (torch.randn(size, self.backbone.word_width),) for name in self.parts}

    def save(self, folder: Path) -> None:
        """Write what `build` needs from a saved model's folder, weights aside."""
