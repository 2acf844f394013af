"""Several systems' output for one gold text."""

from collections.abc import Iterable, Mapping

from ud_research.corpus.sentence import Sentence
from ud_research.drawing.html import Gallery
from ud_research.errors import InputError
from ud_research.evaluation.errors.differences import differing_trees
from ud_research.evaluation.errors.mistakes import count_mistakes
from ud_research.evaluation.errors.report import ErrorReport
from ud_research.evaluation.metrics import evaluate, unannotated_metrics
from ud_research.evaluation.scoring import relabelled, subset


class Comparison(ErrorReport):
    def __init__(
        self,
        gold: Iterable[Sentence],
        systems: Mapping[str, Iterable[Sentence]],
        relabel: Mapping[str, str],
        select: str | None,
    ) -> None:
        self._gold = relabelled(list(gold), relabel)
        self._systems = {name: relabelled(list(sentences), relabel) for name, sentences in systems.items()}
        if not (self._gold and self._systems):
            raise InputError("A comparison needs gold sentences and at least one system.")
        self._select = select
        super().__init__({"": {name: count_mistakes(self._gold, own, select) for name, own in self._systems.items()}})

    def scores(self) -> dict[str, dict[str, float]]:
        """F1 in percent, by system and metric."""
        empty = unannotated_metrics(self._gold)
        scores = {
            name: subset(evaluate(self._gold, own), self._gold, self._select) for name, own in self._systems.items()
        }
        return {name: {m: 100 * score.f1 for m, score in own.items() if m not in empty} for name, own in scores.items()}

    def differences(self, system: str) -> Gallery:
        """The trees in which `system` differs from the gold ones, for a notebook."""
        return Gallery(list(differing_trees(self._gold, self._systems[system], system, self._select)))
