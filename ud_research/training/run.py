"""One run, from treebank to scores. It is a list of stages, each skipped if the run folder shows that it is done."""

import logging
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from ud_research.corpus.sentence import Sentence
from ud_research.corpus.splits import Split, check_model_unseen, read_splits
from ud_research.corpus.stored import remembered
from ud_research.errors import InputError
from ud_research.files import value_hash
from ud_research.hub.card import write_card
from ud_research.inference.pipeline import check_given
from ud_research.options import flattened
from ud_research.training.cache import Cache
from ud_research.training.card import write_provenance
from ud_research.training.config import RunConfig
from ud_research.training.data.big_files import read_cached
from ud_research.training.engine import ranks
from ud_research.training.engine.console import configure_console
from ud_research.training.engine.hardware import configure_cpu
from ud_research.training.engine.launching import launch
from ud_research.training.engine.loggers import tracking
from ud_research.training.run_folder import RunFolder, job_folder, new_folder, run_code, saved_run_options
from ud_research.training.stages.distill import Distill
from ud_research.training.stages.evaluate import Evaluate
from ud_research.training.stages.finetune import Finetune
from ud_research.training.stages.init_from import InitFrom
from ud_research.training.stages.pretrain import Pretrain
from ud_research.training.stages.stage import Run, Stage, Start
from ud_research.training.stages.tokenizer import Tokenizer
from ud_research.training.targets import build

log = logging.getLogger(__name__)


@dataclass
class Result:
    folder: Path
    best_dev: float | None  # raw dev LAS in percent, of the weights that were kept
    metrics: dict[str, Any]  # by split, condition and metric


def train(config: RunConfig) -> Result:
    config.check()
    if config.run_dir:
        folder = Path(config.run_dir).expanduser()
    elif config.sweep:
        folder = job_folder(config, Path("runs") / config.sweep)
    elif config.trainer.nodes > 1:
        raise InputError("Several nodes must agree on a folder that all can reach: pass run_dir=FOLDER.")
    else:
        folder = new_folder(config.name)
    trainer, begun = config.trainer.resolved(), saved_run_options(folder)
    if begun and config.trainer.precision == "auto":  # a run keeps its arithmetic, whichever machine goes on with it
        trainer.precision = begun["trainer"]["precision"]
    config = replace(config, run_dir=str(folder), trainer=trainer)
    return launch(partial(_run, config), config.trainer)


def read_inputs(config: RunConfig) -> tuple[dict[str, Split], Start, Distill, dict[str, Any]]:
    """The treebank, the two stages that read other files, and a record of all those files."""
    splits = read_splits(config.data, partial(read_cached, Cache(config.cache_dir)))
    if earlier := config.init_from or config.encoder.name:
        check_model_unseen(Path(earlier).expanduser(), {"test": splits["test"]}, config.data)
    if config.pretrain.lemmas:
        splits = {name: split.as_lemmas() for name, split in splits.items()}
    for split in splits.values():
        _check_sentences(split.sentences)
    start = InitFrom(config) if config.init_from else Tokenizer(config, splits)
    distill = Distill(config, splits, _run)
    other = start.inputs | distill.inputs | ({"dictionary": value_hash(start.dictionary)} if start.dictionary else {})
    return splits, start, distill, {name: split.records for name, split in splits.items()} | {"other": other}


def _check_sentences(sentences: list[Sentence]) -> None:
    remembered(sentences, lambda: len(check_given(sentences)))


def planned(config: RunConfig, start: Start, distill: Distill) -> list[Stage]:
    """The stages that are asked for, each after those that it needs."""
    of_tasks = [resolve_name(path)() for path in dict.fromkeys(task.stage for task in config.tasks.values()) if path]
    finetune = Finetune([stage.name for stage in of_tasks])
    known = {own.name: own for own in (start, Pretrain(), distill, *of_tasks, finetune, Evaluate())}
    asked = []
    for entry in config.stages:
        if not isinstance(entry, str):
            if not isinstance(added := build(entry, "stages"), Stage) or added.name in known:
                raise InputError(f"stages: {entry['_target_']} is not a Stage with a name of its own.")
            known[entry := added.name] = added
        asked.append(entry)
    order: dict[str, Stage] = {}

    def add(name: str, waiting: tuple[str, ...] = ()) -> None:
        if name not in known:
            raise InputError(f"stages has {name}: choose from {', '.join(known)}.")
        if name in waiting:
            raise InputError(f"The stage {name} needs itself.")
        for needed in known[name].needs:
            add(needed, (*waiting, name))
        order.setdefault(name, known[name])

    for name in (start.name, *asked):
        add(name)
    return list(order.values())


def _run(config: RunConfig) -> Result:
    path = Path(str(config.run_dir))
    configure_console()
    with configure_cpu(config.trainer.threads):
        splits, start, distill, data_record = read_inputs(config)
        stages, folder = planned(config, start, distill), RunFolder(path, run_code(config))
        with folder.claimed(config, data_record):
            log.info("Run folder: %s", path)
            first_model = start.folder if isinstance(start, InitFrom) else None
            ranks.on_first(partial(write_provenance, config, folder, first_model, distill.teacher))
            options = flattened(config.options())
            with tracking(path, config.logger, folder.record["id"], config.sweep, options) as tracker:
                run = Run(config, folder, splits, start, tracker)
                for stage in stages:
                    if not ranks.on_first(partial(stage.is_done, run)):
                        with folder.working_on(stage.name):
                            stage(run)
                ranks.on_first(partial(write_card, path))
                best = (folder.record.get("best_dev") or {}).get("score")
                report = {f"tokenizer/{key}": value for key, value in folder.record["tokenizer"].items()}
                tracker.summarise({"best_dev": best} | report)
                return Result(path, best, run.metrics)
