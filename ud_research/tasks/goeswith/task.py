"""In the row of piece i, piece j is labelled with its UPOS, FEATS and relation if its head is i, and else with no arc.

A root is labelled in its own row. A word's later pieces hang from its first.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from ud_research.corpus.sentence import Word
from ud_research.inference.doc import Doc
from ud_research.inference.task import ALL_CHANGES, Task
from ud_research.inputs.gold import IGNORE, Gold, GoldBatches
from ud_research.inputs.vocabulary import ROOT
from ud_research.options import POSITIVE, SHARE, option
from ud_research.tasks.goeswith.decoding import CONTINUATION, NO_ARC, parse_text, parse_words
from ud_research.tasks.goeswith.rows import cut_nodes, make_rows, row_width


@dataclass
class Goeswith(Task):
    kind = "goeswith"
    module = "ud_research.tasks.goeswith.module:Module"
    survives = ALL_CHANGES
    reads, writes = ("sentences",), ("words", "upos", "feats", "head", "deprel")

    max_positions: int = option(16_384, POSITIVE)  # in one shard, which bounds the memory; past it, rows are sampled
    mask_rate: float = option(0.1, SHARE)  # share of pieces that are unknown in all rows of a step
    dropout: float = option(0.1, SHARE)

    def learn(self, data: GoldBatches) -> None:
        attached = [word for gold in data for word in gold.annotated if word.head is not None]
        seen = sorted({_label(word) for word in attached if word.deprel != "_"})
        self.add_labels(["no arc", "X goeswith", f"_\t_\t{ROOT}", "_\t_\tdep", *seen] if attached else [])

    def targets(self, gold: Gold) -> Any:
        featurizer = gold.featurizer
        nodes = cut_nodes(featurizer, gold.text.normalized, gold.words, np.zeros(len(gold.heads), np.bool_))
        first_node = np.flatnonzero(nodes.opens_chunk)
        own = np.where(
            gold.heads == IGNORE, IGNORE, [self.numbers.get(_label(word), IGNORE) for word in gold.annotated]
        )
        label = np.where(nodes.opens_chunk, own[nodes.word], CONTINUATION)
        head = first_node[np.where(nodes.opens_chunk, gold.head_rows[nodes.word], nodes.word)]
        ids = np.where(gold.random.random(len(label)) < self.mask_rate, featurizer.tokenizer.unknown, nodes.ids)

        offsets = np.searchsorted(nodes.word, gold.sentence_offsets)
        lengths = np.diff(offsets)
        share = min(1.0, self.max_positions / (lengths * (np.minimum(lengths, row_width(featurizer)) + 3)).sum())
        chosen = gold.random.permutation(len(ids))[: max(1, round(share * len(ids)))]
        groups = []
        for rows in make_rows(featurizer, ids, offsets, chosen):
            used = np.flatnonzero(rows.node >= 0)
            node, is_arc = rows.node.flat[used], (head[rows.node] == rows.head[:, None]).flat[used]
            groups.append((rows.ids, rows.mask, used, np.where(is_arc | (label[node] == IGNORE), label[node], NO_ARC)))
        return groups, len(ids) / len(chosen)

    def predict(self, doc: Doc) -> None:
        (parse_words if doc.words_are_given else parse_text)(doc, self.labels)

    @classmethod
    def from_format_1(cls, model: Mapping[str, Any], vocabulary: Mapping[str, Any]) -> dict[str, Task]:
        options = dict(model["network"]["parser"])
        if options.pop("kind") != cls.kind:
            return {}
        labels = vocabulary["parser_labels"] if "deprel" in vocabulary["labels"] else []
        return {"parser": cls(**options).knowing({"labels": labels})}


def _label(word: Word) -> str:
    return f"{word.upos}\t{word.feats}\t{ROOT if word.head == 0 and word.deprel != '_' else word.deprel}"
