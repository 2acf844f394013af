"""Edits of single characters, which together turn a form into its lemma wherever the two differ."""

import unicodedata
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple


class CharacterEdit(NamedTuple):
    """Write `before`, the first `kept` parts of the character, and `after`.

    The parts are those of Unicode's canonical decomposition: a letter and its accents, or the jamo of a syllable.
    """

    before: str
    kept: int | None  # None for all
    after: str


COPY, DELETE = CharacterEdit("", None, ""), CharacterEdit("", 0, "")


def apply_edits(form: str, edits: Iterable[CharacterEdit]) -> str:
    pairs = zip(form, edits, strict=True)
    parts = (before + unicodedata.normalize("NFD", old)[:kept] + after for old, (before, kept, after) in pairs)
    return unicodedata.normalize("NFC", "".join(parts)).strip()


@lru_cache(maxsize=1 << 18)
def character_edits(form: str, lemma: str) -> list[CharacterEdit]:
    """One for each character of `form`. What is inserted goes with the next character, if there is one."""
    edits, stem = [COPY] * len(form), len(commonprefix([form, lemma]))
    for kind, first, end, start, stop in SequenceMatcher(None, form[stem:], lemma[stem:], False).get_opcodes():
        first, end, new = stem + first, stem + end, lemma[stem + start : stem + stop]
        if kind == "insert" and first < len(form):
            edits[first] = CharacterEdit(new, None, "")
        elif kind == "insert":
            edits[-1] = edits[-1]._replace(after=new)
        elif kind != "equal":
            edits[first:end] = [_replacement(form[first], new), *[DELETE] * (end - first - 1)]
    return edits


def _replacement(old: str, new: str) -> CharacterEdit:
    """It keeps as much as it can, so that it serves other characters too."""
    parts, text = (unicodedata.normalize("NFD", own) for own in (old, new))
    for kept in range(len(parts), 0, -1):
        before, found, after = text.partition(parts[:kept])
        if found:
            return CharacterEdit(before, None if kept == len(parts) else kept, after)
    return CharacterEdit("", 0, text)
