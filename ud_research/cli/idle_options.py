"""Telling the user of an override that the rest of the configuration leaves without effect.

It is no error, since a sweep may cross one option with a choice that does not read it.
"""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import asdict

from ud_research.options import flattened
from ud_research.training.config import RunConfig

_SHAPE = ("layers", "width", "heads", "feed_forward", "local_window")
_FOR_TOKENIZERS = {
    "vocab_size": ("wordpiece", "mecab", "unigram", "word"),
    "max_piece_length": ("unigram",),
    "segmented": ("unigram",),
    "dictionary": ("mecab",),
    "min_count": ("char", "word"),
}


def warn_of_idle_options(config: RunConfig, overrides: Sequence[str]) -> None:
    for key in dict.fromkeys(override.partition("=")[0].lstrip("+") for override in overrides):
        if reason := next((reason for keys, reason in _idle(config) if key in keys), None):
            print(f"warning: {key} has no effect {reason}.", file=sys.stderr)


def _idle(config: RunConfig) -> Iterator[tuple[set[str], str]]:
    encoder, tokenizer = config.encoder, config.tokenizer

    def under(*groups: str, but: Sequence[str] = ()) -> set[str]:
        parts = (key.partition(".") for key in flattened(asdict(config) | config.groups))
        return {*groups, *(f"{group}.{name}" for group, _, name in parts if group in groups and name not in but)}

    if config.init_from:
        kept = under("tokenizer", "pretrain", "words", *config.groups)
        yield kept | under("encoder", but=("lr", "frozen", "frozen_layers", "adapter_rank", "cache")), "with init_from"
    if encoder.kind == "hub":
        yield under("tokenizer", but=["han_variants"]), "with encoder=hub, which brings its own tokenizer"
        yield {f"encoder.{name}" for name in _SHAPE}, "with encoder=hub, which has its own size"
        if not encoder.continue_pretraining:
            yield under("pretrain", but=["enabled"]), "with encoder=hub, unless encoder.continue_pretraining=true"
    if not config.distill.is_on:
        yield under("distill", but=["enabled"]), "without distill.corpora"
    if config.distill.teacher:
        yield {"distill.teacher_overrides"}, "with distill.teacher"
    if encoder.kind != "modernbert":
        yield {"encoder.local_window"}, "unless encoder=modernbert"
    if encoder.frozen:
        yield (
            {"encoder.lr", "encoder.frozen_layers", "encoder.adapter_rank", "encoder.dropout"},
            "with encoder.frozen=true",
        )
    if not encoder.mix_layers:
        yield {"encoder.mixed_layers"}, "without encoder.mix_layers=true"
    if encoder.cache:
        yield {"finetune.swaps", "finetune.mask_rate"}, "with encoder.cache=true"
    for name, kinds in _FOR_TOKENIZERS.items():
        if tokenizer.kind not in ("auto", *kinds):
            yield {f"tokenizer.{name}"}, f"with tokenizer={tokenizer.kind}"
    if not config.logger.wandb:
        yield under("logger", but=["wandb", "tensorboard", "extra"]) - {"logger"}, "without logger=wandb"
    for name in config.tasks.keys() - config.enabled_tasks.keys():
        yield under(name, but=["enabled"]), f"without {name}.enabled=true"
