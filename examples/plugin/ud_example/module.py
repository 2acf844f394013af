"""The torch side of the task."""

from torch import Tensor, nn

from ud_example.task import Depth
from ud_research.model.layers import label_loss
from ud_research.model.task_module import Backbone, Hidden, TaskModule


class DepthModule(TaskModule[Depth]):
    def build(self, backbone: Backbone) -> dict[str, nn.Module]:
        """`[word, depth]`"""
        return {"depth": nn.Linear(backbone.word_width, self.task.deepest + 1)}

    def losses(self, hidden: Hidden, targets: Tensor) -> dict[str, Tensor]:
        return {"depth": label_loss(self.parts["depth"](hidden.words), targets)}
