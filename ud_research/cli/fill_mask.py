"""`ud-research fill-mask`: a line for each guess, and a blank line after each mask."""

from argparse import ArgumentParser, Namespace

from ud_research.cli.arguments import positive
from ud_research.files import STANDARD_INPUT, open_text, standard_output


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("encoder", help="a run folder, an encoder folder or a hub name")
    command.add_argument("text", nargs="?", help="by default each line of standard input")
    command.add_argument("--top", type=positive, default=5, metavar="N", help="guesses for each mask")


def main(arguments: Namespace) -> None:
    from ud_research.model.mask_filling import mask_filler  # --help needs no torch

    texts = [arguments.text]
    if arguments.text is None:
        with open_text(STANDARD_INPUT) as file:
            texts = [line.strip() for line in file if line.strip()]
    fill, output = mask_filler(arguments.encoder), standard_output()
    for text in texts:
        for guesses in fill(text, arguments.top):
            print(*(f"{piece}\t{share:.3f}\n" for piece, share in guesses), sep="", file=output)
