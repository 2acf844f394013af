import torch
from torch import Tensor, nn
from torch.nn import functional

from ud_research.inputs.gold import IGNORE
from ud_research.model.layers import label_loss
from ud_research.model.task_module import Backbone, Hidden, TaskModule
from ud_research.tasks.tags.bundles import Bundles
from ud_research.tasks.tags.task import Tags

_FEATURE_WEIGHT = 0.5  # of the separate features' loss, beside the bundle's
_LARGEST_SCORE = 30.0  # before exp


class BundleHead(nn.Module):
    members: Tensor
    features: Tensor

    def __init__(self, bundles: Bundles, width: int) -> None:
        super().__init__()
        self.bundles, self.values = (nn.Linear(width, size) for size in bundles.members.shape)
        self.register_buffer("members", torch.from_numpy(bundles.members), persistent=False)
        self.register_buffer("features", torch.from_numpy(bundles.features), persistent=False)
        for parameter in self.values.parameters():  # so that a value from continued training starts without a say
            nn.init.zeros_(parameter)

    def forward(self, words: Tensor) -> Tensor:
        """`[word, bundle + value]`. A bundle scores the sum of its values, and something of its own."""
        weight = torch.cat([self.bundles.weight + self.members @ self.values.weight, self.values.weight])
        bias = torch.cat([self.bundles.bias + self.members @ self.values.bias, self.values.bias])
        return functional.linear(words, weight, bias)

    def loss(self, words: Tensor, labels: Tensor) -> Tensor:
        bundles, values = self(words).float().split(list(self.members.shape), 1)
        values = values.clamp(max=_LARGEST_SCORE)
        with torch.autocast(words.device.type, enabled=False):
            totals = (values.exp() @ self.features).log1p().sum(1)
        apart = (totals - (values * self.members[labels.clamp(min=0)]).sum(1)) * (labels != IGNORE)
        return label_loss(bundles, labels) + _FEATURE_WEIGHT * apart.sum()


class Module(TaskModule[Tags]):
    def build(self, backbone: Backbone) -> dict[str, nn.Module]:
        """`[word, label]`"""
        bundles, width = self.task.bundles, backbone.word_width
        return {self.task.part: BundleHead(bundles, width) if bundles else nn.Linear(width, len(self.task.labels))}

    def losses(self, hidden: Hidden, targets: Tensor) -> dict[str, Tensor]:
        part = self.parts[name := self.task.part]
        return {
            name: part.loss(hidden.words, targets) if self.task.bundles else label_loss(part(hidden.words), targets)
        }
