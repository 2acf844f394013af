"""Time and memory for big treebanks and long lines, as whole processes: python benchmarks/big_data.py

The treebank is the training file of EWT, repeated to 2 million words. The corpus is its text, repeated to 25 MB.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import psutil
from measuring import OUR_COMMAND, process_cost, show
from peers import split_file
from pytorch_lightning import Callback

from ud_research.corpus.reading import stream_file

TREEBANK, COPIES, MEGABYTES, STEPS = "UD_English-EWT", 10, 25, 50


class Probe(Callback):
    """Prints the times up to the first step of fine-tuning, and the memory of all processes some steps later."""

    def on_train_batch_start(self, trainer: Any, module: Any, batch: Any, index: int) -> None:
        own = psutil.Process()
        if module.name == "finetune" and index == 0:
            print("probe", time.time() - own.create_time(), time.process_time(), flush=True)
        if module.name == "finetune" and index == STEPS:
            print("probe", sum(one.memory_full_info().pss for one in (own, *own.children())) / 1e6, flush=True)
            raise SystemExit


def launches(folder: Path, big: Path) -> None:
    show("Launch", "To the first step", "CPU", f"Memory after {STEPS} steps")
    for name, workers in {"first": 0, "second": 0, "third, with four workers": 4}.items():
        options = [f"data.train=[{big}]", "pretrain.max_steps=1", f"trainer.workers={workers}"]
        options += [f"run_dir={tempfile.mkdtemp(dir=folder)}", "trainer.callbacks=[{_target_:big_data.Probe}]"]
        paths = os.pathsep.join([str(Path(__file__).parent), *sys.path])
        output = subprocess.check_output(training(folder, *options), env=os.environ | {"PYTHONPATH": paths}, text=True)
        seconds, cpu, size = (float(x) for line in output.split("\n") if "probe" in line for x in line.split()[1:])
        show(name, f"{seconds:.1f} s", f"{cpu:.1f} s", f"{size:,.0f} MB")


def training(folder: Path, *options: str) -> list[str]:
    return [OUR_COMMAND, "train", "+experiment=en_mini", "trainer.threads=1", f"cache_dir={folder}/cache", *options]


def show_cost(name: str, *command: object) -> None:
    cost = process_cost(*command)
    show(name, f"{cost.seconds:.1f} s", f"{cost.cpu_seconds:.1f} s", f"{cost.megabytes:,.0f} MB")


def lines(folder: Path, source: Path) -> None:
    texts = [sentence.text for sentence in stream_file(source)]
    for number, (name, gap) in enumerate({"in lines": "\n", "on one line": " "}.items()):
        data, corpus = gap.join([*texts, ""]), folder / f"{number}.txt"
        corpus.write_text((data * (MEGABYTES * 10**6 // len(data) + 1))[: MEGABYTES * 10**6], encoding="utf-8")
        options = f"pretrain.corpora=[{corpus}]", "stages=[pretrain]", "pretrain.max_steps=1"
        show_cost(f"Preparing {MEGABYTES} MB {name}", *training(folder, f"run_dir={folder}/{number}", *options))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=("launches", "score", "lines"))
    parser.add_argument("--no-paragraphs", action="store_true", help="leave out the treebank's paragraph marks")
    arguments, source = parser.parse_args(), split_file(TREEBANK, "train")
    with tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), source.read_text(encoding="utf-8").splitlines(keepends=True)
        rows = [row for row in rows if not (arguments.no_paragraphs and row.startswith(("# newpar", "# newdoc")))]
        (big := folder / "big.conllu").write_text("".join(rows) * COPIES, encoding="utf-8")
        if arguments.only in (None, "launches"):
            launches(folder, big)
        show("Work", "Time", "CPU", "Peak memory")
        if arguments.only in (None, "score"):
            for size, path in {"0.2": source, "2": big}.items():
                show_cost(f"score, {size} million words", OUR_COMMAND, "score", path, path)
        if arguments.only in (None, "lines"):
            lines(folder, source)


if __name__ == "__main__":
    main()
