"""`ud-research evaluate` and `evaluate.py`: a saved model on any annotated data."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from hydra.core.config_store import ConfigStore
from omegaconf import DictConfig

from ud_research.cli.composing import run_hydra
from ud_research.cli.typed_options import plain, typed
from ud_research.corpus.splits import Split, check_model_unseen, read_named_split, read_splits, read_test_set
from ud_research.corpus.treebanks import SPLITS, DataOptions
from ud_research.errors import InputError
from ud_research.evaluation.predictions import score_split
from ud_research.evaluation.report import conditions_report, sets_report
from ud_research.evaluation.scoring import label_map
from ud_research.files import read_json, write_json
from ud_research.hub.names import find_model
from ud_research.hub.provenance import run_of
from ud_research.inference.conditions import check_conditions, predict_parts
from ud_research.loading import load_parser


@dataclass
class EvaluateConfig:
    model: str | None = None  # a run folder, its model/ folder, or a hub name
    data: DataOptions = field(default_factory=DataOptions)  # by default the run's own, with its fold
    splits: list[str] = field(default_factory=lambda: ["test"])
    sets: list[str] = field(default_factory=list)  # in place of splits: sources that are each scored apart
    relabel: list[str] = field(default_factory=list)  # OLD=NEW: relations to rename in gold and predictions alike
    conditions: list[str] = field(default_factory=lambda: ["raw", "gold"])  # gold+tags is the third
    style: str | None = None  # of a model of several treebanks; by default each file's own, or else the first
    output_dir: str | None = None  # a new folder for metrics.json and predictions/
    device: str = "cpu"
    threads: int | None = None


def main(argv: Sequence[str]) -> None:
    ConfigStore.instance().store("evaluate_schema", EvaluateConfig)
    run_hydra(task, "evaluate", argv)


def task(composed: DictConfig) -> None:
    config = typed(EvaluateConfig, plain(composed))
    if not config.model:
        raise InputError("Name a model and its test data: model=RUN data.treebank=NAME_OR_FOLDER")
    if not config.splits or set(config.splits) - set(SPLITS):
        raise InputError(f"splits is a list of {', '.join(SPLITS)}.")
    check_conditions(config.conditions)
    relabel = label_map(config.relabel)
    output = Path(config.output_dir).expanduser() if config.output_dir else None
    if output and (output / "metrics.json").exists():
        raise InputError(f"{output} already holds results. Choose another output_dir.")
    model = find_model(config.model)
    run = run_of(model)
    splits = (
        _own_splits(config, run) if run and config.data == DataOptions() and not config.sets else _given_splits(config)
    )
    if not all(split.files for split in splits.values()):
        raise InputError("Name the data to score: data.treebank=NAME_OR_FOLDER, data.test=[FILE] or sets=[A,B]")
    check_model_unseen(model, splits, config.data)
    parser = load_parser(config.model, config.device, config.threads, style=config.style)
    predictions = output and output / "predictions"
    metrics = {
        part: score_split(part, gold, predicted, predictions, relabel, parser.misc_columns)
        for name, split in splits.items()
        for part, (gold, predicted) in predict_parts(parser, name, split, config.conditions).items()
    }
    if output:
        write_json(output / "data.json", {name: split.records for name, split in splits.items()})
        write_json(output / "metrics.json", metrics)
    print((sets_report if config.sets or len(metrics) > len(splits) else conditions_report)(metrics))


def _given_splits(config: EvaluateConfig) -> dict[str, Split]:
    data = config.data
    if config.sets:
        return {source: read_test_set(source, data) for source in config.sets}
    if data.folds or (data.sample and "train" in config.splits):
        splits = read_splits(data)
        return {name: splits[name] for name in config.splits}
    return {name: read_named_split(data, name, required=True) for name in config.splits}


def _own_splits(config: EvaluateConfig, run: Path) -> dict[str, Split]:
    splits = read_splits(typed(DataOptions, yaml.safe_load((run / "config.yaml").read_bytes())["data"], "data."))
    recorded = read_json(run / "run.json")["data"]
    for name in config.splits:
        if splits[name].records != recorded[name]:
            raise InputError(f"The {name} data of {run} has changed since it ran. Name the data to score.")
    return {name: splits[name] for name in config.splits}
