"""Where a token must end, and where it must not."""

import re
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import chain, pairwise

import numpy as np
import regex
from numpy.typing import NDArray

from ud_research.inference.boundaries import FREE, NOTHING, TOKEN
from ud_research.inference.constraints.abbreviations import LONGEST, is_abbreviation
from ud_research.inputs.conventions import Conventions
from ud_research.tokenization.line_breaks import UNSPACED
from ud_research.tokenization.normalization import (
    COMBINING,
    LOWER,
    NUMBER,
    OTHER,
    PUNCTUATION,
    SYMBOL,
    UPPER,
    NormalizedText,
    string_of,
)

# In the shape of a text, marks and whitespace stand for themselves, `0` for a digit, and `a`, `A` or `x` for a letter.
_SHAPES = np.zeros(OTHER + 1, np.int64)
_SHAPES[: COMBINING + 1] = _SHAPES[OTHER] = ord("x")
_SHAPES[[UPPER, LOWER, NUMBER]] = list(b"Aa0")
_MARKS = re.compile(r"[^aAx0° \n]+")  # treebanks join the degree sign to anything: n°, 6°C
_CHANGE = re.compile(r"x(?=[aA])|[aA](?=x)")
_UNSPACED = regex.compile(UNSPACED)
_SENTENCE_OPENING = re.compile(r"A[a' ]")
_WITHIN_WORD = regex.compile(r"(?!:)[\p{WB=MidLetter}\p{WB=MidNumLet}\p{WB=ExtendNumLet}\p{Pd}'&/・]")
_WITHIN_NUMBER = regex.compile(r"[\p{WB=MidNum}\p{Sm}:]")
_PAIRED = regex.compile(r"[\p{Ps}\p{Pe}\p{Pi}\p{Pf}\p{So}\"']")

_ALPHABETIC = rf"[\w--{UNSPACED}]"
_IN_PATH = rf"(?:{_ALPHABETIC}|[-.~:/?#@!$&*+,;=%]|'(?=\w)|\({_ALPHABETIC}*+\))"
_PATH = rf"{_IN_PATH}{{1,2000}}(?<![-.:?!,;*])"
_URL = rf"(?<![a-zA-Z0-9])(?:[a-zA-Z]{{2,8}}://|www\.|mailto:){_PATH}"
_EMAIL = rf"{_ALPHABETIC}[{_ALPHABETIC}\-.+]{{0,63}}+@(?:[{_ALPHABETIC}\-]{{1,63}}+\.){{1,8}}[a-zA-Z]{{2,20}}"
_HANDLE = rf"@[a-zA-Z_]{_ALPHABETIC}*+(?:[-.][a-z0-9_]++)*+"
_HASHTAG = rf"#\d*+(?=\p{{L}}){_ALPHABETIC}++(?!\w)|(?<!\w)#\p{{L}}\w{{0,50}}+(?!\w)"
ADDRESS = regex.compile(rf"(?V1){_URL}|(?<!{_ALPHABETIC})(?:{_EMAIL}|{_HANDLE}|{_HASHTAG})")
_ADDRESS_SIGN = re.compile(r"://|www\.|[@#]")
_DOTTED_NAME = regex.compile(
    rf"(?V1)(?<=([a-zA-Z0-9][-\w&&\p{{ASCII}}]{{0,63}}))(?:\.[a-z0-9-]++){{0,8}}"
    rf"\.([a-z]{{2,4}})(?!{_ALPHABETIC})(?:/{_PATH})?"
)
_EMOTICON = re.compile(r"[:;=](?<=\s.)['-]?[()DPp]\)*(?=[\s.,])")
_OPTIONAL_ENDING = re.compile(r"\((?<=[aA].)[aA]{1,3}\)")  # as in friend(s)
_COMPOUND = regex.compile(r"(?<=((?:[\p{L}\p{M}]{1,30}-){0,4}[\p{L}\p{M}]{1,30}))(?:-[\p{L}\p{M}]++){1,4}+(?![-\w'])")
_QUESTION = regex.compile(r"(?<=[^\w ,'-] ?(?:[\w'-]{1,20} ){0,2}[\w']{0,9})[^.!?\n]{0,200}+\?")
_TOO_LONG = "a" * (LONGEST + 1)  # for an abbreviation
_REACH = 100  # characters of an address before the sign that gives it away


