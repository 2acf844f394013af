"""CPU time to reach UDPipe 1's raw dev LAS, every stage counted: python benchmarks/training.py"""

import os
import tempfile
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = "1"

import peers
from measuring import OUR_COMMAND, process_cost, show

from ud_research.corpus.reading import read_file, read_lines
from ud_research.corpus.running_text import raw_text
from ud_research.evaluation.metrics import evaluate
from ud_research.files import read_json

SHORT = {"UD_Classical_Chinese-Kyoto": ("lzh_mini", 7), "UD_French-Sequoia": ("fr_mini", 11)}  # and its epochs


def main() -> None:
    show("Treebank", "UDPipe 1 LAS", "CPU s", "Our LAS", "CPU s", "Ratio")
    for treebank, (experiment, epochs) in SHORT.items():
        parse, their_seconds = peers.udpipe(treebank)
        gold = read_file(peers.split_file(treebank, "dev"))
        theirs = 100 * evaluate(gold, list(read_lines(str(parse(raw_text(gold))).split("\n"))))["LAS"].f1
        with tempfile.TemporaryDirectory() as folder:
            overrides = f"+experiment={experiment} finetune.epochs={epochs} pretrain.enabled=false finetune.checks=1"
            places = f"run_dir={folder}/run", f"cache_dir={folder}/cache"
            cost = process_cost(
                OUR_COMMAND, "train", *overrides.split(), *places, "trainer=cpu", "evaluate.splits=[dev]"
            )
            ours = 100 * read_json(Path(folder) / "run" / "metrics.json")["dev"]["raw"]["LAS"]["f1"]
        ratio = f"{their_seconds / cost.cpu_seconds:.1f}×"
        show(treebank, f"{theirs:.1f}", f"{their_seconds:.0f}", f"{ours:.1f}", f"{cost.cpu_seconds:.0f}", ratio)


if __name__ == "__main__":
    main()
