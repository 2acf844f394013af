"""Our pretraining beside a plain transformers `Trainer` loop: python benchmarks/pretraining.py

Both train the mini RoBERTa of Yasuoka (2022) for one epoch on the training text of Kyoto.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

import torch
import transformers
from measuring import show
from peers import split_file

import ud_research
from ud_research.corpus.reading import read_file
from ud_research.files import read_json

TREEBANK = "UD_Classical_Chinese-Kyoto"
BOOK = "encoder=roberta encoder.layers=12 encoder.width=256 encoder.heads=4 encoder.feed_forward=768 encoder.window=128"


class Speeds(NamedTuple):
    """Characters a second."""

    ours: float
    plain: float
    encoder: Path


def run(folder: Path, overrides: list[str]) -> Path:
    places = [f"run_dir={folder / 'run'}", f"cache_dir={folder / 'cache'}"]
    return ud_research.train("+experiment=lzh_mini", *overrides, *places).folder


def plain_seconds(encoder: Path, lines: list[str], epochs: int, folder: Path, on_gpu: bool) -> float:
    """The usual loop: one sentence a row, batches of 64, and the defaults for all else."""
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
    config = transformers.AutoConfig.from_pretrained(encoder, hidden_dropout_prob=0.1, attention_probs_dropout_prob=0.1)
    arguments = transformers.TrainingArguments(
        folder,
        num_train_epochs=epochs,
        per_device_train_batch_size=64,
        report_to="none",
        save_strategy="no",
        use_cpu=not on_gpu,
    )
    trainer = transformers.Trainer(
        transformers.AutoModelForMaskedLM.from_config(config),
        arguments,
        transformers.DataCollatorForLanguageModeling(tokenizer),
        [tokenizer(line, truncation=True, max_length=126) for line in lines],
    )
    start = time.perf_counter()
    trainer.train()
    return time.perf_counter() - start


def compare(folder: Path, overrides: list[str], epochs: int, on_gpu: bool, plain_epochs: int = 1) -> Speeds:
    lines = [sentence.text for sentence in read_file(split_file(TREEBANK, "train"))]
    characters = sum(map(len, lines))
    fixed = [
        f"pretrain.epochs={epochs}",
        "pretrain.mask_rate=0.15",
        "stages=[pretrain]",
        f"trainer={'gpu' if on_gpu else 'cpu'}",
    ]
    ours = run(folder, [*fixed, *overrides])
    seconds = read_json(ours / "run.json")["seconds"]["pretrain"]
    plain = plain_seconds(ours / "encoder", lines, plain_epochs, folder, on_gpu)
    return Speeds(epochs * characters / seconds, plain_epochs * characters / plain, ours / "encoder")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("overrides", nargs="*", help="for our run")
    with tempfile.TemporaryDirectory() as folder:
        speeds = compare(Path(folder), [*BOOK.split(), *parser.parse_args().overrides], epochs=1, on_gpu=False)
    show("Threads", "Our characters/s", "Trainer", "Ratio")
    show(torch.get_num_threads(), f"{speeds.ours:,.0f}", f"{speeds.plain:,.0f}", f"{speeds.ours / speeds.plain:.1f}×")


if __name__ == "__main__":
    main()
