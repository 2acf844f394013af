"""Words to and from the labels of the gaps between characters."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from ud_research.decoding.expansions import in_capitals
from ud_research.inputs.featurizer import passage_ends
from ud_research.inputs.gold import IGNORE
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.inputs.words import Words, words_between
from ud_research.tokenization.normalization import PUNCTUATION, NormalizedText, code_points

# What ends after a character. The scores of a gap are these three, then "no rule", then each rule.
NOTHING, TOKEN, WORD = range(3)
KINDS = 3
FREE = -1
_PLAIN_WORD = 5  # letters, from which on a known word is not taken for an abbreviation
_MOST_WORDS = 20  # in one token
_REACH = 4.0  # a rule with worse log odds is not tried
# Log odds for changing a token's end once its stem is changed, which the network did not know when it judged the end.
_AFTER_STEM = 8.0


def gap_labels(
    normalized: NormalizedText, words: Words, vocabulary: Vocabulary
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each visible character, the kind of its gap and, where a segment ends, its rule."""
    kinds = np.full(len(normalized.text), NOTHING)
    kinds[words.last] = WORD
    kinds[words.last[np.append(words.opens_token[1:], True)]] = TOKEN
    rules = np.where(kinds > NOTHING if vocabulary.segmented_rules else kinds == TOKEN, 0, IGNORE)
    for last, rule in words.rules.items():
        rules[last] = 1 + vocabulary.expansions.index(rule) if rule in vocabulary.expansions else IGNORE
    return kinds[normalized.visible], rules[normalized.visible]


def spaced_words(normalized: NormalizedText) -> Words:
    """The words of text that has plain spaces or tabs between all of them and nowhere else."""
    characters = np.flatnonzero(normalized.visible)
    words = _words(normalized, characters, np.where(_before_space(normalized, characters), TOKEN, NOTHING), {})
    words.spaces_known[:] = False
    return words


def decode_words(
    normalized: NormalizedText, scores: NDArray[np.float32], vocabulary: Vocabulary, forced: NDArray[np.int64]
) -> Words:
    """`scores` is `[visible character, label]`, and `forced` has each character's kind of gap or `FREE`."""
    characters = np.flatnonzero(normalized.visible)
    kinds = scores[:, : KINDS if vocabulary.cut_tokens else WORD].argmax(axis=1)
    kinds[~normalized.can_end[characters]] = NOTHING
    kinds[~normalized.visible[characters + 1] & ((kinds == WORD) | (not vocabulary.spaced_words))] = TOKEN
    forced = forced[characters]
    kinds = np.where(forced == FREE, kinds, forced)
    kinds[passage_ends(normalized, characters)] = TOKEN
    if vocabulary.conventions:
        _settle_inner_marks(normalized, characters, kinds, scores, forced, vocabulary.conventions.known)
        _free_stops(normalized, characters, kinds, forced, vocabulary.conventions.known)

    # A multiword token may not hold a space, and no sentence can start inside one, so it must be short.
    token = np.cumsum(kinds == TOKEN) - (kinds == TOKEN)
    is_spaced = np.bincount(token, ~normalized.visible[characters + 1] & (kinds != TOKEN))[token] > 0
    kinds[(is_spaced | (np.bincount(token, kinds == WORD)[token] >= _MOST_WORDS)) & (kinds == WORD)] = NOTHING

    expansions: dict[int, list[str]] = {}
    if vocabulary.expansions:
        may_change = ~is_spaced & (np.roll(forced, 1) != NOTHING)
        expansions = _expansions(normalized, characters, kinds, scores, may_change, vocabulary)
    return _words(normalized, characters, kinds, expansions)


