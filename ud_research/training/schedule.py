"""The options that every trained stage has. A task can extend them without importing torch."""

from dataclasses import dataclass
from typing import Any

from ud_research.options import NOT_NEGATIVE, POSITIVE, PROBABILITY, SHARE, option, target


@dataclass
class Schedule:
    epochs: int | None = option(None, POSITIVE)  # by default chosen from the size of the data
    max_steps: int | None = option(None, POSITIVE)  # ends a long schedule sooner, decay included
    batch_pieces: int = option(1024, POSITIVE)  # in one step, over all devices
    batch_sentences: int | None = option(None, POSITIVE)  # or as many pieces as this many sentences have on average
    warmup: float = option(0.06, SHARE)  # share of the steps
    final_rate: float = option(0.0, SHARE)  # the last step's learning rate, as a share of the highest
    weight_decay: float = option(0.05, NOT_NEGATIVE)
    gradient_clip: float = option(2.0, NOT_NEGATIVE)  # the largest norm; 0 for no clipping
    optimizer: Any = target("torch.optim.AdamW", betas=[0.9, 0.98], fused=True)
    scheduler: Any = target("ud_research.training.engine.optimizers.linear_warmup_and_decay")


@dataclass
class PassageSchedule(Schedule):
    reference_epochs: float = option(45.0, POSITIVE)  # the default number of epochs for 50,000 words
    passage_words: int = option(64, POSITIVE)  # a passage takes sentences until it has from half this many words to all
    lone_sentences: float = option(0.15, PROBABILITY)  # share of passages that are one sentence
    mask_rate: float = option(0.15, SHARE)  # share of pieces that are hidden
