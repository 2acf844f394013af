"""Training a table's rows, and keeping of each run what is needed to trace and rebuild its cells."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from ud_research.cli.train import configure
from ud_research.errors import InputError
from ud_research.evaluation.metrics import METRICS
from ud_research.evaluation.table_cells import counts_key
from ud_research.evaluation.table_plan import Row, TablePlan
from ud_research.files import read_json, replacing, value_hash, write_json
from ud_research.training.config import RunConfig, identity
from ud_research.training.run import train

_MACHINE_OPTIONS = ("trainer", "logger", "cache_dir")


def run_missing(plan: TablePlan, jobs: Sequence[tuple[Row, int]], overrides: Sequence[str]) -> None:
    if other := [override for override in overrides if not override.startswith(_MACHINE_OPTIONS)]:
        raise InputError(
            f"{other[0]} belongs in table.yaml. The command line takes {', '.join(_MACHINE_OPTIONS)} only."
        )
    configs = [_config(plan, row, seed, overrides) for row, seed in jobs]  # so a misspelt option stops all at once
    failed = []
    for (row, seed), config in zip(jobs, configs, strict=True):
        print(f"Row {row.name}, seed {seed}", file=sys.stderr)
        try:
            _keep(plan, row, seed, train(config).folder)
        except Exception as error:
            print(
                f"Row {row.name}, seed {seed} failed: {error if isinstance(error, InputError) else repr(error)}",
                file=sys.stderr,
            )
            failed.append(f"{row.name} (seed {seed})")
    if failed:
        raise InputError(f"These runs failed, and the others are kept: {', '.join(failed)}")


def _config(plan: TablePlan, row: Row, seed: int, overrides: Sequence[str]) -> RunConfig:
    config = configure([*row.overrides, *overrides])
    # All tables share one sweep, so a run that two of them need is made once.
    config.seed, config.sweep, config.run_dir = seed, "tables", None
    config.evaluate.splits, config.evaluate.conditions = [plan.split], plan.conditions
    config.check()
    return config


def _keep(plan: TablePlan, row: Row, seed: int, folder: Path) -> None:
    metrics, run = (
        read_json(folder / "metrics.json") if (folder / "metrics.json").is_file() else {},
        read_json(folder / "run.json"),
    )
    if plan.split not in metrics:
        raise InputError(f"Its data has no {plan.split} split.")
    counts: dict[str, Any] = {}
    for condition in plan.conditions:
        with np.load(folder / "predictions" / f"{plan.split}-{condition}.npz") as saved:
            counts |= {counts_key(plan.split, condition, m): saved[m][:, :3].astype(np.int32) for m in METRICS}
    path = plan.result_file(row, seed)
    with replacing(path.with_suffix(".npz")) as partial, partial.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **counts)
    config = yaml.safe_load((folder / "config.yaml").read_text(encoding="utf-8")) | {"cache_dir": None}
    options_hash = value_hash(identity(config | {"seed": None, "trainer": {}}))
    seconds = sum(run["seconds"].values()) + run.get("cached_pretraining_seconds", 0)
    result = {
        "overrides": row.overrides,
        "seconds": seconds,
        "options_hash": options_hash,
        "config": config,
        "run": run,
    }
    write_json(
        path,
        result | {"metrics": {plan.split: {name: metrics[plan.split][name] for name in plan.conditions}}},
        indent=None,
    )
