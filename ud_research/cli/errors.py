"""`ud-research errors`."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ud_research.cli.arguments import add_shared
from ud_research.corpus.reading import read_file
from ud_research.errors import InputError
from ud_research.evaluation.errors.comparison import Comparison
from ud_research.evaluation.scoring import label_map


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("gold")
    command.add_argument("files", nargs="+", metavar="SYSTEM", help="CoNLL-U files")
    command.add_argument("-o", "--output", required=True, metavar="FOLDER", help="for the CSV files and plots")
    command.add_argument("--names", metavar="A,B", help="of the systems; by default their files'")
    command.add_argument("--plots", choices=("png", "svg", "pdf"), default="png")
    add_shared(command, "ignore-spaces", "select", "relabel", "encoding")


def main(arguments: Namespace) -> None:
    files = arguments.files
    names = [name.strip() for name in arguments.names.split(",")] if arguments.names else _short_names(files)
    if len(set(names)) != len(files) or len(names) != len(files):
        raise InputError(f"The {len(files)} systems need {len(files)} different names: pass --names A,B")
    gold = read_file(arguments.gold, arguments.encoding, arguments.ignore_spaces)
    systems = {
        name: read_file(file, arguments.encoding, arguments.ignore_spaces)
        for name, file in zip(names, files, strict=True)
    }
    Comparison(gold, systems, label_map(arguments.relabel), arguments.select).save(arguments.output, arguments.plots)
    print(f"Saved in {arguments.output}")


def _short_names(files: list[str]) -> list[str]:
    """The files' names, or else what tells their paths apart, such as the run."""
    if len(set(stems := [Path(file).stem for file in files])) == len(files):
        return stems
    parts = [Path(os.path.abspath(file)).parts for file in files]
    differing = ([part for part in own if not all(part in other for other in parts)] for own in parts)
    return ["/".join(own) or file for own, file in zip(differing, files, strict=True)]
