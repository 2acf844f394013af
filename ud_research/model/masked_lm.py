"""The model that is pretrained."""

from typing import Any

from torch import Tensor, nn
from transformers import AutoModelForMaskedLM

from ud_research.errors import InputError
from ud_research.model.encoders import OFFSET_POSITIONS, SHAPES, Checkpoint, hidden_states, instantiate


class MaskedLM(nn.Module):
    """Masked-LM scores for rows that pack several documents, at the masked positions only."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        super().__init__()
        config = checkpoint.config
        if config.model_type not in (*SHAPES, *OFFSET_POSITIONS):
            raise InputError(
                f"A {config.model_type} encoder cannot be pretrained here, only "
                f"{', '.join(dict.fromkeys(SHAPES + OFFSET_POSITIONS))}."
            )
        self.model: Any = instantiate(AutoModelForMaskedLM, checkpoint)

    def forward(self, ids: Tensor, documents: Tensor, positions: Tensor, masked: Tensor) -> Tensor:
        """`[masked, piece id]`. The first three are `[row, piece]`; `masked` indexes their flat form."""
        return self.scores(self.hidden(ids, documents, positions).index_select(0, masked))

    def hidden(self, ids: Tensor, documents: Tensor, positions: Tensor) -> Tensor:
        """`[row × piece, width]`"""
        return hidden_states(self.model.base_model, ids, documents, positions).flatten(0, 1)

    def scores(self, hidden: Tensor) -> Tensor:
        model, kind = self.model, self.model.config.model_type
        if kind == "modernbert":
            return model.decoder(model.head(hidden))
        if kind in OFFSET_POSITIONS:
            return model.lm_head(hidden)
        if hasattr(model, "lm_predictions"):
            return model.lm_predictions(hidden, model.base_model.embeddings.word_embeddings)
        return model.cls(hidden)
