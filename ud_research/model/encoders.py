"""Hugging Face encoders: building, fetching and running them. Their quirks stay in this file."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
import transformers
from torch import Tensor, nn
from transformers import AutoConfig, AutoModel, AutoModelForMaskedLM, PretrainedConfig, PreTrainedModel

from ud_research.errors import InputError
from ud_research.model.layers import Dropout
from ud_research.tokenization.pieces import PieceTokenizer

SHAPES = ("modernbert", "roberta", "bert", "deberta-v2")
_OFFSET_POSITIONS = ("roberta", "xlm-roberta", "camembert")  # these count positions from pad_token_id + 1
TRACEABLE = ("modernbert", "bert", "roberta")


@dataclass
class EncoderOptions:
    kind: str = "modernbert"  # one of SHAPES, pretrained here, or hub
    window: int = 128  # pieces read at once
    lr: float | None = None  # in fine-tuning; by default finetune.lr, lowered for large encoders
    frozen: bool = False
    # For the shapes that are pretrained here:
    layers: int = 1
    width: int = 96
    heads: int = 3
    feed_forward: int = 128
    dropout: float = 0.1  # in fine-tuning
    local_window: int = 16  # modernbert: every third layer sees all; the others see this many pieces
    # For hub:
    name: str | None = None  # on the Hugging Face hub, or a folder such as runs/a/encoder
    revision: str | None = None
    continue_pretraining: bool = False

    def check(self) -> None:
        if self.kind not in (*SHAPES, "hub"):
            raise InputError(f"Unknown encoder.kind {self.kind}: choose from {', '.join(SHAPES)} and hub.")
        if self.width % (2 * self.heads):
            raise InputError(f"encoder.width ({self.width}) must be a multiple of twice encoder.heads ({self.heads}).")
        if self.kind == "hub" and not self.name:
            raise InputError("encoder=hub needs encoder.name: a name on the Hugging Face hub, or a folder.")
        if self.kind != "hub" and self.name:
            raise InputError("encoder.name is only read with encoder=hub. Pass that too.")


def new_config(options: EncoderOptions, tokenizer: PieceTokenizer) -> PretrainedConfig:
    settings: dict[str, Any] = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0, "type_vocab_size": 1}
    if options.kind == "modernbert":
        settings = {
            "cls_token_id": tokenizer.prefix[0],
            "sep_token_id": tokenizer.suffix[0],
            "local_attention": options.local_window,
            "layer_types": ["full_attention" if i % 3 == 2 else "sliding_attention" for i in range(options.layers)],
        }
    elif options.kind == "deberta-v2":
        settings |= {"relative_attention": True, "pos_att_type": ["p2c", "c2p"], "position_biased_input": False}
        settings |= {"position_buckets": 32, "share_att_key": True, "norm_rel_ebd": "layer_norm", "type_vocab_size": 0}
    return AutoConfig.for_model(
        options.kind,
        vocab_size=tokenizer.size,
        hidden_size=options.width,
        num_hidden_layers=options.layers,
        num_attention_heads=options.heads,
        intermediate_size=options.feed_forward,
        max_position_embeddings=options.window + (tokenizer.pad + 1 if options.kind in _OFFSET_POSITIONS else 0),
        initializer_range=max(0.02, 0.5 * options.width**-0.5),
        pad_token_id=tokenizer.pad,
        bos_token_id=tokenizer.prefix[0],
        eos_token_id=tokenizer.suffix[0],
        **settings,
    )


def read_config(name: str | Path, revision: str | None = None) -> PretrainedConfig:
    path = Path(name)
    is_local = path.is_dir() or path.is_absolute() or len(path.parts) > 2
    if is_local and not (path / "config.json").is_file():
        raise InputError(f"{name} is not an encoder folder: it has no config.json. A run's encoder is RUN/encoder.")
    try:
        return AutoConfig.from_pretrained(name, revision=revision, trust_remote_code=False)
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot open the encoder {name}: {error}") from error


def longest_input(config: PretrainedConfig) -> int:
    return int(getattr(config, "max_position_embeddings", 512)) - _first_position(config)


def _first_position(config: PretrainedConfig) -> int:
    return int(config.pad_token_id or 0) + 1 if config.model_type in _OFFSET_POSITIONS else 0


def with_dropout(config: PretrainedConfig, rate: float) -> PretrainedConfig:
    for name in ("hidden_dropout_prob", "embedding_dropout", "mlp_dropout"):
        if hasattr(config, name):
            setattr(config, name, rate)
    return config


class Encoder(nn.Module):
    """The body of a Hugging Face model, or the encoder half of an encoder-decoder."""

    def __init__(
        self, config: PretrainedConfig, weights: str | Path | None = None, revision: str | None = None
    ) -> None:
        super().__init__()
        has_decoder = config.model_type in ("t5", "mt5", "umt5")
        factory = transformers.AutoModelForTextEncoding if has_decoder else AutoModel
        self.model: Any = _instantiate(factory, config, weights, revision)
        if getattr(self.model, "pooler", None) is not None:
            self.model.pooler = None
        for module in list(self.model.modules()):
            for name, child in module.named_children():
                if type(child) is nn.Dropout:
                    setattr(module, name, Dropout(child.p))
        self.width: int = config.hidden_size

    def forward(self, ids: Tensor, mask: Tensor) -> Tensor:
        """`[window, piece, width]`"""
        if self.model.config.model_type in TRACEABLE:  # transformers' own mask code cannot be traced
            return hidden_states(self.model, ids, mask, torch.arange(ids.shape[1], device=ids.device)[None])
        return self.model(input_ids=ids, attention_mask=mask).last_hidden_state

    @property
    def body_size(self) -> int:
        """The number of weights outside the piece embeddings."""
        return int(sum(p.numel() for p in self.parameters()) - self.model.get_input_embeddings().weight.numel())


def _instantiate(
    factory: Any, config: PretrainedConfig, weights: str | Path | None, revision: str | None
) -> PreTrainedModel:
    if weights is None:
        return factory.from_config(config, dtype=torch.float32, trust_remote_code=False).train()
    try:
        model = factory.from_pretrained(
            weights, config=config, revision=revision, dtype=torch.float32, trust_remote_code=False
        )
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot load the weights of {weights}: {error}") from error
    return model.train()  # it comes in evaluation mode


class MaskedLM(nn.Module):
    """Masked-LM scores for rows that pack several documents, at the masked positions only."""

    def __init__(
        self, config: PretrainedConfig, weights: str | Path | None = None, revision: str | None = None
    ) -> None:
        super().__init__()
        if config.model_type not in (*SHAPES, *_OFFSET_POSITIONS):
            raise InputError(
                f"A {config.model_type} encoder cannot be pretrained here, only "
                f"{', '.join(dict.fromkeys(SHAPES + _OFFSET_POSITIONS))}."
            )
        self.model: Any = _instantiate(AutoModelForMaskedLM, config, weights, revision)

    def forward(self, ids: Tensor, documents: Tensor, positions: Tensor, masked: Tensor) -> Tensor:
        """`[masked, piece id]`. The first three are `[row, piece]`; `masked` indexes their flat form."""
        model, kind = self.model, self.model.config.model_type
        hidden = hidden_states(model.base_model, ids, documents, positions).flatten(0, 1).index_select(0, masked)
        if kind == "modernbert":
            return model.decoder(model.head(hidden))
        if kind in _OFFSET_POSITIONS:
            return model.lm_head(hidden)
        if hasattr(model, "lm_predictions"):
            return model.lm_predictions(hidden, model.base_model.embeddings.word_embeddings)
        return model.cls(hidden)


def hidden_states(body: Any, ids: Tensor, documents: Tensor, positions: Tensor) -> Tensor:
    """`[row, piece, width]`, each document attending to itself alone. Every family wants another mask."""
    config = body.config
    same = documents[:, :, None] == documents[:, None, :]
    if config.model_type == "deberta-v2":
        return body.encoder(body.embeddings(input_ids=ids, position_ids=positions), same.long())[0]

    def additive(allowed: Tensor) -> Tensor:
        return torch.where(allowed, 0.0, -1e9)[:, None]

    mask: Any = additive(same)
    if config.model_type == "modernbert":
        near = (positions[:, :, None] - positions[:, None, :]).abs() <= config.local_attention // 2
        mask = {"full_attention": mask, "sliding_attention": additive(same & near)}
    return body(input_ids=ids, attention_mask=mask, position_ids=positions + _first_position(config))[0]
