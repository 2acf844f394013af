"""Punctuated text for a model whose treebank has no punctuation, as Classical Chinese has none.

The model reads the text without its marks. They count as evidence of sentence boundaries, and
come back afterwards as PUNCT words.
"""

import unicodedata
from bisect import bisect_left
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
import regex
from numpy.typing import NDArray

from ud_research.inference.boundaries import NOTHING, TOKEN
from ud_research.inference.constraints.sentences import item_starts
from ud_research.inference.doc import Doc
from ud_research.inputs.vocabulary import ROOT
from ud_research.inputs.words import UNKNOWN, YES, Words, words_between
from ud_research.tokenization.line_breaks import ITEM_MARKER, OPENS_ITEM

MARK = regex.compile(r"(?:…+|—+|[\p{P}\p{Sm}○●◎◇◆△▲▽▼☆★])\p{M}*")
# These are matched against NFKC, which covers the wide, narrow, small and vertical forms.
_FINAL = regex.compile(r"[。?!]|(?<!\.)\.(?!\.)")
_PAUSE = regex.compile(r"[,;:]")
_LIST_COMMA = "、"
_OPENING = regex.compile(r"[\p{Ps}\p{Pi}]")
_TITLE = regex.compile(r"《[^《》\n]{1,30}》|〈[^〈〉\n]{1,30}〉")
# Log odds added to a sentence start: after a pause, where punctuated text has no mark, and after 、 in a passage
# without other pauses. There it may be the comma of a Japanese edition, or may part the items of a list.
_AFTER_PAUSE, _UNMARKED, _AFTER_LIST_COMMA = 9.0, -10.0, 4.0
_SPACED = 0.7  # in a passage with a space after more than this share of its words, spaces are no pauses
_PUNCTUATED = 0.05  # a passage is punctuated if it has a pause or a stop after this share of its words
_DENSE = 0.12  # and from this share on, as in a modern edition, the lack of one counts double


def has_unknown_marks(doc: Doc) -> bool:
    return not doc.featurizer.vocabulary.has_marks and bool(_hides_spaces(doc) or MARK.search(doc.normalized.text))


def _hides_spaces(doc: Doc) -> bool:
    return not doc.featurizer.vocabulary.has_spaces and not doc.has_words and " " in doc.normalized.text


