"""Where a sentence must start and where it cannot, and what the lines of a text say of it."""

import re
import unicodedata
from collections.abc import Iterator

import numpy as np
import regex
from numpy.typing import NDArray

from ud_research.inference.constraints.abbreviations import SHORT, is_abbreviation, is_capitalized
from ud_research.inputs.conventions import Conventions
from ud_research.inputs.words import YES, Words
from ud_research.tokenization.line_breaks import ENDS_SHORT_LINE, ITEM_MARKER, OPENS_ITEM
from ud_research.tokenization.normalization import HIRAGANA, LOWER, PUNCTUATION, SYMBOL, UPPER, NormalizedText

AFTER_STOP = "start after a stop"  # the one constraint that asks for a start
IN_LOWER_CASE, UNMARKED_LOWER_CASE = "start in lower case", "start in lower case without a stop"
_AFTER_SHORT_LINE = 14.0  # log odds added to a sentence start
_STOPS, _COMMAS = ".!?…。！？؟।", ",，、،"
_IS_STOP = np.zeros(0x110000, np.bool_)
_IS_STOP[list(map(ord, _STOPS))] = True
_TRAILING = regex.compile(r"[\p{Terminal_Punctuation}…\p{Emoji_Presentation}☀-➿]")
_OPENING = regex.compile(r"[\p{Ps}¿¡]")
_CLOSING = regex.compile(r"\p{Pe}")
_QUOTE = regex.compile(r"[\"'\p{Pi}\p{Pf}]")
_MARKS = regex.compile(r"(?!.*([^.!?…])\1\1)[^\p{L}\p{N}]+")  # but a rule, such as ***, can stand alone
_ASIDE = re.compile(r"[(（][^()（）\n]{1,150}[)）]")


def item_starts(normalized: NormalizedText, words: Words) -> NDArray[np.bool_]:
    """The words that open an item of a list."""
    return np.append(False, normalized.line_ends[words.last[:-1]] == OPENS_ITEM) & words.opens_token


def add_line_evidence(odds: NDArray[np.float32], normalized: NormalizedText, words: Words) -> None:
    odds[1:][normalized.line_ends[words.last[:-1]] == ENDS_SHORT_LINE] += _AFTER_SHORT_LINE


def _in_item_markers(normalized: NormalizedText, words: Words) -> list[int]:
    """The words after the first of an item's number or bullet, up to the first word of the item itself."""
    inside: list[int] = []
    starts = words.known_offsets
    for first, at, end in zip(starts.tolist(), words.first[starts[:-1]].tolist(), starts[1:].tolist(), strict=False):
        if marker := ITEM_MARKER.match(normalized.text, at):
            inside += range(first + 1, min(int(np.searchsorted(words.first, marker.end())) + 1, end))
    return inside


def constrain_starts(
    odds: NDArray[np.float32], normalized: NormalizedText, words: Words, conventions: Conventions, sure: float
) -> None:
    """Change each word's log odds of starting a sentence. Beyond ± `sure` they decide by themselves."""
    may_change = (odds[1:] > -sure) | _IS_STOP[normalized.codes[words.last[:-1]]]
    if (may_change & (words.opens_sentence[1:] != YES)).any():
        StartConstraints(normalized, words, conventions).apply(odds, sure)


