"""Whether a file's forms can stand for its text."""

import logging
from collections.abc import Callable, Iterable, Iterator
from functools import partial

from ud_research.corpus.sentence import Sentence
from ud_research.errors import InputError

log = logging.getLogger(__name__)


def with_checked_forms(
    sentences: Iterable[Sentence], name: str, warn: Callable[[str], None] | None = None
) -> Iterator[Sentence]:
    """Refuses a file without its text before it yields anything, and reports odd sentences at the end."""
    warn = warn or partial(log.warning, "%s: %s", name)
    waiting: list[Sentence] = []
    has_text, blank, disagreeing = False, 0, 0
    for sentence in sentences:
        is_blank = all(word.form == "_" for word in sentence)
        blank += is_blank and len(sentence) > 1
        if comment := sentence.comment("text"):
            disagreeing += comment.split() != sentence.text.split()
        waiting.append(sentence)
        if has_text := has_text or not is_blank:
            yield from waiting
            waiting.clear()
    if waiting:
        raise InputError(
            f"Every FORM in {name} is _: this treebank comes without its text. Its README says how to add it."
        )
    if blank:
        warn(f"every FORM is _ in {blank} sentences. Has their text been left out?")
    if disagreeing:
        warn(f"`# text` disagrees with the forms in {disagreeing} sentences. The forms are used.")
