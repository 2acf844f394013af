"""Learning from several treebanks: what each has of its own, and batches that take them in turn."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ud_research.corpus.styles import Codes
from ud_research.inference.styles import styled_featurizer
from ud_research.inference.task import Task
from ud_research.inputs.features import FeatureTable
from ud_research.inputs.featurizer import Featurizer
from ud_research.inputs.gold import Example, GoldBatches
from ud_research.inputs.vocabulary import Style, Vocabulary
from ud_research.model.network import Batch
from ud_research.training.data.finetuning_data import FinetuneOptions, FinetuningSteps
from ud_research.training.data.frozen_vectors import FrozenVectors
from ud_research.training.data.passage_steps import Cut, default_epochs
from ud_research.training.data.vocabulary import learn
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.engine.steps import Steps

Treebanks = Mapping[str, Sequence[Example]]  # by style


def learn_styles(
    featurizer: Featurizer,
    tasks: Mapping[str, Task],
    data: Treebanks,
    codes: Codes,
    before: tuple[Vocabulary, Mapping[str, Task]],
) -> None:
    """Add to a vocabulary and tasks that have learnt from all `data`, and were once as in `before`.

    If the first style is new, it begins with what the model knew in its default style, whose place it takes.
    """
    shared, (old, old_tasks) = featurizer.vocabulary, before
    styles, default = dict(old.styles), next(iter(old.styles), None)
    for name, examples in data.items():
        inherits = name not in styles and name == next(iter(codes))
        first = (styles[default].vocabulary if default else old) if inherits else Vocabulary()
        style = styles.get(name) or Style(len(styles), [], first)
        start = replace(featurizer, vocabulary=replace(style.vocabulary, character_map=shared.character_map))
        own = replace(learn(start, [], examples, 0).vocabulary, character_map={}, word_features=FeatureTable())
        shared.add_expansions(own.expansions)
        styles[name] = Style(style.number, list(codes[name]), own)
        for key, task in tasks.items():
            by_style = task.learnt.setdefault("styles", {})
            known = by_style.get(default if inherits else name, {})
            if inherits and not default and key in old_tasks:
                known = old_tasks[key].learnt
            by_style[name] = task.learn_style(GoldBatches(featurizer, examples), known)
    shared.styles = {name: styles[name] for name in codes}


class StyledSteps(Steps):
    """Each batch is from one treebank, and each treebank's batches are spread evenly over the steps.

    An epoch is one pass over the largest. A smaller one is read more often, by as much as its default
    schedule alone would have more epochs: ten times the words get about three times the steps.
    """

    def __init__(
        self,
        data: Treebanks,
        featurizer: Featurizer,
        tasks: Mapping[str, Task],
        options: FinetuneOptions,
        seed: int,
        trainer: TrainerOptions,
        frozen: FrozenVectors | None,
    ) -> None:
        self._names, self._parts = list(data), []
        self._numbers = [featurizer.vocabulary.styles[name].number for name in data]
        words, first = [], 0
        for name, examples in data.items():
            sentences = [sentence for example in examples for sentence in example.passage.sentences]
            vectors = frozen and frozen.starting_at(first)
            own = styled_featurizer(featurizer, name)
            self._parts.append(FinetuningSteps(examples, own, tasks, options, seed, trainer, vectors))
            words.append(sum(map(len, sentences)))
            first += len(sentences)
        epochs = default_epochs(max(words), options.reference_epochs)
        self._counts = [
            round(part.steps_per_epoch * default_epochs(own, options.reference_epochs) / epochs)
            for part, own in zip(self._parts, words, strict=True)
        ]
        self.units_per_step = float(np.average([part.units_per_step for part in self._parts], weights=self._counts))
        super().__init__(options, options.epochs or epochs, sum(self._counts), seed, trainer)

    def __str__(self) -> str:
        shares = (f"{n / self.steps_per_epoch:.0%} {name}" for name, n in zip(self._names, self._counts, strict=True))
        return f"{super().__str__()}, {' and '.join(shares)}"

    def plan(self, random: np.random.Generator) -> list[list[tuple[int, Cut]]]:
        batches, times = [], []
        for index, (part, count) in enumerate(zip(self._parts, self._counts, strict=True)):
            passes = [batch for _ in range(0, count, part.steps_per_epoch) for batch in part.plan(random)]
            batches += [[(index, cut) for cut in batch] for batch in passes[:count]]
            times.append((np.arange(count) + random.random(count)) / count)
        return [batches[i] for i in np.argsort(np.concatenate(times))]

    def build(self, items: list[tuple[int, Cut]], random: np.random.Generator) -> tuple[Batch, int]:
        index = items[0][0]
        batch, pieces = self._parts[index].build([cut for _, cut in items], random)
        return batch._replace(style=np.array([self._numbers[index]])), pieces
