"""The part of a `model/` folder that needs no torch: its description, vocabulary and tokenizer."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from shutil import copytree
from typing import Any

from ud_research.errors import InputError
from ud_research.files import read_json, write_json
from ud_research.inputs.featurizer import Featurizer, Settings
from ud_research.inputs.vocabulary import Vocabulary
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


@contextmanager
def _expecting_keys(path: Path) -> Iterator[dict[str, Any]]:
    try:
        yield read_json(path)
    except (KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged, or from a newer version of ud_research: {error!r}") from error


@contextmanager
def described(folder: Path) -> Iterator[dict[str, Any]]:
    """The content of `model.json`. A key that turns out to be missing or unknown is blamed on that file."""
    with _expecting_keys(folder / _DESCRIPTION) as description:
        if description["format"] != FORMAT:
            raise InputError(
                f"{folder} is a model of format {description['format']}, and this version of ud_research reads "
                f"format {FORMAT}. Upgrade ud_research."
            )
        yield description


def read_featurizer(folder: Path) -> Featurizer:
    with described(folder) as description:
        settings = Settings(**description["settings"])
    with _expecting_keys(folder / "vocabulary.json") as saved:
        vocabulary = Vocabulary.from_json(saved)
    return Featurizer(PieceTokenizer(folder / "tokenizer"), vocabulary, settings)


def write_description(folder: Path, featurizer: Featurizer, network: dict[str, Any]) -> None:
    copytree(featurizer.tokenizer.folder, folder / "tokenizer")
    write_json(folder / "vocabulary.json", featurizer.vocabulary.to_json(), indent=None)
    write_json(folder / _DESCRIPTION, {"format": FORMAT, "settings": asdict(featurizer.settings), "network": network})