# A name, and the kind of the gaps after the characters from a start up to an end.
Constraint = tuple[str, int, int, int]


def forced_gaps(normalized: NormalizedText, conventions: Conventions, has_marks: bool) -> NDArray[np.int64]:
    """The kind of gap after each character, or `FREE`."""
    forced, exceptions = np.full(len(normalized.text), FREE), conventions.exceptions
    for name, start, end, kind in token_constraints(normalized, conventions, has_marks):
        if name in exceptions:
            continue
        if end > start + 1:
            forced[start:end] = kind
        elif context_of(normalized.text, start) not in exceptions:
            forced[start] = kind
    forced[~normalized.can_end & (forced == TOKEN)] = FREE
    return forced


def context_of(text: str, gap: int) -> str:
    return text[gap - 1 : gap + 3]


def token_constraints(normalized: NormalizedText, conventions: Conventions, has_marks: bool) -> Iterator[Constraint]:
    """A later one overrides an earlier. A model that never saw marks reads around those outside an address."""
    codes, classes = normalized.codes, normalized.classes
    if not (has_marks or ((classes == PUNCTUATION) | (classes == SYMBOL)).any()):
        return iter(())
    codes = np.where((codes > 0xFF00) & (codes < 0xFF5F), codes - 0xFEE0, codes)  # full-width forms as plain ones
    text = string_of(codes)
    if not has_marks:
        symbols = np.flatnonzero(classes == SYMBOL).tolist()
        return chain((("symbol", at - 1, at + 1, TOKEN) for at in symbols), _addresses(text))
    shapes = _SHAPES[classes]
    shapes = np.where(shapes, shapes, codes)
    for at in np.flatnonzero(~normalized.can_end).tolist() if (classes == SYMBOL).any() else ():
        shapes[at + 1] = shapes[at]  # the parts of an emoji
    shape = string_of(shapes)
    return chain(
        _script_changes(text, shape),
        _marks(text, shape, conventions),
        _clitics(text, shape, conventions),
        _names(text, shape, conventions),
        _addresses(text),
    )


def _script_changes(text: str, shape: str) -> Iterator[Constraint]:
    """Between a Latin word, or the like, and text in a script without spaces."""
    for change in _CHANGE.finditer(shape) if "x" in shape else ():
        if _UNSPACED.match(text, change.start() + (change[0] != "x")):
            yield "script change", change.start(), change.end(), TOKEN


def _marks(text: str, shape: str, conventions: Conventions) -> Iterator[Constraint]:
    for match in _MARKS.finditer(shape):
        start, end = match.span()
        for name, offset, kind in _around(shape[start - 1 : end + 1]):
            yield name, start + offset, start + offset + 1, kind
        if shape[start] == "." and shape[start + 1] != ".":
            if not shape.endswith(_TOO_LONG, 0, start) and is_abbreviation(text, start, conventions):
                yield "abbreviation", start - 1, start, NOTHING
                if shape[start + 1] == " ":
                    yield "abbreviation", start, start + 1, TOKEN
                elif shape[start + 1] == "-":
                    yield "initials", start, start + 2, NOTHING
            elif shape.endswith(("a", "0", "AA"), 0, start) and _SENTENCE_OPENING.match(shape, start + 1):
                yield "a|.|A", start - 1, start + 1, TOKEN


