"""A biaffine parser that sees UPOS tags and no word forms (Ozaki et al.).

It learns from gold tags. When parsing, it reads the given tags, or else the predicted ones.
"""

from dataclasses import dataclass, replace
from typing import Any

import torch
from torch import Tensor, nn

from ud_research.inference.parsers.upos import tag_windows
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.model.layers import stitch_tensors
from ud_research.model.parsers import Gold, ParserOptions, Sizes, biaffine
from ud_research.model.word_layer import WordLayer, WordOptions


@dataclass
class Options(ParserOptions):
    kind: str = "upos"
    width: int = 64  # of the tag embeddings, and of each direction of its BiLSTM
    layers: int = 2
    arc_width: int = 96
    relation_width: int = 64
    dropout: float = 0.2

    def for_arcs(self) -> biaffine.Options:
        return biaffine.Options(arc_width=self.arc_width, relation_width=self.relation_width, dropout=self.dropout)


class TagReader(nn.Module):
    def __init__(self, options: Options, tags: int) -> None:
        super().__init__()
        self.embedding = nn.Embedding(tags + 1, options.width)
        self.layer = WordLayer(WordOptions(options.width, options.layers, dropout=options.dropout), options.width, 1)

    def forward(self, tags: Tensor, lengths: Tensor) -> Tensor:
        """`[sentence, word, width]`"""
        vectors, nothing = self.embedding(tags), torch.zeros_like(tags)[..., None]
        return self.layer(vectors, vectors, nothing, nothing, lengths)


def parts(options: Options, sizes: Sizes, vocabulary: Vocabulary) -> dict[str, nn.Module]:
    reader = TagReader(options, len(vocabulary.labels.get("upos", ())))
    return {
        "tag_reader": reader,
        **biaffine.parts(options.for_arcs(), sizes._replace(words=reader.layer.width), vocabulary),
    }


def targets(options: Options, gold: Gold) -> tuple[Any, ...]:
    by_sentence = replace(gold.words, offsets=gold.offsets)
    windows = tag_windows(gold.featurizer, [word.upos for word in gold.annotated], gold.offsets)
    return windows, biaffine.targets(options.for_arcs(), gold._replace(words=by_sentence))


def losses(parts: Any, pieces: Tensor, words: Tensor, targets: tuple[Any, ...]) -> dict[str, Tensor]:
    windows, arcs = targets
    vectors = stitch_tensors([parts["tag_reader"](*group) for group in windows.groups], windows.keep)
    return biaffine.losses(parts, pieces, vectors, arcs)
