"""Saving and loading a network. A model is JSON and safetensors: opening one runs no code from it."""

from dataclasses import asdict
from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_model, save_model

from ud_research.errors import InputError
from ud_research.files import replacing
from ud_research.inference.onnx import ONNX_FOLDER
from ud_research.inference.saved import described, read_featurizer, write_description
from ud_research.inputs.featurizer import Featurizer
from ud_research.model.encoders import Encoder, Readout, read_config
from ud_research.model.export import can_export, export
from ud_research.model.heads.gaps import SegmenterOptions
from ud_research.model.labellers import LABELLERS, Labeller
from ud_research.model.network import Network, NetworkOptions
from ud_research.model.parsers import parser_module
from ud_research.model.word_layer import WordOptions

WEIGHTS = "weights.safetensors"


def write_model(folder: Path, network: Network, featurizer: Featurizer) -> None:
    with replacing(folder) as partial:
        write_description(partial, featurizer, asdict(network.options) | {"readout": asdict(network.encoder.readout)})
        for name in ("encoder", *network.labellers):
            network.parts[name].model.config.save_pretrained(partial / name)
        write_weights(network, partial / WEIGHTS)
        if can_export(network):
            export(network, featurizer, partial / ONNX_FOLDER)


def read_model(folder: Path) -> tuple[Network, Featurizer]:
    """The network, in evaluation mode on the CPU, and what prepares its input."""
    with described(folder) as description:
        saved = description["network"]
        parser = parser_module(saved["parser"]["kind"]).Options(**saved["parser"])
        options = NetworkOptions(SegmenterOptions(**saved["segmenter"]), WordOptions(**saved["words"]), parser)
        readout = Readout(**saved.get("readout", {}))
    featurizer = read_featurizer(folder)
    encoder = Encoder(read_config(folder / "encoder"), readout=readout)
    network = Network(encoder, options, featurizer.vocabulary)
    network.add_labellers(
        {name: Labeller(read_config(folder / name)) for name in LABELLERS if (folder / name).is_dir()}
    )
    read_weights(network, folder / WEIGHTS)
    return network.eval(), featurizer


def write_weights(network: Network, path: Path) -> None:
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
