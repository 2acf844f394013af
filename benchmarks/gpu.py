"""Pretraining, fine-tuning and parsing on one GPU: python benchmarks/gpu.py --peak-tflops 312"""

import argparse
import csv
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

import torch
from measuring import median_seconds, show
from peers import split_file
from pretraining import TREEBANK, compare, run

import ud_research
from ud_research.corpus.reading import read_file
from ud_research.corpus.running_text import raw_text
from ud_research.model.encoders import Checkpoint, body_size, read_config
from ud_research.model.piece_encoder import Encoder

BASE = (
    "encoder=roberta encoder.layers=12 encoder.width=768 encoder.heads=12 encoder.feed_forward=3072 encoder.window=128"
)
FILLED = ("pretrain.batch_pieces=49152", "trainer.compile=true")


def logged(folder: Path, stage: str, name: str) -> float:
    with next(folder.glob(f"logs/{stage}/*/metrics.csv")).open() as file:
        return median(float(value) for row in csv.DictReader(file) if (value := row.get(f"{stage}/{name}")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peak-tflops", type=float, default=312, help="the card's dense bf16 peak; 312 is an A100's")
    parser.add_argument("--rehearse", action="store_true", help="check this script on the CPU with a tiny encoder")
    arguments = parser.parse_args()
    on_gpu = not arguments.rehearse
    if on_gpu and not torch.cuda.is_available():
        sys.exit("torch finds no GPU.")
    device, trainer = ("cuda", "trainer=gpu") if on_gpu else ("cpu", "trainer=cpu")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        shape = [*BASE.split(), *FILLED] if on_gpu else ["encoder=roberta"]
        speeds = compare(folder / "pretrain", shape, 300 if on_gpu else 1, on_gpu, 2 if on_gpu else 1)
        config = read_config(speeds.encoder)
        # Six operations for each weight and piece, and twelve for each pair of pieces and unit of width in a layer.
        flops = (
            6 * body_size(Encoder(Checkpoint(config)).model) + 12 * config.num_hidden_layers * config.hidden_size * 128
        )
        used = flops * logged(speeds.encoder.parent, "pretrain", "pieces_per_second") / (arguments.peak_tflops * 1e12)
        schedule = ["finetune.batch_pieces=4096", "finetune.epochs=15"] if on_gpu else ["finetune.max_steps=20"]
        tuned = run(
            folder / "finetune",
            ["encoder=hub", f"encoder.name={speeds.encoder}", trainer, "finetune.checks=1", *schedule],
        )
        gold = read_file(split_file(TREEBANK, "test")) * (20 if on_gpu else 1)
        seconds = median_seconds([partial(ud_research.load(tuned, device), raw_text(gold))], 1)[0]
        show("Device", torch.cuda.get_device_name() if on_gpu else "CPU rehearsal: these are not GPU figures")
        show(
            "Pretraining, characters/s",
            f"{speeds.ours:,.0f}",
            f"Trainer: {speeds.plain:,.0f}",
            f"{speeds.ours / speeds.plain:.1f}×",
        )
        show(
            "Pretraining, time spent waiting for data",
            f"{logged(speeds.encoder.parent, 'pretrain', 'waiting_for_data'):.1%}",
        )
        show("Model FLOPs utilisation", f"{used:.1%}")
        show("Fine-tuning, pieces/s", f"{logged(tuned, 'finetune', 'pieces_per_second'):,.0f}")
        show("Fine-tuning, time spent waiting for data", f"{logged(tuned, 'finetune', 'waiting_for_data'):.1%}")
        show("Parsing, words/s", f"{sum(map(len, gold)) / seconds:,.0f}")


if __name__ == "__main__":
    main()
