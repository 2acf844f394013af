"""Sentences as pieces, and the encoder's input that asks for one piece's dependents."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ud_research.inputs.featurizer import Featurizer
from ud_research.inputs.windows import by_length
from ud_research.inputs.words import Words
from ud_research.tokenization.normalization import NormalizedText

Numbers = NDArray[np.int64]


class Nodes(NamedTuple):
    """The pieces of a batch, cut from chunks of one or more words."""

    ids: Numbers
    word: Numbers  # [node]: the first word of its chunk
    opens_chunk: NDArray[np.bool_]
    start: Numbers  # [node]: the character at which a new word may start with it, or -1


class Rows(NamedTuple):
    """Each row is a sentence, or a window of it, with one node masked and repeated after the separator."""

    ids: Numbers  # [row, position]
    mask: Numbers
    head: Numbers  # [row]: that node
    node: Numbers  # [row, position]: the node that stands there, or -1


def cut_nodes(featurizer: Featurizer, normalized: NormalizedText, words: Words, joined: NDArray[np.bool_]) -> Nodes:
    """Tokenize each word by itself, but as one chunk with the word before it where `joined`."""
    firsts = np.flatnonzero(~joined)
    begins, ends = words.first[firsts], words.last[np.append(firsts[1:], len(joined)) - 1] + 1
    is_new = np.append(True, begins[1:] > begins[:-1])  # words that were made by a rule share their characters
    pieces = featurizer.tokenizer(replace(normalized, spans=np.stack([begins, ends], axis=1)[is_new]))
    characters = (
        np.flatnonzero(normalized.visible[1:] & normalized.can_end[:-1] & (pieces.first[1:] > pieces.last[:-1])) + 1
    )
    start = np.full(len(pieces.ids), -1)
    start[pieces.first[characters]] = characters
    made = dict(zip(words.expanded, featurizer.tokenizer.ids(list(words.expanded.values())), strict=True))
    ids, starts = [], []
    for word, chunk in zip(firsts.tolist(), (np.cumsum(is_new) - 1).tolist(), strict=True):
        own = slice(pieces.offsets[chunk], pieces.offsets[chunk + 1])
        ids.append(np.array(made[word] or [featurizer.tokenizer.unknown]) if word in made else pieces.ids[own])
        starts.append(np.full(len(ids[-1]), -1) if word in made else start[own])
    owners = np.repeat(firsts, [len(chunk) for chunk in ids])
    return Nodes(np.concatenate(ids), owners, np.diff(owners, prepend=-1) > 0, np.concatenate(starts))


def row_width(featurizer: Featurizer) -> int:
    """The nodes that fit in a row. No arc is scored between nodes further apart than about half of this."""
    return featurizer.window - 1


def make_rows(featurizer: Featurizer, ids: Numbers, offsets: Numbers, heads: Numbers) -> Iterator[Rows]:
    """The rows of the nodes `heads`, a call's worth at a time. `offsets` are those of the sentences."""
    tokenizer = featurizer.tokenizer
    sentence = np.searchsorted(offsets, heads, side="right") - 1
    widths = np.minimum(np.diff(offsets)[sentence], row_width(featurizer))
    firsts = np.clip(heads - widths // 2, offsets[sentence], offsets[sentence + 1] - widths)
    before, after = len(tokenizer.prefix), len(tokenizer.suffix) + 1
    for members in by_length(widths + before + after, featurizer.call_size):
        head, width = heads[members], widths[members, None]
        places = np.arange(int(width.max()) + before + after) - before
        node = np.where((places >= 0) & (places < width), firsts[members, None] + places, -1)
        row = np.select([node < 0, node == head[:, None]], [tokenizer.pad, tokenizer.mask], ids[node])
        row[:, :before] = tokenizer.prefix
        closing = np.column_stack([np.tile(tokenizer.suffix, (len(head), 1)), ids[head]])
        np.put_along_axis(row, before + width + np.arange(after), closing, axis=1)
        yield Rows(row, (places < width + after) * 1, head, node)
