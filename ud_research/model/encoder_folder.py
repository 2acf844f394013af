"""A plain Hugging Face folder, with a note of how its model reads text."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from transformers import PreTrainedModel

from ud_research.files import read_json, write_json
from ud_research.hub.names import find_our_encoder
from ud_research.tokenization.pieces import PieceTokenizer

_VARIANTS, _READING = "variants.json", "reading.json"


class Reading(NamedTuple):
    character_map: Mapping[str, str]  # variant characters
    lemmas: bool  # it was pretrained on sequences of lemmas


def find_encoder(source: Path | str, fine_tuned: bool = False) -> str:
    """A folder or a hub name. A run gives its pretrained encoder, or with `fine_tuned` its model if it has one."""
    path = find_our_encoder(source) or Path(source).expanduser()
    if (path / "run.json").is_file():
        path /= "model" if fine_tuned and (path / "model").is_dir() else "encoder"
        return str(path.resolve())
    return str(path.resolve() if path.exists() else source)


def save_pretrained(model: PreTrainedModel, tokenizer: PieceTokenizer, folder: Path) -> None:
    model.save_pretrained(folder)
    shutil.copytree(tokenizer.folder, folder, dirs_exist_ok=True)


def write_reading(folder: Path, reading: Reading) -> None:
    write_json(folder / _VARIANTS, reading.character_map, indent=None)
    write_json(folder / _READING, {"lemmas": reading.lemmas})


def read_reading(folder: Path) -> Reading:
    """An encoder from elsewhere reads forms as they are."""
    character_map = read_json(folder / _VARIANTS) if (folder / _VARIANTS).is_file() else {}
    return Reading(character_map, (folder / _READING).is_file() and read_json(folder / _READING)["lemmas"])
