"""`ud-research score`: the CoNLL 2018 metrics of one system, or a comparison of two."""

import json
import sys
from argparse import ArgumentParser, Namespace
from itertools import chain

import numpy as np

from ud_research.cli.arguments import add_shared, positive
from ud_research.corpus.reading import collector_paused, stream_file
from ud_research.errors import InputError
from ud_research.evaluation.metrics import METRICS, Score
from ud_research.evaluation.report import comparison_report, counts_report, short_report, verbose_report
from ud_research.evaluation.scoring import evaluate_apart, label_map, relabelled, subset
from ud_research.evaluation.significance import compare
from ud_research.evaluation.streaming import evaluate_streams
from ud_research.files import STANDARD_INPUT, display_name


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
    with collector_paused():
        print(_report(arguments))


def _scores(arguments: Namespace) -> list[dict[str, Score]]:
    """Of each system."""
    names = [arguments.gold, arguments.system, *filter(None, [arguments.other])]
    if names.count(STANDARD_INPUT) > 1:
        raise InputError("Standard input can only be read once. Name a file for the other input.")
    rest, *systems = (stream_file(name, arguments.encoding, arguments.ignore_spaces) for name in names)
    if (first := next(rest, None)) is None:
        raise InputError(f"{arguments.gold} holds no sentences.")
    relabel = label_map(arguments.relabel)
    if not arguments.by_sentence:
        return evaluate_streams(chain([first], rest), systems, relabel, arguments.select)
    gold, result = relabelled([first, *rest], relabel), []
    for name, system in zip(names[1:], systems, strict=True):
        scores, unmatched = evaluate_apart(gold, relabelled(list(system), relabel))
        if unmatched:
            print(
                f"{display_name(name)} lacks the text of {len(unmatched)} of {len(gold)} sentences, which count as "
                f"wrong. The first is at {unmatched[0].origin}.",
                file=sys.stderr,
            )
        result.append(subset(scores, gold, arguments.select))
    return result


def _report(arguments: Namespace) -> str:
    if arguments.other and arguments.counts:
        raise InputError("-c prints the counts of one system. Score each of the two by itself.")
    scores, *_ = systems = _scores(arguments)
    if arguments.other:
        first, second = (np.stack([system[metric].counts for metric in METRICS])[:, None] for system in systems)
        comparisons = dict(zip(METRICS, compare(first, second, arguments.samples), strict=True))
        if arguments.json:
            return json.dumps({metric: comparison._asdict() for metric, comparison in comparisons.items()}, indent=1)
        return comparison_report(comparisons)
    if arguments.json:
        return json.dumps({metric: score.summary() for metric, score in scores.items()}, indent=1)
    return (counts_report if arguments.counts else verbose_report if arguments.verbose else short_report)(scores)
