import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ud_research.decoding.edits import Edit, edit_between
from ud_research.inference.constraints.tokens import ADDRESS
from ud_research.inference.doc import Doc
from ud_research.inference.forms import plain_spelling
from ud_research.inference.task import ALL_CHANGES, Task
from ud_research.inputs.gold import IGNORE, Gold, GoldBatches

_MAX_EDITS = 1000
_COPY = Edit("keep", "", "", "", "")


@dataclass
class Lemmas(Task):
    """Its labels are edit scripts, and its lexicon goes from UPOS and form to lemma."""

    kind = "lemmas"
    module = "ud_research.tasks.lemmas.module:Module"
    survives = ALL_CHANGES
    reads, writes = ("upos",), ("lemma",)

    def learn(self, data: GoldBatches) -> None:
        lemmas: Counter[tuple[str, str, str]] = Counter()
        edited: dict[Edit, set[str]] = defaultdict(set)
        for gold in data:
            for word, form in zip(gold.annotated, gold.words.forms, strict=True):
                if word.lemma != "_":
                    lemmas[word.upos, form, word.lemma] += 1
                    edited[edit_between(word.form, word.lemma)].add(form)
        lexicon = self.learnt.setdefault("lexicon", {})
        for (upos, form, lemma), _ in reversed(lemmas.most_common()):
            lexicon.setdefault(upos, {})[form] = lemma
        # An edit that serves one form only is left to the lexicon.
        useful = sorted((edit for edit in edited if len(edited[edit]) > 1), key=lambda edit: -len(edited[edit]))
        self.learnt["labels"] = [Edit(*edit) for edit in self.learnt.get("labels", ())]
        self.add_labels([_COPY, *useful[:_MAX_EDITS]] if lemmas else [])

    @cached_property
    def edits(self) -> list[Edit]:
        return [Edit(*edit) for edit in self.labels]

    @cached_property
    def numbers(self) -> dict[Any, int]:
        return {edit: number for number, edit in enumerate(self.edits)}

    def targets(self, gold: Gold) -> Any:
        edits = (None if word.lemma == "_" else edit_between(word.form, word.lemma) for word in gold.annotated)
        return np.array([self.numbers.get(edit, IGNORE) for edit in edits])

    def predict(self, doc: Doc) -> None:
        """From the lexicon if it has the form with that tag, or else by the best edit that fits."""
        lexicon, empty = self.learnt["lexicon"], dict[str, str]()
        lemmas = [lexicon.get(tag, empty).get(form, "") for form, tag in zip(doc.words.forms, doc["upos"], strict=True)]
        if unseen := [index for index, lemma in enumerate(lemmas) if not lemma]:
            scores = doc.score("lemma", doc.vectors[unseen])
            for index, row, best in zip(unseen, scores, scores.argmax(axis=1).tolist(), strict=True):
                form = plain_spelling(doc.forms[index], doc.words.forms[index])
                best = 0 if not form.isalpha() and ADDRESS.fullmatch(form) else best
                while not (lemma := self.edits[best].apply(form)):  # edit 0 copies the form, so this ends
                    row[best] = -np.inf
                    best = int(row.argmax())
                lemmas[index] = unicodedata.normalize("NFC", lemma)
        doc.write("lemma", lemmas)

    @classmethod
    def from_format_1(cls, model: Mapping[str, Any], vocabulary: Mapping[str, Any]) -> dict[str, Task]:
        return {"lemma": cls().knowing({"labels": vocabulary["edits"], "lexicon": vocabulary["lexicon"]})}
