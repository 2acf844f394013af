from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from ud_research.model.layers import Dropout, label_loss
from ud_research.model.task_module import Backbone, Hidden, TaskModule
from ud_research.tasks.relations.module import RelationHead
from ud_research.tasks.transition.system import ACTIONS, SLOTS
from ud_research.tasks.transition.task import Transition


class ActionHead(nn.Module):
    def __init__(self, task: Transition) -> None:
        super().__init__()
        width = task.arc_width
        self.nothing = nn.Parameter(torch.zeros(SLOTS, width))
        self.layers = nn.Sequential(
            nn.Linear(SLOTS * width, 2 * width), nn.ReLU(), Dropout(task.dropout), nn.Linear(2 * width, ACTIONS)
        )

    def forward(self, words: Tensor, filled: Tensor) -> Tensor:
        """`[configuration, action]`, from `[configuration, slot, width]` and which slots hold a word."""
        return self.layers(torch.where(filled[..., None] > 0, words, self.nothing).flatten(1))


class Module(TaskModule[Transition]):
    def build(self, backbone: Backbone) -> dict[str, nn.Module]:
        task, width = self.task, backbone.word_width
        return {
            "slot_words": nn.Sequential(nn.Linear(width, task.arc_width), nn.LeakyReLU(0.1), Dropout(task.dropout)),
            "actions": ActionHead(task),
            "deprel": RelationHead(task, width),
        }

    def losses(self, hidden: Hidden, targets: Any) -> dict[str, Tensor]:
        (slots, filled, allowed, actions), relations = targets
        scores = self.parts["actions"](functional.embedding(slots, self.parts["slot_words"](hidden.words)), filled)
        return {
            "actions": label_loss(scores.masked_fill(~allowed, -1e4), actions),
            "deprel": self.parts["deprel"].loss(hidden.words, *relations),
        }

    def examples(self, size: int) -> dict[str, tuple[Tensor, ...]]:
        slots = torch.randn(size, SLOTS, self.task.arc_width), torch.randint(2, (size, SLOTS))
        return super().examples(size) | {"actions": slots, "deprel": self.parts["deprel"].example(size)}
