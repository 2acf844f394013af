from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ud_research.decoding.expansions import Expansion
from ud_research.inference.boundaries import NOTHING
from ud_research.inference.doc import Doc
from ud_research.inference.task import ALL_CHANGES, Task
from ud_research.inputs.gold import Gold, GoldBatches
from ud_research.inputs.words import Words
from ud_research.options import POSITIVE, PROBABILITY, option
from ud_research.tokenization.normalization import NormalizedText

_RARER_SHARE = 0.03  # of a form's occurrences, below which its rarer reading is left to the words task


class Doubt(NamedTuple):
    """A segment that may be one word or several."""

    word: int  # its first
    size: int  # the words that it is now
    forms: list[str]  # those that it may be
    host: int  # of them, the one whose vector stands for the segment as one word


@dataclass
class Expansions(Task):
    """The word layer reads a doubtful segment as expanded, and its vectors then decide whether it stays so.

    Its labels are the doubtful forms, each with its rule.
    """

    kind = "expansions"
    module = "ud_research.tasks.expansions.module:Module"
    survives = ALL_CHANGES
    reads, writes = ("words",), ("words",)
    joins_trained_model = False

    min_count: int = option(8, POSITIVE)  # a form is doubtful if the training data has it this often in both ways
    share: float = option(0.7, PROBABILITY)  # of the training passages, those that are read as raw text is

    def learn(self, data: GoldBatches) -> None:
        if "labels" in self.learnt:  # the word layer has not learnt to read any others
            return
        plain: Counter[str] = Counter()
        expanded: Counter[tuple[str, Expansion]] = Counter()
        for gold in data:
            words, text = gold.words, gold.text.normalized.text
            plain.update(form.lower() for index, form in enumerate(words.forms) if index not in words.expanded)
            for last, rule in words.rules.items():
                if "\t" in rule.words and not rule.onset:
                    expanded[text[words.first[np.searchsorted(words.last, last)] : last + 1].lower(), rule] += 1
        self.learnt["labels"] = [
            [form, rule]
            for (form, rule), count in reversed(expanded.most_common())
            if min(count, plain[form]) >= max(self.min_count, _RARER_SHARE * (count + plain[form]))
        ]

    @cached_property
    def _rules(self) -> Mapping[str, Expansion]:
        return {case(form): Expansion(*rule) for form, rule in self.labels for case in (str, str.capitalize, str.upper)}

    def _doubts(self, normalized: NormalizedText, words: Words, allowed: Collection[Expansion]) -> list[Doubt]:
        """`allowed` has the rules of the style."""
        rules = {form: rule for form, rule in self._rules.items() if rule in allowed}
        starts = np.flatnonzero(np.diff(words.first, prepend=-1))
        counts = np.diff(starts, append=len(words.forms))
        found = [(index, 1, form) for index, form in enumerate(words.forms) if form in rules]
        found = [entry for entry in found if entry[0] not in words.expanded] + [
            (index, count, normalized.text[words.first[index] : words.last[index] + 1])
            for index, count in zip(starts[counts > 1].tolist(), counts[counts > 1].tolist(), strict=True)
        ]
        doubts = []
        for index, count, form in sorted(found):
            if (forms := form in rules and rules[form].apply(form)) and (
                count == 1 or words.forms[index : index + count] == forms
            ):
                doubts.append(Doubt(index, count, forms, 0 if forms[0] == form else len(forms) - 1))
        return doubts

    def _of_gold(self, gold: Gold) -> list[Doubt]:
        """Drawn once for a batch. Given words are read as they are, and that is learnt too."""
        if self.kind not in gold.drawn:
            words = gold.words
            is_raw = np.repeat(gold.random.random(len(gold.examples)) < self.share, np.diff(words.offsets))
            doubts = self._doubts(gold.text.normalized, words, gold.featurizer.vocabulary.expansions)
            told = list(words.given.values())
            gold.drawn[self.kind] = [d for d in doubts if is_raw[d.word] and all(own[d.word] == "_" for own in told)]
        return gold.drawn[self.kind]

    def reading(self, gold: Gold) -> tuple[Words, NDArray[np.int64]] | None:
        doubts = self._of_gold(gold)
        words, places = _expanded(gold.words, doubts)
        for doubt in doubts:
            places[doubt.word] += doubt.host * (doubt.size == 1)
        return words, places

    def targets(self, gold: Gold) -> Any:
        doubts = self._of_gold(gold)
        rows = [doubt.word + doubt.host * (doubt.size > 1) for doubt in doubts]
        return np.array(rows, np.int64), np.array([doubt.size > 1 for doubt in doubts], np.int64)

    def predict(self, doc: Doc) -> None:
        if doc.words_are_given or doc.columns:  # the latter come from a tagger, which has decided by its tags
            return
        normalized, old = doc.normalized, doc.words
        doubts = self._doubts(normalized, old, doc.featurizer.vocabulary.expansions)
        if not (doubts := [doubt for doubt in doubts if doc.forced[old.last[doubt.word] - 1] != NOTHING]):
            return
        read, places = _expanded(old, doubts)
        doc.set_words(read)
        vectors, rows, counts = doc.vectors, np.arange(len(read.forms)), np.ones(len(read.forms), np.int64)
        firsts = places[[doubt.word for doubt in doubts]]
        scores = doc.score("expansions", vectors[firsts + np.array([doubt.host for doubt in doubts], np.int64)])
        plain = []
        for doubt, first, is_expanded in zip(doubts, firsts.tolist(), scores.argmax(axis=1).tolist(), strict=True):
            if not is_expanded:
                plain.append(first)
                counts[first + 1 : first + len(doubt.forms)] = 0
                rows[first] += doubt.host
        words = read.repeated(counts)
        for index in (np.cumsum(counts) - counts)[plain].tolist():
            words.forms[index] = normalized.text[words.first[index] : words.last[index] + 1]
            del words.expanded[index]
        doc.set_words(words)
        doc.vectors = vectors.take(rows[counts > 0], axis=0)


def _expanded(words: Words, doubts: list[Doubt]) -> tuple[Words, NDArray[np.int64]]:
    """With all doubts expanded and marked, and the new place of each old word."""
    counts = np.ones(len(words.forms), np.int64)
    for doubt in doubts:
        counts[doubt.word] += len(doubt.forms) - doubt.size
    result, places = words.repeated(counts), np.cumsum(counts) - counts
    for doubt in doubts:
        first = int(places[doubt.word])
        result.forms[first : first + len(doubt.forms)] = doubt.forms
        result.expanded.update(enumerate(doubt.forms, first))
        result.is_doubtful[first : first + len(doubt.forms) - 1] = True
    return result, places
