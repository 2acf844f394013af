from torch import Tensor, nn

from ud_research.model.layers import label_loss
from ud_research.model.task_module import Backbone, Hidden, TaskModule
from ud_research.tasks.tags.task import Tags


class Module(TaskModule[Tags]):
    def build(self, backbone: Backbone) -> dict[str, nn.Module]:
        """`[word, label]`"""
        return {self.task.part: nn.Linear(backbone.word_width, len(self.task.labels))}

    def losses(self, hidden: Hidden, targets: Tensor) -> dict[str, Tensor]:
        return {name: label_loss(part(hidden.words), targets) for name, part in self.parts.items()}
