"""`ud-research vectors export`, `similar` and `plot`."""

import sys
from argparse import Namespace
from collections.abc import Iterator

import ud_research
from ud_research.corpus.reading import read_lines
from ud_research.corpus.sentence import Sentence
from ud_research.drawing.tree import printable
from ud_research.files import STANDARD_INPUT, display_name, open_text, standard_output
from ud_research.vectors.word_groups import read_groups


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
        columns = f"{found.similarity:.3f}", found.file, found.sent_id, str(found.word_id), found.context
        print("\t".join(map(printable, columns)), file=standard_output())


def _plot(arguments: Namespace) -> None:
    from ud_research.drawing.plotting import plot_format

    plot_format(arguments.output)
    words = read_groups(arguments.words, arguments.encoding) if arguments.words else None
    corpus = ud_research.load_vectors(arguments.folder)
    if absent := [word for word in words or () if not len(corpus.rows_with([word]))]:
        print(f"Not among the exported words: {printable(' '.join(absent))}", file=sys.stderr)
    corpus.plot(words, arguments.colour, arguments.layers, arguments.forms, arguments.most).save(arguments.output)
