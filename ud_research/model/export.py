"""The network's parts as ONNX graphs, so that parsing on a CPU needs no torch."""

import warnings
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ud_research.inference.parser import Parser
from ud_research.inputs.featurizer import Featurizer
from ud_research.model.network import Network

_LARGEST = 30_000_000  # weights; the graphs hold a second copy, and a large encoder gains little from them


def can_export(network: Network) -> bool:
    is_small = sum(p.numel() for p in network.parameters()) < _LARGEST
    return is_small and network.encoder.is_traceable and not network.labellers


def export(network: Network, featurizer: Featurizer, folder: Path) -> None:
    """Trace each part on the inputs that the pipeline gives it for a short text."""
    calls: dict[str, tuple[NDArray[Any], ...]] = {}

    def recording(part: str, *inputs: NDArray[Any]) -> NDArray[np.float32]:
        calls.setdefault(part, inputs)
        return network.score(part, *inputs)

    # Private-use characters are in no lexicon, so the lemma head is called too.
    parser = Parser(featurizer, recording)
    parser("\ue000 \ue001 \ue002 \ue003\n\ue004 \ue005", input="tokens")
    parser("\ue000 \ue001 \ue002")
    calls.setdefault("starts", (np.zeros((2, network.parts["words"].width), np.float32),))  # if it found one word
    folder.mkdir()
    for part, inputs in calls.items():
        names = [f"input{number}" for number in range(len(inputs))]
        with warnings.catch_warnings(), torch.no_grad():
            warnings.simplefilter("ignore")
            torch.onnx.export(
                network.parts[part],
                tuple(map(torch.from_numpy, inputs)),
                folder / f"{part}.onnx",
                input_names=names,
                dynamic_axes={
                    name: list(range(x.ndim - (x.dtype.kind == "f"))) for name, x in zip(names, inputs, strict=True)
                },
                opset_version=20,
                dynamo=False,  # the tracer takes a second; the newer exporter takes a minute
            )