class StartConstraints:
    """For the words of one batch."""

    def __init__(self, normalized: NormalizedText, words: Words, conventions: Conventions) -> None:
        self._normalized, self._words, self._conventions = normalized, words, conventions
        self._text, self._forms = normalized.text, words.forms
        self._classes = normalized.classes[words.first]
        ends = normalized.classes[words.last]
        opens_with_mark, ends_with_mark = ((own == PUNCTUATION) | (own == SYMBOL) for own in (self._classes, ends))
        self._is_beside_mark = opens_with_mark | np.append(False, ends_with_mark[:-1])
        self._is_mark = opens_with_mark
        for index in np.flatnonzero(opens_with_mark & (words.last > words.first)).tolist():
            self._is_mark[index] = bool(_MARKS.fullmatch(self._forms[index]))
        self._is_sure = np.append(words.opens_sentence == YES, True)
        self._follows_stop = np.append(False, (_IS_STOP[normalized.codes[words.last]] & self._is_mark)[:-1])

    def apply(self, odds: NDArray[np.float32], sure: float) -> None:
        words, contradicted = self._words, self._conventions.exceptions
        if AFTER_STOP not in contradicted:
            odds[[first for first, _ in self.after_stops((odds <= sure) & words.opens_token)]] = sure + 1
        odds[_in_item_markers(self._normalized, words)] = -np.inf
        for name, ruled_out in self.closed_stretches().items():
            if name not in contradicted:
                odds[ruled_out] = -np.inf
        is_likely = (odds > -sure) & ~self._is_sure[:-1]
        last = -1
        for index in np.flatnonzero(is_likely & self._may_object(odds > -sure)).tolist():
            if index > last:
                first, last = self._run_around(index)
                self._settle(odds, first, last)

    def _may_object(self, is_likely: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """False for the usual starts, which saves most of the time: after a lone stop, or at a capital after a word."""
        is_upper, is_mark = self._classes == UPPER, self._is_mark
        may_object = self._is_beside_mark | (self._classes == LOWER)
        may_object[1:] |= is_upper[1:] & is_upper[:-1]
        if "abbreviation" not in self._conventions.exceptions:  # so a stop that stands apart ends none
            may_object[2:] &= ~(self._follows_stop[2:] & is_upper[2:] & ~is_likely[1:-1] & ~is_mark[:-2])
        return may_object

    def _run_around(self, index: int) -> tuple[int, int]:
        """The first of the marks beside this word's start, and the word after the last."""
        first = last = index
        while not self._is_sure[first] and self._is_mark[first - 1]:
            first -= 1
        while not self._is_sure[last] and self._is_mark[last]:
            last += 1
        return first, last

    def _settle(self, odds: NDArray[np.float32], first: int, last: int) -> None:
        """Leave one start at most in a run of marks, so that they are never a sentence beside another."""
        own = dict(enumerate(odds[first : last + 1].tolist(), first))
        places = [at for at, value in own.items() if value > -np.inf]
        odds[first + self._is_sure[first] : last + 1 - self._is_sure[last]] = -np.inf
        if self._is_sure[first] or self._is_sure[last]:
            return
        for at in sorted(places, key=own.__getitem__, reverse=True):
            if self._allows(at):
                # A word in lower case or hiragana after a quotation may well go on with its sentence.
                odds[at] = own[at] if self._classes[last] in (LOWER, HIRAGANA) else max(own.values())
                return

    def _allows(self, index: int) -> bool:
        return all(name in self._conventions.exceptions for name in self.objections(index))

    def after_stops(self, among: NDArray[np.bool_]) -> Iterator[tuple[int, int]]:
        """Each word after a stop, and the next that is no mark, if that is capitalized and no name."""
        last = -1
        for index in np.flatnonzero(self._follows_stop & among & ~self._is_sure[:-1]).tolist():
            if index > last:
                _, last = self._run_around(index)
            if self._is_sure[last] or not self._forms[last].istitle():
                continue
            before, opener = self._forms[index - 2], self._forms[last]
            if self._forms[index - 1] != "." or len(before) > SHORT:
                is_start = self._conventions.is_common_word(opener) or opener in self._conventions.usual_openers
            else:  # the stop may be that of an abbreviation or an ordinal number
                is_start = self._conventions.is_common_word(opener) and len(before) > 1 + before.isdigit()
            if is_start:
                yield index, last

    def closed_stretches(self) -> dict[str, NDArray[np.bool_]]:
        """The words that start no sentence: in a short aside within a sentence, and right after a letter or digit."""
        words, is_open = self._words, ~self._is_sure[:-1]
        in_brackets = np.zeros(len(is_open), np.bool_)
        for first, end in np.searchsorted(words.first, [m.span() for m in _ASIDE.finditer(self._text)]).tolist():
            stands_alone = self._is_sure[first] or self._follows_stop[first]
            in_brackets[first + 1 : end] = not (stands_alone and self._follows_stop[first + 1 : end - 1].any())
        is_joined = self._normalized.visible[words.first - 1] & ~self._is_beside_mark
        return {"start inside brackets": in_brackets & is_open, "start without a space": is_joined & is_open}

    def objections(self, index: int) -> list[str]:
        """The names of the constraints that a sentence start at this word would break."""
        found, previous, end = [], self._forms[index - 1], int(self._words.last[index - 1])
        if self._is_mark[index]:
            if _TRAILING.match(self._forms[index]):
                found.append("start at a stop")
            elif self._side(index) > 0:
                found.append("start at a closing mark")
        if previous[-1] == "." and is_abbreviation(self._text, end, self._conventions):
            found.append("start after an abbreviation")
        if self._is_mark[index - 1] and previous != ".":
            if previous in _COMMAS:
                found.append("start after a comma")
            elif not self._follows_stop[index] and self._side(index - 1) < 0:
                found.append("start after an opening mark")
            may_go_on = self._follows_stop[index] or _QUOTE.fullmatch(previous) or previous in "-–—"
            if self._classes[index] == LOWER and may_go_on and is_capitalized(self._text, end):
                found.append(IN_LOWER_CASE)
        elif previous[-1].isalnum() and self._normalized.line_ends[end] != ENDS_SHORT_LINE:
            following = self._forms[self._run_around(index)[1] % len(self._forms)]
            if following[0].islower() and is_capitalized(self._text, end):
                found.append(UNMARKED_LOWER_CASE)
            elif (
                previous.istitle() and self._forms[index].istitle() and not self._conventions.is_common_word(following)
            ):
                found.append("start within a name")
        return found

    def _side(self, index: int) -> int:
        """-1 for a mark that opens, 1 for one that closes, and 0 for any other."""
        normalized, at, form = self._normalized, int(self._words.first[index]), self._forms[index]
        if not _QUOTE.match(form):
            return bool(_CLOSING.match(form)) - bool(_OPENING.match(form))
        # Languages turn their quotation marks either way, so the spaces around one say most.
        if side := int(normalized.visible[at - 1]) - int(normalized.visible[at + len(form)]):
            return side
        typed = unicodedata.category(normalized.source[normalized.source_starts[at]])
        if typed in ("Ps", "Pi", "Pf"):
            return 1 if typed == "Pf" else -1
        if form != '"':
            return 0
        return 1 if self._text.count(form, self._text.rfind("\n", 0, at), at) % 2 else -1
