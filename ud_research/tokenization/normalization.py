"""The text as the model reads it, with a way back to the text as given.

In the normalized text, accents are composed, variant characters are mapped, each run of whitespace is one
space, and variation selectors, soft hyphens, direction marks and zero-width spaces are part of the
character before them, or after a space of the next one. A ligature is its letters. A line break is a space or
nothing at all, so that hard-wrapped text reads like unwrapped text.
"""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import regex
from numpy.typing import NDArray

from ud_research.tokenization.line_breaks import DOUBTFUL, HYPHENATES, JOINS, UNSPACED, WRAPS, read_breaks
from ud_research.tokenization.plain_forms import TWO_PART_SIGNS, TWO_PARTS, in_one_part, plain_form
from ud_research.tokenization.variants import WIDE_STOP

# Between passages stand enough separators that no character n-gram reaches from one to the next.
MARGIN = 3
SEPARATOR = "\n"

_LEARNT, _SPACE, _NEWLINE, _EXTENDS, _JOINS, _INVISIBLE, _UNSPACED, _SEVERAL = (1 << bit for bit in range(8))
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
HAN, HIRAGANA, KATAKANA, UPPER, LOWER, LETTER, NUMBER, COMBINING, PUNCTUATION, SYMBOL, BLANK, OTHER = range(1, 13)
_COMPOSABLE = regex.compile(r"\S[\p{M}\p{GCB=V}\p{GCB=T}]+")
_INNER_STOP = regex.compile(rf"{WIDE_STOP}(?<=[\d\p{{Latin}}].)(?=[\d\p{{Latin}}])")
_FLAG_HALVES = (0x1F1E6, 0x1F1FF)  # regional indicators


def code_points(text: str) -> NDArray[np.int64]:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), np.uint32).astype(np.int64)


def string_of(codes: NDArray[np.int64]) -> str:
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
    line_ends: NDArray[np.int8]  # how the line break after this character was read; JOINS if there is none

    def passages(self) -> list[str]:
        return [self.text[start:end] for start, end in self.spans.tolist()]

    def only(self, kept: NDArray[np.int64]) -> "NormalizedText":
        """The same source with just these characters."""
        names = ("codes", "classes", "source_starts", "source_ends", "visible", "can_end", "line_ends")
        arrays = [getattr(self, name)[kept] for name in names]
        return NormalizedText(
            self.source, self.source_offsets, string_of(self.codes[kept]), np.searchsorted(kept, self.spans), *arrays
        )


