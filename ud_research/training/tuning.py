"""Which of an encoder's parameters learn in fine-tuning."""

from collections.abc import Iterator
from contextlib import contextmanager

from torch import nn

from ud_research.model.encoders import EncoderOptions
from ud_research.model.piece_encoder import Encoder


@contextmanager
def tuning(encoder: Encoder, options: EncoderOptions) -> Iterator[None]:
    """Freeze it, wholly or in part, and add its adapters. Afterwards they are merged into its weights."""
    encoder.model.requires_grad_(not options.frozen)
    if options.frozen_layers is not None and not options.frozen:
        encoder.freeze(options.frozen_layers)
    linear = [name for name, m in encoder.model.named_modules() if type(m) is nn.Linear and m.weight.requires_grad]
    adapted = None
    if options.adapter_rank and linear:
        from peft import LoraConfig, LoraModel

        adapters = LoraConfig(r=options.adapter_rank, lora_alpha=2 * options.adapter_rank, target_modules=linear)
        adapted = LoraModel(encoder.model, adapters, "default")
    encoder.train(not options.frozen)
    yield
    if adapted:
        adapted.merge_and_unload()
