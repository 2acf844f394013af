"""Words to and from the labels of the gaps between characters."""

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from ud_research.decoding.expansions import Expansion, expansion_between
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


def gold_expansions(normalized: NormalizedText, words: Words) -> dict[int, Expansion]:
    """The rule of each token that needs one, by its last character."""
    tokens: dict[tuple[int, int], list[str]] = {}
    for index, form in words.expanded.items():
        tokens.setdefault((int(words.first[index]), int(words.last[index])), []).append(form)
    return {
        last: expansion_between(normalized.text[first : last + 1], forms) for (first, last), forms in tokens.items()
    }


def gap_labels(
    normalized: NormalizedText, words: Words, vocabulary: Vocabulary
) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each visible character, the kind of its gap and, where a token ends, its rule."""
    kinds = np.full(len(normalized.text), NOTHING)
    kinds[words.last] = WORD
    kinds[words.last[np.append(words.opens_token[1:], True)]] = TOKEN
    rules = np.where(kinds == TOKEN, 0, IGNORE)
    for last, rule in gold_expansions(normalized, words).items():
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

    expansions = {}
    if vocabulary.expansions:
        ends = np.flatnonzero(kinds)
        previous = np.append(-1, ends[:-1])
        rules = scores[ends, KINDS:]
        whole_tokens = (
            (kinds[ends] == TOKEN) & (kinds[previous] == TOKEN) & ~is_spaced[ends] & (forced[ends - 1] != NOTHING)
        )
        for index in np.flatnonzero(whole_tokens & (rules.argmax(axis=1) > 0)).tolist():
            form = normalized.text[characters[previous[index] + 1] : characters[ends[index]] + 1]
            for rule in np.argsort(-rules[index], kind="stable").tolist():
                if rule == 0:
                    break
                if (forms := vocabulary.expansions[rule - 1].apply(form)) and all(forms):
                    expansions[index] = forms
                    break
    return _words(normalized, characters, kinds, expansions)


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
