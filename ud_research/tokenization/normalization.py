"""The text as the model reads it, with a way back to the text as given.

In the normalized text, accents are composed, variant characters are mapped, each run of whitespace is one
space, and variation selectors, soft hyphens, direction marks and zero-width spaces are part of the
character before them, or after a space of the next one. A line break inside text of a script that is
written without spaces, or after the hyphen within a word, is nothing at all, so hard-wrapped text
reads like unwrapped text.
"""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from ud_research.tokenization.variants import WIDE_STOP

# Between passages stand enough separators that no character n-gram reaches from one to the next.
MARGIN = 3
SEPARATOR = "\n"

_LEARNT, _SPACE, _NEWLINE, _EXTENDS, _JOINS, _INVISIBLE, _UNSPACED = (1 << bit for bit in range(7))
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Line_Break=SA}\p{Tibetan}\u3001-\u303f\u30fb\u30fc\uff01-\uff9f]"
_FLAGS = {
    _NEWLINE: regex.compile(r"[\n\r]"),
    _EXTENDS: regex.compile(r"[\p{M}\p{GCB=Extend}\p{GCB=V}\p{GCB=T}\u200d]"),
    _JOINS: regex.compile(r"\u200d"),
    _INVISIBLE: regex.compile(r"[\p{Variation_Selector}\p{Bidi_Control}\u00ad\u200b\u2060\ufeff]"),
    _UNSPACED: regex.compile(UNSPACED),
}
# A feature for the boundary head.
_CLASSES = regex.compile(
    r"(\p{Han})|(\p{Hiragana})|([\p{Katakana}ー])|(\p{Lu})|(\p{Ll})|(\p{L})|(\p{N})|(\p{M})|(\p{P})|(\p{S})|(\s)|(.)",
    regex.DOTALL,
)
_COMPOSABLE = regex.compile(r"\S[\p{M}\p{GCB=V}\p{GCB=T}]+")
# A line break after the hyphen within a word, or within a number in text without spaces.
_WITHIN_WORD = regex.compile(
    rf"(?<=[\p{{L}}\p{{M}}\p{{N}}][-\u00ad])\r?\n(?=[\p{{L}}\p{{N}}])"
    rf"|(?<={UNSPACED}\d{{1,20}})\r?\n(?=\d)|(?<=\d)\r?\n(?=\d{{1,20}}{UNSPACED})"
)
_INNER_STOP = regex.compile(rf"{WIDE_STOP}(?<=[\d\p{{Latin}}].)(?=[\d\p{{Latin}}])")
_FLAG_HALVES = (0x1F1E6, 0x1F1FF)  # regional indicators


def code_points(text: str) -> NDArray[np.int64]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.int64)


def _string(codes: NDArray[np.int64]) -> str:
    return codes.astype(np.uint32).tobytes().decode("utf-32-le")


@dataclass
class NormalizedText:
    """Several passages in one string. The arrays have one entry for each character of `text`."""

    source: str  # the passages as given, with margins
    source_offsets: NDArray[np.int64]  # [passage]: where each starts in `source`
    text: str
    spans: NDArray[np.int64]  # [passage, 2]: where each starts and ends in `text`
    codes: NDArray[np.int64]
    classes: NDArray[np.int64]
    source_starts: NDArray[np.int64]  # offsets in `source`
    source_ends: NDArray[np.int64]
    visible: NDArray[np.bool_]  # not whitespace
    can_end: NDArray[np.bool_]  # a token may end here without parting a mark from its base

    def passages(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans.tolist()]

    def only(self, kept: NDArray[np.int64]) -> "NormalizedText":
        """The same source with just these characters."""
        names = ("codes", "classes", "source_starts", "source_ends", "visible", "can_end")
        arrays = [getattr(self, name)[kept] for name in names]
        return NormalizedText(
            self.source, self.source_offsets, _string(self.codes[kept]), np.searchsorted(kept, self.spans), *arrays
        )


