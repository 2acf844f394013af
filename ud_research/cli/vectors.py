"""`ud-research vectors export`, `similar` and `plot`."""

import re
from argparse import Namespace
from collections.abc import Iterator

import ud_research
from ud_research.corpus.reading import read_lines
from ud_research.corpus.sentence import Sentence
from ud_research.drawing.tree import printable
from ud_research.errors import InputError
from ud_research.files import STANDARD_INPUT, display_name, open_text, read_entries, standard_output


def main(arguments: Namespace) -> None:
    {"export": _export, "similar": _similar, "plot": _plot}[arguments.action](arguments)


def _export(arguments: Namespace) -> None:
    def sentences() -> Iterator[Sentence]:
        for name in arguments.files or [STANDARD_INPUT]:
            with open_text(name, arguments.encoding) as file:
                yield from read_lines(file, display_name(name), check_trees=False)

    options = arguments.layers, arguments.lemmas, arguments.cls, arguments.device
    ud_research.export_vectors(arguments.encoder, sentences(), arguments.output, *options)
    print(f"Saved in {arguments.output}")


def _similar(arguments: Namespace) -> None:
    query = (arguments.query, arguments.word) if arguments.word else arguments.query
    for found in ud_research.load_vectors(arguments.folder).similar(
        query, arguments.layer, arguments.top, arguments.among
    ):
        columns = f"{found.similarity:.3f}", found.sent_id, str(found.word_id), found.context
        print("\t".join(map(printable, columns)), file=standard_output())


def _plot(arguments: Namespace) -> None:
    from ud_research.drawing.plotting import plot_format

    plot_format(arguments.output)
    words = read_groups(arguments.words) if arguments.words else None
    corpus = ud_research.load_vectors(arguments.folder)
    corpus.plot(words, arguments.colour, arguments.layers, arguments.forms, arguments.most).save(arguments.output)


def read_groups(path: str) -> dict[str, str]:
    """Each word of a list with its group. A word without one is its own."""
    pairs = [re.split(r"\s*\t\s*" if "\t" in line else r"(?<=.)\s*,\s*", line) for line in read_entries(path)]
    if not pairs:
        raise InputError(f"The word list {path} is empty.")
    return {word: next(filter(None, rest), word) for word, *rest in pairs}
