"""What the commands' arguments have in common."""

import argparse
import re
from typing import Any


class Command(argparse.ArgumentParser):
    """Options may stand between the other arguments, and `-1,-2` is a value."""

    _is_mixing = False

    def parse_known_args(self, args: Any = None, namespace: Any = None) -> Any:
        self._negative_number_matcher = re.compile(r"-\d[\d,-]*$")
        if self._subparsers or self._is_mixing:  # the intermixed parse calls this method itself
            return super().parse_known_args(args, namespace)
        self._is_mixing = True
        return self.parse_known_intermixed_args(args, namespace)


def add_shared(command: argparse.ArgumentParser, *names: str) -> None:
    options: dict[str, dict[str, Any]] = {
        "output": {"metavar": "FILE", "help": "by default standard output"},
        "device": {"default": "cpu", "help": "cpu (the default), or a torch device such as cuda"},
        "encoding": {"type": _encoding, "help": "of the input files; by default UTF-8"},
        "ignore-spaces": {"action": "store_true", "help": "leave out words that are only whitespace"},
        "select": {"metavar": "[KEY=]PATTERN", "help": "only sentences whose sent_id, or comment KEY, matches"},
        "relabel": {"action": "append", "default": [], "metavar": "OLD=NEW", "help": "a relation, on both sides"},
    }
    for name in names:
        command.add_argument(*["-o"] * (name == "output"), f"--{name}", **options[name])


def positive(text: str) -> int:
    if not text.isdigit() or not int(text):
        raise argparse.ArgumentTypeError(f"{text} is not a whole number above 0")
    return int(text)


def _encoding(name: str) -> str:
    try:
        "a".encode(name)
    except LookupError as error:
        raise argparse.ArgumentTypeError(f"{name} is not a known text encoding") from error
    return name
