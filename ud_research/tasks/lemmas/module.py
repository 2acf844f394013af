from torch import Tensor, nn

from ud_research.model.layers import label_loss
from ud_research.model.task_module import Backbone, Hidden, TaskModule
from ud_research.tasks.lemmas.task import Lemmas


class Module(TaskModule[Lemmas]):
    def build(self, backbone: Backbone) -> dict[str, nn.Module]:
        """`[word, edit]`"""
        return {"lemma": nn.Linear(backbone.word_width, len(self.task.labels))}

    def losses(self, hidden: Hidden, targets: Tensor) -> dict[str, Tensor]:
        return {"lemma": label_loss(self.parts["lemma"](hidden.words), targets)}
