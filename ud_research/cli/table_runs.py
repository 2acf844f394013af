"""Training the rows of a table whose results are missing or out of date, and keeping what rebuilds their cells."""

import sys
from collections.abc import Collection, Sequence
from copy import deepcopy
from dataclasses import asdict, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from ud_research.cli.train import configure
from ud_research.corpus.reading import read_file
from ud_research.corpus.splits import Split, check_unseen, read_test_set
from ud_research.corpus.treebanks import data_folder
from ud_research.errors import InputError, failure_cause
from ud_research.evaluation.errors.mistakes import count_mistakes
from ud_research.evaluation.predictions import prediction_file, read_array, score_split
from ud_research.evaluation.scoring import label_map, relabelled
from ud_research.files import read_json, value_hash
from ud_research.inference.conditions import predict_split
from ud_research.loading import load_parser
from ud_research.tables.plan import Job, Row, TablePlan
from ud_research.tables.results import stored_result, write_result
from ud_research.training.config import RunConfig, identity
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.provenance import code_hash
from ud_research.training.run import read_inputs, train
from ud_research.training.run_folder import job_folder, run_code, saved_options

_MACHINE_OPTIONS = ("trainer", "logger", "cache_dir")
_HARDWARE = ("accelerator", "devices", "nodes", "precision", "accumulate", "compile")
_SWEEP = "tables"  # all tables share it, so a run that two of them need is made once


def bring_up_to_date(plan: TablePlan, names: Collection[str], overrides: Sequence[str]) -> bool:
    """Do so for the rows of these names, and say whether the whole table is then current."""
    if other := [override for override in overrides if not override.startswith(_MACHINE_OPTIONS)]:
        raise InputError(
            f"{other[0]} belongs in table.yaml. The command line takes {', '.join(_MACHINE_OPTIONS)} only."
        )
    chosen = [
        own for row in plan.rows if row.name in names for own in _by_fold(plan, row, overrides)
    ]  # a typo stops all
    failed = []
    while chosen:
        runs = chosen.pop(0)  # so that its data is let go
        for job in runs.jobs:
            try:
                if reason := runs.reason_to_run(job):
                    print(f"Row {runs.row.name}, {job}: {reason}.", file=sys.stderr)
                    runs.run(job)
            except Exception as error:
                print(f"Row {runs.row.name}, {job} failed: {failure_cause(error)}", file=sys.stderr)
                failed.append(f"{runs.row.name} ({job})")
    if failed:
        raise InputError(f"These runs failed, and the others are kept: {', '.join(failed)}")
    return _are_current(plan, [row for row in plan.rows if row.name not in names], overrides)


def _are_current(plan: TablePlan, rows: Sequence[Row], overrides: Sequence[str]) -> bool:
    if not all(stored_result(plan, row, job) for row in rows for job in row.jobs):
        return False
    for row in rows:
        try:
            if any(runs.reason_to_run(job) for runs in _by_fold(plan, row, overrides) for job in runs.jobs):
                return False
        except InputError as error:  # its data may be on another machine
            print(f"Row {row.name} cannot be checked: {error}", file=sys.stderr)
            return False
    return True


def _by_fold(plan: TablePlan, row: Row, overrides: Sequence[str]) -> list["_RowRuns"]:
    config = configure([*row.overrides, *overrides])
    config.evaluate.splits, config.evaluate.conditions = [plan.split], row.conditions
    if plan.sets and "speed" not in plan.columns:  # which is timed when a split is scored
        config.evaluate.splits = []
    if config.pretrain.corpora or config.distill.corpora:
        config.pretrain.keep_out += sorted({own.source for own in plan.sets.values()})
    return [_RowRuns(plan, row, fold, config, overrides) for fold in row.folds]


