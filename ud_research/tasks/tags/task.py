import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ud_research.corpus.columns import MISC, is_optional, values_of
from ud_research.corpus.sentence import Word
from ud_research.decoding.probability import probability_of
from ud_research.errors import InputError
from ud_research.inference.doc import Doc
from ud_research.inference.task import ALL_CHANGES, Task
from ud_research.inputs.gold import Gold, GoldBatches
from ud_research.options import NOT_NEGATIVE, Limit, option
from ud_research.tasks.tags.bundles import Bundles, values_in

_STANDARD = ("upos", "xpos", "feats")
_MISC_KEY = re.compile(rf"{MISC}(?!Spaces?(After|Before|InToken)$)[^\s|=]+")  # the parser itself writes the spacing
_COLUMN = Limit(
    lambda name: name in _STANDARD or bool(_MISC_KEY.fullmatch(name)), f"upos, xpos, feats or {MISC}KEY, but no spacing"
)
_SPAN_LABEL = re.compile(r"[BIESLU](?:[-_]|$)")  # as in the BIO, BIOES and BILOU schemes


@dataclass
class Tags(Task):
    kind = "tags"
    module = "ud_research.tasks.tags.module:Module"
    survives = ALL_CHANGES

    column: str = option("upos", _COLUMN)
    # FEATS: the log odds by which its features, each judged alone, must favour a bundle that training never had.
    new_bundle: float = option(3.0, NOT_NEGATIVE)

    @property
    def writes(self) -> Sequence[str]:
        return (self.column,)

    @property
    def part(self) -> str:
        return re.sub(r"\W", "_", self.column)

    def learn(self, data: GoldBatches) -> None:
        found = data.values(self.column)
        if self.column == "feats" and ("values" in self.learnt or "labels" not in self.learnt):
            self.learnt["values"] = list(dict.fromkeys([*self.learnt.get("values", ()), *values_in(found)]))
        self.add_labels(["_"] * (is_optional(self.column) and bool(found)) + found)
        if not self.labels and self.column not in _STANDARD:
            raise InputError(f"No word of the training data has {self.column.removeprefix(MISC)}= in its MISC column.")

    def learn_style(self, data: GoldBatches, known: Mapping[str, Any]) -> dict[str, Any]:
        found = {*known.get("labels", ()), *data.values(self.column)}
        return {"labels": sorted(found | {"_"} if found and is_optional(self.column) else found)}

    @cached_property
    def bundles(self) -> Bundles | None:
        """For FEATS, whose scores are followed by those of each feature's values."""
        values = self.learnt.get("values")
        return Bundles(self.labels, values, self.style.get("labels") or self.labels) if values else None

    def targets(self, gold: Gold) -> Any:
        return gold.numbered(self.column, self.numbers)

    def predict(self, doc: Doc) -> None:
        output, labels = doc.score(self.part, doc.vectors), self.labels
        scores = self.within_style(output[:, : len(labels)])
        best = scores.argmax(axis=1)
        tags = [labels[number] for number in best.tolist()]
        if self.bundles:
            for index, bundle in self.bundles.composed(output[:, len(labels) :], best, self.new_bundle):
                tags[index] = bundle
        doc.write(self.column, tags, lambda: probability_of(scores, best))

    def phrase_key(self, phrase: Sequence[Word]) -> Hashable:
        """A label in MISC can mark a span, which must still begin and go on properly at both ends of the phrase."""
        ends = [] if self.column in _STANDARD else values_of((phrase[0], phrase[-1]), self.column)
        return tuple(label if _SPAN_LABEL.match(label) else None for label in ends)

    @classmethod
    def from_format_1(cls, model: Mapping[str, Any], vocabulary: Mapping[str, Any]) -> dict[str, Task]:
        return {name: cls(column=name).knowing({"labels": vocabulary["labels"].get(name, [])}) for name in _STANDARD}
