"""An encoder's vectors for the words of sentences, layer by layer."""

import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from ud_research.corpus.lemmas import lemma_sentence
from ud_research.corpus.running_text import Paragraph
from ud_research.corpus.sentence import Sentence
from ud_research.errors import InputError
from ud_research.inputs.featurizer import Featurizer, Settings
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.inputs.windows import stitch
from ud_research.inputs.words import given_words
from ud_research.model.devices import check_device
from ud_research.model.encoder_folder import find_encoder, read_reading
from ud_research.model.encoders import Checkpoint, longest_input, quiet_transformers, read_config
from ud_research.model.piece_encoder import Encoder
from ud_research.model.storage import read_model
from ud_research.tokenization.borrowing import fetch_tokenizer
from ud_research.tokenization.pieces import PieceTokenizer

_LONGEST = 512  # pieces read at once


class Encoded(NamedTuple):
    words: NDArray[np.float32]  # [word, layer, width]: the mean of its pieces
    sentences: NDArray[np.float32]  # [sentence, layer, width]


class SentenceEncoder:
    """Reads each sentence alone. Layer 0 is the embeddings, and -1 the last.

    `source` is a run or model folder (its fine-tuned encoder, if it has a model), an encoder folder or a hub name.
    """

    def __init__(self, source: Path | str, device: str = "cpu") -> None:
        check_device(device)
        quiet_transformers()
        self.source = find_encoder(source, fine_tuned=True)
        path = Path(self.source)
        character_map, self.reads_lemmas = read_reading(path)
        if (path / "model.json").is_file():
            network, featurizer = read_model(path)
            encoder = network.encoder
        else:
            encoder = Encoder(Checkpoint(config := read_config(self.source), self.source))
            with tempfile.TemporaryDirectory() as folder:
                fetch_tokenizer(self.source, None, Path(folder))
                settings = Settings(min(_LONGEST, longest_input(config)), 0)
                featurizer = Featurizer(PieceTokenizer(Path(folder)), Vocabulary(dict(character_map)), settings)
        self._model, self._featurizer, self._device = encoder.model.to(device).eval(), featurizer.on(device), device

    def layers(self, wanted: Sequence[int] | None) -> list[int]:
        """Their numbers from 0. None asks for all."""
        count = self._model.config.num_hidden_layers + 1
        if wrong := [layer for layer in wanted or () if not -count <= layer < count]:
            raise InputError(f"There is no layer {wrong[0]}: this encoder has 0 (the embeddings) to {count - 1}.")
        return sorted({layer % count for layer in wanted or range(count)})

    @torch.inference_mode()
    def __call__(self, sentences: Sequence[Sentence], layers: Sequence[int], lemmas: bool, cls: bool) -> Encoded:
        """A sentence's vector is the mean of its pieces, or with `cls` that of the special piece before it."""
        read = [lemma_sentence(sentence) if lemmas else sentence for sentence in sentences]
        featurizer, passages = self._featurizer, [Paragraph([sentence], [sentence.text]) for sentence in read]
        if cls and not featurizer.tokenizer.prefix:
            raise InputError("This encoder puts no [CLS] or the like before a sentence.")
        text = featurizer.text(featurizer.normalize([passage.text for passage in passages]))
        inputs, outputs = featurizer.pieces(text), []
        for ids, mask in inputs.groups:
            tensors = {"input_ids": ids, "attention_mask": mask}
            output = self._model(
                **{name: torch.from_numpy(x).to(self._device) for name, x in tensors.items()}, output_hidden_states=True
            )
            outputs.append(torch.cat([output.hidden_states[layer] for layer in layers], -1).cpu().numpy())
        pieces, offsets = stitch(outputs, inputs.keep), text.pieces.offsets
        words = given_words(text.normalized, passages)
        word_vectors = _means(pieces, text.pieces.first[words.first], text.pieces.last[words.last] + 1)
        whole = stitch(outputs, inputs.keep[offsets[:-1]] - 1) if cls else _means(pieces, offsets[:-1], offsets[1:])
        return Encoded(*(x.reshape(len(x), len(layers), -1) for x in (word_vectors, whole)))


def _means(rows: NDArray[np.float32], starts: NDArray[np.int64], ends: NDArray[np.int64]) -> NDArray[np.float32]:
    """Of ranges that may overlap."""
    sizes = np.maximum(ends - starts, 1)
    offsets = np.cumsum(sizes) - sizes
    taken = rows[np.arange(sizes.sum()) + np.repeat(starts - offsets, sizes)]
    return np.add.reduceat(taken, offsets) / sizes[:, None].astype(np.float32)
