"""The output of an encoder's frozen half, computed once so that epochs and validations are cheap."""

import hashlib
import logging
from collections.abc import Sequence
from copy import copy
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from tqdm import tqdm

from ud_research.files import replacing, value_hash
from ud_research.inference.doc import Scorer, Vectors
from ud_research.inputs.featurizer import Featurizer, PieceInputs, Text
from ud_research.inputs.gold import Example, GoldBatches
from ud_research.inputs.windows import stitch
from ud_research.inputs.words import YES, Words
from ud_research.model.arithmetic import fast_products
from ud_research.model.piece_encoder import Encoder
from ud_research.training.cache import Cache
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.provenance import code_hash

log = logging.getLogger(__name__)
_KIND, _FILE = "frozen", "vectors.bin"


class FrozenHalf:
    """Its `key` follows from its weights, so runs share their vectors whatever the seed and the layers above."""

    def __init__(self, encoder: Encoder, cache: Cache, trainer: TrainerOptions) -> None:
        self.encoder, self.cache, self.trainer = encoder, cache, trainer
        weights = _digest(*(parameter.detach().numpy() for parameter in encoder.lower_parameters()))
        shape = {key: value for key, value in encoder.model.config.to_dict().items() if "dropout" not in key}
        arithmetic = trainer.accelerator, trainer.precision, code_hash(Encoder, fast_products, alone=__name__)
        self.key = value_hash([weights, repr(shape), asdict(encoder.readout), encoder.cut, arithmetic])

    @torch.no_grad()  # not inference mode, in which moving the encoder would make its weights untrainable
    def __call__(self, ids: NDArray[np.int64], mask: NDArray[np.int64]) -> NDArray[np.float16]:
        device, in_bf16 = self.trainer.device, self.trainer.precision == "bf16"
        with torch.autocast(device.type, torch.bfloat16, enabled=in_bf16 and device.type != "cpu"):
            inputs = (torch.from_numpy(x).to(device) for x in (ids, mask))
            return self.encoder.to(device).eval().lower(*inputs).cpu().numpy()


class FrozenVectors:
    """Those of the training text, in a memory-mapped file. Passages are cut anew in each epoch, so their
    pieces are looked up by character, in the context of their whole paragraph."""

    def __init__(self, half: FrozenHalf, featurizer: Featurizer, data: Sequence[Example]) -> None:
        self._featurizer, batches = featurizer, GoldBatches(featurizer, data, parts_at_once=16)
        piece_of, sentence_starts, texts = [], [], []
        self._count = characters = 0
        for gold in batches:
            text, words = gold.text, gold.words
            texts.append(_digest(text.pieces.ids, text.pieces.offsets))
            piece_of.append(self._count + text.pieces.last)
            sentence_starts.append(characters + words.first[words.opens_sentence == YES])
            self._count, characters = self._count + len(text.pieces.ids), characters + len(text.normalized.text)
        self._piece_of, self._sentence_starts = np.concatenate(piece_of), np.concatenate(sentence_starts)
        # The vectors of one window's special pieces stand for those of all.
        ids, mask = featurizer.pieces(text).groups[0]
        self._specials = dict(zip(ids[0].tolist(), half(ids[:1], mask[:1])[0], strict=True))

        def write(folder: Path) -> None:
            size = self._count * self._specials[int(ids[0, 0])].nbytes
            log.info(
                "Caching the encoder's output for %d pieces: %.2f GB in %s.", self._count, size / 1e9, folder.parent
            )
            folder.mkdir()
            with (
                fast_products(half.encoder, half.trainer.precision),
                tqdm(desc="encoder", total=self._count, unit="piece", unit_scale=True, disable=None) as bar,
                (folder / _FILE).open("wb") as file,
            ):
                for gold in batches:
                    groups, keep = featurizer.pieces(gold.text)
                    stitch([half(*group) for group in groups], keep).tofile(file)
                    bar.update(len(keep))

        self._path = half.cache.get(_KIND, [half.key, featurizer.window, texts], write) / _FILE

    def starting_at(self, sentence: int) -> "FrozenVectors":
        """The same, with the sentences numbered from that one."""
        later = copy(self)
        later._sentence_starts = self._sentence_starts[sentence:]
        return later

    def __call__(self, text: Text, words: Words, sentences: Sequence[int]) -> PieceInputs:
        """For passages that hold these sentences of the training data: windows of vectors in place of ids."""
        starts, ends = words.first[words.opens_sentence == YES], text.pieces.ends - 1
        own = np.maximum(np.searchsorted(starts, ends, side="right") - 1, 0)
        rows = self._piece_of[self._sentence_starts[sentences][own] + ends - starts[own]]
        rows -= np.maximum(text.pieces.last[ends] - np.arange(len(ends)), 0)  # a character can have several pieces
        stored = np.memmap(self._path, np.float16, "r").reshape(self._count, -1)
        # Rows go through the windows as negative ids, which tells them from the special pieces.
        groups, keep = self._featurizer.pieces(Text(text.normalized, replace(text.pieces, ids=~np.maximum(rows, 0))))
        for number, (ids, mask) in enumerate(groups):
            vectors = np.asarray(stored[np.maximum(~ids, 0)])
            for piece in (*self._featurizer.tokenizer.prefix, *self._featurizer.tokenizer.suffix):
                vectors[ids == piece] = self._specials[piece]
            groups[number] = vectors, mask
        return PieceInputs(groups, keep)


class FrozenScorer:
    """A `Scorer` for validation, which keeps the frozen half's output for each group of windows that it meets.

    It stops at `room` pieces, since a parser may also run the encoder on rows of its own, which seldom repeat.
    """

    def __init__(self, half: FrozenHalf, score: Scorer, room: int) -> None:
        self._half, self._score, self._room = half, score, room
        self._folder = half.cache.folder(_KIND, half.key)

    def __call__(self, part: str, *inputs: NDArray[Any]) -> Vectors:
        if part != "encoder":
            return self._score(part, *inputs)
        path = self._folder / f"{_digest(*inputs)}.npy"
        if not path.is_file():
            if self._room <= 0:
                return self._score(part, *inputs)
            with replacing(path) as partial, partial.open("wb") as file:
                np.save(file, self._half(*inputs))
            self._room -= inputs[0].size
        return self._score(part, np.load(path), inputs[1])


def _digest(*arrays: NDArray[Any]) -> str:
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(repr(array.shape).encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:24]
