"""What a method is to the core: something that learns from annotated text and predicts into a `Doc`."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from ud_research.corpus.sentence import Word
from ud_research.inference.doc import Doc, Vectors
from ud_research.inputs.gold import Gold, GoldBatches
from ud_research.inputs.words import Words

SEGMENTS = frozenset({"words", "sentences"})  # what a task can write besides columns
ALL_CHANGES = ("typing", "phrases")


@dataclass
class Task:
    """The NumPy side of a method, so that parsing needs no torch. Its fields are its options."""

    kind: ClassVar[str]  # the name under which it is registered, and by which a saved model asks for it
    module: ClassVar[str]  # its `TaskModule`, as "package.module:Class"
    stage: ClassVar[str | None] = None  # likewise a `Stage` that it needs before fine-tuning
    survives: ClassVar[Sequence[str]] = ("typing",)  # the changes, by augmentations, that keep its column true
    reads_attention: ClassVar[bool] = False  # that of `encoder.attention_layer`
    joins_trained_model: ClassVar[bool] = True  # continued training adds it to a model that lacks it

    enabled: bool = True

    def __post_init__(self) -> None:
        self.learnt: dict[str, Any] = {}  # JSON values from the training data, saved with the model
        self.style: dict[str, Any] = {}  # those from `learn_style`, for the style in which it predicts

    @property
    def reads(self) -> Sequence[str]:
        """What it takes from the tasks before it."""
        return ()

    @property
    def writes(self) -> Sequence[str]:
        """Columns by name, and any of `SEGMENTS`."""
        raise NotImplementedError

    def learn(self, data: GoldBatches) -> None:
        """Extend `learnt`. In continued training it is not empty, and lists may only grow at their end."""

    def learn_style(self, data: GoldBatches, known: Mapping[str, Any]) -> dict[str, Any]:
        """JSON values that hold for one of several treebanks, such as the `labels` that it uses.

        In continued training they extend `known`, which is the last result or else the model's `learnt`.
        """
        return {}

    def targets(self, gold: Gold) -> Any:
        """The arrays, in any tuples, lists and dicts, that its `TaskModule` gets as tensors for a batch."""

    def reading(self, gold: Gold) -> tuple[Words, NDArray[np.int64]] | None:
        """Other words for the word layer to read in training, and the one that stands for each annotated word."""
        return None

    def predict(self, doc: Doc) -> None:
        raise NotImplementedError

    def phrase_key(self, phrase: Sequence[Word]) -> Hashable:
        """If it survives "phrases": what a phrase must share with one that takes its place."""
        return None

    @property
    def has_data(self) -> bool:
        """A task that the training data has no labels for is left out of the network."""
        return self.learnt.get("labels") != []

    @property
    def labels(self) -> list[Any]:
        return self.learnt["labels"]

    @cached_property
    def numbers(self) -> dict[Any, int]:
        return {label: number for number, label in enumerate(self.labels)}

    def add_labels(self, labels: Iterable[Hashable]) -> None:
        self.learnt["labels"] = list(dict.fromkeys([*self.learnt.get("labels", ()), *labels]))

    def in_style(self, name: str) -> "Task":
        task = replace(self).knowing(self.learnt)
        task.style = self.learnt.get("styles", {}).get(name, {})
        return task

    def within_style(self, scores: Vectors) -> Vectors:
        """`[..., label]`, in which no label that the style lacks can win. A style without any borrows them all."""
        return scores + self._penalties if self.style.get("labels") else scores

    @cached_property
    def _penalties(self) -> Vectors:
        own = set(self.style["labels"])
        return np.array([0 if label in own else -1e4 for label in self.labels], np.float32)

    def modules(self) -> list[str]:
        """The names of the Python modules that hold it."""
        return [type(self).__module__, *(path.partition(":")[0] for path in (self.module, self.stage) if path)]

    @classmethod
    def from_format_1(cls, model: Mapping[str, Any], vocabulary: Mapping[str, Any]) -> dict[str, "Task"]:
        """By name, the tasks of this kind that a model of format 1 holds, given its two JSON files."""
        return {}

    def knowing(self, learnt: dict[str, Any]) -> "Task":
        self.learnt = learnt
        return self


def finds_words(task: Task) -> bool:
    return "words" in task.writes and not task.reads


def in_prediction_order(tasks: Iterable[Task]) -> list[Task]:
    """As they are listed, but for those that cut the text and need no column: a new cut would undo the others' work."""
    return sorted(tasks, key=lambda task: SEGMENTS.isdisjoint(task.writes) or not SEGMENTS.issuperset(task.reads))
