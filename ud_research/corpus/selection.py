"""Choosing sentences by `sent_id` or by another comment."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from ud_research.corpus.sentence import Sentence
from ud_research.errors import InputError


class Selection:
    """Is asked about each sentence of a file in turn. None matches all.

    `selector` is `KEY=PATTERN`, or a pattern for `sent_id`, with `*` and `?` as in a shell.
    A comment that a document's first sentence has, such as `newdoc id`, holds for those of its others that lack it.
    A sentence without `sent_id` goes by its number.
    """

    def __init__(self, selector: str | None) -> None:
        self._selector, given = selector, selector or ""
        self._key, self._pattern = map(str.strip, given.split("=", 1)) if "=" in given else ("sent_id", given)
        self._number, self._has_matched = 0, selector is None
        self._inherited: str | None = None
        self._first: str | None = None

    def __call__(self, sentence: Sentence) -> bool:
        if self._selector is None:
            return True
        self._number += 1
        own = sentence.comment(self._key) or (str(self._number) if self._key == "sent_id" else None)
        if self._key != "sent_id" and any(line[1:].lstrip().startswith("newdoc") for line in sentence.comments):
            self._inherited = own
        value = self._inherited if own is None else own
        is_chosen = value is not None and fnmatchcase(value, self._pattern)
        self._first, self._has_matched = self._first or value, self._has_matched or is_chosen
        return is_chosen

    def check(self) -> None:
        """After the last sentence."""
        if not self._has_matched:
            example = f"The first is {self._first}." if self._first else "No sentence has that comment."
            raise InputError(f"No sentence has a `# {self._key}` that matches {self._pattern}. {example}")


def matches(sentences: Sequence[Sentence], selector: str | None) -> list[bool]:
    chosen = list(map(selection := Selection(selector), sentences))
    selection.check()
    return chosen


def selected(sentences: Sequence[Sentence], selector: str | None) -> list[Sentence]:
    """A sentence opens a paragraph if one was opened among those that were left out before it."""
    result, opened = [], False
    for sentence, chosen in zip(sentences, matches(sentences, selector), strict=True):
        if chosen:
            needs_mark = opened and not sentence.opens_paragraph
            result.append(replace(sentence, comments=["# newpar", *sentence.comments]) if needs_mark else sentence)
        opened = not chosen and (opened or sentence.opens_paragraph)
    return result
