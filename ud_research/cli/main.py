"""The `ud-research` command. Each subcommand imports what it needs, so the file tools start at once."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib import import_module

from ud_research.cli.arguments import HYDRA_COMMANDS, command_line
from ud_research.errors import InputError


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
        if argv and argv[0] in HYDRA_COMMANDS:
            import_module(f"ud_research.cli.{argv[0]}").main(argv[1:])
            return
        arguments = command_line().parse_args(argv)
        import_module(f"ud_research.cli.{arguments.command.replace('-', '_')}").main(arguments)
