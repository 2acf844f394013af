"""`ud-research parse`: files into one output, or a folder into a folder."""

import gc
import os
import stat
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any, TextIO

from ud_research.batch.files import FORMATS, FileOptions, formatted, parse_files
from ud_research.cli.arguments import add_shared, positive
from ud_research.corpus.columns import column_name
from ud_research.corpus.sentence import Sentence
from ud_research.errors import InputError
from ud_research.files import STANDARD_INPUT, open_output, read_entries
from ud_research.inference.parser import check_options
from ud_research.loading import load_parser

_FOR_FOLDERS = ("only", "jobs", "submit", "submit_option")


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("model", help="a run folder, its model/ folder, or a hub name")
    command.add_argument("files", nargs="*", metavar="FILE", help="or one folder; by default standard input")
    command.add_argument(
        "--input",
        choices=("text", "sentences", "tokens", "conllu"),
        help="running text (the default), one sentence a line, the same with spaces between words, or CoNLL-U",
    )
    command.add_argument(
        "--format",
        choices=FORMATS,
        default="conllu",
        help="json and lemmas are one sentence a line",
    )
    command.add_argument(
        "--keep",
        default="",
        metavar="COLUMNS",
        help="CoNLL-U columns to keep and use, such as upos,lemma or head,deprel",
    )
    command.add_argument("--offsets", action="store_true", help="add each token's characters to MISC as TokenRange")
    command.add_argument(
        "--words", metavar="FILE", help="names and terms, one a line, that are always words of their own"
    )
    command.add_argument(
        "--confidence", action="store_true", help="add the probability of each UPOS, head and relation"
    )
    command.add_argument(
        "--markup", metavar="KIND", help="tags, kanripo or a regular expression: not read, and kept in MISC"
    )
    command.add_argument("--style", metavar="TREEBANK", help="for a model of several treebanks; by default the first")
    command.add_argument("--source", action="store_true", help="add each sentence's file and line as a comment")
    command.add_argument("--threads", type=positive, metavar="N", help="by default up to 4")
    add_shared(command, "output", "device", "encoding")
    folder = command.add_argument_group("a folder of files, with -o FOLDER")
    folder.add_argument("--only", action="append", metavar="PATTERN", help="only files with such a name, as '*.txt'")
    folder.add_argument("--jobs", type=positive, metavar="N", help="share the files out over this many processes")
    folder.add_argument("--submit", choices=("slurm", "local"), help="run those jobs through submitit")
    folder.add_argument(
        "--submit-option", action="append", type=_setting, metavar="KEY=VALUE", help="such as slurm_partition=cpu"
    )


def main(arguments: Namespace) -> None:
    keep = [column_name(column) for column in arguments.keep.split(",") if column.strip()]
    options = FileOptions(
        arguments.input, arguments.format, keep, arguments.offsets, arguments.source, arguments.encoding
    )
    files = arguments.files or [STANDARD_INPUT]
    folders = [name for name in files if name != STANDARD_INPUT and os.path.isdir(name)]
    for name in () if folders else files:
        options.check_name(name)
    check_options(arguments.input or "text", keep)
    if arguments.offsets and arguments.input == "conllu":
        raise InputError("--offsets needs plain text: CoNLL-U input has no text for them to point into.")
    if arguments.markup and arguments.input == "conllu":
        raise InputError("--markup needs plain text: the words of CoNLL-U input are read as they are.")
    for name in files:
        if name != STANDARD_INPUT and not os.path.exists(name):
            raise InputError(
                f"There is no file {name}. To parse a string, pipe it in: echo TEXT | ud-research parse MODEL"
            )
    if folders:
        if len(files) > 1 or arguments.output in (None, STANDARD_INPUT):
            raise InputError(f"{folders[0]} is a folder. Give it alone, with -o FOLDER for its results.")
        _parse_folder(arguments, options)
        return
    if given := [name for name in _FOR_FOLDERS if getattr(arguments, name)]:
        raise InputError(f"--{given[0].replace('_', '-')} is for a folder of files. One text is shared by --threads.")
    with open_output(arguments.output, filter(None, [*files, arguments.words])) as output:
        parser = load_parser(arguments.model, arguments.device, arguments.threads, **_parser_options(arguments))
        gc.freeze()  # or every collection would search the model's vocabulary and all modules again
        output.writelines(formatted(_with_progress(parse_files(parser, files, options), output), options.format))


def _parser_options(arguments: Namespace) -> dict[str, Any]:
    words = read_entries(arguments.words) if arguments.words else []
    return {"words": words} | {name: getattr(arguments, name) for name in ("confidence", "markup", "style")}


def _parse_folder(arguments: Namespace, options: FileOptions) -> None:
    from ud_research.batch.folder import parse_folder
    from ud_research.batch.jobs import Jobs
    from ud_research.batch.work import Work

    if arguments.submit_option and not arguments.submit:
        raise InputError("--submit-option needs --submit slurm, or --submit local.")
    jobs = Jobs(arguments.jobs or 1, arguments.submit, dict(arguments.submit_option or ()))
    threads = arguments.threads or (None if jobs.are_this_process else 1)
    work = Work(arguments.model, arguments.device, threads, _parser_options(arguments), options)
    source, output = Path(arguments.files[0]), Path(arguments.output)
    report = parse_folder(source, output, arguments.only or ["*"], work, jobs)
    print(report, file=sys.stderr)
    if report.failed:
        sys.exit(1)


def _setting(text: str) -> tuple[str, int | str]:
    key, equals, value = text.partition("=")
    if not (key and equals):
        raise ArgumentTypeError(f"{text} is not KEY=VALUE")
    return key, int(value) if value.isdecimal() else value


def _with_progress(sentences: Iterable[Sentence], output: TextIO) -> Iterable[Sentence]:
    """A running count on the terminal, unless the output may be shown there too, as by a pager."""
    if not (sys.stderr.isatty() and stat.S_ISREG(os.fstat(output.fileno()).st_mode)):
        return sentences
    from tqdm import tqdm

    counted: Iterable[Sentence] = tqdm(sentences, unit=" sentences", leave=False)
    return counted
