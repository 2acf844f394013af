"""Every input kind and output format, and `pipe`, on one thread: python benchmarks/formats.py RUN CONLLU

The text is that of the file's first sentences. It should come from a treebank that the run has not learnt.
"""

import argparse
import os
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

from measuring import median_seconds, show

import ud_research
from ud_research.batch.files import FORMATS, FileOptions, formatted, parse_files
from ud_research.corpus.reading import read_file
from ud_research.corpus.running_text import raw_text
from ud_research.corpus.sentence import Sentence
from ud_research.inference.parser import Parser
from ud_research.inputs.features import form_hashes

Output = Callable[[], Iterator[str]]


def cases(run: Path, gold: Sequence[Sentence], folder: Path) -> dict[str, Output]:
    parser, lines = ud_research.load(run, threads=1), [sentence.text for sentence in gold]
    lists = [[word.form for word in sentence] for sentence in gold]
    texts = {"text": raw_text(gold), "sentences": "\n".join(lines), "tokens": "\n".join(map(" ".join, lists))}
    for kind, text in (texts | {"conllu": "".join(map(str, gold))}).items():
        (folder / kind).write_text(text, encoding="utf-8")

    def command(options: FileOptions, parser: Parser = parser) -> Output:
        files = [str(folder / (options.input or "text"))]
        return lambda: formatted(parse_files(parser, files, options), options.format)

    documents = [str(sentence) for sentence in gold]
    return {
        **{f"`--input {kind}`": command(FileOptions(kind)) for kind in (*texts, "conllu")},
        "`--input conllu --keep upos,head`": command(FileOptions("conllu", keep=["upos", "head"])),
        "`--confidence`": command(FileOptions(), ud_research.load(run, threads=1, confidence=True)),
        "`--offsets`": command(FileOptions(offsets=True)),
        **{f"`--format {kind}`": command(FileOptions(format=kind)) for kind in FORMATS if kind != "conllu"},
        "`pipe`, a sentence a text": lambda: map(str, parser.pipe(lines)),
        "`pipe`, the same as lists of tokens": lambda: map(str, parser.pipe(([own] for own in lists), "tokens")),
        "`pipe`, the same as CoNLL-U": lambda: map(str, parser.pipe(documents, "conllu")),
        "One call for each sentence": lambda: map(str, map(parser, lines)),
    }


def exhaust(output: Output) -> None:
    form_hashes.cache_clear()  # or a repeat would find every word of the text in the cache
    deque(output(), 0)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("conllu", type=Path)
    parser.add_argument("--sentences", type=int, default=400)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    gold = read_file(arguments.conllu)[: arguments.sentences]
    with tempfile.TemporaryDirectory() as folder:
        outputs = cases(arguments.run, gold, Path(folder))
        calls = [partial(exhaust, output) for output in outputs.values()]
        seconds = median_seconds(calls, arguments.repeats, time.process_time)
    show("Case", "Words/s", "Against running text")
    for name, own in zip(outputs, seconds, strict=True):
        show(name, f"{sum(map(len, gold)) / own:,.0f}", f"{seconds[0] / own:.0%}")


if __name__ == "__main__":
    main()
