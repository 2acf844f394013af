"""Parsing annotated data under each input condition, and scoring it."""

import re
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ud_research.corpus.running_text import Paragraph
from ud_research.corpus.sentence import TAG_COLUMNS, Sentence
from ud_research.corpus.splits import Split
from ud_research.errors import InputError
from ud_research.evaluation.metrics import evaluate, unannotated_metrics
from ud_research.evaluation.scoring import relabelled
from ud_research.files import replacing, value_hash, write_text
from ud_research.pipeline.parser import Parser

CONDITIONS = ("raw", "gold", "gold+tags")


def check_conditions(conditions: Sequence[str]) -> None:
    if unknown := [condition for condition in conditions if condition not in CONDITIONS]:
        raise InputError(f"Unknown condition {unknown[0]}: choose from {', '.join(CONDITIONS)}.")


def predict(parser: Parser, gold: Sequence[Paragraph], condition: str) -> list[Sentence]:
    """`raw` gives the parser the text alone, `gold` sentences and words, `gold+tags` their tags too."""
    if condition == "raw":
        return list(parser.stream(paragraph.text + "\n\n" for paragraph in gold))
    return list(parser.annotate_paragraphs(gold, TAG_COLUMNS if condition == "gold+tags" else ()))


def predict_split(parser: Parser, split: Split, conditions: Sequence[str]) -> dict[str, list[Sentence]]:
    return {condition: predict(parser, split.paragraphs, condition) for condition in conditions}


def score_split(
    name: str,
    split: Split,
    predicted: Mapping[str, list[Sentence]],
    predictions: Path | None,
    relabel: Mapping[str, str] | None = None,
) -> dict[str, Any]:
    """Summaries by condition and metric. The output and its per-sentence counts go to `predictions`."""
    empty = unannotated_metrics(split.sentences)
    result = {}
    for condition, system in predicted.items():
        scores = evaluate(*(relabelled(side, relabel or {}) for side in (split.sentences, system)))
        result[condition] = {metric: None if metric in empty else score.summary() for metric, score in scores.items()}
        if predictions:
            write_text(prediction_file(predictions, name, condition), "".join(map(str, system)))
            with replacing(prediction_file(predictions, name, condition, "npz")) as partial, partial.open("wb") as file:
                np.savez_compressed(file, allow_pickle=False, **{metric: s.counts for metric, s in scores.items()})
    return result


def prediction_file(folder: Path, name: str, condition: str, kind: str = "conllu") -> Path:
    """A test set's name may be a path or hold a pattern. A hash then keeps it apart from others."""
    plain = re.sub(r"[^\w.-]+", "_", name).strip("._")[-80:]
    return folder / f"{plain if plain == name else f'{plain}-{value_hash(name)[:6]}'}-{condition}.{kind}"


def words_per_second(parser: Parser, split: Split) -> int:
    """From raw text to CoNLL-U, over the first few thousand words. The parser should be warm."""
    text = "\n\n".join(paragraph.text for paragraph in split.paragraphs)
    share = min(1.0, 5000 / sum(map(len, split.sentences)))
    start = time.perf_counter()
    str(parser(text[: round(share * len(text))]))
    return round(share * sum(map(len, split.sentences)) / (time.perf_counter() - start))
