"""The paired bootstrap over gold sentences."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ud_research.evaluation.metrics import f1_of

LEVEL = 0.05
_CELLS = 2_000_000  # draws held in memory at once


class Comparison(NamedTuple):
    """F1 as fractions. The intervals hold 95%, and `difference` is second minus first."""

    first: float
    second: float
    difference: float
    first_interval: tuple[float, float]
    second_interval: tuple[float, float]
    difference_interval: tuple[float, float]
    p_value: float


def resampled_f1(counts: NDArray[np.int64], samples: int, seed: int = 0) -> NDArray[np.float64]:
    """`[sample, ...]` from counts `[..., sentence, 4]`. All leading entries share each draw of sentences."""
    random = np.random.default_rng(seed)
    sentences = counts.shape[-2]
    flat = np.moveaxis(counts[..., :3], -2, 0).reshape(sentences, -1).astype(np.float64)
    totals = []
    for done in range(0, samples, step := max(1, _CELLS // sentences)):
        size = min(step, samples - done)
        draws = random.integers(sentences, size=(size, sentences)) + sentences * np.arange(size)[:, None]
        totals.append(np.bincount(draws.ravel(), minlength=draws.size).reshape(size, -1).astype(np.float64) @ flat)
    return f1_of(np.concatenate(totals).reshape(samples, *counts.shape[:-2], 3))


def compare(
    first: NDArray[np.int64], second: NDArray[np.int64], samples: int = 1000, seed: int = 0
) -> list[Comparison]:
    """Compare two systems, each as counts `[metric, run, sentence, 4]`, on every metric.

    A system's score is its mean over runs. Runs are drawn anew in each sample as well as sentences,
    so that a difference within the spread between seeds is not called significant. The p-value is
    two-sided: the share of samples whose difference lies as far from the observed one as that does from 0.
    """
    random = np.random.default_rng([seed, 1])
    drawn = resampled_f1(np.concatenate([first, second], axis=1), samples, seed)
    means = []
    for scores in np.split(drawn, [first.shape[1]], axis=2):
        runs = random.integers(scores.shape[2], size=(samples, 1, scores.shape[2]))
        means.append(np.take_along_axis(scores, runs, axis=2).mean(axis=2))
    a, b = (f1_of(counts.sum(axis=2)).mean(axis=1) for counts in (first, second))
    differences = means[1] - means[0]
    p_values = ((np.abs(differences - (b - a)) >= np.abs(b - a) - 1e-12).sum(axis=0) + 1) / (samples + 1)
    # Resampling sees no doubt in a handful of sentences, but k that differ could all lean one way by chance.
    differing = (first[..., :3].mean(axis=1) != second[..., :3].mean(axis=1)).any(axis=2).sum(axis=1)
    p_values = np.maximum(p_values, np.minimum(1.0, 2.0 ** (1 - differing)))
    bounds = [np.quantile(x, [LEVEL / 2, 1 - LEVEL / 2], axis=0).T.tolist() for x in (*means, differences)]
    return [
        Comparison(float(a[i]), float(b[i]), float(b[i] - a[i]), tuple(x), tuple(y), tuple(z), float(p_values[i]))
        for i, (x, y, z) in enumerate(zip(*bounds, strict=True))
    ]


def interval(counts: NDArray[np.int64], samples: int) -> tuple[float, float]:
    """95% for the mean F1 of counts `[run, sentence, 4]`, from resampled sentences.

    A few sentences can agree by chance, so it is never narrower than Wilson's interval for as many independent words.
    """
    low, high = np.quantile(resampled_f1(counts, samples).mean(axis=1), [LEVEL / 2, 1 - LEVEL / 2])
    share, size = f1_of(counts.sum(axis=1)).mean(), max(1, int(counts[0, :, 1].sum()))
    square = NormalDist().inv_cdf(1 - LEVEL / 2) ** 2
    middle = (size * share + square / 2) / (size + square)
    reach = (square * (size * share * (1 - share) + square / 4)) ** 0.5 / (size + square)
    return float(min(low, middle - reach)), float(max(high, middle + reach))
