"""`ud-research fill-mask`: a line for each guess, and a blank line after each mask."""

from argparse import Namespace

from ud_research.files import STANDARD_INPUT, open_text, standard_output
from ud_research.model.mask_filling import mask_filler


def main(arguments: Namespace) -> None:
    texts = [arguments.text]
    if arguments.text is None:
        with open_text(STANDARD_INPUT) as file:
            texts = [line.strip() for line in file if line.strip()]
    fill, output = mask_filler(arguments.encoder), standard_output()
    for text in texts:
        for guesses in fill(text, arguments.top):
            print(*(f"{piece}\t{share:.3f}\n" for piece, share in guesses), sep="", file=output)
