"""Finding a treebank's conventions, and the constraints that it contradicts."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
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


def learn_conventions(data: Callable[[], Iterable[Annotated]], old: Conventions | None) -> Conventions:
    """`old` extended by what `data` shows. That is read twice, a batch at a time."""

    def extended(conventions: Conventions, **found: set[str]) -> Conventions:
        return replace(conventions, **{key: sorted({*getattr(conventions, key), *new}) for key, new in found.items()})

    seen = _Words()
    for batch in data():
        seen.add(batch)
    openers, finals = ({form for form, count in own.items() if count > 1} for own in (seen.openers, seen.finals))
    words = extended(old or Conventions(), forms=seen.forms(), clitics=seen.clitics(), openers=openers, finals=finals)
    tokens, starts = _AgainstTokens(words), _AgainstStarts(words)
    for normalized, own, _ in data():
        tokens.add(normalized, own)
        starts.add(normalized, own)
    return extended(words, contradicted=tokens.found() | starts.found())


class _Words:
    def __init__(self) -> None:
        self.openers, self.finals = Counter[str](), Counter[str]()
        self._forms, self._before_names = set[str](), set[tuple[str, str]]()
        self._clitics: dict[tuple[str, str], str] = {}
        self._pronouns: dict[str, set[str]] = defaultdict(set)  # by PronType

    def add(self, batch: Annotated) -> None:
        normalized, words, annotation = batch
        firsts = np.flatnonzero(words.opens_token)
        spans = zip(words.first[firsts].tolist(), words.last[np.append(firsts[1:], 0) - 1].tolist(), strict=True)
        self._forms.update(words.forms, (normalized.text[first : last + 1] for first, last in spans))
        self._before_names.update((word.form, word.upos) for word, name in pairwise(annotation) if name.upos == "PROPN")
        for index, (form, word) in enumerate(zip(words.forms, annotation, strict=True)):
            if word.upos not in _CLITIC_TAGS or not words.opens_token[index]:
                continue
            kind = values_by_key(word.feats).get("PronType", "") if word.upos == "PRON" else ""
            if kind and form.isalpha():
                self._pronouns[kind].add(form.lower())
            elif (match := _CLITIC.fullmatch(form.lower())) and normalized.visible[words.first[index] - 1]:
                self._clitics[match[1], match[2]] = kind
        for first, end in pairwise(words.known_offsets.tolist()):
            self.openers[words.forms[first]] += words.forms[first].istitle()
            if end - first > 1 and words.forms[end - 1] == "." and len(words.forms[end - 2]) <= SHORT:
                self.finals[words.forms[end - 2].lower()] += 1

    def forms(self) -> set[str]:
        """A short title is also listed with a full stop: a noun such as Mme, or the start of one such as Prof."""
        forms = self._forms
        nouns = {form for form, upos in self._before_names if upos == "NOUN"}
        names = {form for form, upos in self._before_names if upos == "PROPN"}  # as some treebanks tag titles
        long = [form.title() for form in nouns | names if len(form) > SHORT + 2 and form.lower() in forms]
        starts = {form[:size] for form in long for size in (SHORT - 1, SHORT)}
        short = {form for form in nouns if len(form) <= SHORT and form.istitle()}
        titles = short | {start for start in starts if start.isalpha() and (start in names or start not in forms)}
        return forms | {f"{title}." for title in titles if title.lower() not in forms}

    def clitics(self) -> set[str]:
        """If several are pronouns of one type, then so are all pronouns of that type."""
        for kind, count in Counter(filter(None, self._clitics.values())).most_common(1):
            if count >= _SEVERAL:
                alike = self._pronouns[kind] | {pronoun for _, pronoun in self._clitics}
                return {link + pronoun for link, _ in self._clitics for pronoun in alike}
        return set(map("".join, self._clitics))


class _AgainstTokens:
    def __init__(self, conventions: Conventions) -> None:
        self._conventions = conventions
        self._matches, self._broken = Counter[str](), defaultdict[str, list[str]](list)

    def add(self, normalized: NormalizedText, words: Words) -> None:
        kinds = np.where(normalized.visible, NOTHING, TOKEN)
        kinds[words.last[np.append(words.opens_token[1:], True)]] = TOKEN
        constraints = list(token_constraints(normalized, self._conventions, True))
        winner = np.full(len(kinds), -1)
        for number, (_, start, end, kind) in enumerate(constraints):
            winner[start:end] = -1 if kind == FREE else number
        gaps = np.flatnonzero((winner >= 0) & normalized.can_end)
        is_broken = kinds[gaps] != np.array([kind for *_, kind in constraints], np.int64)[winner[gaps]]
        self._matches.update(constraints[number][0] for number in np.unique(winner[gaps]).tolist())
        for number in np.unique(winner[gaps[is_broken]]).tolist():
            name, start, *_ = constraints[number]
            self._broken[name].append(context_of(normalized.text, start))

    def found(self) -> set[str]:
        """The names of the constraints that the data breaks as a rule, and the contexts in which it breaks others."""
        found = set()
        for name, contexts in self._broken.items():
            is_firm = name.startswith(_FIRM)
            share = 0.5 if is_firm else _OF_MATCHES
            if len(set(contexts)) >= _SEVERAL and len(contexts) > share * self._matches[name]:
                found.add(name)
            elif not is_firm:
                found.update(contexts)
        return found


class _AgainstStarts:
    def __init__(self, conventions: Conventions) -> None:
        self._conventions, self._broken = conventions, Counter[str]()
        self._sentences = self._stops = self._inner_stops = 0

    def add(self, normalized: NormalizedText, words: Words) -> None:
        is_start = words.opens_sentence == YES
        unknown = replace(words)
        constraints = StartConstraints(normalized, unknown, self._conventions)
        starts = np.flatnonzero(is_start & (unknown.opens_sentence == UNKNOWN)).tolist()
        self._sentences += len(starts)
        self._broken.update(name for index in starts for name in constraints.objections(index))
        self._broken.update({name: int(is_start[own].sum()) for name, own in constraints.closed_stretches().items()})
        for first, last in constraints.after_stops(words.opens_token):
            self._stops += 1
            self._inner_stops += not is_start[first : last + 1].any()

    def found(self) -> set[str]:
        found = {
            name
            for name, count in self._broken.items()
            if count >= _SEVERAL and count > _SHARES.get(name, _OF_SENTENCES) * self._sentences
        }
        return found | {AFTER_STOP} if self._inner_stops > _OF_MATCHES * self._stops else found
