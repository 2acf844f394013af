"""Parsing annotated data under each input condition."""

import logging
from collections.abc import Sequence

from ud_research.corpus.running_text import Paragraph, paragraphs
from ud_research.corpus.sentence import TAG_COLUMNS, Sentence
from ud_research.corpus.splits import Split
from ud_research.corpus.styles import by_style, styles_of
from ud_research.errors import InputError
from ud_research.inference.parser import Parser

CONDITIONS = ("raw", "gold", "gold+tags")
Predicted = dict[str, list[Sentence]]  # by condition

log = logging.getLogger(__name__)


def check_conditions(conditions: Sequence[str]) -> None:
    if not conditions:
        raise InputError(f"The list of conditions is empty: choose from {', '.join(CONDITIONS)}.")
    if unknown := [condition for condition in conditions if condition not in CONDITIONS]:
        raise InputError(f"Unknown condition {unknown[0]}: choose from {', '.join(CONDITIONS)}.")


def predict(parser: Parser, gold: Sequence[Paragraph], condition: str, first_id: int = 1) -> list[Sentence]:
    """`raw` gives the parser the text alone, `gold` sentences and words, `gold+tags` their tags too."""
    if condition == "raw":
        return list(parser.stream((paragraph.text + "\n\n" for paragraph in gold), first_id=first_id))
    return list(parser.annotate_paragraphs(gold, TAG_COLUMNS if condition == "gold+tags" else ()))


def predict_split(parser: Parser, split: Split, conditions: Sequence[str]) -> Predicted:
    return predict_parts(parser, "", split, conditions)[""][1]


def predict_parts(
    parser: Parser, name: str, split: Split, conditions: Sequence[str]
) -> dict[str, tuple[Split, Predicted]]:
    """The gold data and the output under `name`, and if they are in several styles, each part under `name-STYLE`.

    Each file is parsed in its treebank's style, unless the parser was given one.
    """
    if parser.style or not parser.styles:
        return {name: (split, {condition: predict(parser, split.paragraphs, condition) for condition in conditions})}
    parts = by_style(split, parser.styles)
    parsers = {style: parser.in_style(style) for style in parts}
    output: dict[str | None, Predicted] = {key: {condition: [] for condition in conditions} for key in (None, *parts)}
    for style, file, record in zip(styles_of(split, parser.styles), split.files, split.records, strict=True):
        log.info("Parsing %s in the style %s.", record["file"], style)
        for condition in conditions:
            parsed = predict(parsers[style], paragraphs(file), condition, len(output[None][condition]) + 1)
            output[None][condition] += parsed
            output[style][condition] += parsed
    apart = {f"{name}-{style}": (part, output[style]) for style, part in parts.items() if len(parts) > 1}
    return {name: (split, output[None])} | apart
