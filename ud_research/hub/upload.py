"""Uploading a model and its card as one commit."""

import json
import logging
from dataclasses import asdict
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, errors
from huggingface_hub.utils import filter_repo_objects

from ud_research.errors import InputError
from ud_research.files import read_json
from ud_research.hub.card import CARD, model_card, read_facts
from ud_research.hub.names import MODEL_FILES, REPOSITORY
from ud_research.hub.privacy import without_paths
from ud_research.hub.provenance import PROVENANCE

_WORD_LISTS = ("vocabulary.json", "tokenizer/tokenizer.json", "tokenizer/vocab.json")  # whose words may look like paths

log = logging.getLogger(__name__)


def push(model: Path, repository: str, public: bool) -> str:
    """Upload a model folder, in place of any earlier model there, and return the commit."""
    if not REPOSITORY.fullmatch(repository):
        raise InputError(f"{repository} is not a name on the hub: give USER/REPO.")
    facts, files = read_facts(model), _model_files(model)
    files |= {CARD: model_card(repository, facts).encode(), PROVENANCE: _json(asdict(facts.provenance))}
    if facts.notes is None:
        log.warning("The run's %s is not a card that training wrote, so a new card is uploaded in its place.", CARD)
    try:
        return _commit(HfApi(), repository, files, public)
    except (OSError, ValueError, errors.HTTPError) as error:
        if isinstance(error, InputError):
            raise
        is_refusal = isinstance(error, errors.HfHubHTTPError) and error.response.status_code in (401, 403)
        advice = "\nLog in with a token that may write there: hf auth login" * is_refusal
        raise InputError(f"Cannot upload to {repository}: {error}{advice}") from error


def _model_files(model: Path) -> dict[str, Path | bytes]:
    names = sorted(path.relative_to(model).as_posix() for path in model.rglob("*") if path.is_file())
    files: dict[str, Path | bytes] = {}
    for name in filter_repo_objects(names, allow_patterns=MODEL_FILES, ignore_patterns=[".*", "*/.*"]):
        files[name] = model / name
        if name.endswith("config.json"):
            settings = read_json(model / name)
            if any(slash in ((settings.get("mecab_kwargs") or {}).get("mecab_option") or "") for slash in "/\\"):
                raise InputError(
                    "This model reads a MeCab dictionary from a folder on this computer, so it would not work "
                    "elsewhere. Train it with a packaged one, such as tokenizer.dictionary=unidic_lite."
                )
            files[name] = _json(without_paths(settings))
        elif name.endswith(".json") and name not in _WORD_LISTS:
            settings = read_json(model / name)
            if without_paths(settings) != settings:
                raise InputError(f"{model / name} names a file on this computer, so nothing was uploaded.")
    if left := [name for name in names if name not in files and not Path(name).name.startswith(".")]:
        log.warning("Not uploaded, since they are not a model's data: %s", ", ".join(left))
    return files


def _commit(hub: HfApi, repository: str, files: dict[str, Path | bytes], public: bool) -> str:
    hub.create_repo(repository, private=not public, exist_ok=True)
    before = hub.model_info(repository)
    if not before.private and not public:
        raise InputError(f"{repository} exists and is public. Pass --public to upload there, or choose another name.")
    present = [file.rfilename for file in before.siblings or ()]
    if "model.json" not in present and (other := set(present) - {".gitattributes", CARD}):
        raise InputError(f"{repository} holds something else, such as {min(other)}. Choose another name.")
    # An ONNX graph that is left over from an earlier model would be run in place of this one.
    stale = [name for name in filter_repo_objects(present, allow_patterns=MODEL_FILES) if name not in files]
    commit = hub.create_commit(
        repository,
        [*map(CommitOperationDelete, stale), *(CommitOperationAdd(name, content) for name, content in files.items())],
        commit_message="Upload the model",
        parent_commit=before.sha,
    )
    if public and before.private:
        hub.update_repo_settings(repository, private=False)
    return commit.oid


def _json(value: object) -> bytes:
    return (json.dumps(value, ensure_ascii=False, indent=1) + "\n").encode()
