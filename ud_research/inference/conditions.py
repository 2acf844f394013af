"""Parsing annotated data under each input condition."""

from collections.abc import Sequence

from ud_research.corpus.running_text import Paragraph
from ud_research.corpus.sentence import TAG_COLUMNS, Sentence
from ud_research.corpus.splits import Split
from ud_research.errors import InputError
from ud_research.inference.parser import Parser

CONDITIONS = ("raw", "gold", "gold+tags")


def check_conditions(conditions: Sequence[str]) -> None:
    if not conditions:
        raise InputError(f"The list of conditions is empty: choose from {', '.join(CONDITIONS)}.")
    if unknown := [condition for condition in conditions if condition not in CONDITIONS]:
        raise InputError(f"Unknown condition {unknown[0]}: choose from {', '.join(CONDITIONS)}.")


def predict(parser: Parser, gold: Sequence[Paragraph], condition: str) -> list[Sentence]:
    """`raw` gives the parser the text alone, `gold` sentences and words, `gold+tags` their tags too."""
    if condition == "raw":
        return list(parser.stream(paragraph.text + "\n\n" for paragraph in gold))
    return list(parser.annotate_paragraphs(gold, TAG_COLUMNS if condition == "gold+tags" else ()))


def predict_split(parser: Parser, split: Split, conditions: Sequence[str]) -> dict[str, list[Sentence]]:
    return {condition: predict(parser, split.paragraphs, condition) for condition in conditions}
