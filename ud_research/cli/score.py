"""`ud-research score`: the CoNLL 2018 metrics of one system, or a comparison of two."""

import gc
import json
from argparse import Namespace

import numpy as np

from ud_research.corpus.reading import read_file
from ud_research.errors import InputError
from ud_research.evaluation.metrics import METRICS, evaluate
from ud_research.evaluation.report import comparison_report, counts_report, short_report, verbose_report
from ud_research.evaluation.significance import compare


def main(arguments: Namespace) -> None:
    gc.disable()  # the sentences hold no cycles, and searching them for some would take a third of the time
    try:
        print(_report(arguments))
    finally:
        gc.enable()


def _report(arguments: Namespace) -> str:
    gold = read_file(arguments.gold, arguments.encoding)
    if not gold:
        raise InputError(f"{arguments.gold} holds no sentences.")
    scores = evaluate(gold, read_file(arguments.system, arguments.encoding))
    if arguments.other:
        systems = scores, evaluate(gold, read_file(arguments.other, arguments.encoding))
        first, second = (np.stack([system[metric].counts for metric in METRICS])[:, None] for system in systems)
        comparisons = dict(zip(METRICS, compare(first, second, arguments.samples), strict=True))
        if arguments.json:
            return json.dumps({metric: comparison._asdict() for metric, comparison in comparisons.items()}, indent=1)
        return comparison_report(comparisons)
    if arguments.json:
        return json.dumps({metric: score.summary() for metric, score in scores.items()}, indent=1)
    return (counts_report if arguments.counts else verbose_report if arguments.verbose else short_report)(scores)
