"""Where a run's numbers go: CSV files in its folder, and W&B, TensorBoard or any Lightning logger when asked for."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from pytorch_lightning.loggers import CSVLogger, Logger, TensorBoardLogger, WandbLogger

from ud_research.corpus.sentence import Sentence
from ud_research.drawing.svg import tree_svg
from ud_research.drawing.tree import Tree
from ud_research.errors import InputError
from ud_research.extras import needing_extra
from ud_research.options import NOT_NEGATIVE, option
from ud_research.training.engine import ranks
from ud_research.training.targets import build, target_of

log = logging.getLogger(__name__)

_STEP = "trainer/global_step"  # the key under which Lightning sends the step to W&B


@dataclass
class LoggerOptions:
    extra: list[Any] = option([])  # further Lightning loggers, each by its `_target_`
    tensorboard: bool = False
    wandb: bool = False  # the options below are for W&B
    project: str = "ud_research"
    entity: str | None = None
    offline: bool = False  # also the fallback without a login or a connection
    save_model: bool = False  # as an artifact
    trees: int = option(20, NOT_NEGATIVE)  # dev sentences to show


class Tracker:
    """One W&B run for all stages of a job, or none. Only the first rank reports."""

    def __init__(self, folder: Path, options: LoggerOptions, run: Any = None) -> None:
        self._folder, self._options, self._run = folder, options, run

    def loggers(self, stage: str) -> list[Logger]:
        """New ones for each stage, which counts its steps from 0."""
        logs = self._folder / "logs"
        loggers: list[Logger] = [CSVLogger(logs, name=stage, flush_logs_every_n_steps=1)]
        if self._options.tensorboard:  # in one version, so that a resumed stage goes on with its curves
            loggers.append(TensorBoardLogger(logs / "tensorboard", stage, version="", default_hp_metric=False))
        if self._run:
            loggers.append(WandbLogger(experiment=self._run))
        return loggers + [_extra_logger(entry, logs, stage) for entry in self._options.extra]

    def summarise(self, values: dict[str, Any]) -> None:
        if self._run:
            self._run.summary.update(values)

    def show_trees(self, sentences: Sequence[Sentence]) -> None:
        if self._run:
            import wandb

            rows = [
                [
                    s.text,
                    wandb.Html(tree_svg(Tree(s)), data_is_not_path=True),
                    wandb.Html(f"<pre>{escape(str(s))}</pre>", data_is_not_path=True),
                ]
                for s in sentences[: self._options.trees]
            ]
            self._run.log({"trees": wandb.Table(columns=["text", "tree", "conllu"], data=rows)})

    def save_model(self, folder: Path) -> None:
        if self._run and self._options.save_model:
            self._run.log_artifact(str(folder), name=f"model-{self._run.id}", type="model")


def _extra_logger(entry: dict[str, Any], logs: Path, stage: str) -> Logger:
    """Unless `entry` says otherwise, one that takes a folder and a name gets `logs/CLASS` and the stage's."""
    usual = {"save_dir": str(logs / target_of(entry, "logger.extra").__name__), "name": stage}
    logger = build(entry, "logger.extra", usual=usual)
    if not isinstance(logger, Logger):
        raise InputError(f"logger.extra: {entry['_target_']} is not a Lightning logger.")
    return logger


@contextmanager
def tracking(
    folder: Path, options: LoggerOptions, run_id: str, group: str | None, config: dict[str, Any]
) -> Iterator[Tracker]:
    for entry in options.extra:
        target_of(entry, "logger.extra")
    if not options.wandb or ranks.rank():
        yield Tracker(folder, options)
        return
    with needing_extra("wandb", "logger=wandb"):
        import wandb

    mode = os.environ.get("WANDB_MODE")
    offline = options.offline or mode in ("offline", "dryrun", "disabled") or not _can_go_online()
    run = wandb.init(
        project=options.project,
        entity=options.entity,
        id=os.environ.get("WANDB_RUN_ID", run_id),  # a W&B sweep agent sets its own
        name=folder.name,
        group=group,
        dir=folder,
        config=config,
        mode="offline" if offline and mode != "disabled" else None,
        resume="allow",  # offline too, or `wandb sync` would not join the launches of a run
        reinit="create_new",
    )
    # W&B's own step counts the calls to `log`.
    run.define_metric(_STEP)
    run.define_metric("*", step_metric=_STEP)
    status = 1
    try:
        yield Tracker(folder, options, run)
        status = 0
    finally:
        run.finish(exit_code=status)


def _can_go_online() -> bool:
    import wandb

    try:
        if wandb.login(prompt=False, verify=True):
            return True
        problem = "Nobody is logged in to W&B"
    except wandb.errors.AuthenticationError as error:  # as on a compute node without internet
        problem = f"W&B cannot be reached, or refuses the login ({error})"
    log.warning("%s, so this run is logged offline. Upload it with `wandb sync`.", problem)
    return False
