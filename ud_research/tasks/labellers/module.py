from pathlib import Path
from typing import Any

from torch import Tensor, nn
from transformers import AutoModelForTokenClassification

from ud_research.model.encoders import Checkpoint, instantiate, read_config
from ud_research.model.task_module import Backbone, TaskModule
from ud_research.tasks.labellers.task import Labeller


class TokenClassifier(nn.Module):
    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        self.model: Any = instantiate(AutoModelForTokenClassification, checkpoint)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """`[window, piece, label]`"""
        return self.model(input_ids=ids, attention_mask=mask).logits


class Module(TaskModule[Labeller]):
    """A finished model, which learns nothing more in the network."""

    def build(self, backbone: Backbone) -> dict[str, nn.Module]:
        folder = backbone.folder / self.task.kind
        weights = folder if any(folder.glob("*.safetensors")) else None  # a saved model keeps all weights in one file
        return {self.task.kind: TokenClassifier(Checkpoint(read_config(folder), weights)).requires_grad_(False)}

    def examples(self, size: int) -> dict[str, tuple[Tensor, ...]]:
        return {}

    def save(self, folder: Path) -> None:
        self.parts[self.task.kind].model.config.save_pretrained(folder / self.task.kind)
