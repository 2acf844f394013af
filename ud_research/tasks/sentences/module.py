from torch import Tensor, nn
from torch.nn import functional

from ud_research.inputs.gold import IGNORE
from ud_research.model.task_module import Backbone, Hidden, TaskModule
from ud_research.tasks.sentences.task import SentenceBoundaries


class Module(TaskModule[SentenceBoundaries]):
    def build(self, backbone: Backbone) -> dict[str, nn.Module]:
        """`[word, 1]`: the log odds that the word starts a sentence."""
        return {"starts": nn.Sequential(nn.Linear(backbone.word_width, 64), nn.ReLU(), nn.Linear(64, 1))}

    def losses(self, hidden: Hidden, targets: Tensor) -> dict[str, Tensor]:
        odds, is_start, counts = self.parts["starts"](hidden.words)[:, 0], targets == 1, targets != IGNORE
        loss = functional.binary_cross_entropy_with_logits(
            odds.float(), is_start.float(), counts.float(), reduction="sum"
        )
        return {"starts": loss}
