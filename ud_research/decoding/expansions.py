"""Rules for multiword tokens whose words are not simply cut out of them (*aux*, *Im*, *dámelo*)."""

from collections.abc import Sequence
from os.path import commonprefix
from typing import NamedTuple

_SHORTEST_STEM = 3


class Expansion(NamedTuple):
    """Replace a token's lower-case `ending` with `words`, which are separated by tabs.

    With `has_stem`, what comes before the ending is copied to the first word. Without it, the
    ending is the whole token.
    """

    ending: str
    words: str
    has_stem: bool

    def apply(self, token: str) -> list[str] | None:
        """The token's words in the token's case, or None if the rule does not fit."""
        cut = len(token) - len(self.ending)
        if cut < 0 or token[cut:].lower() != self.ending or bool(cut) != self.has_stem:
            return None
        words = self.words
        if len(token) > 1 and token.isupper() and sum(map(str.isalpha, token)) > 1:
            words = words.upper()
        elif not cut and token[0].isupper():
            words = words[0].upper() + words[1:]
        return [word.strip() for word in (token[:cut] + words).split("\t")]


def expansion_between(token: str, words: Sequence[str]) -> Expansion:
    token, joined = token.lower(), "\t".join(words).lower()
    stem = len(commonprefix([token, joined]))
    stem = stem if stem >= _SHORTEST_STEM else 0
    return Expansion(token[stem:], joined[stem:], stem > 0)
