"""Masked-LM pretraining on rows packed with documents."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn
from transformers import PreTrainedModel

from ud_research.inputs.featurizer import Array
from ud_research.inputs.gold import IGNORE
from ud_research.model.encoders import Checkpoint
from ud_research.model.layers import label_loss
from ud_research.model.masked_lm import MaskedLM
from ud_research.options import NOT_NEGATIVE, POSITIVE, SHARE, option, target
from ud_research.tokenization.pieces import PieceTokenizer
from ud_research.training.data.prepared_text import NOT_KNOWN
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.engine.objective import Objective
from ud_research.training.engine.steps import Steps
from ud_research.training.schedule import Schedule


@dataclass
class PretrainOptions(Schedule):
    enabled: bool = True
    objective: Any = target("ud_research.training.pretraining.MaskedLanguageModelling")
    corpora: list[Any] = field(default_factory=list)  # besides the training split's text: see `Corpus`
    lemmas: bool = False  # learn from sequences of lemmas, for `ud-research vectors`; no parser can follow
    drop_overlap: bool = True  # drop corpus lines that share a long run of characters with dev or test
    keep_out: list[str] = option([])  # further test sets, as in data.test, whose text is dropped likewise
    overlap_length: int | None = option(None, NOT_NEGATIVE)  # by default 10 for Chinese, 20 for Japanese, else 50
    batch_pieces: int = option(2048, POSITIVE)
    lr: float | None = option(None, POSITIVE)  # by default 0.4 / width, or 5e-5 to continue a hub encoder
    mask_rate: float = option(0.25, SHARE)
    # Read the corpora without their punctuation, and learn where it stood. By default if the treebank has none.
    hide_marks: bool | None = None
    marks_weight: float = option(1.0, NOT_NEGATIVE)  # of that loss
    seed: int | None = option(None, NOT_NEGATIVE)  # by default the run's; fix it to pretrain once for many seeds


class PretrainingSetup(NamedTuple):
    """What a pretraining objective is made from. Its attribute `model` is then saved as the run's encoder."""

    checkpoint: Checkpoint
    tokenizer: PieceTokenizer
    pieces: Path  # all documents, each between its special pieces, as 32-bit ids
    window: int
    options: PretrainOptions
    lr: float
    seed: int
    trainer: TrainerOptions
    marks: Path | None = None  # if punctuation is hidden: the kind that followed each of `pieces`, in 8 bits


class MaskedRows(NamedTuple):
    ids: Array  # [row, piece]
    documents: Array
    positions: Array
    masked: Array  # [masked]: places in the flattened rows
    labels: Array
    marks: Array = None  # [row × piece × 2]: the kinds of hidden mark before and after each piece


class PretrainingSteps(Steps):
    """Cuts rows out of the memory-mapped stream of documents, at new places in each epoch."""

    def __init__(self, setup: PretrainingSetup) -> None:
        _, self.tokenizer, pieces, window, options, _, seed, trainer, self._marks = setup
        self._path, self.mask_rate = pieces, options.mask_rate
        self._size = pieces.stat().st_size // 4
        self._width = min(window - 2, self._size)
        self._rows = -(-self._size // self._width)
        steps_per_epoch = -(-self._rows // max(1, options.batch_pieces // window))
        self.units_per_step = max(1.0, self._size / steps_per_epoch * options.mask_rate)
        epochs = options.epochs or int(np.clip(1_500_000 // self._size, 1, 30))
        super().__init__(options, epochs, steps_per_epoch, seed, trainer)

    def plan(self, random: np.random.Generator) -> list[NDArray[np.int64]]:
        starts = random.integers(self._width) + self._width * random.permutation(self._rows)
        return np.array_split(starts, self.steps_per_epoch)

    def choose(self, ids: NDArray[np.int64], random: np.random.Generator) -> NDArray[np.bool_]:
        """The pieces to predict, of `[row, piece]`. Special ones never are."""
        return random.random(ids.shape) < self.mask_rate

    def build(self, starts: NDArray[np.int64], random: np.random.Generator) -> tuple[MaskedRows, int]:
        tokenizer = self.tokenizer
        stream = np.memmap(self._path, np.int32, "r")
        taken = (starts[:, None] + np.arange(-1, self._width + 1)) % self._size
        ids = np.array(stream[taken], np.int64)
        ids[:, 0], ids[:, -1] = tokenizer.prefix[0], tokenizer.suffix[-1]
        opens = ids == tokenizer.prefix[0]
        places = np.arange(ids.shape[1])
        positions = places - np.maximum.accumulate(places * opens, axis=1)

        is_text, marks = ~np.isin(ids, tokenizer.special_ids), None
        if self._marks:
            kinds = np.array(np.memmap(self._marks, np.uint8, "r")[taken[..., None] + [-1, 0]], np.int64)
            marks = np.where(is_text[..., None] & (kinds != NOT_KNOWN), kinds, IGNORE).ravel()

        masked = np.flatnonzero(self.choose(ids, random) & is_text)
        labels = ids.flat[masked]
        draw = random.random(len(masked))  # BERT's mix: 80% masked, 10% replaced, 10% left alone
        ids.flat[masked] = np.select([draw < 0.8, draw < 0.9], [tokenizer.mask, random.permutation(labels)], labels)
        return MaskedRows(ids, np.cumsum(opens, axis=1), positions, masked, labels, marks), ids.size


class MaskedLanguageModelling(Objective):
    def __init__(self, setup: PretrainingSetup, steps: PretrainingSteps | None = None) -> None:
        super().__init__("pretrain", steps or PretrainingSteps(setup), setup.lr)
        self.masked_lm = MaskedLM(setup.checkpoint)
        self._marks_weight = setup.options.marks_weight if setup.marks else 0
        if self._marks_weight:
            self.marks = nn.Linear(setup.checkpoint.config.hidden_size, 2 * NOT_KNOWN)

    @property
    def model(self) -> PreTrainedModel:
        return self.masked_lm.model

    def losses(self, batch: MaskedRows) -> dict[str, Tensor]:
        hidden = self.masked_lm.hidden(*batch[:3])
        scores = self.masked_lm.scores(hidden.index_select(0, batch.masked))
        return {"masked": label_loss(scores, batch.labels)} | self.marks_loss(hidden, batch)

    def marks_loss(self, hidden: Tensor, batch: MaskedRows) -> dict[str, Tensor]:
        if not self._marks_weight:
            return {}
        return {"marks": label_loss(self.marks(hidden).view(-1, NOT_KNOWN), batch.marks) * (self._marks_weight / 2)}
