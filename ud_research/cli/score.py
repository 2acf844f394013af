"""`ud-research score`: the CoNLL 2018 metrics of one system, or a comparison of two."""

import gc
import json
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence

import numpy as np

from ud_research.cli.arguments import add_shared, positive
from ud_research.corpus.reading import read_file
from ud_research.corpus.sentence import Sentence
from ud_research.errors import InputError
from ud_research.evaluation.metrics import METRICS, Score, evaluate
from ud_research.evaluation.report import comparison_report, counts_report, short_report, verbose_report
from ud_research.evaluation.scoring import evaluate_apart, label_map, relabelled, subset
from ud_research.evaluation.significance import compare
from ud_research.files import display_name


def add_arguments(command: ArgumentParser) -> None:
    command.add_argument("gold")
    command.add_argument("system", nargs="?", default="-", help="by default standard input")
    command.add_argument("other", nargs="?", help="a second system, to compare with the first")
    command.add_argument("-v", "--verbose", action="store_true", help="print all metrics")
    command.add_argument("-c", "--counts", action="store_true", help="print counts in place of percentages")
    command.add_argument("--json", action="store_true", help="print everything as JSON")
    command.add_argument(
        "--samples", type=positive, default=1000, metavar="N", help="bootstrap samples of a comparison"
    )
    command.add_argument("--by-sentence", action="store_true", help="count a sentence whose text differs as wrong")
    add_shared(command, "ignore-spaces", "select", "relabel", "encoding")


def main(arguments: Namespace) -> None:
    gc.disable()  # the sentences hold no cycles, and searching them for some would take a third of the time
    try:
        print(_report(arguments))
    finally:
        gc.enable()


def _read(name: str, arguments: Namespace) -> Sequence[Sentence]:
    return relabelled(read_file(name, arguments.encoding, arguments.ignore_spaces), label_map(arguments.relabel))


def _scores(gold: Sequence[Sentence], name: str, arguments: Namespace) -> dict[str, Score]:
    if arguments.by_sentence:
        scores, unmatched = evaluate_apart(gold, _read(name, arguments))
        if unmatched:
            print(
                f"{display_name(name)} lacks the text of {len(unmatched)} of {len(gold)} sentences, which count as "
                f"wrong. The first is at {unmatched[0].origin}.",
                file=sys.stderr,
            )
    else:
        scores = evaluate(gold, _read(name, arguments))
    return subset(scores, gold, arguments.select)


def _report(arguments: Namespace) -> str:
    if arguments.other and arguments.counts:
        raise InputError("-c prints the counts of one system. Score each of the two by itself.")
    gold = _read(arguments.gold, arguments)
    if not gold:
        raise InputError(f"{arguments.gold} holds no sentences.")
    scores = _scores(gold, arguments.system, arguments)
    if arguments.other:
        systems = scores, _scores(gold, arguments.other, arguments)
        first, second = (np.stack([system[metric].counts for metric in METRICS])[:, None] for system in systems)
        comparisons = dict(zip(METRICS, compare(first, second, arguments.samples), strict=True))
        if arguments.json:
            return json.dumps({metric: comparison._asdict() for metric, comparison in comparisons.items()}, indent=1)
        return comparison_report(comparisons)
    if arguments.json:
        return json.dumps({metric: score.summary() for metric, score in scores.items()}, indent=1)
    return (counts_report if arguments.counts else verbose_report if arguments.verbose else short_report)(scores)
