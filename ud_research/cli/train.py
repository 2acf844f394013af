"""`ud-research train` and `train.py`."""

import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hydra.core.hydra_config import HydraConfig
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from ud_research.cli.composing import compose, config_errors, run_hydra
from ud_research.cli.idle_options import warn_of_idle_options
from ud_research.cli.run_options import as_begun, run_config, store_schemas, upgraded
from ud_research.corpus.treebanks import SPLITS
from ud_research.errors import failure_cause
from ud_research.evaluation.report import conditions_report, sets_report
from ud_research.training.config import RunConfig
from ud_research.training.run import train
from ud_research.training.run_folder import check_same_options, job_folder, new_folder, saved_run_options


def main(argv: Sequence[str]) -> None:
    _register()
    run_hydra(task, "train", argv)


def configure(overrides: Sequence[str]) -> RunConfig:
    """The options that these command-line overrides give, for `ud_research.training.run.train`."""
    _register()
    with config_errors():
        return _typed(compose("train", overrides), overrides)


def _typed(composed: DictConfig, overrides: Sequence[str]) -> RunConfig:
    if composed.run_dir and (then := as_begun(Path(str(composed.run_dir)).expanduser(), overrides)):
        composed = compose("train", [*then, *overrides])
    config = replace(run_config(composed), overrides=list(overrides))
    warn_of_idle_options(config, overrides)
    keys = {override.partition("=")[0].rpartition(".")[2] for override in overrides}
    if "batch_pieces" in keys and "batch_growth" not in keys:
        config.trainer.batch_growth = 1
    if config.distill.is_on and config.distill.corpora and not config.distill.teacher:
        config.teacher = configure(config.distill.teacher_overrides)
    old = saved_run_options(Path(config.run_dir).expanduser()) if config.run_dir else None
    if old and "tasks" not in old:
        launched = replace(config, trainer=config.trainer.resolved())
        begun = upgraded(old)
        begun.trainer.batch_growth = config.trainer.batch_growth
        if config.trainer.precision == "auto":  # which keeps that of the run
            launched.trainer.precision = begun.trainer.precision
        check_same_options(Path(str(config.run_dir)), begun.options(), launched.options())
    return config


def _register() -> None:
    OmegaConf.register_new_resolver("sweep_folder", _sweep_folder, replace=True, use_cache=True)
    OmegaConf.register_new_resolver("unless_continuing", _unless_continuing, replace=True)
    store_schemas()


def _unless_continuing(value: float, _root_: DictConfig) -> float | None:
    """A learning rate for a new model would undo what a finished one knows."""
    return None if _root_.init_from else value


def _sweep_folder(run_dir: str | None, sweep: str | None, name: str) -> str:
    """Hydra hands the cached result to the jobs, so those in other processes agree on a new folder."""
    return str(Path(str(run_dir)).expanduser() if run_dir else Path("runs", str(sweep)) if sweep else new_folder(name))


def task(composed: DictConfig) -> float | None:
    """One job. It returns its best raw dev LAS, which a sweeper maximises."""
    hydra = HydraConfig.get()
    config = _typed(composed, hydra.overrides.task)
    if config.trainer.accelerator == "auto" and "gpu" in str(hydra.launcher.get("gres")):
        config.trainer.accelerator = "cuda"  # the job holds GPUs, whether or not torch sees them
    if hydra.mode != RunMode.MULTIRUN:
        return _train_and_print(config)
    sweep = Path(hydra.sweep.dir)
    config.sweep = config.sweep or sweep.name
    config.run_dir = str(job_folder(config, sweep))
    try:
        return _train_and_print(config)
    except Exception as error:  # Hydra would say nothing until the last job has ended
        cause = failure_cause(error)
        print(f"Job {hydra.job.num} ({hydra.job.override_dirname}) failed: {cause}", file=sys.stderr, flush=True)
        raise


def _train_and_print(config: RunConfig) -> float | None:
    result = train(config)
    if result.metrics:
        print((conditions_report if set(result.metrics) <= set(SPLITS) else sets_report)(result.metrics))
    print(f"Saved in {result.folder}", flush=True)
    return result.best_dev
