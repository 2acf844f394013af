"""Trees as text for a terminal."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ud_research.corpus.sentence import Sentence
from ud_research.drawing.tree import Tree, printable


def terminal_text(trees: Iterable[Tree]) -> Iterator[str]:
    """A marked word's line ends with the names of its marked columns."""
    for tree in trees:
        lines = _lines(tree.sentence)
        for number, columns in tree.marks.items():
            lines[number - 1] += f"  ≠ {', '.join(sorted(columns))}"
        yield "".join(f"{line}\n" for line in [f"# {printable(tree.title)}"] * bool(tree.title) + lines + [""])


def _lines(sentence: Sentence) -> list[str]:
    """Drawn by deplacy, which never returns from some trees with crossing arcs. Those are listed instead."""
    import deplacy

    words = [replace(w, form=printable(w.form), upos=printable(w.upos), deprel=printable(w.deprel)) for w in sentence]
    if any(word.head is None for word in words) or _has_crossing_arcs(sentence):
        heads = [
            f"{word.deprel} of {word.head} {words[word.head - 1].form}" if word.head else word.deprel for word in words
        ]
        return [f"{w.id}\t{w.form}\t{w.upos}\t{head}" for w, head in zip(words, heads, strict=True)]
    drawing = io.StringIO()
    deplacy.render(str(Sentence(words)), file=drawing)
    return drawing.getvalue().rstrip("\n").split("\n")


def _has_crossing_arcs(sentence: Sentence) -> bool:
    arcs = [sorted((word.id, word.head or 0)) for word in sentence]
    return any(a < c < b < d for a, b in arcs for c, d in arcs)
