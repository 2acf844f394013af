import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ud_research.decoding.edits import Edit, Lowercase, edit_between, own_lowercase
from ud_research.inference.constraints.tokens import ADDRESS
from ud_research.inference.doc import Doc, Vectors
from ud_research.inference.forms import plain_spelling
from ud_research.inference.task import ALL_CHANGES, Task
from ud_research.inputs.gold import IGNORE, Gold, GoldBatches
from ud_research.options import NOT_NEGATIVE, option
from ud_research.tasks.lemmas.known import KnownLemmas

Candidates = list[tuple[float, int]]  # edits by number, each after its score
_MAX_EDITS = 1000
_COPY = Edit("keep", "", "", "", "")


@dataclass
class Lemmas(Task):
    """Its labels are edit scripts, and its lexicon goes from UPOS and form to lemma."""

    kind = "lemmas"
    module = "ud_research.tasks.lemmas.module:Module"
    survives = ALL_CHANGES
    reads, writes = ("upos",), ("lemma",)

    known_bonus: float = option(6.0, NOT_NEGATIVE)  # in log odds, for a new form's lemma that the training data has

    def learn(self, data: GoldBatches) -> None:
        lemmas: Counter[tuple[str, str, str]] = Counter()
        edited: dict[Edit, set[str]] = defaultdict(set)
        if "labels" not in self.learnt:  # or the edits that it knows would change their meaning
            pairs = dict.fromkeys((word.form, word.lemma) for gold in data for word in gold.annotated)
            self.learnt["lowercase"] = own_lowercase(pair for pair in pairs if all(pair))
        for gold in data:
            for word, form in zip(gold.annotated, gold.words.forms, strict=True):
                if word.lemma != "_":
                    lemmas[word.upos, form, word.lemma] += 1
                    edited[edit_between(word.form, word.lemma, self._lowercase)].add(form)
        lexicon = self.learnt.setdefault("lexicon", {})
        for (upos, form, lemma), _ in reversed(lemmas.most_common()):
            lexicon.setdefault(upos, {})[form] = lemma
        # An edit that serves one form only is left to the lexicon.
        useful = sorted((edit for edit in edited if len(edited[edit]) > 1), key=lambda edit: -len(edited[edit]))
        self.learnt["labels"] = [Edit(*edit) for edit in self.learnt.get("labels", ())]
        self.add_labels([_COPY, *useful[:_MAX_EDITS]] if lemmas else [])

    def learn_style(self, data: GoldBatches, known: Mapping[str, Any]) -> dict[str, Any]:
        own = replace(self).knowing({"lexicon": deepcopy(known.get("lexicon", {}))})
        own.learn(data)
        return {"lexicon": own.learnt["lexicon"]}

    @cached_property
    def lexicon(self) -> dict[str, dict[str, str]]:
        """The style's own entries, and other treebanks' for the forms that it lacks."""
        own, shared = self.style.get("lexicon"), self.learnt["lexicon"]
        return {tag: forms | own.get(tag, {}) for tag, forms in shared.items()} if own else shared

    @cached_property
    def _lowercase(self) -> Lowercase:
        return tuple((capital, small) for capital, small in self.learnt.get("lowercase", ()))

    @cached_property
    def _known(self) -> dict[str, KnownLemmas]:
        """By UPOS, filled in as each is needed."""
        return {}

    @cached_property
    def edits(self) -> list[Edit]:
        return [Edit(*edit) for edit in self.labels]

    @cached_property
    def numbers(self) -> dict[Any, int]:
        return {edit: number for number, edit in enumerate(self.edits)}

    def targets(self, gold: Gold) -> Any:
        edits = (
            None if word.lemma == "_" else edit_between(word.form, word.lemma, self._lowercase)
            for word in gold.annotated
        )
        return np.array([self.numbers.get(edit, IGNORE) for edit in edits])

    def predict(self, doc: Doc) -> None:
        """From the lexicon if it has the form with that tag, or else a guess."""
        lexicon, empty = self.lexicon, dict[str, str]()
        lemmas = [lexicon.get(tag, empty).get(form, "") for form, tag in zip(doc.words.forms, doc["upos"], strict=True)]
        if unseen := [index for index, lemma in enumerate(lemmas) if not lemma]:
            scores = doc.score("lemma", doc.vectors[unseen])
            tags, scores = doc["upos"], scores - scores.max(axis=1, keepdims=True)
            for index, row, close in zip(unseen, scores, _close_to_best(scores, self.known_bonus), strict=True):
                read = doc.words.forms[index]
                lemma = self._guess(plain_spelling(doc.forms[index], read), read, tags[index], close, row)
                lemmas[index] = unicodedata.normalize("NFC", lemma)
        doc.write("lemma", lemmas)

    def _guess(self, form: str, read: str, tag: str, close: Candidates, scores: Vectors) -> str:
        """By the best edit that fits, unless another or a known stem comes close and gives a known lemma."""
        if not form.isalpha() and ADDRESS.fullmatch(form):
            return self.edits[0].apply(form) or form
        if tag not in self._known:
            self._known[tag] = KnownLemmas(self.lexicon.get(tag, {}) if self.known_bonus else {})
        known = self._known[tag]
        while not (
            found := [
                (score + self.known_bonus * (lemma in known.lemmas), lemma)
                for score, number in close
                if (lemma := self.edits[number].apply(form, self._lowercase))
            ]
        ):  # edit 0 copies the form, so this ends
            scores[[number for _, number in close]] = -np.inf
            (close,) = _close_to_best(scores[None], self.known_bonus)
        best = max(found)
        return (best if best[0] > 0 or not known.lemmas else max([best, *known.by_stem(read)]))[1]

    @classmethod
    def from_format_1(cls, model: Mapping[str, Any], vocabulary: Mapping[str, Any]) -> dict[str, Task]:
        return {
            "lemma": cls(known_bonus=0.0).knowing({"labels": vocabulary["edits"], "lexicon": vocabulary["lexicon"]})
        }


def _close_to_best(scores: Vectors, reach: float) -> list[Candidates]:
    """For each row of `[word, edit]`."""
    rows, edits = np.nonzero(scores >= scores.max(axis=1, keepdims=True) - reach)
    result: list[Candidates] = [[] for _ in range(len(scores))]
    for row, score, number in zip(rows.tolist(), scores[rows, edits].tolist(), edits.tolist(), strict=True):
        result[row].append((score, number))
    return result
