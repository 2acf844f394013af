"""FEATS as separate features, so that bundles share what is learnt and new ones can be written."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ud_research.inference.doc import Vectors


def _values(bundle: str) -> list[str]:
    return [] if bundle == "_" else bundle.split("|")


def _name(value: str) -> str:
    return value.partition("=")[0]


def values_in(bundles: Iterable[str]) -> list[str]:
    """Such as `Case=Nom`."""
    return sorted({value for bundle in bundles for value in _values(bundle)})


class Bundles:
    """Each feature has a softmax over its values and its absence, whose score is 0."""

    def __init__(self, labels: Sequence[str], values: Sequence[str], allowed: Sequence[str]) -> None:
        """`allowed` are the labels of the style."""
        self._values, numbers = values, {value: number for number, value in enumerate(values)}
        self.members = np.zeros((len(labels), len(values)), np.float32)  # whether a bundle has a value
        for row, label in zip(self.members, labels, strict=True):
            row[[numbers[value] for value in _values(label)]] = 1
        names = sorted(set(map(_name, values)), key=str.lower)  # in UD's order
        self.features = np.array([[_name(value) == name for name in names] for value in values], np.float32)
        self._columns = [np.flatnonzero(column) for column in self.features.T]
        self._order = np.concatenate(self._columns)
        self._starts = np.cumsum([0, *map(len, self._columns[:-1])])
        self._known, self._allowed = set(allowed), set(values_in(allowed))
        self._shapes = {frozenset(map(_name, _values(label))) for label in allowed}

    def composed(self, scores: Vectors, best: NDArray[np.int64], margin: float) -> Iterator[tuple[int, str]]:
        """The rows of `[word, value]` whose best values make a new bundle that beats their `best` one by `margin`.

        It must have the same features as some known bundle, so that no noun gets a tense.
        """
        own = (scores * self.members.take(best, axis=0)).sum(axis=1)
        rows = np.flatnonzero(np.maximum(scores, 0).sum(axis=1) - own > margin)  # that bound is far cheaper
        tops = np.maximum.reduceat(scores[rows][:, self._order], self._starts, axis=1)
        wins = np.maximum(tops, 0).sum(axis=1) - own[rows] > margin
        for row, top in zip(rows[wins].tolist(), tops[wins], strict=True):
            present = (self._columns[feature] for feature in np.flatnonzero(top > 0))
            values = [self._values[columns[scores[row, columns].argmax()]] for columns in present]
            fits = frozenset(map(_name, values)) in self._shapes and self._allowed.issuperset(values)
            if fits and (bundle := "|".join(values) or "_") not in self._known:
                yield row, bundle
