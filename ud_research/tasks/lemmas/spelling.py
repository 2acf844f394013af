"""Hashed features of each character within its word. Saved models depend on these exact hashes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ud_research.inputs.features import MULTIPLIER, column_hashes, lower_codes, stems_and_endings

_NGRAMS = ((0, 1), (-1, 1), (1, 1), (-1, 2), (0, 2), (-2, 2), (1, 2), (-1, 3), (0, 3), (-2, 3))  # offset and length
CHARACTER_FEATURES = len(_NGRAMS) + 6
_GAP = "\n\n"


def character_hashes(forms: Sequence[str]) -> NDArray[np.int64]:
    """`[character, feature]`: n-grams, the distances to both ends, and all that comes before it and after it."""
    lengths = np.fromiter(map(len, forms), np.int64, len(forms))
    text = _GAP + _GAP.join(forms) + _GAP
    codes = lower_codes(text)
    word, ends = np.repeat(np.arange(len(forms)), lengths), np.cumsum(lengths)
    firsts, places = (ends - lengths)[word], np.arange(len(word))
    at, before, after = places + len(_GAP) * (word + 1), places - firsts, ends[word] - 1 - places
    grams = [codes]
    for extra in (1, 2):
        grams.append(grams[-1][:-1] * MULTIPLIER + codes[extra:])
    columns = [grams[length - 1][at + offset] for offset, length in _NGRAMS]
    columns += stems_and_endings(codes[at], lengths)
    columns += [np.minimum(distance, 12).astype(np.uint64) for distance in (before, after)]
    return column_hashes(columns)
