"""Time and memory of `ud-research parse` on long files, sentences and tokens: python benchmarks/long_input.py RUN

The text is that of the run's training split, repeated.
"""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

import peers
from measuring import OUR_COMMAND, process_cost, show

from ud_research.corpus.reading import read_file
from ud_research.corpus.sentence import Sentence

WORDS = 50_000
LETTERS = 200_000


def cases(sentences: Sequence[Sentence], megabytes: Sequence[int]) -> Iterator[tuple[str, str, str]]:
    """Each case's name, input kind and text."""
    for layout, gap in (("on one line", " "), ("with a paragraph for each sentence", "\n\n")):
        data = "".join(sentence.text + gap for sentence in sentences).encode()
        for size in megabytes:
            repeated = data * (size * 10**6 // len(data) + 1)
            yield f"{size} MB {layout}", "text", repeated[: size * 10**6].decode(errors="ignore")
    forms = ["".join(word.form.split()) for sentence in sentences for word in sentence]
    for length in (25, 250, 2_500, 5_000):
        words = cycle(forms)
        lines = (" ".join(islice(words, length)) for _ in range(WORDS // length))
        yield f"{WORDS:,} words in given sentences of {length:,}", "tokens", "\n".join(lines)
    for length in (10, 100, 20_000):
        letters = cycle(filter(str.isalpha, "".join(forms).lower()))
        runs = ("".join(islice(letters, length)) for _ in range(LETTERS // length))
        yield f"{LETTERS:,} letters with a space after every {length:,}", "text", " ".join(runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("run", type=Path)
    parser.add_argument("--megabytes", nargs="*", type=int, default=[1, 10, 100])
    parser.add_argument("--only", default="", metavar="TEXT", help="only the cases with this in their name")
    arguments = parser.parse_args()
    sentences = read_file(peers.split_file(peers.treebank_of(arguments.run), "train"))
    show("Input", "Time", "Peak memory")
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "long.txt"
        for name, kind, text in cases(sentences, arguments.megabytes):
            if arguments.only not in name:
                continue
            file.write_text(text, encoding="utf-8")
            cost = process_cost(OUR_COMMAND, "parse", arguments.run, file, "--input", kind, "--threads", 2)
            show(name, f"{cost.seconds:.1f} s", f"{cost.megabytes:,.0f} MB")


if __name__ == "__main__":
    main()
