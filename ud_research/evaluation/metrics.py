"""The metrics of the CoNLL 2018 shared task, counted for each gold sentence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from operator import attrgetter

import numpy as np
from numpy.typing import NDArray

from ud_research.corpus.columns import values_of
from ud_research.corpus.sentence import Sentence, items, without_subtype
from ud_research.evaluation.alignment import Layout, align

METRICS = (
    "Tokens", "Sentences", "Words", "UPOS", "XPOS", "UFeats", "AllTags", "Lemmas", "UAS", "LAS", "CLAS", "MLAS", "BLEX",
)  # fmt: skip

_FUNCTION_RELATIONS = frozenset("aux cop mark det clf case cc".split())
_CONTENT_RELATIONS = frozenset(
    "nsubj obj iobj csubj ccomp xcomp obl vocative expl dislocated advcl advmod discourse nmod appos nummod acl amod "
    "conj fixed flat compound list parataxis orphan goeswith reparandum root dep".split()
)
_UNIVERSAL_FEATURES = frozenset(
    "PronType NumType Poss Reflex Foreign Abbr Gender Animacy Number Case Definite Degree VerbForm Mood Tense Aspect "
    "Voice Evident Polarity Person Polite".split()
)
_COLUMNS_NEEDED = {
    "upos": ("UPOS", "AllTags", "MLAS"),
    "xpos": ("XPOS",),
    "feats": ("UFeats",),
    "lemma": ("Lemmas", "BLEX"),
    "head": ("UAS", "LAS", "CLAS", "MLAS", "BLEX"),
    "deprel": ("LAS", "CLAS", "MLAS", "BLEX"),
}
_EMPTY = {"_", None}
_ROOT, _UNALIGNED, _NO_HEAD = -1, -2, -3


@dataclass
class Score:
    """`counts` is `[gold sentence, 4]`: correct, gold, system and aligned units.

    A system unit counts for the gold sentence in which it starts.
    """

    counts: NDArray[np.int64]
    has_aligned: bool

    def summary(self) -> dict[str, float | None]:
        correct, gold, system, aligned = self.counts.sum(axis=0).tolist()
        return {
            "f1": self.f1,
            "precision": correct / system if system else 0.0,
            "recall": correct / gold if gold else 0.0,
            "aligned_accuracy": correct / aligned if self.has_aligned and aligned else None,
            "correct": correct,
            "gold": gold,
            "system": system,
            "aligned": aligned if self.has_aligned else None,
        }

    @property
    def f1(self) -> float:
        return float(f1_of(self.counts.sum(axis=0)))


def f1_of(totals: NDArray[np.number]) -> NDArray[np.float64]:
    """F1 from counts whose last axis starts with correct, gold and system."""
    return np.asarray(2 * totals[..., 0] / np.maximum(totals[..., 1] + totals[..., 2], 1))


def unannotated_metrics(gold: Sequence[Sentence]) -> set[str]:
    """The metrics that say nothing, because a column that they need is empty in the gold data."""
    values = {column: {getattr(word, column) for sentence in gold for word in sentence} for column in _COLUMNS_NEEDED}
    values["feats"] = {_universal_features(feats) or "_" for feats in values["feats"]}
    return {metric for column, metrics in _COLUMNS_NEEDED.items() if values[column] <= _EMPTY for metric in metrics}


class _Columns:
    """One file's annotation as arrays of numbers. `numbers` is shared by the two files."""

    def __init__(self, layout: Layout, numbers: dict[str, int]) -> None:
        def column(name: str, reduce: Callable[[str], str] = str) -> NDArray[np.int64]:
            values = list(map(attrgetter(name), layout.words))
            number = {value: numbers.setdefault(reduce(value), len(numbers)) for value in set(values)}
            return np.fromiter(map(number.__getitem__, values), np.int64, len(values))

        self.upos, self.xpos, self.lemma = column("upos"), column("xpos"), column("lemma")
        self.feats = column("feats", _universal_features)
        self.deprel = column("deprel", without_subtype)
        self.content = np.isin(self.deprel, [numbers.get(relation, -1) for relation in _CONTENT_RELATIONS])
        self.function = np.isin(self.deprel, [numbers.get(relation, -1) for relation in _FUNCTION_RELATIONS])
        heads = np.array([_NO_HEAD if word.head is None else word.head - 1 for word in layout.words], np.int64)
        self.head = np.where(heads < 0, heads, heads + layout.sentence_offsets[layout.sentence_of])


