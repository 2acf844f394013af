"""A tree as text for a terminal."""

import io
from dataclasses import replace

from ud_research.corpus.sentence import Sentence


def tree_text(sentence: Sentence) -> str:
    import deplacy

    if any(word.head is None for word in sentence):
        return "".join(f"{word.form}\t{word.upos}\n" for word in sentence) + "\n"
    # Control characters in a form would act on the terminal.
    words = [
        replace(word, form="".join(c if c >= " " and not "\x7f" <= c <= "\x9f" else "\ufffd" for c in word.form))
        for word in sentence
    ]
    drawing = io.StringIO()
    deplacy.render(str(Sentence(words)), file=drawing)
    return drawing.getvalue() + "\n"
