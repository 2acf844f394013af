"""`ud-research clean`: the cleaned sentences go to the output, and the counts to standard error."""

import sys
from argparse import ArgumentParser, Namespace

from ud_research.cli.arguments import add_shared
from ud_research.corpus.cleaning import Cleaner
from ud_research.corpus.reading import read_lines
from ud_research.files import display_name, open_output, open_text


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("file", nargs="?", default="-", help="by default standard input")
    add_shared(command, "output", "encoding")


def main(arguments: Namespace) -> None:
    cleaner = Cleaner()
    with (
        open_output(arguments.output, [arguments.file]) as output,
        open_text(arguments.file, arguments.encoding) as file,
    ):
        output.writelines(str(cleaner(sentence)) for sentence in read_lines(file, display_name(arguments.file)))
    lines = [f"{count:7}  {outcome}" for outcome, count in sorted(cleaner.counts.items())]
    print("\n".join(lines) or "The file marks no errors.", file=sys.stderr)
