"""`ud-research score` beside the official scorer, as whole processes: python benchmarks/scoring.py"""

import sys
from functools import partial
from pathlib import Path

import numpy as np
from measuring import OUR_COMMAND, median_seconds, process_cost, show
from peers import split_file

from ud_research.corpus.reading import read_file
from ud_research.evaluation.metrics import evaluate
from ud_research.evaluation.significance import compare


def main() -> None:
    path = split_file("UD_English-EWT", "train")
    commands = [OUR_COMMAND, "score"], [Path(sys.executable).with_name("udeval"), "--no-enhanced"]
    ours, theirs = median_seconds([partial(process_cost, *command, "-v", path, path) for command in commands], 1)
    show("ud-research score", f"{ours:.1f} s")
    show("udeval", f"{theirs:.1f} s", f"{theirs / ours:.1f}×")
    gold = read_file(path)
    counts = np.stack([score.counts for score in evaluate(gold, gold).values()])[:, None]
    show(
        "1,000 bootstrap samples, all metrics",
        f"{median_seconds([partial(compare, counts, counts, 1000)], 3)[0]:.2f} s",
    )


if __name__ == "__main__":
    main()