class HiddenMarks:
    """`doc` is the `whole` one less its marks, and `restore` writes its analysis into that.

    Of given words, only whole ones are hidden. Otherwise the words that are forced together stay whole.
    """

    def __init__(self, whole: Doc) -> None:
        self._whole, self._full = whole, whole.normalized
        full, forced, given = whole.normalized, whole.forced, whole.words if whole.has_words else None
        is_free = bool(given) | ((forced != NOTHING) & (np.roll(forced, 1) != NOTHING))
        is_mark = np.zeros(len(full.text), np.bool_)
        for match in MARK.finditer(full.text):
            is_mark[match.start() : match.end()] = is_free[match.start() : match.end()].all()
        units = full.spans[:, 0]  # a passage or a given sentence of nothing but marks keeps them
        if given:
            others = np.cumsum(~is_mark)
            single = given.opens_token & np.append(given.opens_token[1:], True)
            for index in np.flatnonzero((others[given.last] > others[given.first - 1]) | ~single).tolist():
                is_mark[given.first[index] : given.last[index] + 1] = False
            units = given.first[given.opens_sentence == YES]
        unit = np.maximum(np.searchsorted(units, np.arange(len(is_mark)), side="right") - 1, 0)
        self._is_mark = is_mark & (np.bincount(unit, full.visible & ~is_mark)[unit] > 0)
        hidden = self._is_mark | (_hides_spaces(whole) & is_free & (full.codes == ord(" ")))
        self._kept = np.flatnonzero(~hidden)
        self._breaks = np.diff(self._kept, append=0) > 1  # [character]: something is hidden after it
        forced = np.where(self._breaks, TOKEN, forced[self._kept])
        self.doc = Doc(whole.featurizer, whole.score, full.only(self._kept), forced, whole.with_confidence)
        if given:
            self.doc.set_words(self._without(given), are_given=True)
            self.doc.forms = [whole.forms[index] for index in self._others(given)]

    def _others(self, words: Words) -> list[int]:
        """Which words of the whole text are not marks."""
        return np.flatnonzero(~self._is_mark[words.first]).tolist()

    def _without(self, words: Words) -> Words:
        """Words of the whole text, as words of `doc`."""
        kept = np.array(self._others(words))
        first, last = np.searchsorted(self._kept, [words.first[kept], words.last[kept]])
        expanded = {int(np.searchsorted(kept, index)): form for index, form in words.expanded.items()}
        result = words_between(self.doc.normalized, first, last, words.opens_token[kept], expanded)
        result.opens_sentence = words.opens_sentence[kept]
        result.opens_sentence[np.searchsorted(kept, np.flatnonzero(words.opens_sentence == YES))] = YES
        result.spaces_known = words.spaces_known[kept]
        result.given = {column: [values[index] for index in kept.tolist()] for column, values in words.given.items()}
        if "head" in words.given:
            result.given["head"] = _heads_among(kept.tolist(), words)
        return result

    def _with_marks(self, words: Words) -> Words:
        """Words of `doc`, as words of the whole text, with a word for each mark."""
        spans = [match.span() for match in MARK.finditer(self._full.text) if self._is_mark[match.start()]]
        starts, ends = np.array(spans, np.int64).reshape(-1, 2).T
        order = np.argsort(np.append(self._kept[words.first], starts), kind="stable")
        places = np.argsort(order)
        return words_between(
            self._full,
            np.append(self._kept[words.first], starts)[order],
            np.append(self._kept[words.last], ends - 1)[order],
            np.append(words.opens_token, np.ones(len(spans), np.bool_))[order],
            {int(places[index]): form for index, form in words.expanded.items()},
        )

    def start_evidence(self, words: Words) -> NDArray[np.float32]:
        """Log odds to add for each word of `doc`. They are all 0 in a passage without marks."""
        marked = self._breaks[words.first - 1] & (words.opens_sentence == UNKNOWN)
        first = words.first[marked]
        gaps = zip((self._kept[first - 1] + 1).tolist(), self._kept[first].tolist(), strict=True)
        kinds = np.zeros((len(marked), 4), np.bool_)
        kinds[marked] = np.reshape([gap_kinds(self._full.text[start:end]) for start, end in gaps], (-1, 4))
        final, pause, list_comma, space = kinds.T
        lengths = np.diff(words.offsets)

        def share(chosen: NDArray[np.bool_]) -> NDArray[np.float64]:
            """For each word, of the words of its passage."""
            return np.repeat(np.add.reduceat(chosen.astype(int), words.offsets[:-1]) / lengths, lengths)

        in_list = list_comma & (share(pause) > 0)
        list_comma = list_comma & ~in_list
        pause = pause | (space & (share(space) <= _SPACED))
        evidence = np.select([final, pause, list_comma], [np.inf, _AFTER_PAUSE, _AFTER_LIST_COMMA]).astype(np.float32)
        density = share(evidence > 0)
        evidence[in_list & (evidence == 0)] = _UNMARKED
        evidence[~marked] = np.select([density >= _DENSE, density >= _PUNCTUATED], [2, 1])[~marked] * _UNMARKED
        self._mark_titles_and_items(evidence, self._kept[words.first])
        return evidence

    def _mark_titles_and_items(self, evidence: NDArray[np.float32], firsts: NDArray[np.int64]) -> None:
        """`firsts` has each word's first character in the whole text."""
        full = self._full
        for title in _TITLE.finditer(full.text):
            first, end = np.searchsorted(firsts, title.span())
            evidence[first + 1 : end] = 2 * _UNMARKED
        for start in [*full.spans[:, 0].tolist(), *(np.flatnonzero(full.line_ends == OPENS_ITEM) + 2).tolist()]:
            if marker := ITEM_MARKER.match(full.text, start):
                first, body = np.searchsorted(firsts, marker.span())
                evidence[first : body + 1], evidence[first : first + 1] = -np.inf, np.inf

    def restore(self) -> None:
        whole, doc = self._whole, self.doc
        if not whole.has_words:
            whole.set_words(self._with_marks(doc.words))
        words, forms = whole.words, whole.forms
        others = self._others(words)
        is_mark = [bool(MARK.fullmatch(form)) for form in forms]  # also those that the model had to read
        opening = [bool(_OPENING.match(form)) for form in forms]
        for first, end in pairwise(words.offsets.tolist()):
            for quote in "\"'":  # every other straight one opens
                for index in [index for index in range(first, end) if forms[index] == quote][::2]:
                    opening[index] = True
        is_start = words.opens_sentence == YES
        if not doc.words_are_given:
            opening = (item_starts(self._full, words) | opening).tolist()
        for place in doc.sentence_offsets[:-1].tolist():
            index, first_mark = others[place], others[place - 1] + 1 if place else 0
            if not is_start[first_mark : index + 1].any():
                while index > first_mark and opening[index - 1]:  # these belong to the sentence that follows
                    index -= 1
                is_start[index] = True
        whole.sentence_offsets = np.append(np.flatnonzero(is_start), len(forms))

        def write(column: str, of_marks: Sequence[Any]) -> None:
            values, confidence = list(of_marks), np.ones(len(forms))
            for index, value in zip(others, doc[column], strict=True):
                if not is_mark[index] and column != "head":
                    values[index] = value
            confidence[others] = doc.confidence.get(column, 1.0)
            whole.write(
                column, values, (lambda: np.where(is_mark, 1.0, confidence)) if column in doc.confidence else None
            )

        write("upos", ["PUNCT"] * len(forms))
        if set(doc["lemma"]) != {"_"}:
            write("lemma", forms)
        if None not in doc["head"]:
            write("head", _heads(others, is_start, opening, doc["head"]))
            write("deprel", ["punct" if head else ROOT for head in whole["head"]])
        for column in doc.columns:
            if column not in ("upos", "lemma", "head", "deprel"):
                write(column, ["_"] * len(forms))


