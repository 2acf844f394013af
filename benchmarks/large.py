"""A model with a large encoder, in 8 bits and in plain 32-bit torch: python benchmarks/large.py RUN

Each engine parses the raw dev text of the run's treebank once, on one thread, after a few sentences to warm up.
For memory on long input, see long_input.py.
"""

import argparse
import os
import time
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import peers
from measuring import show

import ud_research
from ud_research.corpus.reading import read_file
from ud_research.corpus.running_text import raw_text
from ud_research.evaluation.metrics import evaluate
from ud_research.hub.names import find_model
from ud_research.inference.parser import Parser
from ud_research.model.storage import read_model

TURN = 20  # sentences; the engines take turns, so a busy spell falls on both


def plain_torch(run: Path) -> Parser:
    """As version 0.1.0 ran every model with a hub encoder."""
    network, featurizer = read_model(find_model(run))
    return Parser(featurizer, network.tasks.values(), network.score)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--sentences", type=int, help="only the first so many")
    arguments = parser.parse_args()
    run = arguments.run
    gold = read_file(peers.split_file(peers.treebank_of(run), "dev"))[: arguments.sentences]
    engines = {"torch, 32 bits": plain_torch(run), "default": ud_research.load(run, threads=1)}
    seconds, parsed = dict.fromkeys(engines, 0.0), {name: [] for name in engines}
    for engine in engines.values():
        engine(raw_text(gold[:3]))
    for first in range(0, len(gold), TURN):
        for name, engine in engines.items():
            start = time.process_time()
            parsed[name] += engine(raw_text(gold[first : first + TURN]))
            seconds[name] += time.process_time() - start
    show("Engine", "Words/s", "Ratio", "Dev LAS")
    for name, own in seconds.items():
        las = 100 * evaluate(gold, parsed[name])["LAS"].f1
        show(name, f"{sum(map(len, gold)) / own:,.0f}", f"{seconds['torch, 32 bits'] / own:.2f}×", f"{las:.2f}")


if __name__ == "__main__":
    main()
