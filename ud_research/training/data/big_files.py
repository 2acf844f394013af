"""Reading a big CoNLL-U file once, and keeping it in the cache with what a launch learns from it."""

import logging
from collections.abc import Callable, Collection, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ud_research.corpus.form_checks import with_checked_forms
from ud_research.corpus.reading import collector_paused, stream_file
from ud_research.corpus.sentence import Sentence
from ud_research.corpus.splits import read_checked
from ud_research.corpus.stored import Store, remembered, write_store
from ud_research.errors import InputError
from ud_research.files import file_hash, folder_hash, read_json, write_json
from ud_research.inference.task import Task
from ud_research.inputs.featurizer import Featurizer
from ud_research.inputs.gold import Example
from ud_research.training.cache import Cache
from ud_research.training.provenance import code_hash, is_users

BIG = 5_000_000  # bytes, or about 70,000 words. A smaller file is simply held in memory.

log = logging.getLogger(__name__)


def read_cached(cache: Cache, path: Path) -> list[Sentence]:
    """What `read_checked` gives. Each rank may call it by itself."""
    if path.stat().st_size < BIG:
        return read_checked(path)
    content = file_hash(path)

    @collector_paused()
    def build(folder: Path) -> None:
        log.info("Preparing %s, which later runs will find in the cache.", path.name)
        warnings: list[str] = []
        folder.mkdir()
        write_store(folder, with_checked_forms(stream_file(path), str(path), warnings.append))
        write_json(folder / "warnings.json", warnings)
        if not (folder / "sentences.bin").stat().st_size:
            raise InputError(f"{path} holds no sentences.")
        if file_hash(path) != content:
            raise InputError(f"{path} has changed while it was read.")

    folder = cache.get_alone("sentences", [content, code_hash(write_store, with_checked_forms, alone=__name__)], build)
    for warning in read_json(folder / "warnings.json"):
        log.warning("%s: %s", path, warning)
    return Store(folder, str(path), partial(_kept, cache)).sentences()


def _kept(cache: Cache, compute: Callable[[], Any], key: Any) -> Any:
    @collector_paused()
    def build(folder: Path) -> None:
        folder.mkdir()
        if isinstance(value := compute(), np.ndarray):
            np.save(folder / "value.npy", value)
        else:
            write_json(folder / "value.json", value, indent=None)

    folder = cache.get_alone("learnt", [compute.__qualname__, code_hash(compute), key], build)
    array = folder / "value.npy"
    return np.asarray(np.load(array, mmap_mode="r")) if array.is_file() else read_json(folder / "value.json")


def learnt_once[T](
    data: Sequence[Example],
    compute: Callable[[], T],
    featurizer: Featurizer | None = None,
    tasks: Collection[Task] = (),
    options: Any = None,
) -> T:
    """`remembered`, for what depends on training data and on any of the other arguments.

    Nothing is kept for a plug-in's task, which may learn from files of its own too.
    """
    if any(is_users(type(task)) for task in tasks):
        return compute()

    def key() -> list[Any]:
        passages = [[len(passage.texts), sum(map(len, passage.texts)), sorted(columns)] for passage, columns in data]
        reading = featurizer and [
            folder_hash(featurizer.tokenizer.folder),
            featurizer.vocabulary.to_json(),
            asdict(featurizer.settings),
        ]
        methods = [[task.kind, asdict(task), task.learnt, code_hash(*task.modules())] for task in tasks]
        return [passages, reading, methods, options]

    return remembered([sentence for example in data for sentence in example.passage.sentences], compute, key)
