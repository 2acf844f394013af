from typing import Any

from torch import Tensor, nn

from ud_research.model.layers import label_loss
from ud_research.model.task_module import Backbone, Hidden, TaskModule
from ud_research.tasks.expansions.task import Expansions


class Module(TaskModule[Expansions]):
    def build(self, backbone: Backbone) -> dict[str, nn.Module]:
        """`[word, 2]`: one word, or several."""
        return {"expansions": nn.Linear(backbone.word_width, 2)}

    def losses(self, hidden: Hidden, targets: Any) -> dict[str, Tensor]:
        rows, is_expanded = targets
        return {"expansions": label_loss(self.parts["expansions"](hidden.words[rows]), is_expanded)}
