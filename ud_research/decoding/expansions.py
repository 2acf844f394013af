"""Rules for multiword tokens whose words are not simply cut out of them (*aux*, *Im*, *dámelo*).

A token is cut into segments, each of which is one word as it stands or has a rule.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from os.path import commonprefix
from typing import NamedTuple

_SHORTEST_STEM = 3
_LONGEST_JOINT = 2  # characters that may change where two words meet


class Expansion(NamedTuple):
    """Replace a segment's lower-case `ending` with `words`, which are separated by tabs.

    With `has_stem`, what comes before the ending is copied to the first word. Without it, the
    ending is the whole segment. `onset` is what the next segment has lost at its start.
    """

    ending: str
    words: str
    has_stem: bool
    onset: str = ""

    def apply(self, token: str) -> list[str] | None:
        """The segment's words in the segment's case, or None if the rule does not fit."""
        cut = len(token) - len(self.ending)
        if cut < 0 or token[cut:].lower() != self.ending or bool(cut) != self.has_stem:
            return None
        words = self.words
        if in_capitals(token):
            words = words.upper()
        elif not cut and token[0].isupper():
            words = words[0].upper() + words[1:]
        return [word.strip() for word in (token[:cut] + words).split("\t")]


class Segment(NamedTuple):
    end: int  # in its token
    words: int
    rule: Expansion | None


def in_capitals(token: str) -> bool:
    return token.isupper() and sum(map(str.isalpha, token)) > 1


def expansion_between(token: str, words: Sequence[str], onset: str = "") -> Expansion:
    token, joined = token.lower(), "\t".join(words).lower()
    stem = _shared(token, joined)
    stem = stem if stem >= _SHORTEST_STEM else 0
    return Expansion(token[stem:], joined[stem:], stem > 0, onset)


@lru_cache(maxsize=1 << 16)
def segments_between(token: str, words: tuple[str, ...], can_end: tuple[bool, ...]) -> list[Segment]:
    """Cut wherever the next word can be recognised, so that the rules are short and serve many tokens.

    `can_end` says which characters a segment may end in.
    """
    text, left = token.lower(), [word.lower() for word in words]
    segments, start = [], 0
    while len(text) == len(token) and (
        cuts := [cut for cut in _cuts(text[start:], left) if can_end[start + cut[1] - 1]]
    ):
        _, length, count, lost = max(cuts)
        segments.append(_segment(text[start : start + length], start + length, left[:count], left[count][:lost]))
        start, left = start + length, [left[count][lost:], *left[count + 1 :]]
    rest, end = text[start:], len(token)
    if len(text) == end and len(left) > 1 and _is_changed_stem(rest[:-1], left[0]) and can_end[-2]:
        # The last character stands for the words that cannot be recognised. Each stem then goes with each of those.
        stem = _shared(rest[:-1], left[0])
        segments.append(Segment(end - 1, 1, Expansion(rest[stem:-1], left[0][stem:], True)))
        rest, left = rest[-1], left[1:]
    return [*segments, _segment(rest, end, left, "")]


def _is_changed_stem(text: str, word: str) -> bool:
    return 2 <= _shared(text, word) < len(word)


def _segment(text: str, end: int, words: Sequence[str], onset: str) -> Segment:
    return Segment(end, len(words), None if [text] == words and not onset else expansion_between(text, words, onset))


def _cuts(text: str, words: Sequence[str]) -> Iterator[tuple[int, int, int, int]]:
    """The ways to end the first segment: a score, its length, its words, and the length of the next one's onset."""
    stem = _shared(text, words[0])
    is_whole = stem == len(words[0])
    if not stem or not (is_whole or stem >= max(2, min(_SHORTEST_STEM, len(words[0]) - 1))):
        return
    rest = "".join(words[1:])
    if rest and text.endswith(rest) and len(text) - len(rest) > stem >= _SHORTEST_STEM:  # a change further inside
        yield 1, len(text) - len(rest), 1, 0
    for length in range(stem, min(len(text), stem + _LONGEST_JOINT + 1)):
        for count, following in enumerate(words[1:3], 1):  # a word may be hidden between the two
            for lost in (0, 1):
                matched, changes = _shared(text[length:], following[lost:]), length - stem + count - 1 + lost
                if is_whole and not changes:
                    is_known = text[length:] == following or (matched > 0 and len(text) - length > 1)
                else:
                    is_known = matched >= max(2, min(_SHORTEST_STEM, len(following) - lost - 1))
                if is_known:
                    is_plain = not changes and matched == len(following)
                    yield len(text) * 2 if is_plain else 2 * matched - changes, length, count, lost


def _shared(first: str, second: str) -> int:
    return len(commonprefix([first, second]))
