"""The part of a `model/` folder that needs no torch: its description, vocabulary and tokenizer."""

from dataclasses import asdict
from pathlib import Path
from shutil import copytree
from typing import Any

from ud_research.errors import InputError
from ud_research.files import read_json, write_json
from ud_research.pipeline.inputs import Featurizer, Settings
from ud_research.pipeline.vocabulary import Vocabulary
from ud_research.tokenization.pieces import PieceTokenizer

FORMAT = 1
_DESCRIPTION = "model.json"


def model_folder(path: Path | str) -> Path:
    """The `model/` folder, given that folder or its run's."""
    path = Path(path).expanduser()
    for folder in (path / "model", path):
        if (folder / _DESCRIPTION).is_file():
            return folder
    if (path / "config.yaml").is_file():
        raise InputError(f"The run in {path} has no model yet. Run its command again with run_dir={path} to finish it.")
    raise InputError(f"{path} is not a run folder or a model folder: it has no {_DESCRIPTION}.")


def read_description(folder: Path) -> dict[str, Any]:
    description: dict[str, Any] = read_json(folder / _DESCRIPTION)
    if description.get("format") != FORMAT:
        raise InputError(
            f"{folder} is a model of format {description.get('format')}, and this version of ud_research reads "
            f"format {FORMAT}. Upgrade ud_research."
        )
    return description


def read_featurizer(folder: Path) -> Featurizer:
    settings = Settings(**read_description(folder)["settings"])
    vocabulary = Vocabulary.from_json(read_json(folder / "vocabulary.json"))
    return Featurizer(PieceTokenizer(folder / "tokenizer"), vocabulary, settings)


def write_description(folder: Path, featurizer: Featurizer, network: dict[str, Any]) -> None:
    copytree(featurizer.tokenizer.folder, folder / "tokenizer")
    write_json(folder / "vocabulary.json", featurizer.vocabulary.to_json(), indent=None)
    write_json(folder / _DESCRIPTION, {"format": FORMAT, "settings": asdict(featurizer.settings), "network": network})
