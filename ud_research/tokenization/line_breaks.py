"""What a line break within a paragraph stands for, judged from the scripts beside it and the lengths of the lines."""

import unicodedata
from collections.abc import Collection, Sequence
from itertools import accumulate, pairwise

import regex

# A break is read as nothing, or as nothing together with the hyphen before it. Only the model can tell whether a
# DOUBTFUL one is a space. The others are spaces: in wrapped prose, after a line that is far too short for that, and
# before an item of a list.
JOINS, HYPHENATES, DOUBTFUL, WRAPS, ENDS_SHORT_LINE, OPENS_ITEM = range(6)

BULLETS = "•‣⁃◦▪▫▸►"
_NUMBER = r"(?P<number>\d{1,3}(?:\.\d{1,2}){0,3}|[a-z]|[ivx]{2,4}|[IVX]{1,4})"
ITEM_MARKER = regex.compile(
    rf"(?P<bullet>[{BULLETS}●○■□◆◇・※①-⑳])|(?:--?|[–—*+])(?= |\p{{L}})"
    rf"|[(（]?{_NUMBER}(?:[.．](?![\d\p{{Ll}}])|[)）、])"
)
_CLOSED = regex.compile(r"(?r)[\p{Sentence_Terminal}…:;：；][\p{Pe}\p{Pf}\"' ]*")
_PHRASED = r"\p{Line_Break=SA}"  # Thai and its neighbours have spaces between phrases, and none between words
UNSPACED = rf"[\p{{Han}}\p{{Hiragana}}\p{{Katakana}}{_PHRASED}\p{{Tibetan}}\u3001-\u303f\u30fb\u30fc\uff01-\uff9f]"
_ATTACHED = r"[\p{M}\p{Cf}]*"
_OPENS_UNSPACED, _OPENS_PHRASED = (regex.compile(_ATTACHED + script) for script in (UNSPACED, _PHRASED))
_ENDS_UNSPACED, _ENDS_PHRASED = (regex.compile(f"(?r){script}{_ATTACHED}") for script in (UNSPACED, _PHRASED))
# What text without spaces may hold without any around it: a number, marks, or a few foreign words.
_FOREIGN = rf"[^\s{UNSPACED[1:]}"
_INSET = rf"{_FOREIGN}(?:(?: ?{_FOREIGN}){{1,40}})?"
_OPENS_INSET = regex.compile(rf"{_INSET}\n?{UNSPACED}|[^\s\p{{L}}]{{1,20}}$")
_ENDS_INSET = regex.compile(rf"(?r){UNSPACED}{_ATTACHED}\n?{_INSET}|^[^\s\p{{L}}]{{1,20}}")
_WITHIN_NUMBER = regex.compile(rf"(?<={UNSPACED}\d{{1,20}})\n(?=\d)|(?<=\d)\n(?=\d{{1,20}}{UNSPACED})")
_HYPHENATED = regex.compile(r"(?<=(-?[\p{L}\p{M}\p{N}]{1,40})([-\u2010\u00ad]))\n(?=([\p{L}\p{N}][\p{L}\p{M}]*-?))")
_SUSPENDED = regex.compile(r"(\p{Ll}{1,4}) \p{L}+-\p{L}")  # what follows pre- in pre- and post-war
_WIDE = regex.compile(r"[\p{East_Asian_Width=W}\p{East_Asian_Width=F}]+")
_UNBREAKABLE = regex.compile(r"[^ \t\p{East_Asian_Width=W}\p{East_Asian_Width=F}]*")
_COMBINING = regex.compile(r"\p{Mn}+")
_NARROWEST, _USUAL = 20, 80  # columns at which prose is wrapped
_LONG_WORD = 10  # characters
_FEW_LINES = 3


def read_breaks(typed: Sequence[str], known: Collection[str]) -> list[int]:
    """For the break after each line but the last. `known` has the treebank's words in lower case."""
    lines = [unicodedata.normalize("NFC", line.strip()) for line in typed]
    text = "\n".join(lines)
    breaks = list(accumulate((len(line) + 1 for line in lines[:-1]), initial=-1))[1:]
    added = {at: _is_added_hyphen(m[1], m[2], m[3], known) for at in breaks if (m := _HYPHENATED.match(text, at))}
    # A typesetter who breaks words does so more often than a line ends in a word's own hyphen.
    hyphenates = len(lines) <= _FEW_LINES or 2 * list(added.values()).count(True) > list(added.values()).count(False)
    is_short = _short_lines(lines)
    items, phrased = _item_lines(lines, is_short), _phrased_breaks(typed, lines)
    readings = []
    for index, (at, (line, following)) in enumerate(zip(breaks, pairwise(lines), strict=True)):
        if index + 1 in items:
            readings.append(OPENS_ITEM)
        elif at in added and (next_word := _SUSPENDED.match(following)) and next_word[1] in known:
            readings.append(WRAPS)
        elif at in added:
            readings.append(HYPHENATES if added[at] or (added[at] is None and hyphenates) else JOINS)
        elif is_short[index]:
            readings.append(ENDS_SHORT_LINE)
        elif index in phrased:
            readings.append(phrased[index])
        elif _ENDS_UNSPACED.match(line):
            readings.append(JOINS if _OPENS_UNSPACED.match(following) or _OPENS_INSET.match(text, at + 1) else WRAPS)
        elif _OPENS_UNSPACED.match(following):
            readings.append(JOINS if _ENDS_INSET.match(text, 0, at) else WRAPS)
        else:
            readings.append(JOINS if _WITHIN_NUMBER.match(text, at) else WRAPS)
    return readings


