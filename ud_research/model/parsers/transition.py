"""Transition-based parsing from the vectors of a few words around the stack (Kiperwasser and Goldberg, 2016)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from ud_research.decoding.transitions import ACTIONS, SLOTS, Configurations, oracle
from ud_research.inference.boundaries import IGNORE
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.model.layers import Dropout, label_loss
from ud_research.model.parsers import Gold, ParserOptions, Sizes
from ud_research.model.parsers.biaffine import RelationHead


@dataclass
class Options(ParserOptions):
    kind: str = "transition"
    arc_width: int = 96  # of each word's vector in a slot
    relation_width: int = 64
    dropout: float = 0.2


class ActionHead(nn.Module):
    def __init__(self, options: Options) -> None:
        super().__init__()
        width = options.arc_width
        self.nothing = nn.Parameter(torch.zeros(SLOTS, width))
        self.layers = nn.Sequential(
            nn.Linear(SLOTS * width, 2 * width), nn.ReLU(), Dropout(options.dropout), nn.Linear(2 * width, ACTIONS)
        )

    def forward(self, words: Tensor, filled: Tensor) -> Tensor:
        """`[configuration, action]`, from `[configuration, slot, width]` and which slots hold a word."""
        return self.layers(torch.where(filled[..., None] > 0, words, self.nothing).flatten(1))


def parts(options: Options, sizes: Sizes, vocabulary: Vocabulary) -> dict[str, nn.Module]:
    return {
        "slot_words": nn.Sequential(
            nn.Linear(sizes.words, options.arc_width), nn.LeakyReLU(0.1), Dropout(options.dropout)
        ),
        "actions": ActionHead(options),
        "deprel": RelationHead(sizes.words, options.relation_width, options.dropout, vocabulary),
    }


def targets(options: Options, gold: Gold) -> tuple[Any, ...]:
    """The oracle's path through each sentence that has all its heads."""
    lengths = np.diff(gold.offsets)
    is_whole = np.logical_and.reduceat(gold.heads != IGNORE, gold.offsets[:-1])
    rows = np.flatnonzero(np.repeat(is_whole, lengths))
    heads = np.where(gold.heads[rows] > 0, np.searchsorted(rows, gold.head_rows[rows]), -1)
    slots, actions = oracle(np.cumsum([0, *lengths[is_whole]]), heads)
    return (
        np.append(rows, 0)[slots],
        (slots >= 0) * 1,
        Configurations.allowed(slots),
        actions,
        gold.head_rows,
        gold.relations,
    )


def losses(parts: Any, pieces: Tensor, words: Tensor, targets: tuple[Tensor, ...]) -> dict[str, Tensor]:
    slots, filled, allowed, actions, head_rows, relations = targets
    scores = parts["actions"](functional.embedding(slots, parts["slot_words"](words)), filled)
    return {
        "actions": label_loss(scores.masked_fill(~allowed, -1e4), actions),
        "deprel": label_loss(parts["deprel"](words, head_rows), relations),
    }
