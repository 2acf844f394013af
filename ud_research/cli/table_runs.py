"""Training a table's rows, and keeping of each run what is needed to trace and rebuild its cells."""

import sys
from collections.abc import Sequence
from itertools import product
from pathlib import Path

from ud_research.cli.train import configure
from ud_research.corpus.reading import read_file
from ud_research.corpus.splits import read_splits, read_test_set
from ud_research.errors import InputError, failure_cause
from ud_research.evaluation.errors.mistakes import count_mistakes
from ud_research.evaluation.metrics import METRICS
from ud_research.evaluation.predictions import prediction_file, read_array, score_split
from ud_research.evaluation.scoring import label_map, relabelled
from ud_research.files import read_json, value_hash
from ud_research.inference.conditions import predict_split
from ud_research.loading import load_parser
from ud_research.tables.plan import Row, TablePlan
from ud_research.tables.results import write_result
from ud_research.training.config import RunConfig, identity
from ud_research.training.run import train
from ud_research.training.run_folder import saved_options

_MACHINE_OPTIONS = ("trainer", "logger", "cache_dir")


def run_missing(plan: TablePlan, jobs: Sequence[tuple[Row, int]], overrides: Sequence[str]) -> None:
    if other := [override for override in overrides if not override.startswith(_MACHINE_OPTIONS)]:
        raise InputError(
            f"{other[0]} belongs in table.yaml. The command line takes {', '.join(_MACHINE_OPTIONS)} only."
        )
    configs = [_config(plan, row, seed, overrides) for row, seed in jobs]  # so a misspelt option stops all at once
    for own in plan.sets.values():  # likewise a wrong name
        read_test_set(own.source, configs[0].data)
    failed = []
    for (row, seed), config in zip(jobs, configs, strict=True):
        print(f"Row {row.name}, seed {seed}", file=sys.stderr)
        try:
            _keep(plan, row, seed, config, train(config).folder)
        except Exception as error:
            print(f"Row {row.name}, seed {seed} failed: {failure_cause(error)}", file=sys.stderr)
            failed.append(f"{row.name} (seed {seed})")
    if failed:
        raise InputError(f"These runs failed, and the others are kept: {', '.join(failed)}")


def _config(plan: TablePlan, row: Row, seed: int, overrides: Sequence[str]) -> RunConfig:
    config = configure([*row.overrides, *overrides])
    # All tables share one sweep, so a run that two of them need is made once.
    config.seed, config.sweep, config.run_dir = seed, "tables", None
    config.evaluate.splits, config.evaluate.conditions = [plan.split], row.conditions
    if plan.sets and "speed" not in plan.columns:  # which is timed when a split is scored
        config.evaluate.splits = []
    config.check()
    return config


def _keep(plan: TablePlan, row: Row, seed: int, run_config: RunConfig, folder: Path) -> None:
    run, predictions = read_json(folder / "run.json"), folder / "predictions"
    if plan.sets:
        predictions /= value_hash(plan.extras)  # another table may give the same name to other data
        parser = load_parser(folder, str(run_config.trainer.resolved().device), run_config.trainer.threads)
        splits = {name: read_test_set(own.source, run_config.data) for name, own in plan.sets.items()}
        run["data"] = run["data"] | {name: split.records for name, split in splits.items()}
        maps = {name: label_map(own.relabel) for name, own in plan.sets.items()}
        by_source = {own.source: splits[name] for name, own in plan.sets.items()}
        predicted = {source: predict_split(parser, split, row.conditions) for source, split in by_source.items()}
        metrics = {
            name: score_split(name, splits[name], predicted[own.source], predictions, maps[name], parser.misc_columns)
            for name, own in plan.sets.items()
        }
    else:
        metrics = read_json(folder / "metrics.json") if (folder / "metrics.json").is_file() else {}
        splits, maps = read_splits(run_config.data) if plan.errors else {}, {plan.split: {}}
        if plan.split not in metrics:
            raise InputError(f"Its data has no {plan.split} split.")
    mistakes = {}
    for name in plan.errors:
        sides = splits[name].sentences, read_file(prediction_file(predictions, name, row.conditions[0]))
        gold, system = (relabelled(side, maps[name]) for side in sides)
        mistakes[name] = {row.conditions[0]: count_mistakes(gold, system)}
    counts = {
        (name, condition, metric): read_array(prediction_file(predictions, name, condition, "npz"), metric)
        for name, condition, metric in product(plan.tested, row.conditions, METRICS)
    }
    config = saved_options(folder) | {"cache_dir": None}
    options_hash = value_hash(identity(config | {"seed": None, "trainer": {}}))
    seconds = sum(run["seconds"].values()) + run.get("cached_pretraining_seconds", 0)
    result = {
        "seconds": seconds,
        "options_hash": options_hash,
        "config": config,
        "run": run,
        "metrics": {name: {c: metrics[name][c] for c in row.conditions} for name in plan.tested},
        "mistakes": mistakes,
    }
    write_result(plan, row, seed, result, counts)