class _RowRuns:
    """A row, or one fold of it, as it would run now."""

    def __init__(
        self, plan: TablePlan, row: Row, fold: int | None, config: RunConfig, overrides: Sequence[str]
    ) -> None:
        if fold is not None:
            config = replace(config, data=replace(config.data, fold=fold))
        config.check()
        self._plan, self.row, self._config, self._overrides = plan, row, config, overrides
        self.jobs = [Job(seed, fold) for seed in row.seeds]

    @cached_property
    def _inputs(self) -> tuple[dict[str, Split], dict[str, Any]]:
        splits, *_, record = read_inputs(self._config)
        return splits, record

    @cached_property
    def _sets(self) -> dict[str, Split]:
        sets = {name: read_test_set(own.source, self._config.data) for name, own in self._plan.sets.items()}
        check_unseen(self._inputs[0]["train"], sets, self._config.data)
        return sets

    @cached_property
    def _fingerprint(self) -> dict[str, str]:
        """The hardware counts only where the row chooses it, so that one machine accepts the work of another.

        A row's folds all have the same, since each follows from its number and from what they were cut from.
        """
        own = asdict((configure(self.row.overrides) if self._overrides else self._config).trainer)
        free = [f"trainer.{key}" for key in _HARDWARE if own[key] == getattr(TrainerOptions, key)]
        data = self._inputs[1]
        if self.row.fold_count:
            free.append("data.fold")
            data = {"folds of": data["test"][0]["fold"]["of"], "other": data["other"]}
        options = {key: value for key, value in identity(self._config.options()).items() if key not in free}
        return {
            "options": value_hash(options),
            "data": value_hash([data, [split.records for split in self._sets.values()]]),
            "code": value_hash([run_code(self._config), code_hash(count_mistakes, alone=__name__)]),
        }

    def reason_to_run(self, job: Job) -> str | None:
        now = self._fingerprint
        if not (stored := stored_result(self._plan, self.row, job)):
            return "it has no result yet"
        if "fingerprint" not in stored:
            return "its result is from an earlier version"
        changed = [name for name in now if stored["fingerprint"][name] != now[name]]
        return f"its {' and '.join(changed)} changed" if changed else None

    def run(self, job: Job) -> None:
        """The old result stays until the new one is whole."""
        plan, row, record = self._plan, self.row, self._inputs[1]
        config = replace(deepcopy(self._config), seed=job.seed, sweep=_SWEEP)
        config.run_dir = f"{job_folder(config, Path('runs', _SWEEP))}-{value_hash(record)[:6]}"
        folder = train(config).folder
        run = read_json(folder / "run.json")
        if run["data"] != record:
            raise InputError(f"Its data changed while the table ran. Delete {folder}, and run the table again.")
        # Another table may give the same name to other data.
        predictions = folder / "predictions" / (value_hash([plan.extras, self._fingerprint]) if plan.sets else "")
        scores = self._score_sets(folder, predictions) if plan.sets else self._split_scores(folder)
        metrics = {name: {condition: scores[name][condition] for condition in row.conditions} for name in plan.tested}
        counts = {
            (name, condition, metric): read_array(prediction_file(predictions, name, condition, "npz"), metric)
            for name, by_condition in metrics.items()
            for condition, by_metric in by_condition.items()
            for metric in by_metric
        }
        result = {
            "seconds": sum(run["seconds"].values()) + run.get("cached_pretraining_seconds", 0),
            "options_hash": self._fingerprint["options"],
            "fingerprint": self._fingerprint,
            "versions": self._versions(),
            "config": saved_options(folder) | {"cache_dir": None},
            "run": run,
            "training_sentences": len(self._inputs[0]["train"].sentences),
            "sets": {name: split.records for name, split in self._sets.items()},
            "metrics": metrics,
            "mistakes": {name: {row.conditions[0]: self._mistakes(name, predictions)} for name in plan.errors},
        }
        write_result(plan, row, job, result, counts)

    def _split_scores(self, folder: Path) -> dict[str, Any]:
        metrics: dict[str, Any] = read_json(folder / "metrics.json") if (folder / "metrics.json").is_file() else {}
        if self._plan.split not in metrics:
            raise InputError(f"Its data has no {self._plan.split} split.")
        return metrics

    def _score_sets(self, folder: Path, predictions: Path) -> dict[str, Any]:
        trainer, sets = self._config.trainer, self._plan.sets
        parser = load_parser(folder, str(trainer.resolved().device), trainer.threads)
        by_source = {own.source: self._sets[name] for name, own in sets.items()}
        predicted = {source: predict_split(parser, split, self.row.conditions) for source, split in by_source.items()}
        return {
            name: score_split(
                name, self._sets[name], predicted[own.source], predictions, label_map(own.relabel), parser.misc_columns
            )
            for name, own in sets.items()
        }

    def _mistakes(self, name: str, predictions: Path) -> Any:
        gold = (self._sets or self._inputs[0])[name].sentences
        system = read_file(prediction_file(predictions, name, self.row.conditions[0]))
        relabel = label_map(self._plan.sets[name].relabel) if self._sets else {}
        return count_mistakes(relabelled(gold, relabel), relabelled(system, relabel))

    def _versions(self) -> dict[str, str]:
        """Hashes of each file and each part of the code, for comparing rows that share only some of them."""
        versions = {"code": code_hash("ud_research.training.run")}
        for task in self._config.enabled_tasks.values():
            versions[f"code {' '.join(task.modules())}"] = code_hash(*task.modules())
        versions |= {f"code {own.__module__}": code_hash(own) for own in self._config.targets()}
        files = (zip(split.files, split.records, strict=True) for split in self._inputs[0].values())
        for sentences, record in chain(*files):
            if origin := sentences[0].origin:
                versions[f"file {origin.file.removeprefix(str(data_folder()))}"] = record["sha256"]
        return versions
