"""Masked-LM pretraining on rows packed with documents."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from ud_research.inputs.featurizer import Array
from ud_research.model.layers import label_loss
from ud_research.model.masked_lm import MaskedLM
from ud_research.tokenization.pieces import PieceTokenizer
from ud_research.training.data.steps import Schedule, Steps
from ud_research.training.engine.fitting import Stage
from ud_research.training.engine.hardware import TrainerOptions


@dataclass
class PretrainOptions(Schedule):
    enabled: bool = True
    corpora: list[Any] = field(default_factory=list)  # besides the training split's text: see `Corpus`
    lemmas: bool = False  # learn from sequences of lemmas, for `ud-research vectors`; no parser can follow
    drop_overlap: bool = True  # drop corpus lines that share a long run of characters with dev or test
    overlap_length: int | None = None  # by default 10 for Chinese, 20 for Japanese and 50 otherwise
    batch_pieces: int = 2048
    lr: float | None = None  # by default 0.4 / width, or 5e-5 to continue a hub encoder
    mask_rate: float = 0.25
    seed: int | None = None  # by default the run's; fix it to pretrain once for many seeds


class MaskedRows(NamedTuple):
    ids: Array  # [row, piece]
    documents: Array
    positions: Array
    masked: Array  # [masked]: places in the flattened rows
    labels: Array


class PretrainingSteps(Steps):
    """Cuts rows out of the memory-mapped stream of documents, at new places in each epoch."""

    def __init__(
        self,
        pieces: Path,
        tokenizer: PieceTokenizer,
        window: int,
        options: PretrainOptions,
        seed: int,
        trainer: TrainerOptions,
    ) -> None:
        self._path, self._tokenizer, self._mask_rate = pieces, tokenizer, options.mask_rate
        self._size = pieces.stat().st_size // 4
        self._width = min(window - 2, self._size)
        self._rows = -(-self._size // self._width)
        steps_per_epoch = -(-self._rows // max(1, options.batch_pieces // window))
        self.pieces_per_step = self._size / steps_per_epoch
        epochs = options.epochs or int(np.clip(1_500_000 // self._size, 1, 30))
        super().__init__(options, epochs, steps_per_epoch, seed, trainer)

    def plan(self, random: np.random.Generator) -> list[NDArray[np.int64]]:
        starts = random.integers(self._width) + self._width * random.permutation(self._rows)
        return np.array_split(starts, self.steps_per_epoch)

    def build(self, starts: NDArray[np.int64], random: np.random.Generator) -> tuple[MaskedRows, int]:
        tokenizer = self._tokenizer
        stream = np.memmap(self._path, np.int32, "r")
        ids = np.array(stream[(starts[:, None] + np.arange(-1, self._width + 1)) % self._size], np.int64)
        ids[:, 0], ids[:, -1] = tokenizer.prefix[0], tokenizer.suffix[-1]
        opens = ids == tokenizer.prefix[0]
        places = np.arange(ids.shape[1])
        positions = places - np.maximum.accumulate(places * opens, axis=1)

        masked = np.flatnonzero((random.random(ids.shape) < self._mask_rate) & ~np.isin(ids, tokenizer.special_ids))
        labels = ids.flat[masked]
        draw = random.random(len(masked))  # BERT's mix: 80% masked, 10% replaced, 10% left alone
        ids.flat[masked] = np.select([draw < 0.8, draw < 0.9], [tokenizer.mask, random.permutation(labels)], labels)
        return MaskedRows(ids, np.cumsum(opens, axis=1), positions, masked, labels), ids.size


class Pretraining(Stage):
    def __init__(self, model: MaskedLM, options: PretrainOptions, steps: PretrainingSteps, rate: float) -> None:
        super().__init__("pretrain", options, steps, max(1.0, steps.pieces_per_step * options.mask_rate), rate)
        self.model = model

    def losses(self, batch: MaskedRows) -> dict[str, Tensor]:
        return {"masked": label_loss(self.model(*batch[:-1]), batch.labels)}
