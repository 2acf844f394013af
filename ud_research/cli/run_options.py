"""The options of a run, from Hydra's side: their schemas, their tasks, and the keys that are neither."""

import fnmatch
import json
import re
from collections.abc import Sequence
from dataclasses import asdict, fields
from pathlib import Path
from typing import Any

from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig, OmegaConf

from ud_research.cli.composing import compose
from ud_research.cli.typed_options import plain, typed
from ud_research.errors import InputError
from ud_research.files import read_json
from ud_research.inference.registry import GROUP, registered_kinds, shipped_tasks, task_class
from ud_research.inference.task import Task
from ud_research.options import TARGET, fill_in_targets, flattened
from ud_research.training.config import NOT_OPTIONS, RunConfig
from ud_research.training.targets import target_of

_DECLARED = [own.name for own in fields(RunConfig) if own.name not in NOT_OPTIONS]
_THEN = {
    "mini": [
        *("segmenter.width=32", "words.dropout=0.25", "finetune.reference_epochs=45"),
        "finetune.loss_weights.feats=${finetune.tag_weight}",
    ],
    "lzh_small": ["pretrain.corpora=[text/lzh_kanripo.txt]"],
    "*base": ["tuning=full"],
}


def store_schemas() -> None:
    """The top level is left open, for the groups in conf/ that tasks take their options from."""
    store = ConfigStore.instance()
    store.store("train_schema", OmegaConf.masked_copy(OmegaConf.structured(RunConfig), _DECLARED))
    for kind, task in shipped_tasks().items():
        store.store(f"{kind}_options", asdict(task()))


def run_config(composed: DictConfig) -> RunConfig:
    values = plain(composed)
    groups = {key: values.pop(key) for key in list(values) if key not in _DECLARED}
    _check_referred_to(groups, plain(composed, resolve=False))
    config = typed(RunConfig, values)
    config.groups = groups
    for name in (name for name, entry in config.tasks.items() if entry is None):
        config.finetune.loss_weights.pop(name, None)
    config.tasks = {name: _task(name, entry) for name, entry in config.tasks.items() if entry is not None}
    fill_in_targets(config)
    return config


def _check_referred_to(groups: dict[str, Any], unresolved: dict[str, Any]) -> None:
    references = re.findall(r'\$\{[^"]*', json.dumps(unresolved, ensure_ascii=False))
    names = {name.lstrip(".") for reference in references for name in re.findall(r"[\w.-]+", reference)}
    for key in flattened(groups):
        if not any(f"{key}.".startswith(f"{name}.") for name in names):
            raise InputError(f"There is no option {key}, and none refers to it.")


def _task(name: str, entry: Any) -> Task:
    """Its `kind` is a registered name, by default the entry's own. `_target_` can name the same class."""
    if not isinstance(entry, dict):
        raise InputError(f"tasks.{name} takes a map, such as {{kind: tags, column: misc:NER}}, unlike {entry}.")
    options = {key: value for key, value in entry.items() if key not in ("kind", TARGET)}
    if TARGET not in entry:
        return typed(task_class(entry.get("kind", name)), options, f"tasks.{name}.")
    found = target_of(entry, f"tasks.{name}")
    kind = getattr(found, "kind", None)
    if kind not in registered_kinds() or task_class(kind) is not found:
        raise InputError(
            f"tasks.{name}: a saved model could not name {entry[TARGET]}. Make it a Task with a `kind` of its own, "
            f"and install its package with an entry point of that name in the group {GROUP}."
        )
    return typed(found, options, f"tasks.{name}.")


def as_begun(folder: Path, overrides: Sequence[str]) -> list[str]:
    """For a run that version 0.1.0 began: the overrides that undo what has since changed in its experiment."""
    record = read_json(folder / "run.json") if (folder / "run.json").is_file() else {}
    if record.get("versions", {}).get("ud_research") != "0.1.0":
        return []
    return [own for name, then in _THEN.items() if fnmatch.filter(overrides, f"+experiment={name}") for own in then]


def upgraded(saved: dict[str, Any]) -> RunConfig:
    """From a config.yaml of version 0.1.0, which has groups but no tasks, loss weights or augmentations."""
    values = plain(compose("train", []), resolve=False)
    for key, value in saved.items():
        is_extended = isinstance(value, dict) and (key in _DECLARED or "kind" not in value)
        values[key] = values[key] | value if is_extended else value
    return run_config(OmegaConf.create(values))
