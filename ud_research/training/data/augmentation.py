"""Making treebank text look like the text that people type."""

from dataclasses import replace

import numpy as np

from ud_research.corpus.running_text import Paragraph
from ud_research.corpus.sentence import Sentence

_NO_FINAL_STOP = 0.15
_CAPITALS = 0.01
_CAPITAL_CONTRACTION = 0.03  # so that ZUM is expanded among lower-case words too


def varied(passage: Paragraph, random: np.random.Generator) -> Paragraph:
    """Now and then without its last full stop, or with all of it or one multiword token in capitals."""
    drop, shout = random.random(2)
    if drop < _NO_FINAL_STOP and _ends_in_spare_stop(last := passage.sentences[-1]):
        passage = passage.with_sentence(-1, replace(last, words=last.words[:-1]))
    if shout < _CAPITALS and len(passage.text.upper()) == len(passage.text):
        passage = Paragraph(
            [_in_capitals(s, 1, len(s)) for s in passage.sentences], list(map(str.upper, passage.texts))
        )
    for index, sentence in enumerate(passage.sentences):
        for token in sentence.multiwords:
            if random.random() < _CAPITAL_CONTRACTION:
                passage = passage.with_sentence(index, _in_capitals(passage.sentences[index], token.first, token.last))
    return passage


def _ends_in_spare_stop(sentence: Sentence) -> bool:
    stop = sentence.words[-1]
    return (
        len(sentence) > 1
        and stop.form in (".", "。", "?", "!", "।")
        and stop.head != 0
        and all(word.head != stop.id for word in sentence)
        and all(token.last != stop.id for token in sentence.multiwords)
    )


def _in_capitals(sentence: Sentence, first: int, last: int) -> Sentence:
    return replace(
        sentence,
        words=[replace(word, form=word.form.upper()) if first <= word.id <= last else word for word in sentence],
        multiwords=[replace(t, form=t.form.upper()) if first <= t.first <= last else t for t in sentence.multiwords],
    )
