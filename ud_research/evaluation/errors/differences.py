"""Gold and predicted trees, with their differences marked."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from ud_research.corpus.selection import matches
from ud_research.corpus.sentence import Sentence
from ud_research.drawing.tree import Tree
from ud_research.evaluation.alignment import Layout
from ud_research.evaluation.errors.mistakes import verdicts


def differing_trees(
    gold: Sequence[Sentence], system: Sequence[Sentence], name: str = "predicted", selector: str | None = None
) -> Iterator[Tree]:
    """For each stretch between shared sentence boundaries that has a difference: its gold trees, then the system's."""
    sides = Layout(gold), Layout(system)
    gold_marks, system_marks = {}, {id(word): frozenset({"form"}) for word in sides[1].words}
    for verdict in verdicts(*sides):
        gold_marks[id(verdict.gold)] = system_marks[id(verdict.system)] = verdict.wrong
    chosen = matches(gold, selector)

    def tree(sentence: Sentence, title: str, marks: dict[int, frozenset[str]]) -> Tree:
        return Tree(sentence, title, {word.id: marks[id(word)] for word in sentence if marks[id(word)]})

    _, *shared = np.intersect1d(sides[0].text_offsets, sides[1].text_offsets, return_indices=True)
    for (first, start), (end, stop) in pairwise(zip(*shared, strict=True)):
        trees = [tree(gold[i], f"gold {gold[i].comment('sent_id') or i + 1}", gold_marks) for i in range(first, end)]
        trees += [tree(sentence, name, system_marks) for sentence in system[start:stop]]
        if any(chosen[first:end]) and (len(trees) > 2 or any(own.marks for own in trees)):
            yield from trees
