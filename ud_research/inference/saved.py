"""The part of a `model/` folder that needs no torch: its description, vocabulary, tasks and tokenizer."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, fields
from pathlib import Path
from shutil import copytree
from typing import Any, NamedTuple

from ud_research.errors import InputError
from ud_research.files import read_json, write_json
from ud_research.inference.registry import package_of, shipped_tasks, task_class
from ud_research.inference.task import Task
from ud_research.inputs.featurizer import Featurizer, Settings
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.tokenization.pieces import PieceTokenizer

FORMAT = 2
_DESCRIPTION, _VOCABULARY = "model.json", "vocabulary.json"


def model_folder(path: Path | str) -> Path:
    """The `model/` folder, given that folder or its run's."""
    path = Path(path).expanduser()
    for folder in (path / "model", path):
        if (folder / _DESCRIPTION).is_file():
            return folder
    if (path / "config.yaml").is_file():
        raise InputError(f"The run in {path} has no model yet. Run its command again with run_dir={path} to finish it.")
    raise InputError(f"{path} is not a run folder or a model folder: it has no {_DESCRIPTION}.")


class Description(NamedTuple):
    featurizer: Featurizer
    tasks: dict[str, Task]
    network: dict[str, Any]  # the options of the layers that the tasks share


@contextmanager
def expecting_keys(folder: Path) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError) as error:
        raise InputError(
            f"{folder / _DESCRIPTION} or {_VOCABULARY} is damaged, or from a newer version of ud_research: {error!r}"
        ) from error


def read_description(folder: Path) -> Description:
    model, vocabulary = read_json(folder / _DESCRIPTION), read_json(folder / _VOCABULARY)
    with expecting_keys(folder):
        if model["format"] == 1:
            found = (own.from_format_1(model, vocabulary) for own in shipped_tasks().values())
            by_name = {name: task for tasks in found for name, task in tasks.items()}
            tasks = {name: by_name[name] for name in sorted(by_name, key=lambda name: _place(by_name[name]))}
            settings = {
                own.name: model["settings"][own.name] for own in fields(Settings) if own.name in model["settings"]
            }
        elif model["format"] == FORMAT:
            tasks = {name: _task(saved, vocabulary["tasks"][name]) for name, saved in model["tasks"].items()}
            settings = model["settings"]
        else:
            raise InputError(
                f"{folder} is a model of format {model['format']}, and this version of ud_research reads "
                f"formats up to {FORMAT}. Upgrade ud_research."
            )
        read = PieceTokenizer(folder / "tokenizer"), Vocabulary.from_json(vocabulary), Settings(**settings)
        return Description(Featurizer(*read), tasks, model["network"])


def _place(task: Task) -> tuple[int, bool]:
    """Format 1 had one order: words, sentences, tags, lemmas, trees. Stand-alone models came before the heads."""
    order = ("words", "sentences", "upos", "xpos", "feats", "lemma", "head")
    return order.index("head" if "head" in task.writes else task.writes[0]), task.stage is None


def _task(saved: dict[str, Any], learnt: dict[str, Any]) -> Task:
    return task_class(saved["kind"], saved["package"])(**saved["options"]).knowing(learnt)


def write_description(folder: Path, description: Description) -> None:
    featurizer, tasks, network = description
    copytree(featurizer.tokenizer.folder, folder / "tokenizer")
    learnt = {name: task.learnt for name, task in tasks.items()}
    write_json(folder / _VOCABULARY, featurizer.vocabulary.to_json() | {"tasks": learnt}, indent=None)
    named = {
        name: {"kind": task.kind, "package": package_of(task.kind), "options": asdict(task)}
        for name, task in tasks.items()
    }
    settings = asdict(featurizer.settings)
    write_json(folder / _DESCRIPTION, {"format": FORMAT, "settings": settings, "network": network, "tasks": named})
