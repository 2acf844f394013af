"""Learning labels, lemmas, rules and features from the training data."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from ud_research.corpus.sentence import TAG_COLUMNS
from ud_research.decoding.edits import Edit, edit_between
from ud_research.decoding.expansions import Expansion, expansion_between
from ud_research.errors import InputError
from ud_research.inference.boundaries import gold_expansions
from ud_research.inference.labelling import token_tags
from ud_research.inference.punctuation import MARK
from ud_research.inputs.features import count_hashes, gap_hashes
from ud_research.inputs.featurizer import Featurizer, all_word_hashes
from ud_research.inputs.vocabulary import ROOT, Vocabulary
from ud_research.model.network import NetworkOptions
from ud_research.model.parsers import parser_module
from ud_research.training.data.examples import Example, featurized

T = TypeVar("T")
_MAX_EDITS = 1000
_MAX_EXPANSIONS = 500
_NEGLIGIBLE = 0.001  # for each word: too few to learn from
_COPY = Edit("keep", "", "", "", "")
_LABEL_COLUMNS = ("upos", "xpos", "feats", "deprel")


def learn_vocabulary(featurizer: Featurizer, data: Sequence[Example], options: NetworkOptions) -> Vocabulary:
    """The featurizer's vocabulary, extended by what `data` holds."""
    old = featurizer.vocabulary
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    lemmas: Counter[tuple[str, str, str]] = Counter()
    edited: dict[Edit, set[str]] = defaultdict(set)
    expansions: Counter[Any] = Counter()
    gap_counts = word_counts = count_hashes(np.zeros(0, np.int64))
    cut_tokens, spaced_words = old.cut_tokens, old.spaced_words
    spaces = marks = word_total = 0
    has_heads = False
    for text, words, sentences in featurized(featurizer, [example.paragraph for example in data]):
        annotated = [word for sentence in sentences for word in sentence]
        for column in _LABEL_COLUMNS:
            seen[column].update(getattr(word, column) for word in annotated)
        for word, form in zip(annotated, words.forms, strict=True):
            if word.lemma != "_":
                lemmas[word.upos, form, word.lemma] += 1
                edited[edit_between(word.form, word.lemma)].add(form)
        expansions.update(gold_expansions(text.normalized, words).values())
        cut_tokens |= bool(set(np.flatnonzero(~words.opens_token).tolist()) - set(words.expanded))
        spaced_words |= any(" " in form for form in words.forms)
        spaces, marks = spaces + text.normalized.text.count(" "), marks + len(MARK.findall(text.normalized.text))
        word_total += len(annotated)
        has_heads |= any(word.head is not None for word in annotated)
        words.tags = {column: [getattr(word, column) for word in annotated] for column in TAG_COLUMNS}
        gap_counts = gap_counts + count_hashes(
            gap_hashes(text.normalized, text.pieces, np.flatnonzero(text.normalized.visible))
        )
        word_counts = word_counts + count_hashes(all_word_hashes(words))

    labels = dict(old.labels)
    for column, counts in seen.items():
        found = [label for label in sorted(counts) if label != "_"]
        if column == "deprel":  # heads alone are enough for a parser, and relations alone are not
            found = (found or [ROOT]) * has_heads
        if found:
            first = {"feats": ["_"], "deprel": [ROOT]}.get(column, [])
            labels[column] = _joined(old.labels.get(column, first), found if found != [ROOT] else ["dep"])
    lexicon = {upos: dict(forms) for upos, forms in old.lexicon.items()}
    for (upos, form, lemma), _ in reversed(lemmas.most_common()):
        lexicon.setdefault(upos, {})[form] = lemma
    # An edit that serves one form only is left to the lexicon.
    useful = sorted((edit for edit in edited if len(edited[edit]) > 1), key=lambda edit: -len(edited[edit]))
    parser = parser_module(options.parser.kind)
    every_word = (word for example in data for sentence in example.paragraph.sentences for word in sentence)
    return replace(
        old,
        parser_labels=_joined(old.parser_labels, parser.labels(every_word) if hasattr(parser, "labels") else []),
        labels=labels,
        edits=_joined(old.edits, [_COPY, *useful[:_MAX_EDITS]] if lemmas else []),
        lexicon=lexicon,
        expansions=_joined(old.expansions, [rule for rule, _ in expansions.most_common(_MAX_EXPANSIONS)]),
        cut_tokens=cut_tokens,
        spaced_words=spaced_words,
        has_spaces=old.has_spaces or spaces > _NEGLIGIBLE * word_total,
        has_marks=old.has_marks or marks > _NEGLIGIBLE * word_total,
        gap_features=old.gap_features.extended(gap_counts, 2, options.segmenter.max_features),
        word_features=old.word_features.extended(word_counts, 2, options.words.max_features),
    )


def _joined(old: list[T], new: Iterable[T]) -> list[T]:
    return list(dict.fromkeys([*old, *new]))


def with_token_tags(featurizer: Featurizer, data: Sequence[Example]) -> Vocabulary:
    """The vocabulary with a stand-alone tagger's labels. It cannot cut a token, so it expands all by rule."""
    rules: dict[str, Counter[Expansion]] = defaultdict(Counter)
    for text, words, sentences in featurized(featurizer, [example.paragraph for example in data]):
        tags = token_tags(words, [word.upos for sentence in sentences for word in sentence])
        for tag, (first, end) in zip(
            tags, pairwise([*np.flatnonzero(words.opens_token), len(words.forms)]), strict=True
        ):
            if "_" not in tag:
                token = text.normalized.text[words.first[first] : words.last[end - 1] + 1]
                rules[tag].update([expansion_between(token, words.forms[first:end])] if end - first > 1 else [])
    if not rules:
        raise InputError("tagger.enabled needs training data with UPOS.")
    ranked = {tag: [rule for rule, _ in rules[tag].most_common(_MAX_EXPANSIONS)] for tag in sorted(rules)}
    expansions = _joined(featurizer.vocabulary.expansions, (rule for own in ranked.values() for rule in own))
    numbers = {rule: number for number, rule in enumerate(expansions)}
    tags_with_rules = {tag: [numbers[rule] for rule in own] for tag, own in ranked.items()}
    return replace(featurizer.vocabulary, expansions=expansions, token_tags=tags_with_rules)
