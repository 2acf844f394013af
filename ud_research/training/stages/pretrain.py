"""Pretraining, which is done once for each content of its key and then found in the cache."""

import logging
from contextlib import nullcontext
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from ud_research.files import copy_folder, folder_hash, read_json, write_json
from ud_research.model.encoder_folder import Reading, save_pretrained, write_reading
from ud_research.model.encoders import compile_layers
from ud_research.training.cache import Cache, lock
from ud_research.training.data.prepared_text import MARKS, PIECES, write_pieces
from ud_research.training.engine import ranks
from ud_research.training.engine.batch_growth import for_hardware
from ud_research.training.engine.callbacks import callbacks_of
from ud_research.training.engine.fitting import fit
from ud_research.training.pretraining import PretrainingSetup, PretrainingSteps
from ud_research.training.provenance import code_hash
from ud_research.training.stages.stage import Run, Stage
from ud_research.training.stages.tokenizer import Tokenizer
from ud_research.training.targets import build, targets_in

log = logging.getLogger(__name__)
_COST = "pretraining.json"


class Pretrain(Stage):
    """Puts a plain Hugging Face model in the run's `encoder/`."""

    name = "pretrain"
    needs = ("tokenizer",)

    def is_done(self, run: Run) -> bool:
        pretrains = isinstance(run.start, Tokenizer) and run.start.source.pretrains
        return not pretrains or run.folder.encoder.is_dir() or run.folder.model.is_dir()

    def __call__(self, run: Run) -> None:
        start = run.start
        assert isinstance(start, Tokenizer)
        cache = Cache(run.config.cache_dir)
        text, tokenizer, hides_marks = start.source.text, start.featurizer.tokenizer, start.source.hides_marks
        text_key = [text.name, folder_hash(run.folder.tokenizer), hides_marks, code_hash(write_pieces)]
        entry = cache.folder("encoder", [text_key, _training_key(run, start)])
        with nullcontext() if ranks.rank() else lock(entry):
            if ranks.on_first(lambda: cache.is_whole(entry)):
                log.info("Using the encoder that was pretrained before: %s", entry)
                run.folder.note(
                    "cached_pretraining_seconds", ranks.on_first(lambda: read_json(entry / _COST)["seconds"])
                )
            else:
                write = partial(write_pieces, text=text, tokenizer=tokenizer, hide_marks=hides_marks)
                model = _train(run, _setup(run, start, cache.get("pieces", text_key, write)), entry.name)
                ranks.on_first(lambda: _save(run, model, entry))
            ranks.on_first(lambda: copy_folder(entry, run.folder.encoder))


def _seed(run: Run) -> int:
    return run.config.seed if run.config.pretrain.seed is None else run.config.pretrain.seed


def _training_key(run: Run, start: Tokenizer) -> list[Any]:
    trainer, source = run.config.trainer, start.source
    options = [asdict(run.config.pretrain), callbacks_of(Pretrain.name, trainer.callbacks)]
    shape = source.fingerprints[source.name] if source.name else start.untrained().config.to_json_string()
    sharding = [trainer.accelerator, trainer.precision, ranks.world_size(), trainer.accumulate, trainer.compile]
    sharding += [trainer.batch_growth] * (trainer.accelerator == "cuda")
    code = code_hash(fit, save_pretrained, *targets_in(options, Pretrain.name), alone=__name__)
    return [shape, source.window, options, _seed(run), sharding, code]


def _setup(run: Run, start: Tokenizer, pieces: Path) -> PretrainingSetup:
    config, options, tokenizer = run.config, run.config.pretrain, start.featurizer.tokenizer
    if options.batch_sentences:
        sentences = run.splits["train"].sentences
        mean = sum(map(len, tokenizer.ids([sentence.text for sentence in sentences]))) / len(sentences)
        options = replace(options, batch_pieces=round(options.batch_sentences * mean))
    lr = options.lr or (5e-5 if start.source.name else 0.4 / config.encoder.width)
    marks, window = pieces / MARKS if start.source.hides_marks else None, start.source.window
    setup = PretrainingSetup(
        start.untrained(), tokenizer, pieces / PIECES, window, options, lr, _seed(run), config.trainer, marks
    )
    options, faster = for_hardware(options, PretrainingSteps(setup).total, config.trainer)
    return setup._replace(options=options, lr=lr * faster)


def _train(run: Run, setup: PretrainingSetup, key: str) -> Any:
    torch.manual_seed(setup.seed)
    objective = build(setup.options.objective, "pretrain.objective", setup)
    log.info("Pretraining for %s.", objective.steps)
    if setup.trainer.compile:
        compile_layers(objective.model)
    run.fit(objective, key)
    return objective.model


def _save(run: Run, model: Any, entry: Path) -> None:
    featurizer = run.start.featurizer
    with Cache.filling(entry) as folder:
        save_pretrained(model, featurizer.tokenizer, folder)
        write_reading(folder, Reading(featurizer.vocabulary.character_map, run.config.pretrain.lemmas))
        run.folder.save_times()
        write_json(folder / _COST, {"seconds": run.folder.record["seconds"][Pretrain.name]})
