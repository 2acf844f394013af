from typing import Any

import torch
from torch import Tensor, nn

from ud_research.model.layers import FeatureSum, label_loss
from ud_research.model.task_module import Backbone, Hidden, TaskModule
from ud_research.tasks.lemmas.spelling import CHARACTER_FEATURES
from ud_research.tasks.lemmas.task import Lemmas


class CharacterHead(nn.Module):
    def __init__(self, task: Lemmas, word_width: int) -> None:
        super().__init__()
        self.word = nn.Linear(word_width, task.width)
        self.features = FeatureSum(len(task.features), task.width, task.feature_dropout, scale=3.0)
        self.output = nn.Linear(task.width, len(task.character_edits))

    def forward(self, words: Tensor, rows: Tensor, features: Tensor) -> Tensor:
        """The log probabilities `[character, edit]`, from `[word, width]` and each character's word."""
        hidden = self.word(words).index_select(0, rows) + self.features(features)
        return self.output(hidden.relu()).float().log_softmax(-1)


class Module(TaskModule[Lemmas]):
    def build(self, backbone: Backbone) -> dict[str, nn.Module]:
        """The first is `[word, edit]`."""
        parts: dict[str, nn.Module] = {"lemma": nn.Linear(backbone.word_width, len(self.task.labels))}
        if self.task.character_edits:
            parts["lemma_characters"] = CharacterHead(self.task, backbone.word_width)
        return parts

    def losses(self, hidden: Hidden, targets: Any) -> dict[str, Tensor]:
        edits, characters = targets
        losses = {"lemma": label_loss(self.parts["lemma"](hidden.words), edits)}
        if characters:
            words, inputs, labels = characters
            scores = self.parts["lemma_characters"](hidden.words[words], *inputs)
            losses["lemma_characters"] = label_loss(scores, labels)
        return losses

    def examples(self, size: int) -> dict[str, tuple[Tensor, ...]]:
        examples = super().examples(size)
        if words := examples.get("lemma_characters"):
            features = torch.randint(len(self.task.features), (size + 1, CHARACTER_FEATURES))
            examples["lemma_characters"] = *words, torch.randint(size, (size + 1,)), features
        return examples
