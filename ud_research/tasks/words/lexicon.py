"""Features of the gaps inside a token, from the whole token and from the known words in it.

Saved models depend on these exact hashes.
"""

from collections import Counter
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ud_research.corpus.labels import UPOS
from ud_research.inputs.features import MULTIPLIER, column_hashes, lower_codes, lowered, stems_and_endings
from ud_research.inputs.gold import GoldBatches
from ud_research.tokenization.normalization import COMBINING, NormalizedText

LEXICON_FEATURES = 13
_LONGEST = 16  # characters of a known word
_FAR = 7  # longer distances count as this
_TAGS = {tag: number for number, tag in enumerate(UPOS.split(), 2)}  # 0 is no word, and 1 one without a tag
_TAG_BITS = 5

Entries = Mapping[str, tuple[int, bool]]  # each word's commonest tag, and whether it occurs more than once


def known_words(data: GoldBatches, before: Entries) -> dict[str, tuple[int, bool]]:
    """Each word as it is typed in its token, as it is annotated, and as its lemma."""
    counts: Counter[tuple[str, int]] = Counter()
    for gold in data:
        text, words = gold.normalized.text, gold.words
        for word, form, first, last in zip(gold.annotated, words.forms, words.first, words.last, strict=True):
            spellings = dict.fromkeys(lowered(own) for own in (text[first : last + 1], form, word.lemma))
            counts.update((own, _TAGS.get(word.upos, 1)) for own in spellings if len(own) <= _LONGEST)
    entries = dict(before)
    for (form, tag), count in counts.most_common():
        entries[form] = (entries[form][0], True) if form in entries else (tag, count > 1)
    return entries


class Lexicon:
    def __init__(self, entries: Entries, with_rare: bool) -> None:
        """Training leaves out the words that occur once. Else it would know every word that it meets."""
        chosen = {form: tag for form, (tag, is_repeated) in entries.items() if is_repeated or with_rare}
        lengths = np.fromiter(map(len, chosen), np.int64, len(chosen))
        keys, firsts = np.zeros(len(chosen), np.uint64), np.cumsum(lengths) - lengths
        codes = lower_codes("".join(chosen))
        for place in range(_LONGEST):
            longer = lengths > place
            keys[longer] = keys[longer] * MULTIPLIER + codes[firsts[longer] + place]
        order = np.argsort(keys)
        self._keys = np.append(keys[order], np.uint64(2**64 - 1))
        self._tags = np.append(np.array(list(chosen.values()), np.int64)[order], 0)

    def hashes(self, normalized: NormalizedText, characters: NDArray[np.int64]) -> NDArray[np.int64]:
        """`[character, feature]`. A token is taken to be a run of letters, or any other single character."""
        codes, is_letter = lower_codes(normalized.text)[characters], normalized.classes <= COMBINING
        ends = np.flatnonzero(~(is_letter[characters] & is_letter[characters + 1])) + 1
        lengths = np.diff(ends, prepend=0)
        after = np.repeat(ends, lengths) - 1 - np.arange(len(codes))
        before = np.repeat(lengths, lengths) - after
        left, right, across = self._longest(codes, after)
        # Each word with how much it leaves over of its side of the token, and the same without its length.
        sides = (left, before), (right, after)
        left, right = (word << 2 | np.minimum(side - (word >> _TAG_BITS), 3) for word, side in sides)
        left_kind, right_kind = (word % (4 << _TAG_BITS) for word in (left, right))
        numbers = [
            np.minimum(before, _FAR) << 4 | np.minimum(after, _FAR),
            right,
            left,
            right_kind << 2 + _TAG_BITS | left_kind,
            (np.minimum(across, _FAR) << 1 | (across == before + after)) << 2 | right % 4,
        ]
        # A rule is chosen at the end of its segment, where the word that it changes has ended earlier.
        numbers += [np.where(before > back, np.roll(left, back) << 1 | (after > 0), 0) for back in (1, 2, 3)]
        _, stem, _, ending = stems_and_endings(codes, lengths)
        pairs = (stem, ending), (stem, right_kind), (ending, left_kind)
        keys = [*numbers, stem, ending, *(first * MULTIPLIER + second.astype(np.uint64) for first, second in pairs)]
        return column_hashes([key.astype(np.uint64) for key in keys], first=32)

    def _longest(self, codes: NDArray[np.uint64], after: NDArray[np.int64]) -> list[NDArray[np.int64]]:
        """For each gap, the length and tag of the longest known word on its left and on its right.

        The third is the length of the longest that spans it. `after` counts the characters left in each one's token.
        """
        starting, ending, across = np.zeros((3, len(codes) + 1), np.int64)
        keys, places = np.zeros(len(codes), np.uint64), np.arange(len(codes))
        for length in range(1, _LONGEST + 1):
            fits = after[places] >= length - 1
            places = places[fits]
            keys = keys[fits] * MULTIPLIER + codes[places + length - 1]
            rows = self._keys.searchsorted(keys)
            is_known = self._keys[rows] == keys
            found, words = places[is_known], length << _TAG_BITS | self._tags[rows[is_known]]
            starting[found] = ending[found + length - 1] = words
            across[found[:, None] + np.arange(length - 1)] = length
        return [ending[:-1], starting[1:] * (after > 0), across[:-1]]
