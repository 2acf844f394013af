"""What the steps of analysing a batch hand to each other."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from ud_research.inputs.featurizer import Featurizer, Text
from ud_research.inputs.words import Words

Vectors = NDArray[np.float32]
CONFIDENCES = ("upos", "head", "deprel")


class Scorer(Protocol):
    """Runs one named part of the network, from `Network.parts`."""

    def __call__(self, part: str, *inputs: NDArray[Any]) -> Vectors: ...


@dataclass
class State:
    """A batch whose words are known."""

    featurizer: Featurizer
    score: Scorer
    text: Text
    pieces: Vectors  # [piece, width]
    words: Words
    vectors: Vectors  # [word, width]
    upos: list[str] = field(default_factory=list)
    confidence: dict[str, NDArray[Any]] | None = None  # if asked for, each step adds its own of `CONFIDENCES`


class Trees(NamedTuple):
    """One entry for each word of the batch. Heads count within their sentence."""

    is_start: NDArray[np.bool_]
    heads: Sequence[int | None]
    relations: list[str]
    tags: dict[str, list[str]] | None = None  # columns that the parser predicts with the tree


class Annotation(NamedTuple):
    """One entry for each word of the batch."""

    is_start: NDArray[np.bool_]
    lemma: list[str]
    upos: list[str]
    xpos: list[str]
    feats: list[str]
    head: Sequence[int | None]
    deprel: list[str]
    confidence: dict[str, NDArray[Any]] | None = None


def starts_at(offsets: NDArray[np.int64]) -> NDArray[np.bool_]:
    is_start = np.zeros(offsets[-1], np.bool_)
    is_start[offsets[:-1]] = True
    return is_start
