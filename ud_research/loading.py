"""From a saved model to a parser, on onnxruntime where that is possible and on torch otherwise."""

import os
from collections.abc import Collection
from functools import lru_cache
from pathlib import Path
from typing import Any

from ud_research.errors import InputError
from ud_research.files import value_hash
from ud_research.hub.names import find_model, is_hub_name, pinned
from ud_research.inference.onnx import ONNX_FOLDER, OnnxScorer
from ud_research.inference.parser import Parser
from ud_research.inference.saved import read_description

_USEFUL_THREADS = 4  # a quarter of the work is Python, which runs on one core at a time


class SavedParser(Parser):
    """It is pickled as the arguments that open it again, which is all that another process needs."""

    reopening: tuple[Any, ...]

    def __reduce__(self) -> tuple[Any, ...]:
        return _reopened, self.reopening


def load_parser(
    model: Path | str,
    device: str,
    threads: int | None,
    words: Collection[str] = (),
    confidence: bool = False,
    markup: str | None = None,
    style: str | None = None,
) -> Parser:
    folder = find_model(model)
    files = "" if is_hub_name(model) else _stamp(folder)
    parser = _open(folder, device, threads, words, confidence, markup, style)
    parser.reopening = files, pinned(model, folder), device, threads, tuple(sorted(words)), confidence, markup, style
    return parser


@lru_cache(maxsize=4)  # a process pool sends the parser again with every task
def _reopened(files: str, model: str, *options: Any) -> Parser:
    if files and files != _stamp(Path(model)):
        raise InputError(f"The model in {model} has changed or gone since this parser was loaded. Load it again.")
    return load_parser(model, *options)


def _stamp(folder: Path) -> str:
    """Also what keeps `datasets.map` from taking an earlier model's cached output for this one's."""
    files = {path.relative_to(folder).as_posix(): path.stat() for path in folder.rglob("[!.]*") if path.is_file()}
    return value_hash({name: (found.st_size, found.st_mtime_ns) for name, found in files.items()})


def _open(
    folder: Path,
    device: str,
    threads: int | None,
    words: Collection[str],
    confidence: bool,
    markup: str | None,
    style: str | None,
) -> SavedParser:
    if threads:  # or the tokenizer would start a thread for every core
        os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")
    if device == "cpu" and (folder / ONNX_FOLDER).is_dir():
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        featurizer, tasks, _ = read_description(folder)
        return SavedParser(
            featurizer,
            tasks.values(),
            OnnxScorer(folder / ONNX_FOLDER),
            threads or min(cores, _USEFUL_THREADS),
            words,
            confidence,
            markup,
            style,
        )
    import torch

    from ud_research.model.devices import check_device
    from ud_research.model.storage import read_model

    check_device(device)
    if threads:
        torch.set_num_threads(threads)
    network, featurizer = read_model(folder)
    return SavedParser(
        featurizer.on(device), network.tasks.values(), network.to(device).score, 1, words, confidence, markup, style
    )
