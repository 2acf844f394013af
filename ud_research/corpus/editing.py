"""Taking words out of a sentence, so that every number that points at a word still holds."""

import re
from collections.abc import Callable
from dataclasses import replace

from ud_research.corpus.sentence import Sentence, items, joined

_POINTING_ITEM = re.compile(r"(?<![^|])(?:CopyOf|CxnElt)=[^|]*")  # in MISC
_POINTER = re.compile(r"(?<=[=,])\d+(?:\.\d+)?(?=[:,]|$)")


def without_word(sentence: Sentence, removed: int, heir: int) -> Sentence:
    """What pointed at the word `removed` then points at the word `heir`."""
    kept = [word for word in sentence if word.id != removed]
    numbers = {0: 0} | {word.id: number for number, word in enumerate(kept, 1)}
    names, empty_nodes = {}, dict[int, list[str]]()
    for after, lines in sorted(sentence.empty_nodes.items()):
        place = max(new for old, new in numbers.items() if old <= after)
        for line in lines:
            empty_nodes.setdefault(place, []).append(line)
            names[line.partition("\t")[0]] = f"{place}.{len(empty_nodes[place])}"
    tokens = [
        replace(token, first=inside[0], last=inside[-1])
        for token in sentence.multiwords
        if len(inside := [numbers[old] for old in range(token.first, token.last + 1) if old in numbers]) > 1
    ]
    numbers[removed] = numbers[heir]
    names |= {str(old): str(new) for old, new in numbers.items()}

    def deps(column: str, own: str) -> str:
        edges = {(names.get(head, head), relation) for head, _, relation in (i.partition(":") for i in items(column))}
        ordered = sorted(edges, key=lambda edge: ([int(n) for n in re.findall(r"\d+", edge[0])], edge[1]))
        return joined(f"{head}:{relation}" for head, relation in ordered if head != own)

    def misc(column: str) -> str:
        return _POINTING_ITEM.sub(lambda item: _POINTER.sub(lambda old: names.get(old[0], old[0]), item[0]), column)

    def empty_node(line: str) -> str:
        name, *columns, edges, rest = line.split("\t")
        return "\t".join([names[name], *columns, deps(edges, names[name]), misc(rest)])

    words = [
        replace(w, id=n, head=w.head and numbers[w.head], deps=deps(w.deps, str(n)), misc=misc(w.misc))
        for n, w in enumerate(kept, 1)
    ]
    empty_nodes = {place: [empty_node(line) for line in lines] for place, lines in empty_nodes.items()}
    return replace(sentence, words=words, multiwords=tokens, empty_nodes=empty_nodes)


def without_spaces(sentence: Sentence) -> Sentence:
    """Without the words that are only whitespace, as some tokenizers make of U+3000."""
    return without_words(sentence, str.isspace)


def without_words(sentence: Sentence, is_unwanted: Callable[[str], object]) -> Sentence:
    """Words are chosen by their form. It may be left empty."""
    while gone := next((word for word in sentence if is_unwanted(word.form)), None):
        if len(sentence) == 1:
            return replace(sentence, words=[])
        # A root hands its place to its first dependent.
        heir = gone.head or next((w.id for w in sentence if w.head == gone.id), 1 if gone.id > 1 else 2)
        if gone.head == 0:
            words = [replace(w, head=0, deprel=gone.deprel) if w.id == heir else w for w in sentence]
            sentence = replace(sentence, words=words)
        sentence = without_word(sentence, gone.id, heir)
    return sentence
