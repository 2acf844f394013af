"""Whether a file's forms can stand for its text."""

import logging
from collections.abc import Iterable, Iterator

from ud_research.corpus.sentence import Sentence
from ud_research.errors import InputError

log = logging.getLogger(__name__)


def with_checked_forms(sentences: Iterable[Sentence], name: str) -> Iterator[Sentence]:
    """Refuses a file without its text before it yields anything, and reports odd sentences at the end."""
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
        log.warning("%s: every FORM is _ in %d sentences. Has their text been left out?", name, blank)
    if disagreeing:
        log.warning("%s: `# text` disagrees with the forms in %d sentences. The forms are used.", name, disagreeing)
