"""Trees as text for a terminal."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ud_research.corpus.sentence import Sentence
from ud_research.drawing.tree import Tree, printable


def terminal_text(trees: Iterable[Tree]) -> Iterator[str]:
    """A marked word's line ends with the names of its marked columns."""
    for tree in trees:
        lines = _lines(tree.sentence, tree.is_right_to_left)
        for number, columns in tree.marks.items():
            lines[number - 1] += f"  ≠ {', '.join(sorted(columns))}"
        yield "".join(f"{line}\n" for line in [f"# {printable(tree.title)}"] * bool(tree.title) + lines + [""])


def _lines(sentence: Sentence, is_right_to_left: bool) -> list[str]:
    """Drawn by deplacy, which never returns from some trees with crossing arcs. Those are listed instead.

    Right-to-left words end their lines. A viewer that takes a line's direction from its first letter would otherwise
    turn some of the lines round.
    """
    import deplacy

    words = [replace(w, form=printable(w.form), upos=printable(w.upos), deprel=printable(w.deprel)) for w in sentence]
    if any(word.head is None for word in words) or _has_crossing_arcs(sentence):
        heads = [
            f"{word.deprel} of {word.head} {words[word.head - 1].form}" if word.head else word.deprel for word in words
        ]
        line = "{0.id}\t{0.upos}\t{1}\t{0.form}" if is_right_to_left else "{0.id}\t{0.form}\t{0.upos}\t{1}"
        return list(map(line.format, words, heads))
    drawing = io.StringIO()
    deplacy.render(str(Sentence(words)), WordRight=is_right_to_left, file=drawing)
    return drawing.getvalue().rstrip("\n").split("\n")


def _has_crossing_arcs(sentence: Sentence) -> bool:
    arcs = [sorted((word.id, word.head or 0)) for word in sentence]
    return any(a < c < b < d for a, b in arcs for c, d in arcs)
