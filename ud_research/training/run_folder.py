"""A run's folder: choosing it, refusing one that holds another run, and keeping `run.json`."""

import logging
import os
import platform
import shutil
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib.metadata import version
from itertools import chain
from pathlib import Path
from typing import Any

import torch
import yaml
from filelock import FileLock, Timeout

from ud_research.errors import InputError
from ud_research.files import read_json, value_hash, write_json, write_text
from ud_research.training.config import RunConfig, identity
from ud_research.training.engine import ranks
from ud_research.training.provenance import code_hash, commit, is_users
from ud_research.version import __version__

log = logging.getLogger(__name__)
_PACKAGES = ("torch", "pytorch-lightning", "transformers", "tokenizers", "numpy", "hydra-core")
_LOCK = ".lock"
_OPTIONS = "config.yaml"


def run_code(config: RunConfig) -> str:
    """A hash of this package's code that the run goes through. The user's own is among its options."""
    named = [task.modules() for task in config.enabled_tasks.values() if not is_users(type(task))]
    named.append([own for own in config.targets() if not is_users(own)])
    return code_hash("ud_research.training.run", *chain(*named))


def job_folder(config: RunConfig, parent: Path) -> Path:
    """A folder that follows from the options and the code, so that the same job finds its own work again."""
    return parent / f"{config.name}-{value_hash([identity(config.options()), run_code(config)])[:10]}"


def new_folder(name: str) -> Path:
    return Path("runs") / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"


def saved_options(folder: Path) -> Any:
    return yaml.safe_load((folder / _OPTIONS).read_text(encoding="utf-8"))


def saved_run_options(folder: Path) -> dict[str, Any] | None:
    """None unless the folder holds a run."""
    options = saved_options(folder) if (folder / _OPTIONS).is_file() else None
    return options if isinstance(options, dict) and {"stages", "finetune"} <= set(options) else None


def check_same_options(folder: Path, old: dict[str, Any], new: dict[str, Any]) -> None:
    """An option that is newer than the run counts as having had its default."""
    there, now = identity(old), identity(new)
    if "tasks" in old:
        there = {key: value for key, value in identity(asdict(RunConfig())).items() if key in now} | there
    else:  # from version 0.1.0, whose other options the command compares once it has upgraded them
        there, now = ({key: side[key] for key in there if key in now} for side in (there, now))
    values = {key: (there.get(key, "unset"), now.get(key, "unset")) for key in there | now}
    if changed := [f"{key}: {before} there, {after} now" for key, (before, after) in values.items() if before != after]:
        raise InputError(f"{folder} holds a run with other options ({'; '.join(changed)}). Choose another run_dir.")


class RunFolder:
    """Every rank may hold one. Only the first writes."""

    def __init__(self, path: Path, code: str) -> None:
        self.path, self.code = path, code
        self.tokenizer, self.encoder, self.model = path / "tokenizer", path / "encoder", path / "model"
        self.metrics, self.predictions = path / "metrics.json", path / "predictions"
        self.record: dict[str, Any] = {}
        self._lock = FileLock(path / _LOCK, timeout=0)
        self._timing: tuple[str, float] | None = None  # a stage, and the clock's reading at which it has used no time

    @contextmanager
    def claimed(self, config: RunConfig, data: dict[str, Any]) -> Iterator[None]:
        try:
            self.record = ranks.on_first(lambda: self._claim(config, data))
            yield
        finally:
            self._lock.release()

    def checkpoint(self, stage: str) -> Path:
        return self.path / "checkpoints" / f"{stage}.ckpt"

    def note(self, key: str, value: Any) -> None:
        self.record[key] = value
        if ranks.rank() == 0:
            write_json(self.path / "run.json", self.record)

    def forget_scores(self) -> None:
        """Those of a model that is gone."""
        self.metrics.unlink(missing_ok=True)
        shutil.rmtree(self.predictions, ignore_errors=True)
        self.note("best_dev", None)

    @contextmanager
    def working_on(self, stage: str) -> Iterator[None]:
        """Record the commit and the code, and add to the stage's wall time, which thus covers every launch."""
        for key, now in (("commits", commit()), ("code", self.code)):
            self.note(key, list(dict.fromkeys([*self.record[key], now])))
        self._timing = stage, time.perf_counter() - self.record["seconds"].get(stage, 0)
        try:
            yield
            self.note("stages", list(dict.fromkeys([*self.record["stages"], stage])))
        finally:
            self.save_times()
            self._timing = None

    def save_times(self) -> None:
        """At each checkpoint too, since the process may be killed."""
        if self._timing:
            stage, start = self._timing
            self.note("seconds", self.record["seconds"] | {stage: round(time.perf_counter() - start, 1)})

    def _claim(self, config: RunConfig, data: dict[str, Any]) -> dict[str, Any]:
        saved_record, old = self.path / "run.json", saved_run_options(self.path)
        if not old and (self.path.is_file() or any(self.path.glob("[!.]*"))):
            raise InputError(f"{self.path} holds files that are not a run. Choose another run_dir.")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout as error:
            raise InputError(f"Another process is running in {self.path}. Choose another run_dir.") from error
        options = config.options()
        if old:
            check_same_options(self.path, old, options)
        record = read_json(saved_record) if saved_record.is_file() else _new_record(config, data)
        if record["data"] != data:
            raise InputError(f"{self.path} holds a run on other data: a file has changed. Choose another run_dir.")
        record = {"commits": [record["commit"]], "code": [None], "stages": []} | record  # which version 0.1.0 lacks
        if self.model.is_dir() and self.code not in record["code"]:
            log.info(
                "Its model is kept, and was trained by other code than this. To train anew, choose another run_dir."
            )
        if "tasks" in (old or options) or not self.model.is_dir():  # or it would claim options that it never had
            write_text(self.path / _OPTIONS, yaml.safe_dump(options, allow_unicode=True, sort_keys=False))
        write_json(saved_record, record)
        return dict(record)


def _new_record(config: RunConfig, data: dict[str, Any]) -> dict[str, Any]:
    trainer = config.trainer
    return {
        "id": uuid.uuid4().hex[:12],
        "started": time.strftime("%Y-%m-%dT%H:%M:%S%z"),
        "commit": commit(),
        "commits": [],
        "code": [],
        "versions": {"ud_research": __version__, "python": platform.python_version()}
        | {p: version(p) for p in _PACKAGES},
        "seed": config.seed,
        "hardware": {
            "system": f"{platform.system()} {platform.machine()}",
            "cpu": _processor(),
            "cores": os.cpu_count(),
            "gpu": torch.cuda.get_device_name() if trainer.accelerator == "cuda" else None,
            "processes": trainer.devices * trainer.nodes,
            "threads": trainer.threads,
            "precision": trainer.precision,
        },
        "data": data,
        "seconds": {},
    }


def _processor() -> str:
    info = Path("/proc/cpuinfo")
    names = [line for line in info.read_text().splitlines() if line.startswith("model name")] if info.is_file() else []
    return names[0].partition(":")[2].strip() if names else platform.processor()
