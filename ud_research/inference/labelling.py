"""The labels on pieces of the two stand-alone models, to and from words and sentences (Yasuoka, 2022).

The tagger gives a token's UPOS as X, or as B-X and I-X over several pieces. A multiword token's
tags are joined, as in ADP+DET. The splitter counts down to each sentence's end.
"""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ud_research.decoding.probability import log_softmax
from ud_research.decoding.spans import BEGIN, INSIDE, WHOLE, best_spans
from ud_research.inference.boundaries import IGNORE, KINDS, NOTHING, TOKEN
from ud_research.inference.state import Vectors
from ud_research.inputs.featurizer import Text
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.inputs.words import YES, Words

SPLITTER_LABELS = ("B", "M", "E3", "E2", "E", "S")
_B, _M, _E3, _E2, _E, _S = range(6)


def tagger_labels(vocabulary: Vocabulary) -> list[str]:
    return [prefix + tag for tag in vocabulary.token_tags for prefix in ("", "B-", "I-")]


def token_tags(words: Words, upos: Sequence[str]) -> list[str]:
    return ["+".join(upos[first:end]) for first, end in pairwise([*np.flatnonzero(words.opens_token), len(upos)])]


def _units(
    text: Text, first_characters: NDArray[np.int64]
) -> tuple[NDArray[np.int64], NDArray[np.int64], NDArray[np.int64]]:
    """For each piece: the token or sentence that it starts in, and how many pieces of that come before and after it."""
    pieces, places = text.pieces, np.arange(len(text.pieces.ids))
    characters = np.flatnonzero(text.normalized.visible)
    first_character = characters[np.minimum(np.searchsorted(pieces.last[characters], places), len(characters) - 1)]
    unit = np.searchsorted(first_characters, first_character, side="right") - 1
    return unit, places - np.searchsorted(unit, unit), np.searchsorted(unit, unit, side="right") - 1 - places


def tagger_targets(text: Text, words: Words, upos: Sequence[str], vocabulary: Vocabulary) -> NDArray[np.int64]:
    numbers = {tag: number for number, tag in enumerate(vocabulary.token_tags)}
    tags = np.array([numbers.get(tag, IGNORE) for tag in token_tags(words, upos)])
    unit, before, after = _units(text, words.first[words.opens_token])
    roles = np.select([before > 0, after > 0], [INSIDE, BEGIN], WHOLE)
    return np.where(tags[unit] == IGNORE, IGNORE, 3 * tags[unit] + roles)


def splitter_targets(text: Text, words: Words) -> NDArray[np.int64]:
    _, before, after = _units(text, words.first[words.opens_sentence == YES])
    return np.select([(before == 0) & (after == 0), before == 0], [_S, _B], _E - np.minimum(after, 3))


def tagger_gap_scores(text: Text, logits: Vectors, vocabulary: Vocabulary) -> tuple[Vectors, NDArray[np.int64]]:
    """The tagger's best labels as the gap scores that `decode_words` takes, and each piece's tag."""
    normalized, pieces = text
    characters = np.flatnonzero(normalized.visible)
    following = pieces.first[characters[1:]]
    between = following > pieces.last[characters[:-1]]
    may_start, must_start = np.zeros((2, len(pieces.ids)), np.bool_)
    may_start[following[between & normalized.can_end[characters[:-1]]]] = True
    must_start[following[between & ~normalized.visible[characters[:-1] + 1] & (not vocabulary.spaced_words)]] = True
    must_start[pieces.offsets[:-1]] = True
    tags, roles = best_spans(log_softmax(logits).reshape(len(logits), -1, 3), may_start, must_start)

    by_tag = np.full((len(vocabulary.token_tags), KINDS + 1 + len(vocabulary.expansions)), -1.0, np.float32)
    by_tag[:, KINDS] = 0
    for number, rules in enumerate(vocabulary.token_tags.values()):
        by_tag[number, KINDS + 1 + np.array(rules, np.int64)] = np.arange(len(rules), 0, -1)
    scores = by_tag[tags[pieces.last[characters]]]
    scores[
        np.arange(len(characters)), np.where(np.append(between & (roles[following] != INSIDE), True), TOKEN, NOTHING)
    ] = 1
    return scores, tags


def tagger_upos(
    text: Text, words: Words, logits: Vectors, tags: NDArray[np.int64] | None, vocabulary: Vocabulary
) -> tuple[list[str], Vectors]:
    """Each word's UPOS, or `_` if no label has as many tags as its token has words, and its probability.

    `tags` are those of the pieces, if the tagger also found the words.
    """
    names = [tag.split("+") for tag in vocabulary.token_tags]
    firsts = np.flatnonzero(words.opens_token)
    sizes, pieces = np.diff(firsts, append=len(words.forms)), text.pieces.first[words.first[firsts]]
    shares = np.exp(log_softmax(logits[pieces])).reshape(len(firsts), -1, 3).sum(axis=2)
    fitting = sizes[:, None] == [len(name) for name in names]
    best = np.where(fitting, shares, -1).argmax(axis=1)
    if tags is not None:
        best = np.where(fitting[np.arange(len(firsts)), tags[pieces]], tags[pieces], best)
    upos = [
        tag
        for number, size in zip(best.tolist(), sizes.tolist(), strict=True)
        for tag in (names[number] if len(names[number]) == size else ["_"] * size)
    ]
    return upos, np.repeat(shares[np.arange(len(firsts)), best], sizes)


def splitter_starts(text: Text, words: Words, logits: Vectors) -> Vectors:
    """Log odds that each word starts a sentence: the mean of what its first piece and the piece before it say."""

    def odds(labels: list[int]) -> Vectors:
        chosen = np.isin(np.arange(len(SPLITTER_LABELS)), labels)
        return np.logaddexp.reduce(logits[:, chosen], axis=1) - np.logaddexp.reduce(logits[:, ~chosen], axis=1)

    first = text.pieces.first[words.first]
    return (odds([_B, _S])[first] + odds([_E, _S])[first - 1]) / 2
