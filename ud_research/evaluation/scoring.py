"""Ways to score that the shared task did not have: with relations renamed, sentence by sentence, and on a subset."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ud_research.corpus.selection import matches
from ud_research.corpus.sentence import Sentence, without_subtype
from ud_research.errors import InputError
from ud_research.evaluation.alignment import spelling
from ud_research.evaluation.metrics import METRICS, Score, evaluate


def label_map(entries: Sequence[str]) -> dict[str, str]:
    """From entries such as `iobj=obl`."""
    pairs = [[part.strip() for part in entry.split("=")] for entry in entries]
    if wrong := [entry for entry, pair in zip(entries, pairs, strict=True) if len(pair) != 2 or not all(pair)]:
        raise InputError(f"Cannot relabel {wrong[0]}: write OLD=NEW, such as iobj=obl.")
    return {pair[0]: pair[1] for pair in pairs}


def relabelled(sentences: Sequence[Sentence], names: Mapping[str, str]) -> Sequence[Sentence]:
    """A name without a subtype stands for all its subtypes too."""

    def renamed(relation: str) -> str:
        return names.get(relation) or names.get(without_subtype(relation), relation)

    if not names:
        return sentences
    return [replace(s, words=[replace(word, deprel=renamed(word.deprel)) for word in s]) for s in sentences]


def subset(scores: Mapping[str, Score], gold: Sequence[Sentence], selector: str | None) -> dict[str, Score]:
    chosen = np.array(matches(gold, selector))
    return {metric: replace(score, counts=score.counts[chosen]) for metric, score in scores.items()}


def evaluate_apart(gold: Sequence[Sentence], system: Sequence[Sentence]) -> tuple[dict[str, Score], list[Sentence]]:
    """The sum of each sentence's own counts, and the gold sentences that had no system sentence with their text.

    Those count as wholly wrong, where `evaluate` would refuse the file.
    """
    partners = _partners(gold, system)
    fits = np.array([spelling(own) == "".join(map(spelling, other)) for own, other in zip(gold, partners, strict=True)])
    counts = {metric: np.zeros((len(gold), 4), np.int64) for metric in METRICS}
    scores = evaluate(gold, gold)
    for metric in METRICS:
        counts[metric][:, 1] = scores[metric].counts[:, 1]
    if matched := np.flatnonzero(fits).tolist():
        found = evaluate([gold[i] for i in matched], [sentence for i in matched for sentence in partners[i]])
        for metric in METRICS:
            counts[metric][matched] = found[metric].counts
    for index in np.flatnonzero(~fits).tolist():
        for metric, score in evaluate(partners[index], partners[index]).items() if partners[index] else ():
            counts[metric][index, 2] = score.counts[:, 2].sum()
    unmatched = [gold[index] for index in np.flatnonzero(~fits).tolist()]
    return {metric: replace(scores[metric], counts=counts[metric]) for metric in METRICS}, unmatched


def _partners(gold: Sequence[Sentence], system: Sequence[Sentence]) -> list[list[Sentence]]:
    """By `sent_id` if the system has the gold ids, and else in order."""
    by_id: dict[str | None, list[Sentence]] = {sentence.comment("sent_id"): [] for sentence in gold}
    if None not in by_id and len(by_id) == len(gold) and all(s.comment("sent_id") in by_id for s in system):
        for sentence in system:
            by_id[sentence.comment("sent_id")].append(sentence)
        return list(by_id.values())
    if len(gold) != len(system):
        raise InputError(
            f"To be scored apart, the {len(gold)} gold and {len(system)} system sentences need the same `sent_id`s, "
            "or to be equal in number."
        )
    return [[sentence] for sentence in system]
