from typing import Any

import torch
from torch import Tensor, nn

from ud_research.model.layers import Dropout, label_loss
from ud_research.model.task_module import Backbone, Hidden, TaskModule
from ud_research.tasks.goeswith.task import Goeswith


class Module(TaskModule[Goeswith]):
    def build(self, backbone: Backbone) -> dict[str, nn.Module]:
        task = self.task
        return {"piece_arcs": nn.Sequential(Dropout(task.dropout), nn.Linear(backbone.piece_width, len(task.labels)))}

    def losses(self, hidden: Hidden, targets: Any) -> dict[str, Tensor]:
        groups, weight = targets
        sums = [
            label_loss(self.parts["piece_arcs"](hidden.encoder(ids, mask).flatten(0, 1).index_select(0, used)), labels)
            for ids, mask, used, labels in groups
        ]
        return {"piece_arcs": weight * torch.stack(sums).sum()}

    def examples(self, size: int) -> dict[str, tuple[Tensor, ...]]:
        return {"piece_arcs": (torch.randn(size, self.backbone.piece_width),)}
