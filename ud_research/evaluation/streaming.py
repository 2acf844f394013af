"""Scoring files of any size, a stretch at a time."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from ud_research.corpus.selection import Selection
from ud_research.corpus.sentence import Sentence
from ud_research.evaluation.alignment import Layout, align, spelling
from ud_research.evaluation.metrics import METRICS, Score, evaluate
from ud_research.evaluation.scoring import relabelled

_STRETCH = 20_000  # characters
_CONTEXT = 100  # after a difference, for its message


def evaluate_streams(
    gold: Iterable[Sentence],
    systems: Sequence[Iterable[Sentence]],
    relabel: Mapping[str, str],
    selector: str | None,
) -> list[dict[str, Score]]:
    """What `evaluate` gives for each system, on the selected sentences.

    Only a comparison needs each sentence's counts, so those of a single system are summed over each stretch.
    """
    selection = Selection(selector)
    parts: list[list[dict[str, Score]]] = [[] for _ in systems]
    for before, sides in stretches([gold, *systems]):
        right, *outputs = (relabelled(side, relabel) for side in sides)
        chosen = np.array(list(map(selection, right)), np.bool_)
        for own, output in zip(parts, outputs, strict=True):
            own.append(evaluate(right, output, before=before))
            for score in own[-1].values():
                counts = score.counts[chosen]
                score.counts = counts.astype(np.int32) if len(systems) > 1 else counts.sum(axis=0, keepdims=True)
    selection.check()
    return [
        {name: Score(np.concatenate([part[name].counts for part in own]), own[0][name].has_aligned) for name in METRICS}
        for own in parts
    ]


def stretches(files: Sequence[Iterable[Sentence]]) -> Iterator[tuple[int, list[list[Sentence]]]]:
    """The characters so far, and each file's next sentences. They end where a sentence ends in all files.

    No multiword token follows there, since its words can be aligned with those before it.
    """
    sides = [_Side(file) for file in files]
    before = 0
    while any(side.following for side in sides):
        checked = _STRETCH
        while open_sides := [side for side in sides if side.following]:
            (behind := min(open_sides, key=lambda side: side.length)).take()
            if behind.length >= _STRETCH and all(side.length == behind.length and side.can_cut for side in sides):
                break
            if behind.length > 2 * checked:  # texts that differ may never meet again
                checked = behind.length
                for side in sides[1:]:
                    _check_so_far(sides[0], side, before)
        yield before, [side.sentences for side in sides]
        before += sides[0].length
        for side in sides:
            side.sentences, side.length = [], 0


class _Side:
    def __init__(self, file: Iterable[Sentence]) -> None:
        self._rest = iter(file)
        self.following = next(self._rest, None)
        self.sentences: list[Sentence] = []
        self.length = 0  # of their text

    def take(self) -> None:
        assert self.following
        self.sentences.append(self.following)
        self.length += len(spelling(self.following))
        self.following = next(self._rest, None)

    @property
    def can_cut(self) -> bool:
        return not (self.following and any(token.first == 1 for token in self.following.multiwords))


def _check_so_far(gold: _Side, system: _Side, before: int) -> None:
    shorter, longer = sorted((gold, system), key=lambda side: side.length)
    start, whole = ("".join(map(spelling, side.sentences)) for side in (shorter, longer))
    if not (whole.startswith(start[:-_CONTEXT]) and (shorter.following or start == whole)):
        align(Layout(gold.sentences), Layout(system.sentences), before)  # which says where they differ
