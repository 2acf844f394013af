"""The server under sixteen clients, and the spaCy component beside spaCy: python benchmarks/serving.py RUN

Times are CPU seconds of the process that parses, on one thread, for the test text of the run's treebank.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from urllib.parse import urlencode
from urllib.request import urlopen

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import peers
import psutil
from measuring import show

import ud_research
from ud_research.corpus.reading import read_file
from ud_research.corpus.running_text import raw_text
from ud_research.corpus.sentence import Sentence
from ud_research.inputs.features import form_hashes

CLIENTS = 16


def texts_of(gold: Sequence[Sentence], size: int) -> list[str]:
    return [raw_text(gold[first : first + size]) for first in range(0, len(gold), size)]


def cpu_seconds(call: Callable[[], object], clock: Callable[[], float] = time.process_time) -> float:
    start = clock()
    call()
    return clock() - start


def median_ratio(first: Sequence[float], second: Sequence[float]) -> float:
    """Of passes that were taken in turn, so that a busy spell falls on both."""
    return median(a / b for a, b in zip(first, second, strict=True))


def ask(url: str, text: str) -> str:
    with urlopen(
        f"{url}/process", urlencode({"tokenizer": "", "tagger": "", "parser": "", "data": text}).encode()
    ) as r:
        return str(json.load(r)["result"])


def under_load(run: Path, gold: Sequence[Sentence], size: int, url: str, server: psutil.Process, repeats: int) -> None:
    once = texts_of(gold, size)
    rounds = max(2, -(-2 * CLIENTS // len(once)))
    texts, words = once * rounds, sum(map(len, gold)) * rounds
    parser = ud_research.load(run, threads=1)
    alone = [ask(url, text) for text in once] * rounds
    piped, served, megabytes, answers = [], [], [], []
    with ThreadPoolExecutor(CLIENTS) as clients:
        for _ in range(repeats + 1):
            piped.append(cpu_seconds(lambda: list(map(str, parser.pipe(texts)))))
            served.append(
                cpu_seconds(
                    lambda: answers.append(list(clients.map(partial(ask, url), texts))),
                    lambda: sum(server.cpu_times()[:2]),
                )
            )
            megabytes.append(server.memory_info().rss / 1e6)
    same = sum(a == b for some in answers for a, b in zip(some, alone, strict=True))
    pipe, serve = median(piped[1:]), median(served[1:])
    speeds = f"{words / pipe:,.0f}", f"{words / serve:,.0f}", f"{median_ratio(piped[1:], served[1:]):.0%}"
    show(size, *speeds, f"{same} of {len(texts) * len(answers)}", f"{megabytes[1]:.0f}, {megabytes[-1]:.0f}")


def beside_spacy(run: Path, treebank: str, gold: Sequence[Sentence], repeats: int) -> None:
    ours, theirs = ud_research.load_spacy(run, threads=1), peers.spacy(treebank, "fr")
    show("Sentences a text", "Component, words/s", "spaCy", "Ratio")
    for size in (1, 10, len(gold)):
        text, words = "\n\n".join(part.strip() for part in texts_of(gold, size)), sum(map(len, gold))
        times = []
        for _ in range(repeats + 1):
            form_hashes.cache_clear()  # or a repeat would find every word of the text in the cache
            calls = partial(list, ours.pipe(text.split("\n\n"))), partial(theirs, text)
            times.append([cpu_seconds(call) for call in calls])
        own, peer = zip(*times[1:], strict=True)
        show(size, f"{words / median(own):,.0f}", f"{words / median(peer):,.0f}", f"{median_ratio(peer, own):.1f}×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--only", choices=("server", "spacy"))
    parser.add_argument("--sizes", nargs="+", type=int, default=[1, 10, 100], help="sentences in a request")
    parser.add_argument("--repeats", type=int, default=11)
    arguments = parser.parse_args()
    treebank = peers.treebank_of(arguments.run)
    gold = read_file(peers.split_file(treebank, "test"))
    if arguments.only != "spacy":
        command = [
            "-c",
            "from ud_research.cli.main import main; main()",
            "serve",
            arguments.run,
            "--port=0",
            "--threads=1",
        ]
        with psutil.Popen([sys.executable, *command], stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().split()[-1]
                show("Sentences a request", "pipe, words/s", "Server", "Share", "As for one client", "MB: first, last")
                for size in arguments.sizes:
                    under_load(arguments.run, gold, size, url, server, arguments.repeats)
            finally:
                server.terminate()
    if arguments.only != "server" and "French" in treebank:
        beside_spacy(arguments.run, treebank, gold, arguments.repeats)


if __name__ == "__main__":
    main()
