"""Choosing sentences by `sent_id` or by another comment."""

from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from ud_research.corpus.sentence import Sentence
from ud_research.errors import InputError


def matches(sentences: Sequence[Sentence], selector: str | None) -> list[bool]:
    """`selector` is `KEY=PATTERN`, or a pattern for `sent_id`, with `*` and `?` as in a shell.

    A comment that a document's first sentence has, such as `newdoc id`, holds for those of its others that lack it.
    A sentence without `sent_id` goes by its number. None matches all.
    """
    if selector is None:
        return [True] * len(sentences)
    key, pattern = (part.strip() for part in selector.split("=", 1)) if "=" in selector else ("sent_id", selector)
    values, inherited = [], None
    for number, sentence in enumerate(sentences, 1):
        own = sentence.comment(key) or (str(number) if key == "sent_id" else None)
        if key != "sent_id" and any(line[1:].lstrip().startswith("newdoc") for line in sentence.comments):
            inherited = own
        values.append(inherited if own is None else own)
    chosen = [value is not None and fnmatchcase(value, pattern) for value in values]
    if not any(chosen):
        example = next((f"The first is {value}." for value in values if value), "No sentence has that comment.")
        raise InputError(f"No sentence has a `# {key}` that matches {pattern}. {example}")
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
