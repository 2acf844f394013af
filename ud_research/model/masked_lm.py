"""Masked-LM scores: for packed rows in pretraining, and for a user's text."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn
from transformers import AutoModelForMaskedLM, AutoTokenizer, PretrainedConfig

from ud_research.errors import InputError
from ud_research.model.encoder_folder import read_reading
from ud_research.model.encoders import OFFSET_POSITIONS, SHAPES, hidden_states, instantiate, longest_input, read_config

MASK = "[MASK]"


class MaskedLM(nn.Module):
    """Masked-LM scores for rows that pack several documents, at the masked positions only."""

    def __init__(
        self, config: PretrainedConfig, weights: str | Path | None = None, revision: str | None = None
    ) -> None:
        super().__init__()
        if config.model_type not in (*SHAPES, *OFFSET_POSITIONS):
            raise InputError(
                f"A {config.model_type} encoder cannot be pretrained here, only "
                f"{', '.join(dict.fromkeys(SHAPES + OFFSET_POSITIONS))}."
            )
        self.model: Any = instantiate(AutoModelForMaskedLM, config, weights, revision)

    def forward(self, ids: Tensor, documents: Tensor, positions: Tensor, masked: Tensor) -> Tensor:
        """`[masked, piece id]`. The first three are `[row, piece]`; `masked` indexes their flat form."""
        model, kind = self.model, self.model.config.model_type
        hidden = hidden_states(model.base_model, ids, documents, positions).flatten(0, 1).index_select(0, masked)
        if kind == "modernbert":
            return model.decoder(model.head(hidden))
        if kind in OFFSET_POSITIONS:
            return model.lm_head(hidden)
        if hasattr(model, "lm_predictions"):
            return model.lm_predictions(hidden, model.base_model.embeddings.word_embeddings)
        return model.cls(hidden)


def mask_filler(encoder: Path | str) -> Callable[[str, int], list[list[tuple[str, float]]]]:
    """A function that gives the likeliest pieces for each mask of a text."""
    if (run := Path(encoder).expanduser()).joinpath("run.json").is_file():
        encoder = run / "encoder"
    folds = str.maketrans(dict(read_reading(Path(encoder)).folds))
    config = read_config(encoder)
    model = instantiate(AutoModelForMaskedLM, config, encoder, None).eval()
    tokenizer = AutoTokenizer.from_pretrained(encoder, trust_remote_code=False)

    @torch.inference_mode()
    def fill(text: str, top: int) -> list[list[tuple[str, float]]]:
        if MASK not in text:
            raise InputError(f"The text has no {MASK} to fill.")
        ids = torch.tensor(
            tokenizer(tokenizer.mask_token.join(x.translate(folds) for x in text.split(MASK)))["input_ids"]
        )
        if len(ids) > longest_input(config):
            raise InputError(f"The text has {len(ids)} pieces, and this encoder reads {longest_input(config)}.")
        shares = model(input_ids=ids[None]).logits[0, ids == tokenizer.mask_token_id].softmax(-1)
        best = shares.topk(min(top, config.vocab_size))
        return [
            [(tokenizer.decode([piece]).strip(), share) for piece, share in zip(pieces, own, strict=True)]
            for pieces, own in zip(best.indices.tolist(), best.values.tolist(), strict=True)
        ]

    return fill
