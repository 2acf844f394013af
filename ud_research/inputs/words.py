"""The words of a batch of passages, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ud_research.corpus.running_text import Paragraph
from ud_research.decoding.expansions import Expansion, Segment, expansion_between, segments_between
from ud_research.tokenization.normalization import NormalizedText

# What the model is told about a word: whether it starts a sentence, or has a space after it.
UNKNOWN, NO, YES = 0, 1, 2


@dataclass
class Words:
    """A word that is made by an expansion rule covers the characters of its whole segment."""

    forms: list[str]  # as the model reads them
    first: NDArray[np.int64]  # [word]: its first character in the normalized text
    last: NDArray[np.int64]
    opens_token: NDArray[np.bool_]
    offsets: NDArray[np.int64]  # [passage + 1]: where each passage's words start
    expanded: dict[int, str]  # the form of each word that was made by a rule
    opens_sentence: NDArray[np.int64] = field(init=False)  # [word]: UNKNOWN, NO or YES
    spaces_known: NDArray[np.bool_] = field(init=False)
    is_doubtful: NDArray[np.bool_] = field(init=False)  # it may yet turn out to be one word with the next
    rules: dict[int, Expansion] = field(default_factory=dict)  # of annotated words, by the segment's last character
    given: dict[str, list[Any]] = field(default_factory=dict)  # the columns that the user gives, by name

    def __post_init__(self) -> None:
        self.opens_sentence = np.full(len(self.forms), UNKNOWN)
        self.opens_sentence[self.offsets[:-1]] = YES
        self.spaces_known = np.ones(len(self.forms), np.bool_)
        self.is_doubtful = np.zeros(len(self.forms), np.bool_)

    @property
    def known_offsets(self) -> NDArray[np.int64]:
        """Of the passages, and of their sentences where those are known."""
        return np.append(np.flatnonzero(self.opens_sentence == YES), len(self.forms))

    @property
    def cuts(self) -> int:
        """The number of places at which a token is cut."""
        return int((~self.opens_token[1:] & (self.first[1:] > self.first[:-1])).sum())

    def repeated(self, counts: NDArray[np.int64]) -> "Words":
        """Each word so many times, within its token."""
        rows, places = np.repeat(np.arange(len(counts)), counts), np.append(0, np.cumsum(counts))
        is_first, numbers = np.diff(rows, prepend=-1) > 0, rows.tolist()
        result = Words(
            [self.forms[row] for row in numbers],
            self.first[rows],
            self.last[rows],
            self.opens_token[rows] & is_first,
            places[self.offsets],
            {int(places[index]): form for index, form in self.expanded.items() if counts[index]},
            given={column: [values[row] for row in numbers] for column, values in self.given.items()},
        )
        result.opens_sentence = np.where(is_first, self.opens_sentence[rows], np.minimum(self.opens_sentence[rows], NO))
        result.spaces_known = self.spaces_known[rows]
        return result


def words_between(
    normalized: NormalizedText,
    first: NDArray[np.int64],
    last: NDArray[np.int64],
    opens_token: NDArray[np.bool_],
    expanded: dict[int, str],
) -> Words:
    forms = [normalized.text[start:end] for start, end in zip(first.tolist(), (last + 1).tolist(), strict=True)]
    for index, form in expanded.items():
        forms[index] = form
    offsets = np.append(np.searchsorted(last, normalized.spans[:, 0]), len(forms))
    return Words(forms, first, last, opens_token, offsets, expanded)


def given_words(normalized: NormalizedText, paragraphs: Sequence[Paragraph], segmented: bool = True) -> Words:
    """The annotated words of `paragraphs`, whose texts `normalized` was made from. Sentences are known.

    Unless `segmented`, a token that needs a rule is one segment.
    """
    spans: list[tuple[int, int]] = []
    inner: list[int] = []
    sentence_starts = []
    changed: dict[int, tuple[str, ...]] = {}  # the words of each token that needs a rule, by its first word
    for paragraph, sentence_at in zip(paragraphs, normalized.source_offsets.tolist(), strict=True):
        for sentence, text in zip(paragraph.sentences, paragraph.texts, strict=True):
            sentence_starts.append(len(spans))
            end = sentence_at
            for token, words in sentence.tokens():
                form = token.form.strip()
                start = normalized.source.index(form, end)
                end = start + len(form)
                if len(words) == 1:
                    spans.append((start, end))
                    continue
                inner += range(len(spans) + 1, len(spans) + len(words))
                if "".join(word.form for word in words) == form:
                    for word in words:
                        spans.append((start, start := start + len(word.form)))
                else:
                    changed[len(spans)] = tuple(word.form for word in words)
                    spans += [(start, end)] * len(words)
            sentence_at += len(text)
    first, stop = np.searchsorted(normalized.source_starts, np.array(spans)).T
    opens_token = np.ones(len(spans), np.bool_)
    opens_token[inner] = False
    first, last = np.minimum(first, stop - 1), stop - 1
    expanded: dict[int, str] = {}
    rules = {}
    for index, forms in changed.items():
        start = at = int(first[index])
        text, left = normalized.text[start : stop[index]], iter(forms)
        can_end = tuple(normalized.can_end[start : stop[index]].tolist())
        whole = [Segment(len(text), len(forms), expansion_between(text, forms))]
        for end, count, rule in segments_between(text, forms, can_end) if segmented and " " not in text else whole:
            first[index : index + count], last[index : index + count] = at, start + end - 1
            own = list(islice(left, count))
            if own != [normalized.text[at : start + end]]:
                expanded.update(enumerate(own, index))
            if rule:
                rules[start + end - 1] = rule
            index, at = index + count, start + end
    result = words_between(normalized, first, last, opens_token, expanded)
    result.rules = rules
    result.opens_sentence[:] = NO
    result.opens_sentence[sentence_starts] = YES
    return result
