"""Seeded choices of sentences, by their places: for a dev split, for the folds of cross-validation, and for samples."""

import random
from collections.abc import Sequence
from itertools import accumulate

from ud_research.corpus.treebanks import DataOptions
from ud_research.errors import InputError

Place = tuple[int, int]  # the number of a file, and of a sentence in it


def _runs(file: int, count: int, wanted: int = 100) -> list[list[Place]]:
    """Neighbours stay together, which keeps some context, as far as that leaves the `wanted` number of runs."""
    size = max(1, min(20, count // wanted))
    return [[(file, i) for i in range(start, min(start + size, count))] for start in range(0, count, size)]


def _dev_runs(runs: int, share: float) -> int:
    """How many of them to hold out. One at least is left for training."""
    if not 0 < share < 1:
        raise InputError(f"data.held_out must lie between 0 and 1, not {share}.")
    return min(runs - 1, max(1, round(runs * share)))


def held_out_places(counts: Sequence[int], share: float, seed: int) -> set[Place]:
    """`counts` has the number of sentences of each file."""
    chosen = set()
    for file, count in enumerate(counts):
        runs = _runs(file, count)
        for run in random.Random(seed).sample(runs, _dev_runs(len(runs), share)):
            chosen.update(run)
    return chosen


def fold_places(counts: Sequence[int], options: DataOptions) -> tuple[set[Place], set[Place]]:
    """Dev and test. Each file is dealt out evenly.

    Dev comes from the next fold, so that no sentence is dev twice either, and a table may pool the folds of both.
    """
    folds, fold = options.folds, options.fold
    assert folds and fold is not None
    generator, runs = random.Random(options.seed), []
    for file, count in enumerate(counts):
        own = _runs(file, count, max(100, 10 * folds))
        runs += generator.sample(own, len(own))
    if len(runs) < max(folds, 4):
        raise InputError(f"{sum(counts)} sentence(s) are too few for data.folds={folds}.")
    test, following = runs[fold::folds], runs[(fold + 1) % folds :: folds]
    dev = generator.sample(following, min(len(following), _dev_runs(len(runs) - len(test), options.held_out)))
    return {place for run in dev for place in run}, {place for run in test for place in run}


def sample_places(lengths: Sequence[Sequence[int]], unit: str, size: int, seed: int) -> set[Place]:
    """The start of one shuffled order, so that a larger sample holds a smaller one. `lengths` are in words."""
    places = [(file, i) for file, own in enumerate(lengths) for i in range(len(own))]
    random.Random(seed).shuffle(places)
    totals = list(accumulate(lengths[file][i] if unit == "words" else 1 for file, i in places))
    if size > totals[-1]:
        raise InputError(f"data.train_{unit} is {size}, and the training data has only {totals[-1]} {unit}.")
    return set(places[: sum(total < size for total in totals) + 1])
