"""Where a run's numbers go: CSV files in its folder, and Weights & Biases when asked for."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from pytorch_lightning.loggers import CSVLogger, Logger, WandbLogger

from ud_research.corpus.sentence import Sentence
from ud_research.drawing.svg import tree_svg
from ud_research.drawing.tree import Tree
from ud_research.errors import InputError
from ud_research.options import NOT_NEGATIVE, option
from ud_research.training.engine import ranks

log = logging.getLogger(__name__)


@dataclass
class LoggerOptions:
    wandb: bool = False  # the options below are for W&B
    project: str = "ud_research"
    entity: str | None = None
    offline: bool = False  # also the fallback when nobody is logged in
    save_model: bool = False  # as an artifact
    trees: int = option(20, NOT_NEGATIVE)  # dev sentences to show


class Tracker:
    """One W&B run for all stages of a job, or none. Only the first rank reports."""

    def __init__(self, folder: Path, options: LoggerOptions, run: Any = None) -> None:
        self._folder, self._options, self._run = folder, options, run

    def loggers(self, stage: str) -> list[Logger]:
        csv = CSVLogger(self._folder / "logs", name=stage, flush_logs_every_n_steps=1)
        return [csv, WandbLogger(experiment=self._run)] if self._run else [csv]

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


@contextmanager
def tracking(
    folder: Path, options: LoggerOptions, run_id: str, group: str | None, config: dict[str, Any]
) -> Iterator[Tracker]:
    if not options.wandb or ranks.rank():
        yield Tracker(folder, options)
        return
    try:
        import wandb
    except ModuleNotFoundError as error:
        raise InputError("logger=wandb needs wandb. In the project's folder, run: pip install '.[wandb]'") from error

    mode = os.environ.get("WANDB_MODE")
    offline = options.offline or mode in ("offline", "dryrun", "disabled")
    if not offline and not wandb.login(prompt=False, verify=False):
        log.warning("Nobody is logged in to W&B, so this run is logged offline. Upload it with `wandb sync`.")
        offline = True
    run = wandb.init(
        project=options.project,
        entity=options.entity,
        id=os.environ.get("WANDB_RUN_ID", run_id),  # a W&B sweep agent sets its own
        name=folder.name,
        group=group,
        dir=folder,
        config=config,
        mode="offline" if offline and mode != "disabled" else None,
        resume=None if offline else "allow",
        reinit="create_new",
    )
    status = 1
    try:
        yield Tracker(folder, options, run)
        status = 0
    finally:
        run.finish(exit_code=status)
