"""From files to the text of an output format. It is streamed, so memory does not grow with the input."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TextIO

from ud_research.corpus.bunsetsu import bunsetsu_record
from ud_research.corpus.lemmas import lemma_sentence
from ud_research.corpus.sentence import Sentence
from ud_research.corpus.spacing import with_item
from ud_research.drawing.dot import bunsetsu_dot
from ud_research.drawing.formats import PICTURES, pictures
from ud_research.drawing.tree import Tree
from ud_research.errors import InputError, LimitError
from ud_research.files import display_name, open_text
from ud_research.inference.document import sentence_record
from ud_research.inference.parser import Parser, read_given, source_comment

# Each format, with the ending of its files in a folder of results.
FORMATS = {
    "conllu": ".conllu",
    "json": ".jsonl",
    "tree": ".tree",
    "svg": ".svg",
    "html": ".html",
    "tikz": ".tex",
    "lemmas": ".lemmas",
    "bunsetsu-json": ".bunsetsu.jsonl",
    "bunsetsu-dot": ".dot",
}
_WRITERS: dict[str, Callable[[Sentence], str]] = {
    "conllu": str,
    "json": lambda sentence: json.dumps(sentence_record(sentence), ensure_ascii=False) + "\n",
    "lemmas": lambda sentence: lemma_sentence(sentence).text + "\n",
    "bunsetsu-json": lambda sentence: json.dumps(bunsetsu_record(sentence), ensure_ascii=False) + "\n",
    "bunsetsu-dot": bunsetsu_dot,
}


@dataclass
class FileOptions:
    """Those of `ud-research parse` that say how a file is read and written."""

    input: str | None = None  # running text, unless the file's name says CoNLL-U
    format: str = "conllu"
    keep: Sequence[str] = ()
    offsets: bool = False
    source: bool = False
    encoding: str | None = None

    def check_name(self, name: str) -> None:
        if not self.input and name.lower().endswith((".conllu", ".conllup")):
            raise InputError(
                f"{display_name(name)} would be parsed as running text. Pass --input conllu, or else --input text."
            )


def formatted(sentences: Iterable[Sentence], kind: str) -> Iterator[str]:
    return pictures(map(Tree, sentences), kind) if kind in PICTURES else map(_WRITERS[kind], sentences)


def parse_files(parser: Parser, files: Sequence[str], options: FileOptions) -> Iterator[Sentence]:
    count = 0
    for name in files:
        first = count
        for count, sentence in enumerate(_parse(parser, name, options, first + 1), first + 1):
            if count == first + 1 and len(files) > 1 and options.input != "conllu":
                sentence.comments.insert(0, "# newdoc id = " + " ".join(display_name(name).split()))
            if options.offsets:
                for token, words in sentence.tokens():
                    token.misc = with_item(token.misc, f"TokenRange={words[0].start}:{words[0].end}")
            yield sentence


def _parse(parser: Parser, name: str, options: FileOptions, first_id: int) -> Iterator[Sentence]:
    with open_text(name, options.encoding) as file:
        if options.input == "conllu":
            for sentence in parser.annotate(read_given(file, display_name(name), first_id), options.keep):
                if options.source and sentence.comment("source") is None:
                    sentence.comments.append(source_comment(str(sentence.origin)))
                yield sentence
            return
        source = display_name(name) if options.source else None
        try:
            yield from parser.stream(_chunks(file, name), options.input or "text", first_id, source)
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
