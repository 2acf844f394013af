"""What the parameters of UDPipe's `process` mean, as its API reference and user's manual describe them."""

import io
import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from ud_research.corpus.sentence import TAG_COLUMNS, Sentence, Word, items, joined
from ud_research.corpus.spacing import exact_text, with_item
from ud_research.errors import InputError
from ud_research.inference.parser import Given, Parser, read_given

_RAW = "generic_tokenizer"  # here the model's own, as with the parameter `tokenizer`
_TOKENIZER = ("normalized_spaces", "presegmented", "ranges")
_INPUTS = {"conllu": ("v2",), "horizontal": (), "vertical": (), _RAW: _TOKENIZER}
_OUTPUTS = {
    "conllu": ("v2",),
    "horizontal": ("paragraphs",),
    "vertical": ("paragraphs",),
    "plaintext": ("normalized_spaces",),
}
_STEPS = {"tagger": TAG_COLUMNS, "parser": ("head", "deprel")}
_NO_BREAK = "\u00a0"  # stands for a space inside a word, in the horizontal format


@dataclass
class Job:
    data: str
    input: str
    input_options: Collection[str]
    output: str
    output_options: Collection[str]
    unasked: Sequence[str]  # the columns that stay as they were given

    @classmethod
    def from_parameters(cls, parameters: Mapping[str, str]) -> "Job":
        if "data" not in parameters:
            raise InputError("The parameter 'data' is required.")
        if "\0" in parameters["data"]:
            raise InputError("The data holds NUL characters. If it is UTF-16, send it as UTF-8.")
        for step in _STEPS:
            if parameters.get(step):
                raise InputError(f"The {step} takes no options. Send '{step}' empty to run it, or leave it out.")
        given = f"{_RAW}={parameters['tokenizer']}" if "tokenizer" in parameters else parameters.get("input")
        data, (input, options) = parameters["data"], _format("input", given, _INPUTS)
        if "ranges" not in options:  # which count the characters as they were sent
            data = io.StringIO(data.removeprefix("\ufeff"), newline=None).read()
        return cls(
            data,
            input,
            options,
            *_format("output", parameters.get("output"), _OUTPUTS),
            [column for step, columns in _STEPS.items() if step not in parameters for column in columns],
        )

    @property
    def kind(self) -> str:
        """The input kind, as the parser names it."""
        if self.input == _RAW:
            return "sentences" if "presegmented" in self.input_options else "text"
        return "conllu" if self.input == "conllu" else "tokens"

    def text(self) -> Given:
        """What the parser is given, unless the input is CoNLL-U."""
        return self.data if self.input == _RAW else [forms for _, forms in self._listed()]

    def _listed(self) -> Iterator[tuple[bool, list[str]]]:
        """For each sentence of horizontal or vertical input: whether it opens a paragraph, and its words."""
        is_vertical, is_first = self.input == "vertical", True
        for is_filled, group in groupby(self.data.split("\n"), lambda line: bool(line.strip())):
            lines = list(group)
            if not is_filled:
                is_first = is_first or len(lines) > is_vertical
                continue
            if is_vertical:
                rows = [[line.strip().partition("\t")[0] for line in lines]]
            else:
                rows = [re.findall(r"[^ \t]+", line) for line in lines]
            for forms in rows:
                yield is_first, [form.replace(_NO_BREAK, " ") for form in forms if form.strip()]
                is_first = False

    def answer(self, parsed: Sequence[Sentence]) -> str:
        """The output, given the parser's sentences for `text`."""
        if self.input != _RAW:
            for sentence, (is_first, _) in zip(parsed, self._listed(), strict=True):
                sentence.comments[:0] = ["# newpar"] * is_first
        for sentence in parsed:
            for column in self.unasked:
                for word in sentence:
                    setattr(word, column, None if column == "head" else "_")
            if "normalized_spaces" in self.input_options:
                for token, _ in sentence.tokens():
                    token.misc = joined(item for item in items(token.misc) if not item.startswith("Spaces"))
            if "ranges" in self.input_options:
                for token, words in sentence.tokens():
                    token.misc = with_item(token.misc, f"TokenRange={words[0].start}:{words[0].end}")
        return self._written(parsed)

    def answer_conllu(self, parser: Parser) -> str:
        try:
            given = list(read_given(io.StringIO(self.data), "data"))
        except InputError as error:
            raise InputError(f"Cannot read the data as CoNLL-U. For plain text, send 'tokenizer'. {error}") from error
        keep = [column for column in self.unasked if column in TAG_COLUMNS] + ["deps"] * ("head" in self.unasked)

        def restored(new: Word, old: Word) -> Word:
            return replace(new, **{column: getattr(old, column) for column in self.unasked})

        pairs = zip(parser.annotate(given, keep), given, strict=True)
        return self._written([replace(new, words=list(map(restored, new, old))) for new, old in pairs])

    def _written(self, sentences: Sequence[Sentence]) -> str:
        if self.output == "plaintext" and not self.output_options:
            return exact_text(sentences)
        parted = "paragraphs" in self.output_options
        write = _WRITERS[self.output]
        return "".join("\n" * (parted and i > 0 and s.opens_paragraph) + write(s) for i, s in enumerate(sentences))


_WRITERS: dict[str, Callable[[Sentence], str]] = {
    "conllu": str,
    "horizontal": lambda sentence: " ".join(word.form.replace(" ", _NO_BREAK) for word in sentence) + "\n",
    "vertical": lambda sentence: "".join(word.form + "\n" for word in sentence) + "\n",
    "plaintext": lambda sentence: sentence.text + "\n",
}


def _format(role: str, value: str | None, known: Mapping[str, Collection[str]]) -> tuple[str, list[str]]:
    """`value` is `NAME` or `NAME=OPTION;OPTION`."""
    name, _, listed = (value or "conllu").partition("=")
    if name not in known:
        raise InputError(f"Unknown {role} format {name!r}: choose from {', '.join(known)}.")
    options = list(filter(None, listed.split(";")))
    if unknown := [option for option in options if option not in known[name]]:
        raise InputError(f"Unknown option {unknown[0]!r}: {name} takes {', '.join(known[name]) or 'none'}.")
    return name, options
