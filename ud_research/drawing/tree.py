"""What is drawn, and where its words and arcs go."""

import re
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from ud_research.corpus.sentence import Sentence

FORM_SIZE, LABEL_SIZE = 16, 11
_GAP = 18
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")


class Tree(NamedTuple):
    sentence: Sentence
    title: str = ""
    marks: Mapping[int, frozenset[str]] = {}  # by word: which of form, upos, head and deprel to point out

    def is_marked(self, word: int, column: str) -> bool:
        return column in self.marks.get(word, ())

    @property
    def is_right_to_left(self) -> bool:
        """By most of its letters, since a Hebrew sentence may well open with a Latin name."""
        kinds = [unicodedata.bidirectional(character) for word in self.sentence for character in word.form]
        return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def titled(sentence: Sentence) -> Tree:
    return Tree(sentence, sentence.comment("sent_id") or "")


def printable(text: str) -> str:
    """Control characters would act on a terminal, and XML and TeX refuse them."""
    return _UNPRINTABLE.sub("\ufffd", text)


@lru_cache(maxsize=4096)
def text_width(text: str, size: int) -> float:
    """A generous guess, since only the viewer knows its fonts."""

    def share(character: str) -> float:
        if unicodedata.category(character) in ("Mn", "Cf"):
            return 0
        if unicodedata.east_asian_width(character) in "WF" or character in "mwMW@%—…":
            return 1
        return 0.64 if character.isascii() and not character.isupper() else 0.76

    return size * sum(map(share, text))


class Places(NamedTuple):
    """In the unit of the font sizes."""

    centres: list[float]  # of each word
    width: float
    levels: dict[int, int]  # of each word's arc, from 1. The root's is the highest.
    shifts: dict[int, int]  # of each arc's label from its middle, to keep clear of arcs that cross it


def places(sentence: Sentence) -> Places:
    """An arc lies above all shorter ones that it touches, and is at least as long as its label."""
    arcs = sorted((abs(w.id - w.head), min(w.id, w.head), max(w.id, w.head), w.id) for w in sentence if w.head)
    heights = [0] * (len(sentence) + 1)  # of the highest arc over the gap after each word
    levels, ending_at = {}, dict[int, list[tuple[int, float]]]()
    for _, left, right, number in arcs:
        levels[number] = max(heights[left:right], default=0) + 1
        heights[left:right] = [levels[number]] * (right - left)
        if left < right:
            ending_at.setdefault(right, []).append((left, text_width(sentence.words[number - 1].deprel, LABEL_SIZE)))
    levels |= {word.id: max(heights) + 1 for word in sentence if word.head == 0}

    widths = [max(text_width(w.form, FORM_SIZE), text_width(w.upos, LABEL_SIZE)) for w in sentence]
    centres = [0.0]
    for number, (before, own) in enumerate(pairwise([0.0, *widths]), 1):
        under_labels = (centres[left] + label for left, label in ending_at.get(number, ()))
        centres.append(max([centres[-1] + (before + own) / 2, *under_labels]) + _GAP)

    tallest = [0] * len(centres)  # of the lines that rise from each word
    for word in sentence:
        for end in (word.id, word.head) if word.head is not None else ():
            tallest[end] = max(tallest[end], levels[word.id])
    shifts = {}
    for _, left, right, number in arcs:
        posts = [centres[left], *(centres[i] for i in range(left + 1, right) if tallest[i] > levels[number])]
        start, stop = max(pairwise([*posts, centres[right]]), key=lambda pair: pair[1] - pair[0])
        shifts[number] = round((start + stop - centres[left] - centres[right]) / 2)
    return Places(centres[1:], centres[-1] + widths[-1] / 2 + _GAP, levels, shifts)
