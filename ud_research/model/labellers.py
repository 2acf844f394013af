"""Stand-alone token classifiers, each with an encoder of its own."""

from pathlib import Path
from typing import Any

from torch import Tensor, nn
from transformers import AutoModelForTokenClassification, PretrainedConfig

from ud_research.model.encoders import instantiate

LABELLERS = ("tagger", "splitter")


class Labeller(nn.Module):
    def __init__(
        self, config: PretrainedConfig, weights: str | Path | None = None, revision: str | None = None
    ) -> None:
        super().__init__()
        self.model: Any = instantiate(AutoModelForTokenClassification, config, weights, revision)

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """`[window, piece, label]`"""
        return self.model(input_ids=ids, attention_mask=mask).logits
