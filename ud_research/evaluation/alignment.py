"""Matching a system's words to the gold words through the characters they cover."""

import re
import unicodedata
from collections.abc import Sequence
from os.path import commonprefix

import numpy as np
from numpy.typing import NDArray

from ud_research.corpus.sentence import Sentence, Word
from ud_research.errors import InputError

_SPACES = re.compile("[ \u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")  # Unicode's category Zs


class Layout:
    """One file's units as spans of its text without spaces. A word has its token's span."""

    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self.sentences = sentences
        self.words: list[Word] = [word for sentence in sentences for word in sentence.words]
        self.sentence_offsets = np.cumsum([0, *map(len, sentences)])
        self.sentence_of = np.repeat(np.arange(len(sentences)), np.diff(self.sentence_offsets))
        self.in_multiword = np.zeros(len(self.words), np.bool_)
        opens_token = np.ones(len(self.words), np.bool_)
        forms = [word.form for word in self.words]
        for sentence, before in zip(sentences, self.sentence_offsets.tolist(), strict=False):
            for token in sentence.multiwords:
                first, end = before + token.first - 1, before + token.last
                forms[first:end] = [token.form] + [""] * (end - first - 1)
                self.in_multiword[first:end] = True
                opens_token[first + 1 : end] = False
        forms = _SPACES.sub("", "\t".join(forms)).split("\t") if forms else []
        self.text = "".join(forms)
        self.ends = np.cumsum(np.fromiter(map(len, forms), np.int64, len(forms)))
        token_offsets = np.append(0, self.ends[opens_token])
        self.starts = token_offsets[np.cumsum(opens_token) - 1]
        self.token_offsets: NDArray[np.int64] = token_offsets
        self.text_offsets: NDArray[np.int64] = np.append(0, self.ends)[self.sentence_offsets]

    def sentence_at(self, offsets: NDArray[np.int64]) -> NDArray[np.int64]:
        return np.minimum(np.searchsorted(self.text_offsets, offsets, side="right"), len(self.sentences)) - 1

    def forms(self, words: range) -> list[str]:
        """Forms as they are compared under multiword tokens."""
        return [
            (self.words[i].form if self.in_multiword[i] else self.text[self.starts[i] : self.ends[i]]).lower()
            for i in words
        ]

    def describe(self, offset: int) -> str:
        where = self.sentences[self.sentence_at(np.array([offset]))[0]].origin if self.sentences else ""
        after = self.text[offset : offset + 20] or "(end of text)"
        return f"{self.text[max(0, offset - 20) : offset]}>>>{after}" + (f"   (sentence at {where})" if where else "")


def spelling(sentence: Sentence) -> str:
    """Its part of the text without spaces."""
    return _SPACES.sub("", "".join([token.form for token in sentence.surface]))


def align(gold: Layout, system: Layout, before: int = 0) -> NDArray[np.int64]:
    """For each system word, the index of its gold word, or -1. `before` characters of the files precede these."""
    if gold.text != system.text:
        offset = len(commonprefix([gold.text, system.text]))
        near = {unicodedata.normalize("NFC", side.text[max(0, offset - 5) :][:80])[:20] for side in (gold, system)}
        only_accents = len(near) == 1
        how = "in Unicode normalisation: convert both to NFC" if only_accents else "spaces aside"
        raise InputError(
            f"The gold and system texts differ from character {before + offset + 1} on ({how}):\n"
            f"  gold:   {gold.describe(offset)}\n  system: {system.describe(offset)}"
        )
    golds, systems = (
        list(zip(side.starts.tolist(), side.ends.tolist(), side.in_multiword.tolist(), strict=True))
        for side in (gold, system)
    )
    matches = [-1] * len(systems)
    g = s = 0
    while g < len(golds) and s < len(systems):
        if golds[g][2] or systems[s][2]:
            gold_range, system_range = _multiword_stretch(golds, systems, g, s)
            for i, j in _common_subsequence(gold.forms(gold_range), system.forms(system_range)):
                matches[system_range[j]] = gold_range[i]
            g, s = gold_range.stop, system_range.stop
        elif golds[g] == systems[s]:
            matches[s] = g
            g, s = g + 1, s + 1
        elif golds[g][0] <= systems[s][0]:
            g += 1
        else:
            s += 1
    return np.array(matches, np.int64)


Span = tuple[int, int, bool]  # start, end, and whether the word is part of a multiword token


def _multiword_stretch(golds: list[Span], systems: list[Span], g: int, s: int) -> tuple[range, range]:
    """The words on both sides that lie under a chain of overlapping multiword tokens."""
    sides, at = (golds, systems), [g, s]
    leader = 0 if golds[g][2] else 1
    start, limit, _ = sides[leader][at[leader]]
    other = sides[1 - leader][at[1 - leader]]
    if not other[2] and other[0] < start:
        at[1 - leader] += 1
    first = at.copy()
    while True:
        waiting = {side: sides[side][at[side]] for side in (0, 1) if at[side] < len(sides[side])}
        if not any(start < limit if multiword else end <= limit for start, end, multiword in waiting.values()):
            return range(first[0], at[0]), range(first[1], at[1])
        side = min(waiting, key=lambda side: waiting[side][0])
        if waiting[side][2]:
            limit = max(limit, waiting[side][1])
        at[side] += 1


def _common_subsequence(left: list[str], right: list[str]) -> list[tuple[int, int]]:
    if left == right:
        return [(i, i) for i in range(len(left))]
    longest = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            longest[i][j] = (
                longest[i + 1][j + 1] + 1 if left[i] == right[j] else max(longest[i + 1][j], longest[i][j + 1])
            )
    pairs = []
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] == right[j]:
            pairs.append((i, j))
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1
    return pairs
