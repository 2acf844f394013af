"""Raw text to CoNLL-U, beside UDPipe 1 and spaCy: python benchmarks/parsing.py RUN...

Each run is timed on the test text of the treebank that it was trained on. The first French run is
also timed on one sentence.
"""

import argparse
import os
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import peers
from measuring import OUR_COMMAND, median_seconds, process_cost, show

import ud_research
from ud_research.corpus.reading import read_file
from ud_research.corpus.running_text import raw_text
from ud_research.inference.parser import Parser
from ud_research.inputs.features import form_hashes

PEERS = {
    "UD_Classical_Chinese-Kyoto": lambda treebank: ("UDPipe 1", peers.udpipe(treebank, briefly=True)[0]),
    "UD_French-Sequoia": lambda treebank: ("spaCy", peers.spacy(treebank, "fr")),
}
SENTENCE = "Il ne peut pas prêter attention aux articles contractés."


def to_conllu(parser: Parser, text: str) -> None:
    form_hashes.cache_clear()  # or a repeat would find every word of the text in the cache
    for sentence in parser.stream([text]):
        str(sentence)


def throughput(run: Path, treebank: str) -> None:
    gold = read_file(peers.split_file(treebank, "test"))
    text, words = raw_text(gold), sum(map(len, gold))
    one, two = ud_research.load(run, threads=1), ud_research.load(run, threads=2)
    name, *peer = PEERS[treebank](treebank) if treebank in PEERS else [""]
    ours, *theirs = median_seconds([partial(parse, text) for parse in (partial(to_conllu, one), *peer)], 7)
    alone, paired = median_seconds([partial(to_conllu, parser, text * 5) for parser in (one, two)], 5)
    against = [f"{name}: {words / theirs[0]:,.0f}", f"{theirs[0] / ours:.2f}×"] if theirs else ["", ""]
    show(treebank, f"{words / ours:,.0f}", *against, f"{alone / paired:.2f}×")


def latency(run: Path, folder: Path) -> None:
    (folder / "one.txt").write_text(SENTENCE, encoding="utf-8")
    for name, words in {"--help": ["--help"], "parse, one sentence": ["parse", run, folder / "one.txt"]}.items():
        show(f"ud-research {name}", f"{median(process_cost(OUR_COMMAND, *words).seconds for _ in range(5)):.2f} s")
    show("nlp(sentence), warm", f"{1000 * median_seconds([partial(ud_research.load(run), SENTENCE)], 200)[0]:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="+", type=Path)
    arguments = parser.parse_args()
    treebanks = {run: peers.treebank_of(run) for run in arguments.runs}
    show("Treebank", "Words/s, one thread", "Peer", "Ratio", "Two threads")
    for run, treebank in treebanks.items():
        throughput(run, treebank)
    for run in [run for run, treebank in treebanks.items() if "French" in treebank][:1]:
        with tempfile.TemporaryDirectory() as folder:
            latency(run, Path(folder))


if __name__ == "__main__":
    main()
