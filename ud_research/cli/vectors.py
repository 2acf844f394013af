"""`ud-research vectors export`, `similar` and `plot`."""

import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterator

import ud_research
from ud_research.cli.arguments import add_shared, positive
from ud_research.corpus.reading import read_lines
from ud_research.corpus.sentence import Sentence
from ud_research.drawing.tree import printable
from ud_research.files import STANDARD_INPUT, display_name, open_text, standard_output
from ud_research.vectors.word_groups import read_groups


def add_arguments(command: ArgumentParser) -> None:
    actions = command.add_subparsers(dest="action", required=True, metavar="ACTION")
    export = actions.add_parser("export", help="write the vectors of each word and sentence as Parquet")
    export.add_argument("encoder", help="a run, model or encoder folder, or a hub name")
    export.add_argument("files", nargs="*", metavar="FILE", help="CoNLL-U; by default standard input")
    export.add_argument("-o", "--output", required=True, metavar="FOLDER", help="a new folder")
    export.add_argument("--layers", type=_layers, default=[-1], help="all, or such as 0,6,12; by default the last")
    export.add_argument("--lemmas", action="store_true", help="read lemmas, as an encoder pretrained on them does")
    export.add_argument("--cls", action="store_true", help="a sentence's vector is that of [CLS], not the mean")
    add_shared(export, "device", "encoding")

    similar = actions.add_parser("similar", help="find the words that are nearest to a word in context")
    similar.add_argument("folder")
    similar.add_argument("query", help="a sentence with one word in [brackets], or a sent_id (FILE:ID if it repeats)")
    similar.add_argument("word", nargs="?", type=positive, help="after a sent_id, the word's id")
    similar.add_argument("--layer", type=int, default=-1, help="by default the last that was exported")
    similar.add_argument("--top", type=positive, default=10, metavar="N")
    similar.add_argument("--among", action="append", default=[], metavar="WORD", help="only this form or lemma")

    plot = actions.add_parser("plot", help="plot words by t-SNE, one panel for each layer")
    plot.add_argument("folder")
    plot.add_argument("-o", "--output", required=True, metavar="FILE", help="ends in .png, .svg or .pdf")
    plot.add_argument("--words", metavar="FILE", help="forms or lemmas, one a line; a group may follow, as in CSV")
    plot.add_argument("--colour", "--color", metavar="COLUMN", help="such as upos, file, or a key of FEATS or MISC")
    plot.add_argument("--layers", type=_layers, help="by default all that were exported")
    add_shared(plot, "encoding")
    plot.add_argument("--forms", action="store_true", help="write the words beside their points")
    plot.add_argument("--most", type=positive, default=2000, metavar="N", help="of more words, a sample is plotted")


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


def _layers(text: str) -> list[int] | None:
    try:
        return None if text == "all" else [int(part) for part in text.split(",")]
    except ValueError as error:
        raise ArgumentTypeError(f"{text} is neither `all` nor numbers between commas") from error
