"""Having a teacher label raw text, which fine-tuning then learns from too."""

import logging
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path

from ud_research.corpus.splits import Split, check_model_unseen, check_unseen, read_split
from ud_research.corpus.treebanks import DataFile, data_folder
from ud_research.errors import InputError
from ud_research.files import file_hash, value_hash
from ud_research.hub.names import find_model
from ud_research.inputs.gold import examples
from ud_research.loading import load_parser
from ud_research.model.arithmetic import tensor_cores
from ud_research.model.storage import WEIGHTS
from ud_research.training.cache import Cache, lock
from ud_research.training.config import RunConfig, identity
from ud_research.training.data.big_files import read_cached
from ud_research.training.data.habits import Habits
from ud_research.training.data.labelling import SHARD_WORDS, label, sampled_shards
from ud_research.training.engine import ranks
from ud_research.training.provenance import code_hash
from ud_research.training.raw_text import RawText, overlap_report
from ud_research.training.run_folder import run_code
from ud_research.training.stages.stage import Run, Stage

log = logging.getLogger(__name__)


class Distill(Stage):
    """Making one checks that the teacher and the text can be found. `train` runs a config in its `run_dir`."""

    name = "distill"
    needs = ("tokenizer",)

    def __init__(self, config: RunConfig, splits: Mapping[str, Split], train: Callable[[RunConfig], object]) -> None:
        options = config.distill if config.distill.is_on else type(config.distill)()
        self._train, self._cache = train, Cache(config.cache_dir)
        self._raw = RawText(options.corpora, config, splits)
        self._given = [_found(name) for name in options.labelled]
        self.inputs = self._raw.fingerprints | dict(zip(options.labelled, map(file_hash, self._given), strict=True))
        self.teacher = find_model(options.teacher) if options.teacher and options.corpora else None
        if self.teacher:
            check_model_unseen(self.teacher, {"test": splits["test"]}, config.data)
            self.inputs[str(options.teacher)] = file_hash(self.teacher / WEIGHTS)

    def is_done(self, run: Run) -> bool:
        """Until there is a model, each launch finds the labelled text in the cache again."""
        return not run.config.distill.is_on or run.folder.model.is_dir()

    def __call__(self, run: Run) -> None:
        read = partial(read_cached, self._cache)
        labelled = read_split([DataFile(path, None) for path in self._given], read=read)
        check_unseen(labelled, {name: run.splits[name] for name in ("dev", "test")}, run.config.data)
        if self._raw.corpora:
            labelled.files.append(read(path := self._label(run)))
            log.info("The teacher's output is in %s.", path)
        run.labelled = examples(labelled.files)
        run.folder.note("model_labelled_words", words := sum(map(len, labelled.sentences)))
        log.info("The student learns from %d model-labelled words too.", words)

    def _label(self, run: Run) -> Path:
        config, train = run.config, run.splits["train"]
        folder = self._raw.folder(run.start.featurizer.vocabulary.character_map)
        run.folder.note("labelled_corpora", overlap_report(folder))
        word_bytes = sum(len(own.text.encode()) for own in train.paragraphs) / sum(map(len, train.sentences))
        words = min(SHARD_WORDS, config.distill.max_words)
        text = folder / "text.txt"
        shards = ranks.on_first(
            partial(sampled_shards, text, round(words * word_bytes), round(config.distill.max_words / words))
        )
        teacher, trainer = self.teacher or self._trained_teacher(run), config.trainer
        weights = file_hash(teacher / WEIGHTS)
        key = [folder.name, weights, trainer.accelerator, code_hash(label, load_parser)]
        load = partial(load_parser, teacher, str(trainer.device), trainer.threads)
        with tensor_cores():
            return label(text, shards, load, Habits.of(train), self._cache, value_hash(key))

    def _trained_teacher(self, run: Run) -> Path:
        """A whole run in the cache, which goes on from where it was stopped."""
        own, trainer = run.config, replace(run.config.trainer, callbacks=[])
        config = replace(own.teacher, data=own.data, trainer=trainer, cache_dir=own.cache_dir, stages=["finetune"])
        data = [split.records for split in run.splits.values()]
        folder = self._cache.folder("teacher", [identity(config.options()), data, run_code(config)])
        log.info("The teacher is the run %s.", folder)
        with nullcontext() if ranks.rank() else lock(folder):
            self._train(replace(config, run_dir=str(folder)))
        return folder / "model"


def _found(name: str) -> Path:
    if not (path := next((p for p in (Path(name).expanduser(), data_folder() / name) if p.is_file()), None)):
        raise InputError(f"distill.labelled: {name} is not a file, here or in {data_folder()}.")
    return path
