"""Universal Dependencies research, from a treebank to a scored parser."""

from pathlib import Path
from typing import TYPE_CHECKING

from ud_research.errors import InputError

if TYPE_CHECKING:
    from ud_research.pipeline.parser import Parser

__all__ = ["InputError", "load"]
__version__ = "0.1.0"


def load(path: Path | str, device: str = "cpu", threads: int | None = None) -> "Parser":
    """Open a run folder or its `model/` folder. `device` is a torch device, such as `cuda`."""
    from ud_research.loading import load_parser

    return load_parser(path, device, threads)
