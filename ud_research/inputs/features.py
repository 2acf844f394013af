"""Hashed features of characters and words. Saved models depend on these exact hashes."""

import zlib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from ud_research.tokenization.normalization import NormalizedText, code_points
from ud_research.tokenization.pieces import Pieces

_BITS = 22
_NONE = 0  # the hash of a feature that a word does not have
MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# Character n-grams around the gap after a character, as (offset of the first, length).
_NGRAMS = ((-1, 1), (0, 1), (1, 1), (2, 1), (-1, 2), (0, 2), (1, 2), (-2, 3), (-1, 3), (0, 3), (1, 3), (-3, 4), (-1, 4))
_AFFIXES = (1, 2, 3, -1, -2, -3, -4)
_SHAPE = regex.compile(
    r"(?P<a>\p{Ll}+)|(?P<U>\p{Lu}{2,})|(?P<A>\p{Lu})|(?P<n>\p{N})|(?P<H>\p{Han})|(?P<h>\p{Hiragana}+)"
    r"|(?P<k>[\p{Katakana}ー]+)|(?P<o>[\p{L}\p{M}]+)"
)
GAP_FEATURES = 2 + len(_NGRAMS)
WORD_FEATURES = 2 + len(_AFFIXES)


class FeatureTable:
    """Numbers the hashes that training saw, from 1. All others get row 0, which is a zero vector."""

    def __init__(self, hashes: Sequence[int] = ()) -> None:
        self.hashes = list(hashes)
        self._rows = np.zeros(1 << _BITS, np.int32)
        self._rows[self.hashes] = np.arange(1, len(self.hashes) + 1)

    def __len__(self) -> int:
        return len(self.hashes) + 1

    def __call__(self, hashes: NDArray[np.int64]) -> NDArray[np.int64]:
        return self._rows.take(hashes).astype(np.int64)

    def extended(self, counts: NDArray[np.int64], min_count: int, limit: int) -> "FeatureTable":
        """This table plus the most frequent new hashes, up to `limit` of them."""
        new = np.flatnonzero((counts >= min_count) & (self._rows == 0))
        new = new[new != _NONE]
        return FeatureTable(self.hashes + new[np.argsort(-counts[new], kind="stable")[:limit]].tolist())


def count_hashes(hashes: NDArray[np.int64]) -> NDArray[np.int64]:
    return np.bincount(hashes.ravel(), minlength=1 << _BITS)


def gap_hashes(normalized: NormalizedText, pieces: Pieces, characters: NDArray[np.int64]) -> NDArray[np.int64]:
    """`[character, feature]`, about the gap after each of `characters`."""
    codes, classes = normalized.codes.astype(np.uint64), normalized.classes.astype(np.uint64)
    grams = [codes]
    for extra in range(1, 4):
        grams.append(grams[-1][:-1] * MULTIPLIER + codes[extra:])
    columns: list[NDArray[Any]] = [grams[length - 1][characters + offset] for offset, length in _NGRAMS]
    ends_piece = (pieces.ends[pieces.last[characters]] <= characters + 1).astype(np.uint64)
    near = (ends_piece << 4 | classes[characters]) << 4 | classes[characters + 1]
    columns += [near, (near << 4 | classes[characters - 1]) << 4 | classes[characters + 2]]
    return column_hashes(columns)


def column_hashes(columns: Sequence[NDArray[Any]], first: int = 0) -> NDArray[np.int64]:
    """`[item, feature]`, from an unsigned key for each item in each column. The columns are numbered from `first`."""
    keys = np.stack(columns, axis=1) * MULTIPLIER + np.arange(first, first + len(columns), dtype=np.uint64)
    return ((keys ^ keys >> 29) * MULTIPLIER >> 64 - _BITS).astype(np.int64)


def lowered(text: str) -> str:
    """One small letter for each character, whatever its neighbours are."""
    return text.replace("İ", "i").lower().replace("ς", "σ")


def lower_codes(text: str) -> NDArray[np.uint64]:
    return code_points(lowered(text)).astype(np.uint64)


def stems_and_endings(codes: NDArray[np.uint64], lengths: NDArray[np.int64]) -> list[NDArray[np.uint64]]:
    """Keys for each character in words of these `lengths`: of what is before it, up to it, from it on, and after it."""
    ends, places = np.repeat(np.cumsum(lengths), lengths), np.arange(len(codes))
    firsts, powers = ends - np.repeat(lengths, lengths), np.cumprod(np.full(lengths.max(initial=0), MULTIPLIER))
    stems, endings = (
        np.cumsum(np.append(np.uint64(0), codes * powers[own])) for own in (places - firsts, ends - 1 - places)
    )
    return [
        *(stems[places + extra] - stems[firsts] for extra in (0, 1)),
        *(endings[ends] - endings[places + extra] for extra in (0, 1)),
    ]


def word_hashes(forms: Sequence[str]) -> NDArray[np.int64]:
    """`[word, feature]`: the lower-case form, its shape, its prefixes and its suffixes."""
    return np.frombuffer(b"".join(map(form_hashes, forms)), np.int64).reshape(-1, WORD_FEATURES)


def tag_hashes(column: str, values: Sequence[str]) -> NDArray[np.int64]:
    """`[word]`, for a column that the user gives."""
    hashes = {value: _NONE if value == "_" else _hash(f"{column} {value}") for value in set(values)}
    return np.array([hashes[value] for value in values], np.int64)


def _hash(feature: str) -> int:
    return zlib.crc32(feature.encode("utf-8", "replace")) >> 32 - _BITS


@lru_cache(maxsize=1 << 16)
def form_hashes(form: str) -> bytes:
    lower, shape = form.lower(), _SHAPE.sub(lambda match: match.lastgroup or "", form[:30])
    affixes = [_hash(f"{n} {lower[:n] if n > 0 else lower[n:]}") if abs(n) < len(lower) else _NONE for n in _AFFIXES]
    return np.array([_hash(f"form {lower}"), _hash(f"shape {shape[:6]}"), *affixes], np.int64).tobytes()
