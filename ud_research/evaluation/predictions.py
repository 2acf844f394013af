"""Scoring a split's predictions under each condition, and keeping them in a folder."""

import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ud_research.corpus.sentence import Sentence
from ud_research.corpus.splits import Split
from ud_research.evaluation.metrics import evaluate, unannotated_metrics
from ud_research.evaluation.scoring import relabelled
from ud_research.files import replacing, value_hash, write_text

log = logging.getLogger(__name__)


def score_split(
    name: str,
    split: Split,
    predicted: Mapping[str, list[Sentence]],
    predictions: Path | None,
    relabel: Mapping[str, str] | None = None,
    misc: Sequence[str] = (),
) -> dict[str, Any]:
    """Summaries by condition and metric. The output and its per-sentence counts go to `predictions`."""
    empty = unannotated_metrics(split.sentences)
    if "UPOS" not in empty and (untagged := sum(w.upos == "_" for sentence in split.sentences for w in sentence)):
        log.warning("%s: %d gold words have no UPOS. As in the official script, they count as wrong.", name, untagged)
    result = {}
    for condition, system in predicted.items():
        scores = evaluate(relabelled(split.sentences, relabel or {}), relabelled(system, relabel or {}), misc)
        result[condition] = {metric: None if metric in empty else score.summary() for metric, score in scores.items()}
        if predictions:
            write_text(prediction_file(predictions, name, condition), "".join(map(str, system)))
            write_arrays(prediction_file(predictions, name, condition, "npz"), {m: s.counts for m, s in scores.items()})
    return result


def prediction_file(folder: Path, name: str, condition: str, kind: str = "conllu") -> Path:
    """A test set's name may be a path or hold a pattern. A hash then keeps it apart from others."""
    plain = re.sub(r"[^\w.-]+", "_", name).strip("._")[-80:]
    return folder / f"{plain if plain == name else f'{plain}-{value_hash(name)[:6]}'}-{condition}.{kind}"


def write_arrays(path: Path, arrays: Mapping[str, np.ndarray]) -> None:
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)


def read_array(path: Path, name: str) -> np.ndarray:
    with np.load(path) as saved:
        return saved[name]
