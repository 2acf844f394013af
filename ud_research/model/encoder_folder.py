"""A plain Hugging Face folder, with a note of how its model reads text."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from transformers import PreTrainedModel

from ud_research.files import read_json, write_json
from ud_research.tokenization.pieces import PieceTokenizer

_VARIANTS, _READING = "variants.json", "reading.json"


class Reading(NamedTuple):
    folds: Mapping[str, str]  # variant characters
    lemmas: bool  # it was pretrained on sequences of lemmas


def save_pretrained(model: PreTrainedModel, tokenizer: PieceTokenizer, folder: Path) -> None:
    model.save_pretrained(folder)
    shutil.copytree(tokenizer.folder, folder, dirs_exist_ok=True)


def write_reading(folder: Path, reading: Reading) -> None:
    write_json(folder / _VARIANTS, reading.folds, indent=None)
    write_json(folder / _READING, {"lemmas": reading.lemmas})


def read_reading(folder: Path) -> Reading:
    """An encoder from elsewhere reads forms as they are."""
    folds = read_json(folder / _VARIANTS) if (folder / _VARIANTS).is_file() else {}
    return Reading(folds, (folder / _READING).is_file() and read_json(folder / _READING)["lemmas"])
