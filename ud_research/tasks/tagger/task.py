"""A token's UPOS is X, or B-X and I-X over several pieces. A multiword token's tags are joined, as in ADP+DET."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from ud_research.decoding.expansions import Expansion, expansion_between
from ud_research.decoding.probability import log_softmax
from ud_research.errors import InputError
from ud_research.inference.boundaries import KINDS, NOTHING, TOKEN, decode_words
from ud_research.inference.doc import Doc, Vectors
from ud_research.inference.task import Task
from ud_research.inputs.gold import IGNORE, Gold, GoldBatches
from ud_research.inputs.vocabulary import MAX_EXPANSIONS
from ud_research.tasks.labellers.task import Labeller, Numbers, units
from ud_research.tasks.tagger.spans import BEGIN, INSIDE, WHOLE, best_spans

Tags = Mapping[str, list[int]]  # each with the numbers of its expansion rules, commonest first


@dataclass
class Tagger(Labeller):
    kind = "tagger"
    writes = ("words", "upos")

    def learn(self, data: GoldBatches) -> None:
        """It cannot cut a token, so it expands all by rule. A finished one stays as it is."""
        if self.learnt:
            return
        rules: dict[str, Counter[Expansion]] = defaultdict(Counter)
        for gold in data:
            for tag, first, end in _tokens(gold):
                if "_" not in tag:
                    token = gold.text.normalized.text[gold.words.first[first] : gold.words.last[end - 1] + 1]
                    rules[tag].update(
                        [expansion_between(token, gold.words.forms[first:end])] if end - first > 1 else []
                    )
        if not rules:
            raise InputError("tagger.enabled needs training data with UPOS.")
        ranked = {tag: [rule for rule, _ in rules[tag].most_common(MAX_EXPANSIONS)] for tag in sorted(rules)}
        self.learnt["tags"] = {tag: data.featurizer.vocabulary.add_expansions(own) for tag, own in ranked.items()}

    @property
    def piece_labels(self) -> list[str]:
        return [prefix + tag for tag in self.learnt["tags"] for prefix in ("", "B-", "I-")]

    def piece_targets(self, gold: Gold) -> Numbers:
        numbers = {tag: number for number, tag in enumerate(self.learnt["tags"])}
        tags = np.array([numbers.get(tag, IGNORE) for tag, _, _ in _tokens(gold)])
        unit, before, after = units(gold.text, gold.words.first[gold.words.opens_token])
        roles = np.select([before > 0, after > 0], [INSIDE, BEGIN], WHOLE)
        return np.where(tags[unit] == IGNORE, IGNORE, 3 * tags[unit] + roles)

    def predict(self, doc: Doc) -> None:
        logits, piece_tags = doc.score_pieces(self.kind), None
        if not doc.has_words:
            scores, piece_tags = _gap_scores(doc, logits, self.learnt["tags"])
            doc.set_words(decode_words(doc.normalized, scores, doc.featurizer.vocabulary, doc.forced))
        upos, confidence = _upos(doc, logits, piece_tags, self.learnt["tags"])
        doc.write("upos", upos, lambda: confidence)

    @classmethod
    def from_format_1(cls, model: Mapping[str, Any], vocabulary: Mapping[str, Any]) -> dict[str, Task]:
        tags = vocabulary.get("token_tags")
        return {cls.kind: cls(enabled=True).knowing({"tags": tags})} if tags else {}


def _tokens(gold: Gold) -> list[tuple[str, int, int]]:
    """Each token's tag, its first word, and the word after its last."""
    upos = [word.upos for word in gold.annotated]
    bounds = pairwise([*np.flatnonzero(gold.words.opens_token), len(upos)])
    return [("+".join(upos[first:end]), first, end) for first, end in bounds]


def _gap_scores(doc: Doc, logits: Vectors, known: Tags) -> tuple[Vectors, Numbers]:
    """The tagger's best labels as the gap scores that `decode_words` takes, and each piece's tag."""
    (normalized, pieces), vocabulary = doc.text, doc.featurizer.vocabulary
    characters = np.flatnonzero(normalized.visible)
    following = pieces.first[characters[1:]]
    between = following > pieces.last[characters[:-1]]
    may_start, must_start = np.zeros((2, len(pieces.ids)), np.bool_)
    may_start[following[between & normalized.can_end[characters[:-1]]]] = True
    must_start[following[between & ~normalized.visible[characters[:-1] + 1] & (not vocabulary.spaced_words)]] = True
    must_start[pieces.offsets[:-1]] = True
    tags, roles = best_spans(log_softmax(logits).reshape(len(logits), -1, 3), may_start, must_start)

    by_tag = np.full((len(known), KINDS + 1 + len(vocabulary.expansions)), -1.0, np.float32)
    by_tag[:, KINDS] = 0
    for number, rules in enumerate(known.values()):
        by_tag[number, KINDS + 1 + np.array(rules, np.int64)] = np.arange(len(rules), 0, -1)
    scores = by_tag[tags[pieces.last[characters]]]
    scores[
        np.arange(len(characters)), np.where(np.append(between & (roles[following] != INSIDE), True), TOKEN, NOTHING)
    ] = 1
    return scores, tags


def _upos(doc: Doc, logits: Vectors, tags: Numbers | None, known: Tags) -> tuple[list[str], Vectors]:
    """Each word's UPOS, or `_` if no label has as many tags as its token has words, and its probability.

    `tags` are those of the pieces, if the tagger also found the words.
    """
    text, words, names = doc.text, doc.words, [tag.split("+") for tag in known]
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
