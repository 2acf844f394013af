"""The `ud-research` command. Each subcommand imports what it needs, so the file tools start at once."""

import argparse
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from ud_research import __version__
from ud_research.errors import InputError

_HYDRA_COMMANDS = {
    "train": "train a model: ud-research train +experiment=lzh_mini",
    "evaluate": "score a saved model: ud-research evaluate model=RUN data.treebank=NAME",
}


def _arguments() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="ud-research", description="Train, run and score Universal Dependencies parsers."
    )
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in _HYDRA_COMMANDS.items():
        commands.add_parser(name, help=summary)

    parse = commands.add_parser("parse", help="parse text with a saved model")
    parse.add_argument("model", help="a run folder or its model/ folder")
    parse.add_argument("files", nargs="*", metavar="FILE", help="by default standard input")
    parse.add_argument(
        "--input",
        choices=("text", "sentences", "tokens", "conllu"),
        default="text",
        help="running text (the default), one sentence a line, the same with spaces between words, or CoNLL-U",
    )
    parse.add_argument(
        "--format",
        choices=("conllu", "json", "tree", "bunsetsu-json", "bunsetsu-dot"),
        default="conllu",
        help="json is one sentence a line",
    )
    parse.add_argument(
        "--keep", default="", metavar="COLUMNS", help="CoNLL-U columns to keep and use, such as upos,lemma"
    )
    parse.add_argument("--offsets", action="store_true", help="add each token's characters to MISC as TokenRange")
    parse.add_argument(
        "--words", metavar="FILE", help="names and terms, one a line, that are always words of their own"
    )
    parse.add_argument("--confidence", action="store_true", help="add the probability of each UPOS, head and relation")
    parse.add_argument("--source", action="store_true", help="add each sentence's file and line as a comment")
    parse.add_argument("-o", "--output", metavar="FILE", help="by default standard output")
    parse.add_argument("--threads", type=_positive, metavar="N", help="by default up to 4")
    parse.add_argument("--device", default="cpu", help="cpu (the default), or a torch device such as cuda")

    score = commands.add_parser("score", help="score a CoNLL-U file with the CoNLL 2018 metrics, or compare two")
    score.add_argument("gold")
    score.add_argument("system", nargs="?", default="-", help="by default standard input")
    score.add_argument("other", nargs="?", help="a second system, to compare with the first")
    score.add_argument("-v", "--verbose", action="store_true", help="print all metrics")
    score.add_argument("-c", "--counts", action="store_true", help="print counts in place of percentages")
    score.add_argument("--json", action="store_true", help="print everything as JSON")
    score.add_argument("--samples", type=_positive, default=1000, metavar="N", help="bootstrap samples of a comparison")
    for command in (parse, score):
        command.add_argument("--encoding", type=_encoding, help="of the input files; by default UTF-8")

    fill = commands.add_parser("fill-mask", help="guess each [MASK] with a pretrained encoder")
    fill.add_argument("encoder", help="a run folder, an encoder folder or a hub name")
    fill.add_argument("text", nargs="?", help="by default each line of standard input")
    fill.add_argument("--top", type=_positive, default=5, metavar="N", help="guesses for each mask")

    table = commands.add_parser("table", help="run what a result table lacks, and write it as Markdown, LaTeX and CSV")
    table.add_argument("folder", help="holds table.yaml")
    table.add_argument("overrides", nargs="*", metavar="KEY=VALUE", help="for the runs, such as trainer.threads=1")
    table.add_argument(
        "--row", dest="rows", action="append", metavar="NAME", help="train this row only; may be repeated"
    )
    table.add_argument("--no-train", action="store_true", help="use the results that are there")
    return parser


def _positive(text: str) -> int:
    if not text.isdigit() or not int(text):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError as error:
        raise argparse.ArgumentTypeError(f"{name} is not a known text encoding") from error
    return name


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader, such as `head`, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def main(argv: Sequence[str] | None = None) -> None:
    argv = list(sys.argv[1:] if argv is None else argv)
    with _plain_errors():
        if argv and argv[0] in _HYDRA_COMMANDS:
            import_module(f"ud_research.cli.{argv[0]}").main(argv[1:])
            return
        parser = _arguments()
        arguments, rest = parser.parse_known_args(argv)
        open_list = getattr(arguments, "files", getattr(arguments, "overrides", None))
        if open_list is not None and not any(word.startswith("-") and word != "-" for word in rest):
            open_list += rest  # files and overrides may follow the options
        elif rest:
            parser.error(f"unrecognized arguments: {' '.join(rest)}")
        import_module(f"ud_research.cli.{arguments.command.replace('-', '_')}").main(arguments)
