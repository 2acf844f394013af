"""The network's parts as ONNX graphs, so that parsing on a CPU needs no torch."""

import logging
import shutil
import warnings
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from ud_research.corpus.sentence import TAG_COLUMNS
from ud_research.inference.onnx import OnnxScorer
from ud_research.inputs.features import WORD_FEATURES
from ud_research.inputs.featurizer import HINT_VALUES
from ud_research.model.network import Network
from ud_research.model.quantization import quantized
from ud_research.model.quantized_lstm import quantized_words

log = logging.getLogger(__name__)
_TRACED, _CHECKED = 5, (1, 23)  # sizes of the examples
_ROUNDING = 0.2  # the largest relative error of a part in 8 bits, on random input
_WIDE = 64  # each direction of a BiLSTM that is worth rounding


def export(network: Network, piece_window: int, folder: Path) -> None:
    """Write all graphs or none: they are kept only if they give what torch does, on inputs of other sizes."""
    traced = _examples(network, _TRACED, piece_window)
    if not (network.encoder.is_traceable and set(traced) == set(network.parts)):
        return
    folder.mkdir()
    rounded = _in_8_bits(network, piece_window)
    try:
        for part, inputs in traced.items():
            _trace(rounded.get(part, network.parts[part]), inputs, folder / f"{part}.onnx")
        score = OnnxScorer(folder)
        for size in _CHECKED:
            for part, inputs in _examples(network, size, piece_window).items():
                arrays = [x.numpy() for x in inputs]
                found, expected = score(part, *arrays), network.score(part, *arrays)
                if part == "words":  # nothing reads the padding's vectors
                    is_word = np.arange(found.shape[1]) < arrays[-1][:, None]
                    found, expected = found[is_word], expected[is_word]
                if part not in rounded:
                    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-3)
                elif not (off := np.linalg.norm(found - expected) / np.linalg.norm(expected)) < _ROUNDING:
                    raise ValueError(f"8 bits change its vectors by {off:.0%}.")
    except OSError:
        raise
    except Exception as error:  # the exporter's and onnxruntime's errors share no narrower base
        shutil.rmtree(folder)
        cause = " ".join(str(error).split())[:200]
        log.warning("The model will parse in torch, since its part %s is not the same in ONNX: %s", part, cause)


def _in_8_bits(network: Network, piece_window: int) -> dict[str, nn.Module]:
    """The part that takes most of the time, unless it is too small to gain."""
    if network.encoder.is_large:
        return {"encoder": quantized(network.encoder)}
    if not network.options.layers or network.options.width < _WIDE:
        return {}
    examples = _examples(network, max(_CHECKED), piece_window)
    with torch.no_grad():
        pieces = network.encoder(*examples["encoder"])
    return {"words": quantized_words(network.parts["words"], (pieces, pieces, *examples["words"][2:]))}


def _examples(network: Network, size: int, piece_window: int) -> dict[str, tuple[Tensor, ...]]:
    encoder, length = network.encoder, min(size + 3, piece_window)
    with torch.random.fork_rng([]):
        torch.default_generator.manual_seed(size)
        lengths = torch.randint(1, length + 1, (size,))
        ids = torch.randint(encoder.model.config.vocab_size, (size, length))
        first, last = torch.randn(2, size, length, encoder.width)
        known = len(network.parts["words"].features.weight)
        features = torch.randint(known, (size, length, WORD_FEATURES + len(TAG_COLUMNS)))
        examples: dict[str, tuple[Tensor, ...]] = {
            "encoder": (ids, (torch.arange(length) < lengths[:, None]).long()),
            "words": (first, last, features, torch.randint(HINT_VALUES, (size, length, 3)), lengths),
        }
        if "style" in network.parts:
            examples["style"] = first, torch.randint(len(network.parts["style"].weight), (1,))
        for module in network.task_modules.values():
            examples |= module.examples(size)
    return examples


def _trace(part: nn.Module, inputs: tuple[Tensor, ...], path: Path) -> None:
    names = [f"input{number}" for number in range(len(inputs))]
    axes = {name: list(range(x.ndim - x.is_floating_point())) for name, x in zip(names, inputs, strict=True)}
    with warnings.catch_warnings(), torch.no_grad():
        warnings.simplefilter("ignore")
        # The tracer takes a second; the newer exporter takes a minute.
        torch.onnx.export(part, inputs, path, input_names=names, dynamic_axes=axes, opset_version=20, dynamo=False)
