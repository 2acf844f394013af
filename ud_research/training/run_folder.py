"""A run's folder: choosing it, refusing one that holds another run, and keeping `run.json`."""

import os
import platform
import subprocess
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
import yaml
from filelock import FileLock, Timeout

from ud_research.errors import InputError
from ud_research.files import read_json, value_hash, write_json, write_text
from ud_research.training.config import RunConfig, identity
from ud_research.training.engine import ranks
from ud_research.version import __version__

_PACKAGES = ("torch", "pytorch-lightning", "transformers", "tokenizers", "numpy", "hydra-core")
_LOCK = ".lock"
_OPTIONS = "config.yaml"


def job_folder(config: RunConfig, parent: Path) -> Path:
    """A folder that follows from the config, so that the same job finds its own work again."""
    return parent / f"{config.name}-{value_hash(identity(asdict(config)))[:10]}"


def new_folder(name: str) -> Path:
    return Path("runs") / f"{name}-{time.strftime('%Y%m%d-%H%M%S')}-{uuid.uuid4().hex[:6]}"


def saved_options(folder: Path) -> Any:
    return yaml.safe_load((folder / _OPTIONS).read_text(encoding="utf-8"))


class RunFolder:
    """Every rank may hold one. Only the first writes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.encoder, self.model, self.metrics = path / "encoder", path / "model", path / "metrics.json"
        self.record: dict[str, Any] = {}
        self._lock = FileLock(path / _LOCK, timeout=0)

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

    @contextmanager
    def timed(self, stage: str) -> Iterator[None]:
        """Add to the stage's wall time, which thus covers every launch."""
        start = time.perf_counter()
        try:
            yield
        finally:
            seconds = self.record["seconds"]
            self.note("seconds", seconds | {stage: round(seconds.get(stage, 0) + time.perf_counter() - start, 1)})

    def _claim(self, config: RunConfig, data: dict[str, Any]) -> dict[str, Any]:
        saved_config, saved_record = self.path / _OPTIONS, self.path / "run.json"
        old = saved_options(self.path) if saved_config.is_file() else None
        is_run = isinstance(old, dict) and {"stages", "finetune"} <= set(old)
        if not is_run and (self.path.is_file() or any(self.path.glob("[!.]*"))):
            raise InputError(f"{self.path} holds files that are not a run. Choose another run_dir.")
        self.path.mkdir(parents=True, exist_ok=True)
        try:
            self._lock.acquire()
        except Timeout as error:
            raise InputError(f"Another process is running in {self.path}. Choose another run_dir.") from error
        options = asdict(config)
        if old:  # an option that is newer than the run does not count
            old, new = identity(old), identity(options)
            if changed := [
                f"{key}: {old[key]} there, {new[key]} now" for key in new if old.get(key, new[key]) != new[key]
            ]:
                raise InputError(
                    f"{self.path} holds a run with other options ({'; '.join(changed)}). Choose another run_dir."
                )
        record = read_json(saved_record) if saved_record.is_file() else _new_record(config, data)
        if record["data"] != data:
            raise InputError(f"{self.path} holds a run on other data: a file has changed. Choose another run_dir.")
        write_text(saved_config, yaml.safe_dump(options, allow_unicode=True, sort_keys=False))
        write_json(saved_record, record)
        return dict(record)


def _new_record(config: RunConfig, data: dict[str, Any]) -> dict[str, Any]:
    trainer = config.trainer
    return {
        "id": uuid.uuid4().hex[:12],
        "started": time.strftime("%Y-%m-%dT%H:%M:%S%z"),
        "commit": _commit(),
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


def _commit() -> str | None:
    """Of this package's checkout, if it runs from one."""
    root = Path(__file__).parents[2]
    if not (root / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(command, cwd=root, capture_output=True, text=True).stdout.strip() or None
    except FileNotFoundError:
        return None
