"""A frozen encoder's output for the training text, computed once so that epochs are cheap."""

from collections.abc import Sequence
from copy import copy
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from ud_research.files import replacing
from ud_research.inputs.featurizer import Featurizer, Text
from ud_research.inputs.gold import Example, GoldBatches
from ud_research.inputs.windows import stitch
from ud_research.inputs.words import YES, Words
from ud_research.model.encoders import Encoder
from ud_research.training.engine import ranks


class FrozenVectors:
    """Half-precision vectors in a memory-mapped file. Passages are cut anew in each epoch, so their
    pieces are looked up by character, in the context of their whole paragraph."""

    def __init__(
        self,
        path: Path,
        encoder: Encoder,
        featurizer: Featurizer,
        data: Sequence[Example],
        device: torch.device,
    ) -> None:
        self._path = path
        piece_of, sentence_starts = [], []
        self._pieces = characters = 0
        for gold in GoldBatches(featurizer, data):
            text, words = gold.text, gold.words
            piece_of.append(self._pieces + text.pieces.last)
            sentence_starts.append(characters + words.first[words.opens_sentence == YES])
            self._pieces, characters = self._pieces + len(text.pieces.ids), characters + len(text.normalized.text)
        self._piece_of, self._sentence_starts = np.concatenate(piece_of), np.concatenate(sentence_starts)

        @torch.no_grad()  # not inference mode, in which moving the encoder would make its weights untrainable
        def write() -> None:
            encoder.to(device).eval()
            with replacing(path) as partial, partial.open("wb") as file:
                for gold in GoldBatches(featurizer, data, parts_at_once=4):
                    inputs = featurizer.pieces(gold.text)
                    states = [
                        encoder.states(*(torch.from_numpy(x).to(device) for x in group)) for group in inputs.groups
                    ]
                    file.write(stitch([x.half().cpu().numpy() for x in states], inputs.keep).tobytes())

        ranks.on_first(lambda: None if path.is_file() else write())

    def starting_at(self, sentence: int) -> "FrozenVectors":
        """The same, with the sentences numbered from that one."""
        later = copy(self)
        later._sentence_starts = self._sentence_starts[sentence:]
        return later

    def __call__(self, text: Text, words: Words, sentences: Sequence[int]) -> NDArray[np.float32]:
        """`[piece, width]` for passages that hold these sentences of the training data."""
        starts, ends = words.first[words.opens_sentence == YES], text.pieces.ends - 1
        own = np.maximum(np.searchsorted(starts, ends, side="right") - 1, 0)
        rows = self._piece_of[self._sentence_starts[sentences][own] + ends - starts[own]]
        rows -= np.maximum(text.pieces.last[ends] - np.arange(len(ends)), 0)  # a character can have several pieces
        return np.asarray(np.memmap(self._path, np.float16, "r").reshape(self._pieces, -1)[rows], np.float32)