def _universal_features(feats: str) -> str:
    return "|".join(sorted(item for item in items(feats) if item.partition("=")[0] in _UNIVERSAL_FEATURES))


def evaluate(
    gold_sentences: Sequence[Sentence], system_sentences: Sequence[Sentence], misc: Sequence[str] = (), before: int = 0
) -> dict[str, Score]:
    """All of `METRICS`, and those of the `misc:KEY` columns that the gold data has, which are scored as UPOS is.

    The two sides must spell the same text, spaces aside. For a message, `before` characters precede it in their files.
    """
    gold_layout, system_layout = Layout(gold_sentences), Layout(system_sentences)
    matches = align(gold_layout, system_layout, before)
    numbers: dict[str, int] = {"_": 0}
    gold, system = _Columns(gold_layout, numbers), _Columns(system_layout, numbers)
    s = np.flatnonzero(matches >= 0)
    g = matches[s]

    def tally(sentences: Sequence[NDArray[np.int64]], has_aligned: bool) -> Score:
        return Score(np.stack([np.bincount(x, minlength=len(gold_sentences)) for x in sentences], axis=1), has_aligned)

    def span_score(gold_offsets: NDArray[np.int64], system_offsets: NDArray[np.int64]) -> Score:
        place = np.minimum(np.searchsorted(system_offsets, gold_offsets), len(system_offsets) - 1)
        shared = system_offsets[place] == gold_offsets
        right = gold_offsets[:-1][shared[:-1] & shared[1:] & (np.diff(place) == 1)]
        return tally(
            [gold_layout.sentence_at(x) for x in (right, gold_offsets[:-1], system_offsets[:-1], right)], False
        )

    gold_place, system_place = gold_layout.sentence_of, gold_layout.sentence_at(system_layout.starts)

    # A gold word without a head is no test of a tree, and neither is the system's word for it.
    gold_tested, system_tested = gold.head != _NO_HEAD, np.ones(len(matches), np.bool_)
    system_tested[s] = gold_tested[g]
    every = np.ones(len(gold.head), np.bool_), np.ones(len(matches), np.bool_)
    tested, content = (gold_tested, system_tested), (gold_tested & gold.content, system_tested & system.content)

    def word_score(right: NDArray[np.bool_], among: tuple[NDArray[np.bool_], NDArray[np.bool_]] = every) -> Score:
        in_gold, in_system = among
        counted = in_gold[g]
        return tally(
            [gold_place[g[right & counted]], gold_place[in_gold], system_place[in_system], gold_place[g[counted]]], True
        )

    upos, xpos, feats = gold.upos[g] == system.upos[s], gold.xpos[g] == system.xpos[s], gold.feats[g] == system.feats[s]
    lemma = (gold.lemma[g] == system.lemma[s]) | (gold.lemma[g] == numbers["_"])
    head = system.head[s]
    head = np.where(head < 0, head, np.where(matches < 0, _UNALIGNED, matches)[np.maximum(head, 0)])
    attached = (head == gold.head[g]) & (head != _NO_HEAD)
    labelled = attached & (gold.deprel[g] == system.deprel[s])
    morphology = labelled & upos & feats

    # MLAS also wants every function word under a word to be right, with none missing or extra.
    def children(heads: NDArray[np.int64], size: int) -> NDArray[np.int64]:
        return np.bincount(heads[heads >= 0], minlength=size)

    right_children = children(gold.head[g[morphology & gold.function[g]]], len(gold.head))[g]
    same_children = (right_children == children(gold.head[gold.function], len(gold.head))[g]) & (
        right_children == children(system.head[system.function & system_tested], len(system.head))[s]
    )
    labels = {
        name: [np.array(values_of(side.words, name), object) for side in (gold_layout, system_layout)] for name in misc
    }
    return {
        "Tokens": span_score(gold_layout.token_offsets, system_layout.token_offsets),
        "Sentences": span_score(gold_layout.text_offsets, system_layout.text_offsets),
        "Words": Score(word_score(np.ones(len(g), np.bool_)).counts, has_aligned=False),
        "UPOS": word_score(upos),
        "XPOS": word_score(xpos),
        "UFeats": word_score(feats),
        "AllTags": word_score(upos & xpos & feats),
        "Lemmas": word_score(lemma),
        "UAS": word_score(attached, tested),
        "LAS": word_score(labelled, tested),
        "CLAS": word_score(labelled, content),
        "MLAS": word_score(morphology & same_children, content),
        "BLEX": word_score(labelled & lemma, content),
    } | {name: word_score(right[g] == found[s]) for name, (right, found) in labels.items() if (right != "_").any()}