class Normalizer:
    """Normalizes text, given the character map. It learns each code point when it first meets it."""

    def __init__(self, character_map: Mapping[str, str]) -> None:
        self.character_map = character_map
        self._flags = np.zeros(0x110000, np.int16)
        self._classes = np.zeros(0x110000, np.int8)
        self._folded = np.zeros(0x110000, np.int32)

    def __call__(self, passages: Sequence[str], spaces_are_breaks: bool = False) -> NormalizedText:
        """With `spaces_are_breaks`, spaces too vanish from scripts that are written without them."""
        margin = SEPARATOR * MARGIN
        source = margin + margin.join(passages) + margin
        offsets = np.cumsum([MARGIN, *(len(passage) + MARGIN for passage in passages)])
        is_margin = np.zeros(len(source), np.bool_)
        is_margin[(offsets[:, None] - 1 - np.arange(MARGIN)).ravel()] = True

        codes, absorbed = _compose(source)
        if self.character_map.get(WIDE_STOP) == "。":  # but a decimal point ends no sentence
            codes[[match.start() for match in _INNER_STOP.finditer(source)]] = ord(".")
        self._learn(codes)
        flags = self._flags[codes]
        blank, invisible = flags & _SPACE > 0, flags & _INVISIBLE > 0
        absorbed[1:] |= invisible[1:] & ~blank[:-1]
        if len(leading := np.flatnonzero(invisible & ~absorbed)):  # each is read as the character that follows it
            shown = np.flatnonzero(~invisible)
            following = shown[np.searchsorted(shown, leading)]
            leading, following = leading[~blank[following]], following[~blank[following]]
            codes[leading], flags[leading], absorbed[following] = codes[following], flags[following], True

        # The source starts and ends with blanks, so the runs of blanks lie between these changes.
        changes = np.flatnonzero(blank[1:] != blank[:-1]) + 1
        run_starts, run_ends = changes[1:-1:2], changes[2::2]
        is_break = spaces_are_breaks | _any_between(flags & _NEWLINE > 0, run_starts, run_ends)
        base = np.maximum.accumulate(np.where(absorbed, 0, np.arange(len(source))))
        unspaced = (flags[base[run_starts - 1]] | flags[run_ends]) & _UNSPACED > 0
        wrapped = np.isin(run_starts, [at for at in run_starts[is_break].tolist() if _WITHIN_WORD.match(source, at)])
        keep = (~blank & ~absorbed) | is_margin
        keep[run_starts[~(is_break & unspaced) & ~wrapped & ~_any_between(is_margin, run_starts, run_ends)]] = True

        starts = np.flatnonzero(keep)
        whole = np.append(np.flatnonzero(~absorbed), len(source))
        kept = np.where(is_margin, ord(SEPARATOR), self._folded[codes])[starts].astype(np.int64)
        flags = flags[starts]
        is_half = (kept >= _FLAG_HALVES[0]) & (kept <= _FLAG_HALVES[1])
        glued = (flags[1:] & _EXTENDS > 0) | (flags[:-1] & _JOINS > 0) | (is_half[1:] & is_half[:-1])
        ends = whole[np.searchsorted(whole, starts, side="right")]
        glued &= (flags[1:] & _SPACE == 0) & (starts[1:] == ends[:-1])
        return NormalizedText(
            source=source,
            source_offsets=offsets[:-1],
            text=_string(kept),
            spans=np.searchsorted(starts, np.stack([offsets[:-1], offsets[1:] - MARGIN], axis=1)),
            codes=kept,
            classes=self._classes[codes[starts]].astype(np.int64),
            source_starts=starts,
            source_ends=ends,
            visible=flags & _SPACE == 0,
            can_end=np.append(~glued, True),
        )

    def _learn(self, codes: NDArray[np.int64]) -> None:
        for code in set(codes[self._flags[codes] == 0].tolist()):
            character = chr(code)
            composed = unicodedata.normalize("NFC", character)
            if character.isspace():
                folded = " "
            elif unicodedata.category(character) == "Cs" or character == "\0":  # tokenizers refuse these
                folded = "\ufffd"
            else:
                folded = composed if len(composed) == 1 else character
                folded = self.character_map.get(folded, folded)
            self._folded[code], self._classes[code] = ord(folded), _class_of(folded)
            self._flags[code] = _flags_of(character)  # last, since other threads take it to mean "learnt"


def _class_of(character: str) -> int:
    match = _CLASSES.match(character)
    assert match and match.lastindex
    return match.lastindex


def _flags_of(character: str) -> int:
    flags = sum(flag for flag, pattern in _FLAGS.items() if pattern.match(character))
    return flags | _SPACE * character.isspace() | _LEARNT


def _compose(source: str) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Code points with accents composed in place, and the positions that this leaves over."""
    codes = code_points(source)
    absorbed = np.zeros(len(codes), np.bool_)
    if not unicodedata.is_normalized("NFC", source):
        for match in _COMPOSABLE.finditer(source):
            composed = unicodedata.normalize("NFC", match[0])
            if composed != match[0] and len(composed) <= len(match[0]):
                middle = match.start() + len(composed)
                codes[match.start() : middle] = code_points(composed)
                absorbed[middle : match.end()] = True
    return codes, absorbed


def _any_between(marks: NDArray[np.bool_], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.bool_]:
    total = np.cumsum(marks)
    return total[ends - 1] > total[starts - 1]
