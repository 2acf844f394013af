from typing import Any

import torch
from torch import Tensor, nn

from ud_research.model.layers import stitch_tensors
from ud_research.model.task_module import Backbone, Hidden
from ud_research.model.word_layer import WordLayer, WordOptions
from ud_research.tasks.biaffine import module as biaffine
from ud_research.tasks.upos_only.task import UposOnly


class TagReader(nn.Module):
    def __init__(self, task: UposOnly) -> None:
        super().__init__()
        self.embedding = nn.Embedding(len(task.learnt["tags"]) + 1, task.width)
        self.layer = WordLayer(WordOptions(task.width, task.layers, dropout=task.dropout), task.width, 1)

    def forward(self, tags: Tensor, lengths: Tensor) -> Tensor:
        """`[sentence, word, width]`"""
        vectors, nothing = self.embedding(tags), torch.zeros_like(tags)[..., None]
        return self.layer(vectors, vectors, nothing, nothing, lengths)


class Module(biaffine.Module):
    task: UposOnly

    def build(self, backbone: Backbone) -> dict[str, nn.Module]:
        reader = TagReader(self.task)
        return {"tag_reader": reader, **super().build(backbone._replace(word_width=reader.layer.width))}

    def losses(self, hidden: Hidden, targets: Any) -> dict[str, Tensor]:
        (groups, keep), trees = targets
        vectors = stitch_tensors([self.parts["tag_reader"](*group) for group in groups], keep)
        return super().losses(hidden._replace(words=vectors), trees)

    def examples(self, size: int) -> dict[str, tuple[Tensor, ...]]:
        tags = torch.randint(len(self.task.learnt["tags"]) + 1, (size, size + 1))
        return {"tag_reader": (tags, torch.arange(size) + 2), **super().examples(size)}
