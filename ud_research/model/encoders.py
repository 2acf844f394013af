"""Hugging Face encoders: their options, and building or fetching one."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import torch
import transformers
from safetensors import SafetensorError
from torch import Tensor, nn
from transformers import AutoConfig, PretrainedConfig, PreTrainedModel

from ud_research.errors import InputError
from ud_research.options import NOT_NEGATIVE, POSITIVE, SHARE, WINDOW, one_of, option
from ud_research.tokenization.pieces import PieceTokenizer

SHAPES = ("modernbert", "roberta", "bert", "deberta-v2")
OFFSET_POSITIONS = ("roberta", "xlm-roberta", "camembert")  # these count positions from pad_token_id + 1


@dataclass
class EncoderOptions:
    kind: str = option("modernbert", one_of(*SHAPES, "hub"))  # one of SHAPES, pretrained here, or hub
    window: int = option(128, WINDOW)  # pieces read at once
    # Learning rate in fine-tuning; by default finetune.lr, lowered for large encoders.
    lr: float | None = option(None, POSITIVE)
    frozen: bool = False
    frozen_layers: int | None = None  # or only the embeddings and this many of the lowest layers; -4 is all but four
    adapter_rank: int = option(0, NOT_NEGATIVE)  # the other layers learn through low-rank adapters (LoRA); 0 for none
    cache: bool = False  # compute the output of what is frozen once, and keep it in the cache folder
    keep_layers: int | None = option(None, POSITIVE)  # leave out the layers above this one
    mix_layers: bool = False  # a learnt mix of layers in place of the last
    mixed_layers: list[int] | None = None  # by default all; 0 is the embeddings, and -1 the last that is kept
    attention_layer: int | None = None  # adds this layer's attention, as a mean over heads, to the arc scores
    # For the shapes that are pretrained here:
    layers: int = option(1, NOT_NEGATIVE)
    width: int = option(96, POSITIVE)  # hidden size
    heads: int = option(3, POSITIVE)
    feed_forward: int = option(128, POSITIVE)
    dropout: float = option(0.1, SHARE)  # in fine-tuning
    local_window: int = option(16, POSITIVE)  # modernbert: every third layer sees all; the others see this many pieces
    # For hub:
    name: str | None = None  # on the Hugging Face hub, or a folder such as runs/a/encoder
    revision: str | None = None
    continue_pretraining: bool = False

    def check(self) -> None:
        if self.width % (2 * self.heads):
            raise InputError(f"encoder.width ({self.width}) must be a multiple of twice encoder.heads ({self.heads}).")
        if self.cache and not self.frozen and self.frozen_layers is None:
            raise InputError("encoder.cache needs encoder.frozen=true, or encoder.frozen_layers.")
        if self.kind == "hub" and not self.name:
            raise InputError("encoder=hub needs encoder.name: a name on the Hugging Face hub, or a folder.")
        for name in ("name", "revision", "continue_pretraining"):
            if self.kind != "hub" and getattr(self, name):
                raise InputError(f"encoder.{name} is only read with encoder=hub. Pass that too.")


def quiet_transformers() -> None:
    """It would report each head that is left out or added, which is done on purpose here."""
    transformers.logging.set_verbosity_error()
    transformers.logging.set_tqdm_hook(lambda bar, args, options: bar(*args, **options | {"disable": True}))


def new_config(options: EncoderOptions, tokenizer: PieceTokenizer) -> PretrainedConfig:
    if not options.layers:  # embeddings alone, which transformers refuses for ModernBERT
        options = replace(options, kind="bert")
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
        max_position_embeddings=options.window + (tokenizer.pad + 1 if options.kind in OFFSET_POSITIONS else 0),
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
    return int(getattr(config, "max_position_embeddings", 512)) - first_position(config)


def first_position(config: PretrainedConfig) -> int:
    return int(config.pad_token_id or 0) + 1 if config.model_type in OFFSET_POSITIONS else 0


def with_dropout(config: PretrainedConfig, probability: float) -> PretrainedConfig:
    for name in ("hidden_dropout_prob", "embedding_dropout", "mlp_dropout", "dropout", "dropout_rate"):
        if hasattr(config, name):
            setattr(config, name, probability)
    return config


def with_layers(config: PretrainedConfig, most: int | None) -> PretrainedConfig:
    if most and most < config.num_hidden_layers:
        config.num_hidden_layers = most
        if getattr(config, "layer_types", None):
            config.layer_types = config.layer_types[:most]
    return config


class Checkpoint(NamedTuple):
    """A model's shape, and the folder or hub name of its weights unless they are to be random."""

    config: PretrainedConfig
    weights: str | Path | None = None
    revision: str | None = None


def body_size(model: PreTrainedModel) -> int:
    """The number of parameters outside the piece embeddings."""
    return int(sum(p.numel() for p in model.parameters()) - model.get_input_embeddings().weight.numel())


def fine_tuning_lr(model: PreTrainedModel, highest: float) -> float:
    """From `highest` for a laptop encoder down to 5e-5 for a base-size one."""
    return float(min(highest, 1e-3 * (1e6 / body_size(model)) ** (2 / 3)))


def instantiate(factory: Any, checkpoint: Checkpoint, with_head: bool = False) -> PreTrainedModel:
    """In training mode. The checkpoint must hold the whole encoder, and `with_head` the output layer too."""
    config, weights, revision = checkpoint
    # No code comes from the hub: neither a model's own, nor kernels, which a config can also name as its attention.
    plain = {"dtype": torch.float32, "trust_remote_code": False, "attn_implementation": None}
    if weights is None:
        return factory.from_config(config, **plain).train()
    try:
        model, report = factory.from_pretrained(
            weights, config=config, revision=revision, use_kernels=False, output_loading_info=True, **plain
        )
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise InputError(f"Cannot load the weights of {weights}: {error}") from error
    needed = "" if with_head or model.base_model is model else model.base_model_prefix + "."
    if missing := sorted(key for key in report["missing_keys"] if key.startswith(needed) and "pooler." not in key):
        raise InputError(
            f"{weights} lacks {len(missing)} of the tensors that a {type(model).__name__} has, such as {missing[0]}. "
            "They would be random."
        )
    return model.train()


def layer_stack(model: PreTrainedModel) -> nn.ModuleList | None:
    depth = model.config.num_hidden_layers
    return next((m for m in model.modules() if isinstance(m, nn.ModuleList) and len(m) == depth), None)


def compile_layers(model: PreTrainedModel) -> None:
    """They share their code, so this takes the time of one."""
    for layer in layer_stack(model) or ():
        layer.compile()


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
    return body(input_ids=ids, attention_mask=mask, position_ids=positions + first_position(config))[0]
