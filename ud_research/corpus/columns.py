"""Columns by name: those of CoNLL-U in lower case, and `misc:KEY` for one key of MISC."""

from collections.abc import Iterable
from typing import Any

from ud_research.corpus.sentence import Word, items, joined, values_by_key

MISC = "misc:"


def column_name(typed: str) -> str:
    """Only a key of MISC keeps its case."""
    name, colon, key = typed.strip().partition(":")
    return name.lower() + colon + key


def values_of(words: Iterable[Word], column: str) -> list[Any]:
    """`_` where a word has no value, or None in `head`."""
    if column.startswith(MISC):
        return [values_by_key(word.misc).get(column.removeprefix(MISC)) or "_" for word in words]
    return [getattr(word, column) for word in words]


def is_optional(column: str) -> bool:
    """Whether `_` is a value, "none", where in other columns it stands for a missing one."""
    return column == "feats" or column.startswith(MISC)


def optional_columns(words: Iterable[Word]) -> frozenset[str]:
    """Those in which any of `words` has a value."""
    pairs = {(word.feats != "_", word.misc) for word in words}
    keys = {MISC + key for _, misc in pairs for key in values_by_key(misc)}
    return frozenset(keys | {"feats" for has_feats, _ in pairs if has_feats})


def with_value(misc: str, column: str, value: str) -> str:
    """MISC with one key set, in its old place if it has one, or taken out by `_`."""
    start = column.removeprefix(MISC) + "="
    old = items(misc)
    place = next((index for index, item in enumerate(old) if item.startswith(start)), len(old))
    return joined([*old[:place], *[start + value] * (value != "_"), *old[place + 1 :]])
