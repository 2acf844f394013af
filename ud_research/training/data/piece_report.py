"""How well a tokenizer fits a treebank's words."""

from collections.abc import Sequence

import numpy as np

from ud_research.corpus.running_text import Paragraph
from ud_research.inputs.featurizer import Featurizer
from ud_research.inputs.gold import Example, GoldBatches


def piece_report(featurizer: Featurizer, passages: Sequence[Paragraph]) -> dict[str, float]:
    pieces = unknown = words_seen = boundaries = inside = 0
    for gold in GoldBatches(featurizer, [Example(passage) for passage in passages]):
        text, words = gold.text, gold.words
        pieces += len(text.pieces.ids)
        unknown += int((text.pieces.ids == featurizer.tokenizer.unknown).sum())
        words_seen += len(words.forms)
        ends = np.unique(words.last)
        boundaries += len(ends)
        inside += int((text.pieces.ends[text.pieces.last[ends]] > ends + 1).sum())
    return {
        "pieces_per_word": pieces / words_seen,
        "unknown_rate": unknown / pieces,
        "boundaries_inside_pieces": inside / boundaries,
    }
