"""A tree as text for a terminal."""

import io
import re
from dataclasses import replace

from ud_research.corpus.sentence import Sentence

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # in a form, these would act on the terminal


def tree_text(sentence: Sentence) -> str:
    """Drawn by deplacy, which never returns from some trees with crossing arcs. Those are listed instead."""
    import deplacy

    words = [replace(word, form=_CONTROL.sub("\ufffd", word.form)) for word in sentence]
    if any(word.head is None for word in words) or _has_crossing_arcs(sentence):
        heads = [
            f"{word.deprel} of {word.head} {words[word.head - 1].form}" if word.head else word.deprel for word in words
        ]
        return "".join(f"{w.id}\t{w.form}\t{w.upos}\t{head}\n" for w, head in zip(words, heads, strict=True)) + "\n"
    drawing = io.StringIO()
    deplacy.render(str(Sentence(words)), file=drawing)
    return drawing.getvalue() + "\n"


def _has_crossing_arcs(sentence: Sentence) -> bool:
    arcs = [sorted((word.id, word.head or 0)) for word in sentence]
    return any(a < c < b < d for a, b in arcs for c, d in arcs)