@lru_cache(maxsize=1024)
def gap_kinds(gap: str) -> tuple[bool, bool, bool, bool]:
    """Whether the marks between two words hold a stop, a pause, a list's comma and a space."""
    plain = unicodedata.normalize("NFKC", gap)
    return bool(_FINAL.search(plain)), bool(_PAUSE.search(plain)), _LIST_COMMA in plain, " " in plain


def _heads_among(kept: list[int], words: Words) -> list[int | None]:
    """The given heads of the words `kept`, counted among those. A head that is not kept is no longer known."""
    heads: list[int | None] = []
    for first, end in pairwise(words.known_offsets.tolist()):
        own = kept[bisect_left(kept, first) : bisect_left(kept, end)]
        numbers = {0: 0} | {index - first + 1: number for number, index in enumerate(own, 1)}
        heads += [numbers.get(words.given["head"][index]) for index in own]
    return heads


def _heads(others: list[int], is_start: NDArray[np.bool_], opening: list[bool], found: list[int]) -> list[int]:
    """A mark hangs from the root at either end of its sentence, and from the word beside it elsewhere."""
    heads = []
    for start, end in pairwise([*np.flatnonzero(is_start).tolist(), len(is_start)]):
        low, high = bisect_left(others, start), bisect_left(others, end)
        ids = [0, *(index - start + 1 for index in others[low:high])]
        head_of = {number: ids[head] for number, head in zip(ids[1:], found[low:high], strict=True)}
        root = next(number for number, head in head_of.items() if head == 0)
        for number in range(1, end - start + 1):
            place = bisect_left(ids, number)
            beside = ids[place - 1 + opening[start + number - 1]] if 1 < place < len(ids) else root
            heads.append(head_of.get(number, beside))
    return heads