def _short_lines(lines: Sequence[str]) -> list[bool]:
    """Whether each line but the last would fill less than half of its column even with the next word on it."""
    widths = [len(line) if line.isascii() else 2 * len(line) - len(_WIDE.sub("", line)) for line in lines]
    units = [_UNBREAKABLE.match(line).end() for line in lines]  # type: ignore[union-attr]
    # A line of one long word, such as an address, may stick out of its column.
    column = max((width for width, unit in zip(widths, units, strict=True) if unit < width), default=0)
    is_short = []
    for index, width in enumerate(widths[:-1]):
        # Beside a line of its own width, it is more likely wrapped than the longest line is.
        has_twin = min(abs(width - widths[index - 1]), abs(width - widths[index + 1])) <= _LONG_WORD
        least = max(_NARROWEST, (min(column, _USUAL) if has_twin else column) // 2)
        is_short.append(width + 1 + max(units[index + 1], 1) < least)
    return is_short


def _item_lines(lines: Sequence[str], is_short: Sequence[bool]) -> set[int]:
    """Wrapping too can bring a dash or a number to the start of a line, so those need a second sign of a list."""
    markers = {index: match for index, line in enumerate(lines) if (match := ITEM_MARKER.match(line))}
    items = set()
    for index, marker in markers.items():
        if (
            (marker["bullet"] and (marker[0] != "・" or markers.keys() & {index - 1, index + 1}))
            or not index
            or is_short[index - 1]
            or _CLOSED.match(lines[index - 1])
        ):
            items.add(index)
    for before, after in pairwise(markers):
        if _is_next(markers[before], markers[after]) and (
            before in items or after in items or markers[after]["number"]
        ):
            items |= {before, after}
    return items


def _is_next(marker: regex.Match[str], other: regex.Match[str]) -> bool:
    first, second = marker["number"], other["number"]
    if not first or not second:
        return marker[0] == other[0] and marker[0] in ("-", "*", "+")  # a pair of longer dashes encloses an aside
    if first.isdecimal() and second.isdecimal():
        return int(first) + 1 == int(second)
    return first[:-1] == second[:-1] and ord(first[-1]) + 1 == ord(second[-1])


def _phrased_breaks(typed: Sequence[str], lines: Sequence[str]) -> dict[int, int]:
    """The readings of the breaks beside Thai or the like. Lines that are broken only at its spaces are ragged."""
    beside = [i for i, (a, b) in enumerate(pairwise(lines)) if _ENDS_PHRASED.match(a) or _OPENS_PHRASED.match(b)]
    if not beside:
        return {}
    # A program that wraps lines may or may not count the marks above and below the letters.
    widths = [len(line) for line in lines], [len(_COMBINING.sub("", line)) for line in lines]
    spare = min(([most - width for width in own[:-1]] for own in widths for most in [max(own)]), key=sum)
    is_even = max(spare) <= min(_LONG_WORD, 2 * len(spare) - 3)
    readings = {}
    for index in beside:
        has_space = typed[index].endswith(" ") or typed[index + 1].startswith(" ")
        readings[index] = WRAPS if spare[index] > _LONG_WORD else JOINS if is_even and not has_space else DOUBTFUL
    return readings


def _is_added_hyphen(left: str, hyphen: str, right: str, known: Collection[str]) -> bool | None:
    """Whether the hyphen is only there for the break, as in *nou-velles* and unlike *porte-parole*. None if unsure."""
    if hyphen == "\u00ad" or not known or not (left + right).isalpha() or min(len(left), len(right)) < 2:
        return False
    if right[0].isupper() and not (left + right).isupper():
        return False
    left, right = (unicodedata.normalize("NFKC", half).lower() for half in (left, right))
    for end in range(len(right), max(1, len(right) - 3), -1):  # the treebank may have another form of the word
        if f"{left}-{right[:end]}" in known or left + right[:end] in known:
            return f"{left}-{right[:end]}" not in known
    # A short syllable is often a word by chance, so it must be known as the part of a compound.
    halves = (left, f"{left}-"), (right, f"-{right}")
    return False if all(part in known or (len(word) > 3 and word in known) for word, part in halves) else None
