import numpy as np
import pytest
from helpers import random_network

from ud_research.inference.onnx import OnnxScorer
from ud_research.model.export import _examples, export
from ud_research.model.word_layer import WordOptions


@pytest.mark.parametrize("has_vnni", [False, True])
def test_a_wide_word_layer_runs_in_8_bits_whatever_its_batch(french, tmp_path, monkeypatch, has_vnni):
    if not has_vnni:
        monkeypatch.setattr("ud_research.inference.onnx.has_vnni", lambda: False)
    network = random_network(french, 0, WordOptions(width=64, layers=3))
    for weight in network.parts["words"].parameters():
        weight.data *= 0.2  # or its states would be chaotic
    export(network, 32, tmp_path / "onnx")
    score = OnnxScorer(tmp_path / "onnx")
    *arrays, lengths = [x.numpy() for x in _examples(network, 9, 32)["words"]]
    arrays[0][0] *= 100  # far beyond the bounds, which must not reach the other windows
    together, exact = score("words", *arrays, lengths), network.score("words", *arrays, lengths)
    for row, length in list(enumerate(lengths))[1:]:
        own = together[row, :length]
        assert 1e-4 < np.linalg.norm(own - exact[row, :length]) / np.linalg.norm(own) < 0.1
        alone = score("words", *(x[[row], :length] for x in arrays), lengths[[row]])
        assert np.allclose(alone[0], own, atol=1e-5)
