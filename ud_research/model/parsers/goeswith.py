"""Parsing as sequence labelling, one encoder pass for each piece (Yasuoka, 2023).

In the row of piece i, piece j is labelled with its UPOS, FEATS and relation if its head is i, and
else with no arc. A root is labelled in its own row. A word's later pieces hang from its first.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ud_research.corpus.sentence import Word
from ud_research.inference.boundaries import IGNORE
from ud_research.inference.parsers.goeswith import CONTINUATION, NO_ARC
from ud_research.inference.piece_rows import cut_nodes, make_rows, row_width
from ud_research.inputs.vocabulary import ROOT, Vocabulary
from ud_research.model.layers import Dropout, label_loss
from ud_research.model.parsers import Gold, ParserOptions, Sizes


@dataclass
class Options(ParserOptions):
    kind: str = "goeswith"
    max_positions: int = 16_384  # in the rows of one shard, which bounds the memory; past it, rows are sampled
    mask_rate: float = 0.1  # share of pieces that are unknown in all rows of a step
    dropout: float = 0.1


def _label(word: Word) -> str:
    return f"{word.upos}\t{word.feats}\t{word.deprel}"


def labels(words: Iterable[Word]) -> list[str]:
    seen = {_label(word) for word in words if word.head is not None and word.deprel != "_"}
    return ["no arc", "X goeswith", f"_\t_\t{ROOT}", "_\t_\tdep", *sorted(seen)]


def parts(options: Options, sizes: Sizes, vocabulary: Vocabulary) -> dict[str, nn.Module]:
    return {
        "piece_arcs": nn.Sequential(Dropout(options.dropout), nn.Linear(sizes.pieces, len(vocabulary.parser_labels)))
    }


def targets(options: Options, gold: Gold) -> tuple[Any, ...]:
    featurizer = gold.featurizer
    nodes = cut_nodes(featurizer, gold.text.normalized, gold.words, np.zeros(len(gold.heads), np.bool_))
    first_node = np.flatnonzero(nodes.opens_chunk)
    numbers = {label: number for number, label in enumerate(featurizer.vocabulary.parser_labels)}
    own = np.where(gold.heads == IGNORE, IGNORE, [numbers.get(_label(word), IGNORE) for word in gold.annotated])
    label = np.where(nodes.opens_chunk, own[nodes.word], CONTINUATION)
    head = first_node[np.where(nodes.opens_chunk, gold.head_rows[nodes.word], nodes.word)]
    ids = np.where(gold.random.random(len(label)) < options.mask_rate, featurizer.tokenizer.unknown, nodes.ids)

    offsets = np.searchsorted(nodes.word, gold.offsets)
    lengths = np.diff(offsets)
    share = min(1.0, options.max_positions / (lengths * (np.minimum(lengths, row_width(featurizer)) + 3)).sum())
    chosen = gold.random.permutation(len(ids))[: max(1, round(share * len(ids)))]
    groups = []
    for rows in make_rows(featurizer, ids, offsets, chosen):
        used = np.flatnonzero(rows.node >= 0)
        node, is_arc = rows.node.flat[used], (head[rows.node] == rows.head[:, None]).flat[used]
        groups.append((rows.ids, rows.mask, used, np.where(is_arc | (label[node] == IGNORE), label[node], NO_ARC)))
    return groups, len(ids) / len(chosen)


def losses(parts: Any, pieces: Tensor, words: Tensor, targets: tuple[Any, ...]) -> dict[str, Tensor]:
    groups, weight = targets
    sums = [
        label_loss(parts["piece_arcs"](parts["encoder"](ids, mask).flatten(0, 1).index_select(0, used)), labels)
        for ids, mask, used, labels in groups
    ]
    return {"piece_arcs": weight * torch.stack(sums).sum()}
