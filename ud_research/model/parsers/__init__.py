"""One parser a file, chosen by `parser=KIND` and decoded by its namesake in `pipeline/parsers`.

A module has:

- `Options`, a dataclass that extends `ParserOptions`;
- `parts(options, sizes, vocabulary)`, the modules that it adds to the network, by name;
- `targets(options, gold)`, the arrays that it learns from;
- `losses(parts, pieces, words, targets)`, each summed over the batch;
- if it needs labels of its own, `labels(words)`, whose result becomes `Vocabulary.parser_labels`.
"""

from dataclasses import dataclass
from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ud_research.corpus.sentence import Word
from ud_research.inference.parsers import decoder
from ud_research.inputs.featurizer import Featurizer, Text
from ud_research.inputs.words import Words

KINDS = [module.name for module in iter_modules(__path__)]


@dataclass
class ParserOptions:
    kind: str = "biaffine"
    is_joint: ClassVar[bool] = False  # whether it can decide sentence boundaries together with the trees


class Sizes(NamedTuple):
    pieces: int  # the width of their vectors
    words: int
    has_attention: bool  # whether the vectors of pieces end in their attention


class Gold(NamedTuple):
    """A training batch. The arrays have one entry for each word."""

    featurizer: Featurizer
    text: Text
    words: Words
    annotated: list[Word]
    offsets: NDArray[np.int64]  # of the sentences
    heads: NDArray[np.int64]  # within the sentence, or IGNORE
    head_rows: NDArray[np.int64]  # within the batch; a word's own row if it is a root or has no head
    relations: NDArray[np.int64]  # IGNORE for a root
    random: np.random.Generator


def parser_module(kind: str) -> ModuleType:
    decoder(kind)  # refuses an unknown one
    return import_module(f"{__name__}.{kind}")