def _expansions(
    normalized: NormalizedText,
    characters: NDArray[np.int64],
    kinds: NDArray[np.int64],
    scores: NDArray[np.float32],
    may_change: NDArray[np.bool_],
    vocabulary: Vocabulary,
) -> dict[int, list[str]]:
    """By its number, the words of each segment that a rule changes. The rules that fit must together beat none."""
    ends = np.flatnonzero(kinds)
    previous, rules = np.append(-1, ends[:-1]), scores[ends, KINDS:]
    is_last = kinds[ends] == TOKEN
    is_token = is_last & (kinds[previous] == TOKEN)
    odds = rules[:, 1:] - rules[:, :1]
    chosen = may_change[ends] & (is_token | vocabulary.segmented_rules) & (odds.max(axis=1) > -_REACH)

    def segment(index: int) -> str:
        return normalized.text[characters[previous[index] + 1] : characters[ends[index]] + 1]

    expansions: dict[int, list[str]] = {}
    onsets: dict[int, str] = {}
    is_end = is_last & ~is_token
    for index in np.flatnonzero(chosen | np.roll(chosen, 1) & is_end).tolist():
        if is_end[index] and len(expansions.get(index - 1, ())) == 1 and not onsets[index]:
            odds[index] += [_AFTER_STEM * (not rule.has_stem) for rule in vocabulary.expansions]
        form, found = segment(index), []
        for number in np.flatnonzero(odds[index] > -_REACH).tolist():
            rule = vocabulary.expansions[number]
            forms = None if rule.onset and is_last[index] else rule.apply(form)
            # A token that is one word stays as it was typed.
            if forms and all(forms) and (len(forms) > 1 or not is_token[index]):
                found.append((odds[index, number], forms, rule.onset))
        if found and np.logaddexp.reduce([score for score, _, _ in found]) > 0:  # rare rules share their evidence
            _, expansions[index], onset = max(found)
            onsets[index + 1] = onset.upper() if in_capitals(form) else onset
    for index, onset in onsets.items():
        if onset:
            forms = expansions.setdefault(index, [segment(index)])
            forms[0] = onset + forms[0]
    return expansions


def _settle_inner_marks(
    normalized: NormalizedText,
    characters: NDArray[np.int64],
    kinds: NDArray[np.int64],
    scores: NDArray[np.float32],
    forced: NDArray[np.int64],
    known: Collection[str],
) -> None:
    """A mark between letters or digits makes no unknown token such as -locked or a/: both its gaps go one way."""
    is_mark, is_free = normalized.classes[characters[1:]] >= PUNCTUATION, forced == FREE
    ends = np.flatnonzero(kinds)
    for at in (np.flatnonzero(is_mark & (kinds[:-1] + kinds[1:] == TOKEN) & is_free[:-1] & is_free[1:]) + 1).tolist():
        before, mark, after = list(normalized.text[characters[at] - 1 : characters[at] + 2])
        if (before + after).isalnum() and mark not in ".'":
            token = np.searchsorted(ends, at)
            first, last = characters[ends[token - 1] + 1 if token else 0], characters[ends[token]]
            if normalized.text[first : last + 1].lower() not in known:
                kinds[at - 1 : at + 1] = scores[at - 1 : at + 1, :WORD].sum(axis=0).argmax()


def _free_stops(
    normalized: NormalizedText,
    characters: NDArray[np.int64],
    kinds: NDArray[np.int64],
    forced: NDArray[np.int64],
    known: Collection[str],
) -> None:
    """Cut the full stop off a word that the treebank only has without one."""
    for at in np.flatnonzero((normalized.codes[characters[1:]] == ord(".")) & (kinds[:-1] == NOTHING)).tolist():
        if kinds[at + 1] == TOKEN and forced[at] == FREE:
            first = at
            while first and kinds[first - 1] == NOTHING:
                first -= 1
            word = normalized.text[characters[first] : characters[at] + 1].lower()
            if len(word) >= _PLAIN_WORD and word.isalpha() and word in known and word + "." not in known:
                kinds[at] = TOKEN if normalized.can_end[characters[at]] else NOTHING


def _before_space(normalized: NormalizedText, characters: NDArray[np.int64]) -> NDArray[np.bool_]:
    parting = np.cumsum(np.isin(code_points(normalized.source), code_points(" \t\n")))
    return np.append(np.diff(parting[normalized.source_starts[characters]]) > 0, True)


def _words(
    normalized: NormalizedText,
    characters: NDArray[np.int64],
    kinds: NDArray[np.int64],
    expansions: dict[int, list[str]],
) -> Words:
    ends = np.flatnonzero(kinds)
    previous = np.append(-1, ends[:-1])  # the last gap of all ends a token, so -1 serves the first word
    counts = np.ones(len(ends), np.int64)
    counts[list(expansions)] = [len(forms) for forms in expansions.values()]
    places = np.cumsum(counts) - counts
    opens_token = np.zeros(counts.sum(), np.bool_)
    opens_token[places] = kinds[previous] == TOKEN
    expanded = {int(places[index]) + k: form for index, forms in expansions.items() for k, form in enumerate(forms)}
    first, last = np.repeat(characters[previous + 1], counts), np.repeat(characters[ends], counts)
    return words_between(normalized, first, last, opens_token, expanded)
