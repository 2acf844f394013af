"""From what names a model, a folder or `USER/REPO@REVISION`, to a folder on this computer."""

import os
import re
from contextlib import suppress
from pathlib import Path

from ud_research.errors import InputError
from ud_research.inference.saved import model_folder

REPOSITORY = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)
# All that is ever uploaded or downloaded. None of it is code.
MODEL_FILES = ["*.json", "*.safetensors", "*.onnx", "tokenizer/*.txt", "tokenizer/*.model"]
_RUNS = "runs"  # where training writes. A typing error under it must never open a stranger's model.
_ENCODERS = {"model.json": MODEL_FILES, "reading.json": ["*.json", "*.safetensors", "*.txt", "*.model"]}


class _NotOursError(InputError):
    """A repository lacks the file that marks it as written here."""


def is_hub_name(model: Path | str) -> bool:
    """A name that could be a path here is one, unless it has a revision."""
    if not isinstance(model, str) or os.path.lexists(model):
        return False
    repository, _, revision = model.partition("@")
    owner = repository.partition("/")[0]
    return bool(REPOSITORY.fullmatch(repository) and (revision or not (owner == _RUNS or os.path.lexists(owner))))


def find_model(model: Path | str) -> Path:
    """The folder that holds `model.json`. One from the hub is kept in the hub's cache, and named after its commit."""
    if is_hub_name(model):
        return _download(str(model))
    if not os.path.exists(os.path.expanduser(model)):
        raise InputError(f"There is no folder {model}. A model is a run folder, its model/ folder, or a hub name.")
    return model_folder(model)


def find_our_encoder(name: Path | str) -> Path | None:
    """The cached folder of a hub name that is a pushed model or a run's `encoder/`. Transformers opens any other."""
    for marker, files in _ENCODERS.items() if is_hub_name(name) else ():
        with suppress(_NotOursError):
            return _download(str(name), marker, files)
    return None


def pinned(model: Path | str, folder: Path) -> str:
    """A name for what `find_model` found, which holds in any working folder and after later uploads."""
    return f"{str(model).partition('@')[0]}@{folder.name}" if is_hub_name(model) else os.path.abspath(folder)


def _download(name: str, marker: str = "model.json", files: list[str] = MODEL_FILES) -> Path:
    from huggingface_hub import errors, hf_hub_download, snapshot_download

    repository, _, revision = name.partition("@")
    try:
        # The description comes first, so that another kind of model is refused before its weights are fetched.
        commit = Path(hf_hub_download(repository, marker, revision=revision or None)).parent.name
        return Path(snapshot_download(repository, revision=commit, allow_patterns=files))
    except errors.RevisionNotFoundError as error:
        raise InputError(f"{repository} on the hub has no branch, tag or commit {revision}.") from error
    except errors.RemoteEntryNotFoundError as error:
        raise _NotOursError(f"{name} on the hub is not a model of ud_research: it has no {marker}.") from error
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise InputError(
            f"There is no folder {name}, and the hub has no such model. If it is private or gated, run: hf auth login"
        ) from error
    except (OSError, errors.HTTPError) as error:
        kind = _NotOursError if isinstance(error, errors.LocalEntryNotFoundError) else InputError  # as far as is cached
        raise kind(f"There is no folder {name}, and it cannot be fetched from the hub: {error}") from error