class Normalizer:
    """Normalizes text, given the character map. It learns each code point when it first meets it.

    The `known` words decide whether a hyphen at the end of a line belongs to its word.
    """

    def __init__(self, character_map: Mapping[str, str], known: Collection[str] = ()) -> None:
        self.character_map, self._known = character_map, known
        self._several: dict[int, str] = {}  # the characters that are read as more than one
        self._flags = np.zeros(0x110000, np.int16)
        self._classes = np.zeros(0x110000, np.int8)
        self._folded = np.zeros(0x110000, np.int32)

    def __call__(
        self, passages: Sequence[str], spaces_are_breaks: bool = False, spaces_at: Collection[int] = ()
    ) -> NormalizedText:
        """With `spaces_are_breaks`, spaces vanish from scripts that are written without them.

        A doubtful line break is nothing, unless `spaces_at` has its offset in the source.
        """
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
        inner = ~_any_between(is_margin, run_starts, run_ends)
        run_starts, run_ends = run_starts[inner], run_ends[inner]
        base = np.maximum.accumulate(np.where(absorbed, 0, np.arange(len(source))))
        readings, line_ends = np.full(len(run_starts), WRAPS), np.zeros(len(source), np.int8)
        if spaces_are_breaks:
            readings[(flags[base[run_starts - 1]] | flags[run_ends]) & _UNSPACED > 0] = JOINS
        elif (is_break := _any_between(flags & _NEWLINE > 0, run_starts, run_ends)).any():
            readings[is_break] = self._read_breaks(source, offsets, run_starts[is_break], run_ends[is_break])
            readings[(readings == DOUBTFUL) & np.isin(run_starts, list(spaces_at))] = WRAPS
            absorbed[run_starts[readings == HYPHENATES] - 1] = True
            line_ends[base[run_starts[is_break] - 1]] = readings[is_break]
        keep = (~blank & ~absorbed) | is_margin
        keep[run_starts[readings >= WRAPS]] = True

        starts = np.flatnonzero(keep)
        whole = np.append(np.flatnonzero(~absorbed), len(source))
        kept = np.where(is_margin, ord(SEPARATOR), self._folded[codes])[starts].astype(np.int64)
        flags = flags[starts]
        is_half = (kept >= _FLAG_HALVES[0]) & (kept <= _FLAG_HALVES[1])
        glued = (flags[1:] & _EXTENDS > 0) | (flags[:-1] & _JOINS > 0) | (is_half[1:] & is_half[:-1])
        ends = whole[np.searchsorted(whole, starts, side="right")]
        glued &= (flags[1:] & _SPACE == 0) & (starts[1:] == ends[:-1])
        classes, can_end, line_ends = self._classes[codes[starts]], np.append(~glued, True), line_ends[starts]
        if len(places := np.flatnonzero(flags & _SEVERAL)):
            spelt = [self._several[code] for code in codes[starts[places]].tolist()]
            counts = np.ones(len(starts), np.int64)
            counts[places] = list(map(len, spelt))
            own = np.repeat(np.arange(len(starts)), counts)
            kept, classes, starts, ends, flags = kept[own], classes[own], starts[own], ends[own], flags[own]
            kept[counts[own] > 1] = code_points("".join(spelt))
            is_last = np.diff(own, append=len(counts)) > 0
            can_end, line_ends = can_end[own] & is_last, line_ends[own] * is_last
        return NormalizedText(
            source=source,
            source_offsets=offsets[:-1],
            text=string_of(kept),
            spans=np.searchsorted(starts, np.stack([offsets[:-1], offsets[1:] - MARGIN], axis=1)),
            codes=kept,
            classes=classes.astype(np.int64),
            source_starts=starts,
            source_ends=ends,
            visible=flags & _SPACE == 0,
            can_end=can_end,
            line_ends=line_ends,
        )

    def _read_breaks(
        self, source: str, offsets: NDArray[np.int64], starts: NDArray[np.int64], ends: NDArray[np.int64]
    ) -> list[int]:
        """`starts` and `ends` are those of the whitespace around each line break within a passage."""
        readings, firsts = [], np.searchsorted(starts, offsets)
        for passage in np.flatnonzero(np.diff(firsts)).tolist():
            own = slice(firsts[passage], firsts[passage + 1])
            # Each line keeps the spaces beside its breaks.
            spans = zip(
                [offsets[passage], *ends[own].tolist()], [*starts[own].tolist(), offsets[passage + 1]], strict=True
            )
            lines = [
                source[start - (source[start - 1] == " ") : end + (source[end : end + 1] == " ")]
                for start, end in spans
            ]
            readings += read_breaks(lines, self._known)
        return readings

    def _learn(self, codes: NDArray[np.int64]) -> None:
        for code in set(codes[self._flags[codes] == 0].tolist()):
            character = chr(code)
            if character.isspace():
                folded = " "
            elif unicodedata.category(character) == "Cs" or character == "\0":  # tokenizers refuse these
                folded = "\ufffd"
            else:
                folded = "".join(self.character_map.get(plain, plain) for plain in plain_form(character))
            if len(folded) > 1:
                self._several[code] = folded
            self._folded[code], self._classes[code] = ord(folded[0]), _class_of(folded)
            # Last, since other threads take it to mean "learnt".
            self._flags[code] = _flags_of(character) | _SEVERAL * (len(folded) > 1)


def _class_of(character: str) -> int:
    match = _CLASSES.match(character)
    assert match and match.lastindex
    return match.lastindex


def _flags_of(character: str) -> int:
    flags = sum(flag for flag, pattern in _FLAGS.items() if pattern.match(character))
    return flags | _SPACE * character.isspace() | _LEARNT


def _compose(source: str) -> tuple[NDArray[np.int64], NDArray[np.bool_]]:
    """Code points with accents and letters of two parts composed in place, and the positions that this leaves over."""
    codes = code_points(source)
    absorbed = np.zeros(len(codes), np.bool_)
    changes = []
    if not unicodedata.is_normalized("NFC", source):
        changes += [(match.span(), unicodedata.normalize("NFC", match[0])) for match in _COMPOSABLE.finditer(source)]
    if any(sign in source for sign in TWO_PART_SIGNS):
        changes += [(match.span(), in_one_part(match[0])) for match in TWO_PARTS.finditer(source)]
    for (start, end), composed in changes:
        if composed != source[start:end] and (middle := start + len(composed)) <= end:
            codes[start:middle] = code_points(composed)
            absorbed[start:middle], absorbed[middle:end] = False, True
    return codes, absorbed


def _any_between(marks: NDArray[np.bool_], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.bool_]:
    total = np.cumsum(marks)
    return total[ends - 1] > total[starts - 1]
