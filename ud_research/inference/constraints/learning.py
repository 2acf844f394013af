"""Finding a treebank's conventions, and the constraints that it contradicts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import regex

from ud_research.corpus.sentence import Word, values_by_key
from ud_research.inference.boundaries import FREE, NOTHING, TOKEN
from ud_research.inference.constraints.abbreviations import SHORT
from ud_research.inference.constraints.sentences import AFTER_STOP, IN_LOWER_CASE, UNMARKED_LOWER_CASE, StartConstraints
from ud_research.inference.constraints.tokens import context_of, token_constraints
from ud_research.inputs.conventions import Conventions
from ud_research.inputs.words import UNKNOWN, YES, Words
from ud_research.tokenization.normalization import NormalizedText

_CLITIC = regex.compile(r"(-(?:\p{L}-)?)([\p{L}\p{M}]+)")  # perhaps with a linking letter, as in -t-il
_CLITIC_TAGS = ("PRON", "PART", "ADV", "AUX", "DET")
_SEVERAL = 3  # different examples, from which on a treebank's way counts as a rule
_OF_MATCHES = 0.1  # a constraint is contradicted by more than this share of the places where it applies
_OF_SENTENCES = 0.005  # and one that forbids sentence starts by more than this share of all sentences
# Informal text has more of the first than a treebank of it. Most of the second are list items that lost their lines.
_SHARES = {IN_LOWER_CASE: 0.002, UNMARKED_LOWER_CASE: 0.05}
# For these it takes half: where a treebank breaks them less often, it has too few examples to teach the model.
_FIRM = ("address", "abbreviation", "clitic", "emoticon", "name.ext", "initials", "a|.|A")


class Annotated(NamedTuple):
    normalized: NormalizedText
    words: Words
    annotation: list[Word]


def learn_conventions(data: Sequence[Annotated], old: Conventions | None) -> Conventions:
    """`old` extended by what `data` shows."""

    def extended(conventions: Conventions, **found: set[str]) -> Conventions:
        return replace(conventions, **{key: sorted({*asdict(conventions)[key], *new}) for key, new in found.items()})

    openers, finals = _sentence_edges(data)
    words = extended(old or Conventions(), forms=_forms(data), clitics=_clitics(data), openers=openers, finals=finals)
    return extended(words, contradicted=_against_tokens(data, words) | _against_starts(data, words))


def _forms(data: Sequence[Annotated]) -> set[str]:
    """A short title is also listed with a full stop: a noun such as Mme, or the start of a longer one such as Prof."""
    forms, before_names = set[str](), set[tuple[str, str]]()
    for normalized, words, annotation in data:
        firsts = np.flatnonzero(words.opens_token)
        spans = zip(words.first[firsts].tolist(), words.last[np.append(firsts[1:], 0) - 1].tolist(), strict=True)
        forms.update(words.forms, (normalized.text[first : last + 1] for first, last in spans))
        before_names.update((word.form, word.upos) for word, name in pairwise(annotation) if name.upos == "PROPN")
    nouns = {form for form, upos in before_names if upos == "NOUN"}
    names = {form for form, upos in before_names if upos == "PROPN"}  # as some treebanks tag titles
    long = [form.title() for form in nouns | names if len(form) > SHORT + 2 and form.lower() in forms]
    starts = {form[:size] for form in long for size in (SHORT - 1, SHORT)}
    short = {form for form in nouns if len(form) <= SHORT and form.istitle()}
    titles = short | {start for start in starts if start.isalpha() and (start in names or start not in forms)}
    return forms | {f"{title}." for title in titles if title.lower() not in forms}


def _clitics(data: Sequence[Annotated]) -> set[str]:
    """If several are pronouns of one type, then so are all pronouns of that type."""
    clitics: dict[tuple[str, str], str] = {}
    pronouns: dict[str, set[str]] = defaultdict(set)  # by PronType
    for normalized, words, annotation in data:
        for index, (form, word) in enumerate(zip(words.forms, annotation, strict=True)):
            if word.upos not in _CLITIC_TAGS or not words.opens_token[index]:
                continue
            kind = values_by_key(word.feats).get("PronType", "") if word.upos == "PRON" else ""
            if kind and form.isalpha():
                pronouns[kind].add(form.lower())
            elif (match := _CLITIC.fullmatch(form.lower())) and normalized.visible[words.first[index] - 1]:
                clitics[match[1], match[2]] = kind
    for kind, count in Counter(filter(None, clitics.values())).most_common(1):
        if count >= _SEVERAL:
            alike = pronouns[kind] | {pronoun for _, pronoun in clitics}
            return {link + pronoun for link, _ in clitics for pronoun in alike}
    return set(map("".join, clitics))


def _sentence_edges(data: Sequence[Annotated]) -> tuple[set[str], set[str]]:
    openers, finals = Counter[str](), Counter[str]()
    for _, words, _ in data:
        for first, end in pairwise(words.known_offsets.tolist()):
            openers[words.forms[first]] += words.forms[first].istitle()
            if end - first > 1 and words.forms[end - 1] == "." and len(words.forms[end - 2]) <= SHORT:
                finals[words.forms[end - 2].lower()] += 1
    return {form for form, n in openers.items() if n > 1}, {form for form, n in finals.items() if n > 1}


def _against_tokens(data: Sequence[Annotated], conventions: Conventions) -> set[str]:
    """The names of the constraints that the data breaks as a rule, and the contexts in which it breaks others."""
    matches, broken = Counter[str](), defaultdict[str, list[str]](list)
    for normalized, words, _ in data:
        kinds = np.where(normalized.visible, NOTHING, TOKEN)
        kinds[words.last[np.append(words.opens_token[1:], True)]] = TOKEN
        constraints = list(token_constraints(normalized, conventions, True))
        winner = np.full(len(kinds), -1)
        for number, (_, start, end, kind) in enumerate(constraints):
            winner[start:end] = -1 if kind == FREE else number
        gaps = np.flatnonzero((winner >= 0) & normalized.can_end)
        is_broken = kinds[gaps] != np.array([kind for *_, kind in constraints], np.int64)[winner[gaps]]
        matches.update(constraints[number][0] for number in np.unique(winner[gaps]).tolist())
        for number in np.unique(winner[gaps[is_broken]]).tolist():
            name, start, *_ = constraints[number]
            broken[name].append(context_of(normalized.text, start))
    found = set()
    for name, contexts in broken.items():
        is_firm = name.startswith(_FIRM)
        if len(set(contexts)) >= _SEVERAL and len(contexts) > (0.5 if is_firm else _OF_MATCHES) * matches[name]:
            found.add(name)
        elif not is_firm:
            found.update(contexts)
    return found


def _against_starts(data: Sequence[Annotated], conventions: Conventions) -> set[str]:
    broken, sentences, stops, inner_stops = Counter[str](), 0, 0, 0
    for normalized, words, _ in data:
        is_start = words.opens_sentence == YES
        unknown = replace(words)
        constraints = StartConstraints(normalized, unknown, conventions)
        starts = np.flatnonzero(is_start & (unknown.opens_sentence == UNKNOWN)).tolist()
        sentences += len(starts)
        broken.update(name for index in starts for name in constraints.objections(index))
        broken.update({name: int(is_start[own].sum()) for name, own in constraints.closed_stretches().items()})
        for first, last in constraints.after_stops(words.opens_token):
            stops, inner_stops = stops + 1, inner_stops + (not is_start[first : last + 1].any())
    found = {
        name
        for name, count in broken.items()
        if count >= _SEVERAL and count > _SHARES.get(name, _OF_SENTENCES) * sentences
    }
    return found | {AFTER_STOP} if inner_stops > _OF_MATCHES * stops else found
