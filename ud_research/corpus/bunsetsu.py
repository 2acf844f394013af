"""Japanese bunsetsu, each a content word with what leans on it, derived from a UD tree."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from ud_research.corpus.sentence import Sentence, Word

_LEANS_LEFT = frozenset("aux case cop mark fixed punct compound dep advcl goeswith flat".split())
_LEANS_RIGHT = frozenset("compound nummod punct aux mark".split())


@dataclass
class Bunsetsu:
    """`head` is the id of the bunsetsu that this one depends on, or 0."""

    id: int
    text: str
    words: list[int]
    head: int
    deprel: str


def _is_joined(before: Word, word: Word) -> bool:
    """Whether two neighbours belong to one bunsetsu. XPOS is UniDic's, where the tree has it."""
    if (0 < (word.head or 0) < word.id and word.relation in _LEANS_LEFT) or word.xpos.startswith("接尾辞"):
        return True
    is_bare_stem = before.relation == "amod" and before.xpos.startswith("形状詞")  # as in 特別 + 番組
    return (before.head or 0) >= word.id and (before.relation in _LEANS_RIGHT or is_bare_stem)


def bunsetsu(sentence: Sentence) -> list[Bunsetsu]:
    words = sentence.words
    starts = [0, *(before.id for before, word in pairwise(words) if not _is_joined(before, word)), len(words)]
    groups = [words[first:end] for first, end in pairwise(starts)]
    group_of = {0: 0} | {word.id: number for number, group in enumerate(groups, 1) for word in group}

    def depth(word: Word) -> int:
        steps = 0
        while word.head:
            word, steps = words[word.head - 1], steps + 1
        return steps

    result = []
    for number, group in enumerate(groups, 1):
        top = min(group, key=depth)
        result.append(
            Bunsetsu(number, Sentence(group).text, [word.id for word in group], group_of[top.head or 0], top.deprel)
        )
    return result


def bunsetsu_record(sentence: Sentence) -> dict[str, Any]:
    return {
        "id": sentence.comment("sent_id"),
        "text": sentence.text,
        "bunsetsu": [vars(unit) for unit in bunsetsu(sentence)],
    }
