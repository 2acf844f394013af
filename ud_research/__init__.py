"""Universal Dependencies research, from a treebank to a scored parser."""

from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from ud_research.errors import InputError

if TYPE_CHECKING:
    from ud_research.pipeline.parser import Parser

__all__ = ["InputError", "fill_mask", "load"]
__version__ = "0.1.0"


def load(
    path: Path | str,
    device: str = "cpu",
    threads: int | None = None,
    words: Collection[str] = (),
    confidence: bool = False,
) -> "Parser":
    """Open a run folder or its `model/` folder.

    `device` is a torch device, such as `cuda`. Each of `words` is always a word of its own. With
    `confidence`, each word gets the probabilities of its UPOS, head and relation.
    """
    from ud_research.loading import load_parser

    return load_parser(path, device, threads, words, confidence)


def fill_mask(encoder: Path | str, text: str, top: int = 5) -> list[list[tuple[str, float]]]:
    """For each `[MASK]` in `text`, the likeliest pieces with their probabilities.

    `encoder` is a run folder, an encoder folder or a hub name.
    """
    from ud_research.model.masked_lm import mask_filler

    return mask_filler(encoder)(text, top)
