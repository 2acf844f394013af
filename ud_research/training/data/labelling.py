"""Having a teacher parse a sample of raw text, in shards that the cache keeps."""

import logging
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache as once
from pathlib import Path

import numpy as np
from filelock import Timeout
from numpy.typing import NDArray
from tqdm import tqdm

from ud_research.errors import InputError
from ud_research.inference.parser import Parser
from ud_research.training.cache import Cache, lock
from ud_research.training.data.corpora import UNKNOWN_MARK
from ud_research.training.data.habits import Habits

log = logging.getLogger(__name__)
SHARD_WORDS = 20_000
_KIND, _FILE = "labelled", "labelled.conllu"


def sampled_shards(text: Path, shard_bytes: int, count: int) -> list[NDArray[np.int64]]:
    """Where the lines of each shard start. Fewer shards are the first of more, and a repeated line is taken once."""
    starts, end = {}, 0
    with text.open("rb") as file:
        for line in file:
            if line.strip() and UNKNOWN_MARK.encode() not in line:
                starts[hash(line)] = end, len(line)
            end += len(line)
    if not starts:
        raise InputError("distill.corpora holds no text, or none that does not overlap dev or test.")
    places, sizes = np.random.default_rng(0).permutation(list(starts.values())).T
    shard = (np.cumsum(sizes) - sizes) // shard_bytes
    return [places[shard == number] for number in np.unique(shard[shard < count])]


def label(
    text: Path,
    shards: Sequence[NDArray[np.int64]],
    load_teacher: Callable[[], Parser],
    habits: Habits,
    cache: Cache,
    key: object,
) -> Path:
    """One CoNLL-U file. Each rank, and each job that wants the same, takes the shards that no other is working on."""
    teacher, keys = once(load_teacher), [[key, habits, shard.tolist()] for shard in shards]

    def shard_file(number: int) -> Path:
        def build(folder: Path) -> None:
            folder.mkdir()
            with text.open("rb") as file:
                lines = [(file.seek(start), file.readline())[1].decode() + "\n" for start in shards[number].tolist()]
            sentences = habits.imposed_on(teacher().stream(lines))
            (folder / _FILE).write_text("".join(map(str, sentences)), encoding="utf-8")

        return cache.get_alone(_KIND, keys[number], build) / _FILE

    def join(folder: Path) -> None:
        folder.mkdir()
        with (folder / _FILE).open("wb") as file:
            for number in range(len(keys)):
                file.write(shard_file(number).read_bytes())

    for number, own in enumerate(tqdm(keys, desc="labelling", unit="shard", disable=None)):
        with suppress(Timeout), lock(cache.folder(_KIND, ["claim", own])).acquire(blocking=False):
            shard_file(number)
    return cache.get(_KIND, keys, join) / _FILE
