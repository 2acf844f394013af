"""The `ud-research` command. Each subcommand imports what it needs, so the file tools start at once."""

import os
import sys
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType

from ud_research.cli.arguments import Command
from ud_research.errors import InputError
from ud_research.version import __version__

_HYDRA_COMMANDS = {
    "train": "train a model: ud-research train +experiment=lzh_mini",
    "evaluate": "score a saved model: ud-research evaluate model=RUN data.treebank=NAME",
}
# Each is a module of this package, with `add_arguments` and `main`.
_COMMANDS = {
    "parse": "parse text with a saved model",
    "serve": "parse for other programs over UDPipe's REST interface, and on a web page",
    "push": "upload a model and its card to the Hugging Face hub",
    "score": "score a CoNLL-U file with the CoNLL 2018 metrics, or compare two",
    "errors": "count and plot the errors of one or more systems",
    "draw": "draw the trees of a CoNLL-U file, or how a system's differ from them",
    "clean": "mend the typing errors that a CoNLL-U file marks",
    "vectors": "export, search and plot contextual vectors",
    "fill-mask": "guess each [MASK] with a pretrained encoder",
    "table": "run what a result table lacks, and write it as Markdown, LaTeX and CSV",
}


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


def _module(command: str) -> ModuleType:
    return import_module(f"ud_research.cli.{command.replace('-', '_')}")


def _command_line(chosen: str | None) -> ArgumentParser:
    parser = ArgumentParser(prog="ud-research", description="Train, run and score Universal Dependencies parsers.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND", parser_class=Command)
    for name, summary in (_HYDRA_COMMANDS | _COMMANDS).items():
        command = commands.add_parser(name, help=summary)
        if name == chosen:
            _module(name).add_arguments(command)
    return parser


def main(argv: Sequence[str] | None = None) -> None:
    argv = list(sys.argv[1:] if argv is None else argv)
    with _plain_errors():
        if argv and argv[0] in _HYDRA_COMMANDS:
            _module(argv[0]).main(argv[1:])
        else:
            arguments = _command_line(next(iter(argv), None)).parse_args(argv)
            _module(arguments.command).main(arguments)
