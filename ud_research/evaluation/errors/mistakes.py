"""What a system made of each gold word, and counts of its errors by kind."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import compress
from typing import Any, NamedTuple, TypedDict

import numpy as np

from ud_research.corpus.selection import matches
from ud_research.corpus.sentence import Sentence, Word
from ud_research.evaluation.alignment import Layout, align

_FARTHEST = 10
DISTANCES = ("root", *map(str, range(1, _FARTHEST)), f"{_FARTHEST}+")
NO_WORD = "(no word)"


class Verdict(NamedTuple):
    gold: Word
    system: Word | None  # None where the words were cut otherwise
    head_is_right: bool

    @property
    def wrong(self) -> frozenset[str]:
        """The columns that differ, of those that the gold word has. Subtypes do not count."""
        gold, system = self.gold, self.system
        if system is None:
            return frozenset({"form"})
        differs = {
            "upos": gold.upos not in ("_", system.upos),
            "head": gold.head is not None and not self.head_is_right,
            "deprel": gold.deprel != "_" and gold.relation != system.relation,
        }
        return frozenset(column for column in differs if differs[column])


class Mistakes(TypedDict):
    """JSON values. The rates are lists of words, wrong heads, and wrong heads or relations."""

    distance: dict[str, list[int]]
    relation: dict[str, list[int]]
    predicted: dict[str, int]  # how often the system used each relation
    upos: dict[str, dict[str, int]]  # by gold label, then by predicted label
    deprel: dict[str, dict[str, int]]


def verdicts(gold: Layout, system: Layout) -> list[Verdict]:
    """One for each gold word, by the alignment that the metrics use."""

    def head(side: Layout, index: int) -> int:
        return int(side.sentence_offsets[side.sentence_of[index]]) + (side.words[index].head or 0) - 1

    result = [Verdict(word, None, False) for word in gold.words]
    partners = align(gold, system).tolist()
    for index, match in enumerate(partners):
        if match >= 0:
            wanted, found = gold.words[match], system.words[index]
            if wanted.head and found.head:
                result[match] = Verdict(wanted, found, partners[head(system, index)] == head(gold, match))
            else:
                result[match] = Verdict(wanted, found, wanted.head == found.head == 0)
    return result


def count_mistakes(gold: Sequence[Sentence], system: Sequence[Sentence], selector: str | None = None) -> Mistakes:
    """Over gold words. One that the system did not find is wrong in everything."""
    by_distance, by_relation = (defaultdict[str, list[int]](lambda: [0, 0, 0]) for _ in range(2))
    tags, relations = (defaultdict[str, Counter[str]](Counter) for _ in range(2))
    sides, chosen = (Layout(gold), Layout(system)), np.array(matches(gold, selector))
    system_words = compress(sides[1].words, chosen[sides[0].sentence_at(sides[1].starts)])
    for verdict in compress(verdicts(*sides), chosen[sides[0].sentence_of]):
        wanted, found, head_is_right = verdict
        if wanted.upos != "_":
            tags[wanted.upos][found.upos if found else NO_WORD] += 1
        if wanted.head is None:
            continue
        if wanted.deprel != "_":
            relations[wanted.relation][found.relation if found else NO_WORD] += 1
        distance = DISTANCES[wanted.head and min(abs(wanted.head - wanted.id), _FARTHEST)]
        for counts in (by_distance[distance], by_relation[wanted.relation]):
            counts[0] += 1
            counts[1] += not head_is_right
            counts[2] += not head_is_right or "deprel" in verdict.wrong
    mistakes = Mistakes(
        distance=by_distance,
        relation=by_relation,
        predicted=dict(Counter(word.relation for word in system_words if word.head is not None)),
        upos={label: dict(counts) for label, counts in tags.items()},
        deprel={label: dict(counts) for label, counts in relations.items()},
    )
    return _in_order(mistakes)


def summed(parts: Sequence[Mistakes]) -> Mistakes:
    """Those of several sets of sentences, as one."""

    def total(values: Sequence[Any]) -> Any:
        if isinstance(values[0], dict):
            keys = dict.fromkeys(key for own in values for key in own)
            return {key: total([own[key] for own in values if key in own]) for key in keys}
        return np.sum(values, axis=0).tolist()

    return _in_order(total(parts))


def _in_order(mistakes: Mistakes) -> Mistakes:
    mistakes["distance"] = {name: mistakes["distance"][name] for name in DISTANCES if name in mistakes["distance"]}
    mistakes["relation"] = dict(sorted(mistakes["relation"].items(), key=lambda item: (-item[1][0], item[0])))
    return mistakes