@lru_cache(maxsize=4096)
def _around(shape: str) -> list[tuple[str, int, int]]:
    """For a run of marks and the character on each side: each constraint's name, gap from the first mark, and kind."""
    before, *marks, after = list(shape.translate(str.maketrans("Ax°\n", "aaa ")))
    if len(marks) == 1 and before == after == "0" and marks[0] in ".,":
        return [(f"0{marks[0]}0", gap, NOTHING) for gap in (-1, 0)]
    may_join = _WITHIN_WORD.match(marks[0]) or (before == after == "0" and _WITHIN_NUMBER.match(marks[0]))
    if len(marks) == 1 and " " not in (before, after) and may_join:
        return []
    found = []
    is_alone = len(marks) == 1 or marks[0] != marks[1]
    if before != " " and not (marks[0] in ".'-" and is_alone):  # as in etc., goin' and pre- or post-war
        found.append((f"{before}|{marks[0]}", -1, TOKEN))
    for gap, (left, right) in enumerate(pairwise(marks)):
        if left != right and left + right not in (".-", "'-"):
            found.append((f"{left}|{right}", gap, TOKEN))
        elif left == right and not _PAIRED.match(left):
            found.append((left + right, gap, NOTHING))
    is_alone = len(marks) == 1 or marks[-1] != marks[-2]
    if after != " " and not (is_alone and (marks[-1] == "'" or marks[-1] + after in ("-0", "+0", ".0"))):
        name = f"{before if is_alone else marks[-1]}{marks[-1]}|{'A' if shape[-1] == 'A' else after}"
        found.append((name, len(marks) - 1, TOKEN))
    return found


def _clitics(text: str, shape: str, conventions: Conventions) -> Iterator[Constraint]:
    """At the end of a hyphenated word that the treebank does not have whole."""
    done = 0
    for hyphen in re.finditer(r"-(?<=[aAx]-)", shape) if conventions.clitics else ():
        if hyphen.start() >= done and (match := _COMPOUND.match(text, hyphen.start())):
            start, end = match.start(1), (done := match.end())
            word = text[start:end].lower() if text[start:end].isupper() else text[start:end]
            while clitic := _last_clitic(word, partial(_QUESTION.match, text, start), conventions):
                word = word.removesuffix(clitic)
                yield from _whole("clitic", end - len(clitic), end)
                end -= len(clitic)


def _last_clitic(word: str, opens_question: Callable[[], object], conventions: Conventions) -> str:
    if word.lower() in conventions.known:
        return ""
    if listed := [clitic for clitic in conventions.clitics if word.endswith(clitic)]:
        return max(listed, key=len)
    # A small treebank lacks some pronouns. Two unknown letters are one after a familiar word, or early in a question.
    host, _, tail = word.lower().rpartition("-")
    if len(tail) != 2 or len(host) < 2 or not word.endswith(tail) or tail in conventions.known:
        return ""
    is_familiar = host in conventions.known or (len(host) > 4 and conventions.starts_longer_word(host[:-1]))
    return "-" + tail if is_familiar or opens_question() else ""


def _names(text: str, shape: str, conventions: Conventions) -> Iterator[Constraint]:
    """Those of sites and files, and other words that hold marks."""
    done = 0
    for stop in re.finditer(r"\.(?=aa)", shape):
        match = stop.start() >= done and _DOTTED_NAME.match(text, stop.start())
        if match and not conventions.known.issuperset((match[1].lower(), match[2])):
            yield "name.ext", match.start(1), (done := match.end()) - 1, NOTHING
            if len(match[1]) > 2 and text[done] == ".":  # unlike that of p.ex.
                yield "name.ext apart", done - 1, done, TOKEN
    for ending in _OPTIONAL_ENDING.finditer(shape):
        yield "(s)", ending.start() - 1, ending.end() - 1, FREE
    for emoticon in _EMOTICON.finditer(text):
        yield from _whole("emoticon", *emoticon.span())


def _addresses(text: str) -> Iterator[Constraint]:
    """URLs, e-mail addresses, handles and hashtags."""
    done = next_sign = 0
    while sign := _ADDRESS_SIGN.search(text, next_sign):
        at = sign.start()
        match = ADDRESS.search(text, max(done, at - _REACH, text.rfind(" ", done, at)), at + 40 * _REACH)
        next_sign = at + 10 * _REACH
        if match and match.start() < next_sign:
            yield from _whole("address", *match.span())
            done = next_sign = match.end()


def _whole(name: str, start: int, end: int) -> list[Constraint]:
    return [
        (name, start, end - 1, NOTHING),
        (f"{name} apart", start - 1, start, TOKEN),
        (f"{name} apart", end - 1, end, TOKEN),
    ]
