"""Saving and loading a network. A model is JSON and safetensors: opening one runs no code from it."""

from copy import deepcopy
from dataclasses import asdict
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_model, save_model
from torch import nn

from ud_research.errors import InputError
from ud_research.files import replacing
from ud_research.inference.onnx import ONNX_FOLDER
from ud_research.inference.saved import Description, expecting_keys, read_description, write_description
from ud_research.inputs.featurizer import Featurizer
from ud_research.model.encoders import Checkpoint, read_config
from ud_research.model.export import export
from ud_research.model.network import Network
from ud_research.model.piece_encoder import Encoder, Readout
from ud_research.model.word_layer import WordOptions

WEIGHTS = "weights.safetensors"


def write_model(folder: Path, network: Network, featurizer: Featurizer) -> None:
    shared = {"words": asdict(network.options), "readout": asdict(network.encoder.readout)}
    with replacing(folder) as partial:
        write_description(partial, Description(featurizer, network.tasks, shared))
        network.encoder.model.config.save_pretrained(partial / "encoder")
        for module in network.task_modules.values():
            module.save(partial)
        write_weights(network, partial / WEIGHTS)
        export(network, featurizer.settings.piece_window, partial / ONNX_FOLDER)


def read_model(folder: Path) -> tuple[Network, Featurizer]:
    """The network, in evaluation mode on the CPU, and what prepares its input."""
    featurizer, tasks, shared = read_description(folder)
    with expecting_keys(folder):
        options, readout = WordOptions(**shared["words"]), Readout(**shared.get("readout", {}))
    encoder = Encoder(Checkpoint(read_config(folder / "encoder")), readout)
    network = Network(encoder, options, tasks, featurizer.vocabulary, folder)
    read_weights(network, folder / WEIGHTS)
    return network.eval(), featurizer


def write_weights(network: Network, path: Path) -> None:
    if network.encoder.is_large:
        shared = {id(part): part for part in (network.tasks, network.task_modules)}
        network = deepcopy(
            network, shared | {id(x): nn.Parameter(x.half()) for x in network.encoder.model.parameters()}
        )
    with replacing(path) as partial:
        try:
            save_model(network, str(partial))
        except SafetensorError as error:
            raise OSError(f"Cannot write {path}: {error}") from error


def read_weights(network: Network, path: Path) -> None:
    try:
        load_model(network, path)
    except (SafetensorError, OSError, RuntimeError) as error:
        raise InputError(f"{path} is missing, damaged or half written: {error}") from error
