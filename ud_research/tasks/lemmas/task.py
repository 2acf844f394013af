import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ud_research.corpus.dictionary import ANY_TAG
from ud_research.decoding.character_edits import COPY, CharacterEdit, apply_edits, character_edits
from ud_research.decoding.edits import Edit, Lowercase, edit_between, own_lowercase, recased
from ud_research.inference.constraints.tokens import ADDRESS
from ud_research.inference.doc import Doc, Vectors
from ud_research.inference.forms import plain_spelling
from ud_research.inference.task import ALL_CHANGES, Task
from ud_research.inputs.features import FeatureTable, count_hashes
from ud_research.inputs.gold import IGNORE, Gold, GoldBatches
from ud_research.options import NOT_NEGATIVE, POSITIVE, PROBABILITY, SHARE, option
from ud_research.tasks.lemmas.known import KnownLemmas
from ud_research.tasks.lemmas.spelling import character_hashes

Candidates = list[tuple[float, int]]  # edits by number, each after its score
Lemma = tuple[str, str, str]  # UPOS, form as the model reads it, and lemma
_MAX_EDITS, _MAX_CHARACTER_EDITS = 1000, 200
_FEW_FORMS = 30  # too few to learn edits of characters from
_RARE = 3  # occurrences of a form
_COPY = Edit("keep", "", "", "", "")


