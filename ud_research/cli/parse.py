"""`ud-research parse`: output is streamed, so memory does not grow with the input."""

import gc
import json
import os
import stat
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Callable, Iterable, Iterator
from typing import TextIO

from ud_research.cli.arguments import add_shared, positive
from ud_research.corpus.bunsetsu import bunsetsu_record
from ud_research.corpus.columns import column_name
from ud_research.corpus.lemmas import lemma_sentence
from ud_research.corpus.sentence import Sentence
from ud_research.corpus.spacing import with_item
from ud_research.drawing.dot import bunsetsu_dot
from ud_research.drawing.formats import PICTURES, pictures
from ud_research.drawing.tree import Tree
from ud_research.errors import InputError, LimitError
from ud_research.files import STANDARD_INPUT, display_name, open_output, open_text, read_entries
from ud_research.inference.document import sentence_record
from ud_research.inference.parser import Parser, check_options, read_given, source_comment
from ud_research.loading import load_parser

_FORMATS: dict[str, Callable[[Sentence], str]] = {
    "conllu": str,
    "json": lambda sentence: json.dumps(sentence_record(sentence), ensure_ascii=False) + "\n",
    "lemmas": lambda sentence: lemma_sentence(sentence).text + "\n",
    "bunsetsu-json": lambda sentence: json.dumps(bunsetsu_record(sentence), ensure_ascii=False) + "\n",
    "bunsetsu-dot": bunsetsu_dot,
}


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("model", help="a run folder, its model/ folder, or a hub name")
    command.add_argument("files", nargs="*", metavar="FILE", help="by default standard input")
    command.add_argument(
        "--input",
        choices=("text", "sentences", "tokens", "conllu"),
        help="running text (the default), one sentence a line, the same with spaces between words, or CoNLL-U",
    )
    command.add_argument(
        "--format",
        choices=("conllu", "json", *PICTURES, "lemmas", "bunsetsu-json", "bunsetsu-dot"),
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


def main(arguments: Namespace) -> None:
    keep = [column_name(column) for column in arguments.keep.split(",") if column.strip()]
    if not arguments.input and (
        given := [name for name in arguments.files if name.lower().endswith((".conllu", ".conllup"))]
    ):
        raise InputError(f"{given[0]} would be parsed as running text. Pass --input conllu, or else --input text.")
    arguments.input = arguments.input or "text"
    check_options(arguments.input, keep)
    if arguments.offsets and arguments.input == "conllu":
        raise InputError("--offsets needs plain text: CoNLL-U input has no text for them to point into.")
    if arguments.markup and arguments.input == "conllu":
        raise InputError("--markup needs plain text: the words of CoNLL-U input are read as they are.")
    files = arguments.files or [STANDARD_INPUT]
    for name in files:
        if name != STANDARD_INPUT and not os.path.exists(name):
            raise InputError(
                f"There is no file {name}. To parse a string, pipe it in: echo TEXT | ud-research parse MODEL"
            )
    with open_output(arguments.output, filter(None, [*files, arguments.words])) as output:
        listed = read_entries(arguments.words) if arguments.words else []
        parser = load_parser(
            arguments.model,
            arguments.device,
            arguments.threads,
            listed,
            arguments.confidence,
            arguments.markup,
            arguments.style,
        )
        gc.freeze()  # or every collection would search the model's vocabulary and all modules again
        sentences = _with_progress(_parse_files(parser, files, arguments, keep), output)
        if arguments.format in PICTURES:
            output.writelines(pictures(map(Tree, sentences), arguments.format))
        else:
            output.writelines(map(_FORMATS[arguments.format], sentences))


def _with_progress(sentences: Iterable[Sentence], output: TextIO) -> Iterable[Sentence]:
    """A running count on the terminal, unless the output may be shown there too, as by a pager."""
    if not (sys.stderr.isatty() and stat.S_ISREG(os.fstat(output.fileno()).st_mode)):
        return sentences
    from tqdm import tqdm

    counted: Iterable[Sentence] = tqdm(sentences, unit=" sentences", leave=False)
    return counted


def _parse_files(parser: Parser, files: list[str], arguments: Namespace, keep: list[str]) -> Iterator[Sentence]:
    count = 0
    for name in files:
        first = count
        for count, sentence in enumerate(_parse(parser, name, arguments, keep, first + 1), first + 1):
            if count == first + 1 and len(files) > 1 and arguments.input != "conllu":
                sentence.comments.insert(0, "# newdoc id = " + " ".join(display_name(name).split()))
            if arguments.offsets:
                for token, words in sentence.tokens():
                    token.misc = with_item(token.misc, f"TokenRange={words[0].start}:{words[0].end}")
            yield sentence


def _parse(parser: Parser, name: str, arguments: Namespace, keep: list[str], first_id: int) -> Iterator[Sentence]:
    with open_text(name, arguments.encoding) as file:
        if arguments.input == "conllu":
            for sentence in parser.annotate(read_given(file, display_name(name), first_id), keep):
                if arguments.source and sentence.comment("source") is None:
                    sentence.comments.append(source_comment(str(sentence.origin)))
                yield sentence
            return
        source = display_name(name) if arguments.source else None
        try:
            yield from parser.stream(_chunks(file, name), arguments.input, first_id, source)
        except LimitError as error:
            raise InputError(f"{display_name(name)}: {error}") from error


def _chunks(file: TextIO, name: str) -> Iterator[str]:
    """The text, ending in a line break whether or not the editor saved one."""
    last = "\n"
    while chunk := file.read(1 << 15):
        if "\0" in chunk:
            raise InputError(
                f"{display_name(name)} holds NUL characters. If it is UTF-16, pass --encoding utf-16-le (or -be)."
            )
        last = chunk[-1]
        yield chunk
    if last != "\n":
        yield "\n"
