"""`ud-research draw`."""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ud_research.cli.arguments import add_shared
from ud_research.corpus.reading import read_file
from ud_research.corpus.selection import selected
from ud_research.drawing.formats import PICTURES, pictures
from ud_research.drawing.tree import titled
from ud_research.errors import InputError
from ud_research.files import display_name, open_output

_BY_SUFFIX = {".svg": "svg", ".html": "html", ".htm": "html", ".tex": "tikz", ".txt": "tree", "": "tree"}


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("file", nargs="?", default="-", help="by default standard input")
    command.add_argument("system", nargs="?", help="predictions for the same text: draws only what differs")
    command.add_argument("--format", choices=PICTURES, help="by default from the name of the output, or else tree")
    add_shared(command, "ignore-spaces", "select", "output", "encoding")


def main(arguments: Namespace) -> None:
    kind = arguments.format or _BY_SUFFIX.get(Path(arguments.output or "").suffix.lower())
    if kind is None:
        raise InputError(f"Trees are drawn as .svg, .html, .tex or .txt. For {arguments.output}, pass --format.")
    sentences = read_file(arguments.file, arguments.encoding, arguments.ignore_spaces)
    if not sentences:
        raise InputError(f"{display_name(arguments.file)} holds no sentences.")
    if arguments.system:
        from ud_research.evaluation.errors.differences import differing_trees

        system = read_file(arguments.system, arguments.encoding, arguments.ignore_spaces)
        trees = list(differing_trees(sentences, system, selector=arguments.select))
        if not trees:
            print(
                "Nothing is drawn: the system agrees with all gold words, UPOS, heads and relations.", file=sys.stderr
            )
            return
    else:
        trees = list(map(titled, selected(sentences, arguments.select)))
    with open_output(arguments.output, filter(None, [arguments.file, arguments.system])) as output:
        output.writelines(pictures(trees, kind))
