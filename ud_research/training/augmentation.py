"""Making treebank text look like the text that people type."""

from dataclasses import replace

import numpy as np

from ud_research.corpus.running_text import Paragraph
from ud_research.corpus.sentence import Sentence

_NO_FINAL_STOP = 0.15
_CAPITALS = 0.01


def varied(passage: Paragraph, random: np.random.Generator) -> Paragraph:
    """Now and then without its last full stop, or in capitals."""
    sentences, texts = list(passage.sentences), list(passage.texts)
    drop, shout = random.random(2)
    if drop < _NO_FINAL_STOP and _ends_in_spare_stop(last := sentences[-1]):
        sentences[-1] = replace(last, words=last.words[:-1])
        texts[-1] = sentences[-1].text
    if shout < _CAPITALS and all(len(text.upper()) == len(text) for text in texts):
        sentences, texts = [_in_capitals(sentence) for sentence in sentences], [text.upper() for text in texts]
    return Paragraph(sentences, texts)


def _ends_in_spare_stop(sentence: Sentence) -> bool:
    stop = sentence.words[-1]
    return (
        len(sentence) > 1
        and stop.form in (".", "。", "?", "!", "।")
        and stop.head != 0
        and all(word.head != stop.id for word in sentence)
        and all(token.last != stop.id for token in sentence.multiwords)
    )


def _in_capitals(sentence: Sentence) -> Sentence:
    return replace(
        sentence,
        words=[replace(word, form=word.form.upper()) for word in sentence],
        multiwords=[replace(token, form=token.form.upper()) for token in sentence.multiwords],
    )
