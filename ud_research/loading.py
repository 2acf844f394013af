"""From a saved model to a parser, on onnxruntime where that is possible and on torch otherwise."""

import os
from collections.abc import Collection
from pathlib import Path

from ud_research.inference.onnx import ONNX_FOLDER, OnnxScorer
from ud_research.inference.parser import Parser
from ud_research.inference.saved import model_folder, read_description

_USEFUL_THREADS = 4  # a quarter of the work is Python, which runs on one core at a time


def load_parser(
    path: Path | str, device: str, threads: int | None, words: Collection[str] = (), confidence: bool = False
) -> Parser:
    folder = model_folder(path)
    if threads:  # or the tokenizer would start a thread for every core
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    if device == "cpu" and (folder / ONNX_FOLDER).is_dir():
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        featurizer, tasks, _ = read_description(folder)
        return Parser(
            featurizer,
            tasks.values(),
            OnnxScorer(folder / ONNX_FOLDER),
            threads or min(cores, _USEFUL_THREADS),
            words,
            confidence,
        )
    import torch

    from ud_research.model.devices import check_device
    from ud_research.model.storage import read_model

    check_device(device)
    if threads:
        torch.set_num_threads(threads)
    network, featurizer = read_model(folder)
    return Parser(featurizer.on(device), network.tasks.values(), network.to(device).score, 1, words, confidence)
