"""What a stage is, and what it has to work with."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate
from pathlib import Path
from typing import Any, ClassVar

from ud_research.corpus.dictionary import read_dictionary
from ud_research.corpus.running_text import Paragraph
from ud_research.corpus.splits import Split
from ud_research.corpus.styles import Codes, by_style, find_styles
from ud_research.files import folder_hash, value_hash
from ud_research.inference.task import Task
from ud_research.inputs.featurizer import Featurizer
from ud_research.inputs.gold import Example, examples
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.model.encoders import EncoderOptions
from ud_research.model.network import Network
from ud_research.tokenization.pieces import PieceTokenizer
from ud_research.training.config import RunConfig, identity
from ud_research.training.data.big_files import learnt_once
from ud_research.training.data.finetuning_data import DEFAULT_LR, FinetuneOptions
from ud_research.training.data.styles import Treebanks, learn_styles
from ud_research.training.data.vocabulary import learn
from ud_research.training.engine import ranks
from ud_research.training.engine.checkpoints import Checkpoints
from ud_research.training.engine.fitting import fit
from ud_research.training.engine.loggers import Tracker
from ud_research.training.engine.objective import Objective
from ud_research.training.run_folder import RunFolder

_LEARNT_FROM = 600_000  # words
_OF_FITTING = re.compile(r"seed$|(encoder|pretrain|distill|finetune|trainer)\.")  # the options that change no label


class Stage:
    name: ClassVar[str]  # in `stages` and `needs`, and for its time in run.json
    needs: Sequence[str] = ()  # the stages that must come before it

    def is_done(self, run: "Run") -> bool:
        """Asked on the first rank only."""
        return self.name in run.folder.record["stages"]

    def __call__(self, run: "Run") -> None:
        """Called on every rank. Wrap what only one should do in `ranks.on_first`."""
        raise NotImplementedError


class Start(Stage):
    """A run's first stage: what the later ones take their tokenizer, tasks and network from."""

    name = "tokenizer"
    inputs: dict[str, str]  # the hash of each file that it reads, treebanks aside
    tasks: dict[str, Task]  # those that have already learnt something
    max_features: int

    def __init__(self, config: RunConfig) -> None:
        self._config = config
        self.dictionary = read_dictionary(config.data.dictionary) if config.data.dictionary else []

    @cached_property
    def featurizer(self) -> Featurizer:
        """With the run's own copy of the tokenizer, which fits the stages that are done."""
        return self._featurizer_with(PieceTokenizer(Path(str(self._config.run_dir)) / "tokenizer"))

    def _featurizer_with(self, tokenizer: PieceTokenizer) -> Featurizer:
        raise NotImplementedError

    def is_done(self, run: "Run") -> bool:
        return run.folder.tokenizer.is_dir() and "tokenizer" in run.folder.record

    def network(self, run: "Run") -> Network:
        """For `run.learnt`, before any fine-tuning."""
        raise NotImplementedError

    def schedule(self, run: "Run") -> FinetuneOptions:
        """The run's, with a learning rate."""
        return replace(run.config.finetune, lr=run.config.finetune.lr or DEFAULT_LR)

    def tuning(self) -> EncoderOptions:
        """The options that say which of the encoder's parameters learn."""
        return self._config.encoder


@dataclass
class Run:
    config: RunConfig
    folder: RunFolder
    splits: dict[str, Split]
    start: Start
    tracker: Tracker
    metrics: dict[str, Any] = field(default_factory=dict)  # by split, condition and metric
    labelled: list[Example] = field(default_factory=list)  # by a teacher

    @cached_property
    def styles(self) -> Codes:
        """Of the model that it makes. One of a single treebank has none."""
        known = self.start.featurizer.vocabulary.style_codes
        return find_styles(self.splits["train"], self.config.data, known) if self.config.finetune.styles else known

    @cached_property
    def treebanks(self) -> Treebanks:
        parts = by_style(self.splits["train"], self.styles) if self.styles else {"": self.splits["train"]}
        return {name: examples(part.files) for name, part in parts.items()}

    @cached_property
    def data(self) -> list[Example]:
        return [example for own in self.treebanks.values() for example in own]

    @cached_property
    def _sample(self) -> list[Example]:
        """The treebank, and enough model-labelled text to fill the tables of features."""
        parts, room = list(self.data), _LEARNT_FROM
        for passage, columns in self.labelled:
            count = bisect_left(list(accumulate(map(len, passage.sentences))), room)
            parts += [Example(Paragraph(passage.sentences[:count], passage.texts[:count]), columns)] if count else []
            if (room := room - sum(map(len, passage.sentences))) <= 0:
                break
        return parts

    @cached_property
    def learnt(self) -> tuple[Featurizer, dict[str, Task]]:
        """The featurizer and the tasks, once they have their labels from the training data."""
        start, tasks = self.start, self.config.enabled_tasks | self.start.tasks

        def learn_as_json() -> Any:
            featurizer, own = self._learn()
            return featurizer.vocabulary.to_json(), {name: task.learnt for name, task in own.items()}

        options = {key: value for key, value in identity(self.config.options()).items() if not _OF_FITTING.match(key)}
        key = options, self.folder.record["data"], self.styles, list(tasks), list(self.styles), start.max_features
        vocabulary, learnt = learnt_once(self._sample, learn_as_json, start.featurizer, tasks.values(), key)
        featurizer = replace(start.featurizer, vocabulary=Vocabulary.from_json(vocabulary))
        return featurizer, {name: replace(tasks[name]).knowing(own) for name, own in learnt.items()}

    def _learn(self) -> tuple[Featurizer, dict[str, Task]]:
        known, asked = self.start.tasks, self.config.enabled_tasks.items()
        given = known | {n: t for n, t in asked if n not in known and (t.joins_trained_model or not known)}
        # New objects, since a loaded model's tasks have cached tables of what they knew before.
        tasks = deepcopy({name: replace(task).knowing(task.learnt) for name, task in given.items()})
        featurizer = learn(
            self.start.featurizer, tasks.values(), self._sample, self.start.max_features, self.start.dictionary
        )
        if self.styles:
            before = self.start.featurizer.vocabulary, self.start.tasks
            learn_styles(featurizer, tasks, self.treebanks, self.styles, before)
        return featurizer, tasks

    @cached_property
    def origin(self) -> str:
        """A hash of what the stages that learn from annotation start from."""
        (featurizer, tasks), folder = self.learnt, self.folder
        stored = ranks.on_first(lambda: [folder_hash(folder.tokenizer), folder_hash(folder.encoder)])
        return value_hash([stored, featurizer.vocabulary.to_json(), [task.learnt for task in tasks.values()]])

    def fit(self, objective: Objective, origin: str | None = None) -> dict[str, Any] | None:
        """Train with this run's loggers and callbacks, from the objective's checkpoint if that has this `origin`."""
        folder, every = self.folder, self.config.trainer.checkpoint_every
        shapes = {name: value.shape for name, value in objective.state_dict().items()}
        key = value_hash([origin or self.origin, shapes, objective.steps.total])
        checkpoints = Checkpoints(folder.checkpoint(objective.name), every, key, folder.code, folder.save_times)
        return fit(objective, checkpoints, self.tracker.loggers(objective.name))
