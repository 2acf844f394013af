"""From a saved model to a parser."""

from pathlib import Path

from ud_research.pipeline.parser import Parser
from ud_research.pipeline.saved import model_folder


def load_parser(path: Path | str, device: str, threads: int | None) -> Parser:
    folder = model_folder(path)
    import torch

    from ud_research.model.storage import read_model

    if threads:
        torch.set_num_threads(threads)
    network, featurizer = read_model(folder)
    return Parser(featurizer, network.to(device).score)
