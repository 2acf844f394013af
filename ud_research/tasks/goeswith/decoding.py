"""Words and trees from an adjacency matrix of pieces, each row of which is one sequence labelling."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ud_research.decoding.probability import log_softmax, probability_of
from ud_research.decoding.trees import best_tree
from ud_research.inference.boundaries import FREE
from ud_research.inference.doc import Doc, Vectors
from ud_research.inputs.vocabulary import ROOT
from ud_research.inputs.words import NO, YES, words_between
from ud_research.tasks.goeswith.rows import Nodes, Numbers, cut_nodes, make_rows

# The other labels are UPOS, FEATS and relation, separated by tabs. CONTINUATION, which ties a word's
# later pieces to its first, is thus apart from a treebank's own goeswith.
NO_ARC, CONTINUATION, FIRST_LABEL = 0, 1, 2
_UNSCORED = -1e4  # an arc that is longer than any row


class _Arcs(NamedTuple):
    """Every scored pair of nodes. Scores are logits less that of no arc, and a root is its own head."""

    head: Numbers
    dependent: Numbers
    score: Vectors  # of the best label
    label: Numbers
    continuation: Vectors
    confidence: Vectors  # [arc, 2]: of the best label's UPOS and relation, given the arc


def parse_words(doc: Doc, labels: list[str]) -> None:
    """Trees over the words as they are."""
    nodes = cut_nodes(doc.featurizer, doc.normalized, doc.words, np.zeros(len(doc.words.forms), np.bool_))
    arcs = _score(doc, labels, nodes, np.searchsorted(nodes.word, doc.sentence_offsets), nodes.opens_chunk)
    doc.set_words(doc.words, doc.words_are_given)  # its tags come with its trees, so they replace any before them
    _write_trees(doc, labels, arcs, nodes.opens_chunk)


def parse_text(doc: Doc, labels: list[str]) -> None:
    """Cut the text anew. Sentences, multiword tokens, words with spaces and forced words stay as they are."""
    normalized, old, offsets, forced = doc.normalized, doc.words, doc.sentence_offsets, doc.forced
    is_plain = old.opens_token & np.append(old.opens_token[1:], True) & [" " not in form for form in old.forms]
    is_plain &= (forced[old.first] == FREE) | ((old.first == old.last) & (forced[old.last] == FREE))
    joined = is_plain & np.roll(is_plain, 1) & (old.first == np.roll(old.last, 1) + 1) & (forced[old.first - 1] == FREE)
    joined[offsets[:-1]] = False
    nodes = cut_nodes(doc.featurizer, normalized, old, joined)
    node_offsets = np.searchsorted(nodes.word, offsets)
    may_open = nodes.opens_chunk | ((nodes.start >= 0) & is_plain[nodes.word])
    arcs = _score(doc, labels, nodes, node_offsets, may_open)

    # A piece continues a word if its best arc is the continuation from that word's first piece.
    best = np.full(len(nodes.ids), -np.inf, np.float32)
    np.maximum.at(best, arcs.dependent, arcs.score)
    winning = (arcs.continuation > best[arcs.dependent]) & (arcs.head < arcs.dependent)
    continues = set(zip(arcs.head[winning].tolist(), arcs.dependent[winning].tolist(), strict=True))
    opens = nodes.opens_chunk.copy()
    first = 0
    for node in np.flatnonzero(may_open).tolist():
        if opens[node] or (first, node) not in continues:
            opens[node], first = True, node

    word, is_old = nodes.word[opens], nodes.opens_chunk[opens]
    begins = np.where(is_old, old.first[word], nodes.start[opens])
    chunk_last = old.last[np.append(word[is_old][1:], len(old.forms)) - 1][np.cumsum(is_old) - 1]
    lasts = np.where(np.append(is_old[1:], True), chunk_last, np.roll(begins, -1) - 1)
    expanded = {int(np.searchsorted(word, index)): form for index, form in old.expanded.items()}
    words = words_between(normalized, begins, lasts, old.opens_token[word], expanded)
    words.opens_sentence = np.where(np.isin(np.flatnonzero(opens), node_offsets), YES, NO)
    doc.set_words(words)
    _write_trees(doc, labels, arcs, opens)


def _score(doc: Doc, labels: list[str], nodes: Nodes, offsets: Numbers, may_open: NDArray[np.bool_]) -> _Arcs:
    """Only a node that may start a word can be a head, so only those get a row."""
    upos, _, relations = np.array([label.split("\t") for label in labels[FIRST_LABEL:]]).T
    parts = []
    for rows in make_rows(doc.featurizer, nodes.ids, offsets, np.flatnonzero(may_open)):
        used = (rows.node >= 0) & may_open[rows.node]
        logits = doc.score("piece_arcs", doc.score("encoder", rows.ids, rows.mask)[used])
        logits -= logits[:, NO_ARC, None]
        head, dependent = np.broadcast_to(rows.head[:, None], used.shape)[used], rows.node[used]
        scores = np.where((head == dependent)[:, None] == (relations == ROOT), logits[:, FIRST_LABEL:], -np.inf)
        label = scores.argmax(axis=1)
        confidence = np.ones((len(label), 2), np.float32)
        if doc.with_confidence:
            shares = np.exp(log_softmax(scores))
            confidence = np.stack(
                [(shares * (names == names[label, None])).sum(axis=1) for names in (upos, relations)], 1
            )
        parts.append(
            (head, dependent, scores.max(axis=1), label + FIRST_LABEL, logits[:, CONTINUATION].copy(), confidence)
        )
    columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
    order = np.argsort(columns[0], kind="stable")
    return _Arcs(*(column[order] for column in columns))


def _write_trees(doc: Doc, labels: list[str], arcs: _Arcs, opens: NDArray[np.bool_]) -> None:
    """One tree for each sentence, over the nodes that start words."""
    word_of = np.cumsum(opens) - 1
    kept = np.flatnonzero(opens[arcs.head] & opens[arcs.dependent])
    head, dependent = word_of[arcs.head[kept]], word_of[arcs.dependent[kept]]
    offsets = doc.sentence_offsets
    heads, chosen, confidence = [], [], []
    for (first, end), (low, high) in zip(pairwise(offsets), pairwise(np.searchsorted(head, offsets)), strict=True):
        rows = dependent[low:high] - first
        columns = np.where(head[low:high] == dependent[low:high], 0, head[low:high] - first + 1)
        scores, which = (
            np.full((end - first, end - first + 1), _UNSCORED, np.float32),
            np.full((end - first, end - first + 1), -1),
        )
        scores[rows, columns], which[rows, columns] = arcs.score[kept[low:high]], kept[low:high]
        doc.constrain(scores, first)
        heads.append(best_tree(scores))
        chosen.append(which[np.arange(end - first), heads[-1]])
        confidence.append(probability_of(scores, heads[-1]))
    numbers = np.concatenate(chosen)
    named = [
        labels[arcs.label[number]].split("\t") if number >= 0 else ["_", "_", "dep"] for number in numbers.tolist()
    ]
    upos, feats, relations = zip(*named, strict=True)
    of_upos, of_relation = (arcs.confidence[numbers] * (numbers >= 0)[:, None]).T
    doc.write("upos", upos, lambda: of_upos)
    doc.write("feats", feats)
    doc.write("head", np.concatenate(heads).tolist(), lambda: np.concatenate(confidence))
    doc.write("deprel", relations, lambda: of_relation)