@dataclass
class Lemmas(Task):
    """Its labels are edit scripts, and its lexicon goes from UPOS and form to lemma."""

    kind = "lemmas"
    module = "ud_research.tasks.lemmas.module:Module"
    survives = ALL_CHANGES
    reads, writes = ("upos",), ("lemma",)

    known_bonus: float = option(6.0, NOT_NEGATIVE)  # in log odds, for a new form's lemma that the training data has
    # Characters are also edited one by one if more than this share of the forms have an edit script of their own.
    irregular: float = option(0.03, PROBABILITY)
    width: int = option(48, POSITIVE)  # of the layer that does that
    max_features: int = option(20_000, NOT_NEGATIVE)  # its character n-grams, stems and endings
    feature_dropout: float = option(0.3, SHARE)

    def __post_init__(self) -> None:
        super().__post_init__()
        self._common: set[str] = set()  # in training, the forms that teach nothing about characters

    def learn(self, data: GoldBatches) -> None:
        is_new = "labels" not in self.learnt
        if is_new:  # or the edits that it knows would change their meaning
            pairs = dict.fromkeys((word.form, word.lemma) for gold in data for word in gold.annotated)
            self.learnt["lowercase"] = own_lowercase(pair for pair in pairs if all(pair))
        lemmas = _counted(data)
        self.learnt["lexicon"] = _extended(self.learnt.get("lexicon", {}), lemmas)
        self._learn_dictionary(data)
        edited: dict[Edit, set[str]] = defaultdict(set)
        for gold in data:
            for word, form in zip(gold.annotated, gold.words.forms, strict=True):
                if word.lemma != "_":
                    edited[edit_between(word.form, word.lemma, self._lowercase)].add(form)
        # An edit that serves one form only is left to the lexicon.
        useful = sorted((edit for edit in edited if len(edited[edit]) > 1), key=lambda edit: -len(edited[edit]))
        self.learnt["labels"] = [Edit(*edit) for edit in self.learnt.get("labels", ())]
        self.add_labels([_COPY, *useful[:_MAX_EDITS]] if lemmas or data.dictionary else [])
        is_irregular = len(edited) - len(useful) > max(_FEW_FORMS, self.irregular * len(lemmas))
        if is_irregular if is_new else "character_edits" in self.learnt:
            self._learn_characters(lemmas)

    def _learn_dictionary(self, data: GoldBatches) -> None:
        """Its first entry for a form and tag wins, also over an earlier run's dictionary."""
        forms = (
            data.featurizer.normalize([entry.form for entry in data.dictionary]).passages() if data.dictionary else []
        )
        for form, entry in reversed(list(zip(forms, data.dictionary, strict=True))):
            self.learnt.setdefault("dictionary", {}).setdefault(entry.upos, {})[form] = entry.lemma

    def _learn_characters(self, lemmas: Counter[Lemma]) -> None:
        """From the rare forms, which are the ones that unseen forms resemble."""
        counts: Counter[str] = Counter()
        for (_, form, _), count in lemmas.items():
            counts[form] += count
        pairs = dict.fromkeys((form, lemma) for _, form, lemma in lemmas if counts[form] <= _RARE)
        self._common = {form for form, count in counts.items() if count > _RARE}
        edits = Counter(edit for pair in pairs for edit in self._edits_of_characters(*pair))
        known = [CharacterEdit(*edit) for edit in self.learnt.get("character_edits", [COPY])]
        useful = [edit for edit, count in edits.most_common(_MAX_CHARACTER_EDITS) if count > 1]
        self.learnt["character_edits"] = list(dict.fromkeys(known + useful))
        hashes = count_hashes(character_hashes([form for form, _ in pairs]))
        features = FeatureTable(self.learnt.get("features", ()))
        self.learnt["features"] = features.extended(hashes, 2, self.max_features).hashes

    def _edits_of_characters(self, form: str, lemma: str) -> list[CharacterEdit]:
        """Of the form in the case that its edit script gives it. None if that has another length."""
        cased = recased(form, edit_between(form, lemma, self._lowercase).casing, self._lowercase)
        return character_edits(cased, lemma) if len(cased) == len(form) else []

    def learn_style(self, data: GoldBatches, known: Mapping[str, Any]) -> dict[str, Any]:
        return {"lexicon": _extended(known.get("lexicon", {}), _counted(data))}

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

    @cached_property
    def character_edits(self) -> list[CharacterEdit]:
        return [CharacterEdit(*edit) for edit in self.learnt.get("character_edits", ())]

    @cached_property
    def _character_numbers(self) -> dict[CharacterEdit, int]:
        return {edit: number for number, edit in enumerate(self.character_edits)}

    @cached_property
    def features(self) -> FeatureTable:
        return FeatureTable(self.learnt["features"])

    def _characters(self, forms: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """For each character, the number of its form and its features."""
        return np.repeat(np.arange(len(forms)), list(map(len, forms))), self.features(character_hashes(forms))

    def targets(self, gold: Gold) -> Any:
        pairs = [(word.form, word.lemma) for word in gold.annotated]
        edits = (None if lemma == "_" else edit_between(form, lemma, self._lowercase) for form, lemma in pairs)
        numbers = np.array([self.numbers.get(edit, IGNORE) for edit in edits])
        if not self.character_edits:
            return numbers, ()
        pairs = [(form, lemma) for form, (_, lemma) in zip(gold.words.forms, pairs, strict=True)]
        rare = (index for index, (form, lemma) in enumerate(pairs) if lemma != "_" and form not in self._common)
        found = {index: own for index in rare if (own := self._edits_of_characters(*pairs[index]))}
        labels = [self._character_numbers.get(edit, IGNORE) for own in found.values() for edit in own]
        inputs = self._characters([pairs[index][0] for index in found])
        return numbers, (np.array(list(found), np.int64), inputs, np.array(labels, np.int64))

    def predict(self, doc: Doc) -> None:
        """From the lexicon if it has the form with that tag, or else from the user's dictionary, or else a guess."""
        lexicon, empty, reads, tags = self.lexicon, dict[str, str](), doc.words.forms, doc["upos"]
        lemmas = [lexicon.get(tag, empty).get(form, "") for form, tag in zip(reads, tags, strict=True)]
        if "dictionary" in self.learnt:
            lemmas = [lemma or self._look_up(form, tag) for lemma, form, tag in zip(lemmas, reads, tags, strict=True)]
        if unseen := [index for index, lemma in enumerate(lemmas) if not lemma]:
            vectors = doc.vectors.take(unseen, axis=0)
            scores = doc.score("lemma", vectors)
            scores = scores - scores.max(axis=1, keepdims=True)
            closest = _close_to_best(scores, self.known_bonus)
            forms = [plain_spelling(doc.forms[index], reads[index]) for index in unseen]
            spelt = self._spelt(doc, [reads[index] for index in unseen], forms, vectors, scores, closest)
            for row, index in enumerate(unseen):
                lemma = self._guess(forms[row], reads[index], tags[index], closest[row], scores[row], spelt.get(row))
                lemmas[index] = unicodedata.normalize("NFC", lemma)
        doc.write("lemma", lemmas)

    def _look_up(self, form: str, tag: str) -> str:
        """A capital may just open the sentence, unless the word is a name."""
        tables = [self.learnt["dictionary"].get(key, {}) for key in (tag, ANY_TAG)]
        forms = [form] if tag == "PROPN" else [form, recased(form, "lower", self._lowercase)]
        return next((table[own] for own in forms for table in tables if own in table), "")

    def _spelt(
        self, doc: Doc, reads: list[str], forms: list[str], vectors: Vectors, scores: Vectors, closest: list[Candidates]
    ) -> dict[int, tuple[float, str]]:
        """By row, the lemma from each character's best edit, with its log odds against the best script."""
        if not self.character_edits:
            return {}
        logs = doc.score("lemma_characters", vectors, *self._characters(reads))
        best, edits = logs.argmax(axis=1), self.character_edits
        starts = np.cumsum([0, *map(len, reads)])
        totals = np.add.reduceat(logs[np.arange(len(best)), best], starts[:-1]) + np.log(np.exp(scores).sum(axis=1))
        numbers, spelt = best.tolist(), {}
        for row, (total, (start, end)) in enumerate(zip(totals.tolist(), pairwise(starts.tolist()), strict=True)):
            form = recased(forms[row], self.edits[max(closest[row])[1]].casing, self._lowercase)
            if len(form) == end - start and (lemma := apply_edits(form, [edits[n] for n in numbers[start:end]])):
                spelt[row] = total, lemma
        return spelt

    def _guess(
        self, form: str, read: str, tag: str, close: Candidates, scores: Vectors, spelt: tuple[float, str] | None
    ) -> str:
        """The likeliest lemma, unless another or a known stem comes close and gives a known one."""
        if not form.isalpha() and ADDRESS.fullmatch(form):
            return self.edits[0].apply(form) or form
        if tag not in self._known:
            entries = self.learnt.get("dictionary", {}).get(tag, {}) | self.lexicon.get(tag, {})
            self._known[tag] = KnownLemmas(entries if self.known_bonus else {})
        known = self._known[tag]
        while (
            not (
                found := [
                    (score, lemma)
                    for score, number in close
                    if (lemma := self.edits[number].apply(form, self._lowercase))
                ]
            )
            and not spelt
        ):  # edit 0 copies the form, so this ends
            scores[[number for _, number in close]] = -np.inf
            (close,) = _close_to_best(scores[None], self.known_bonus)
        if spelt:
            same = sum(math.exp(score) for score, lemma in found if lemma == spelt[1])
            found.append((math.log(same + math.exp(spelt[0])) if same else spelt[0], spelt[1]))
        score, lemma = max((score + self.known_bonus * (lemma in known.lemmas), lemma) for score, lemma in found)
        if not known.lemmas or (score > 0 and lemma in known.lemmas):
            return lemma
        return max([(score, lemma), *known.by_stem(read)])[1]

    @classmethod
    def from_format_1(cls, model: Mapping[str, Any], vocabulary: Mapping[str, Any]) -> dict[str, Task]:
        return {
            "lemma": cls(known_bonus=0.0).knowing({"labels": vocabulary["edits"], "lexicon": vocabulary["lexicon"]})
        }


def _counted(data: GoldBatches) -> Counter[Lemma]:
    pairs = (pair for gold in data for pair in zip(gold.annotated, gold.words.forms, strict=True))
    return Counter((word.upos, form, word.lemma) for word, form in pairs if word.lemma != "_")


def _extended(lexicon: Mapping[str, Mapping[str, str]], lemmas: Counter[Lemma]) -> dict[str, dict[str, str]]:
    """A form's commonest lemma wins."""
    result = {tag: dict(forms) for tag, forms in lexicon.items()}
    for (upos, form, lemma), _ in reversed(lemmas.most_common()):
        result.setdefault(upos, {})[form] = lemma
    return result


def _close_to_best(scores: Vectors, reach: float) -> list[Candidates]:
    """For each row of `[word, edit]`."""
    rows, edits = np.nonzero(scores >= scores.max(axis=1, keepdims=True) - reach)
    result: list[Candidates] = [[] for _ in range(len(scores))]
    for row, score, number in zip(rows.tolist(), scores[rows, edits].tolist(), edits.tolist(), strict=True):
        result[row].append((score, number))
    return result
