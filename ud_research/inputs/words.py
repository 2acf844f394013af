"""The words of a batch of passages, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ud_research.corpus.running_text import Paragraph
from ud_research.tokenization.normalization import NormalizedText

# What the model is told about a word: whether it starts a sentence, or has a space after it.
UNKNOWN, NO, YES = 0, 1, 2


@dataclass
class Words:
    """A word that is made by an expansion rule covers the characters of its whole token."""

    forms: list[str]  # as the model reads them
    first: NDArray[np.int64]  # [word]: its first character in the normalized text
    last: NDArray[np.int64]
    opens_token: NDArray[np.bool_]
    offsets: NDArray[np.int64]  # [passage + 1]: where each passage's words start
    expanded: dict[int, str]  # the form of each word that was made by a rule
    opens_sentence: NDArray[np.int64] = field(init=False)  # [word]: UNKNOWN, NO or YES
    spaces_known: NDArray[np.bool_] = field(init=False)
    given: dict[str, list[Any]] = field(default_factory=dict)  # the columns that the user gives, by name

    def __post_init__(self) -> None:
        self.opens_sentence = np.full(len(self.forms), UNKNOWN)
        self.opens_sentence[self.offsets[:-1]] = YES
        self.spaces_known = np.ones(len(self.forms), np.bool_)

    @property
    def known_offsets(self) -> NDArray[np.int64]:
        """Of the passages, and of their sentences where those are known."""
        return np.append(np.flatnonzero(self.opens_sentence == YES), len(self.forms))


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


def given_words(normalized: NormalizedText, paragraphs: Sequence[Paragraph]) -> Words:
    """The annotated words of `paragraphs`, whose texts `normalized` was made from. Sentences are known."""
    spans: list[tuple[int, int]] = []
    inner: list[int] = []
    sentence_starts = []
    expanded = {}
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
                is_cut = "".join(word.form for word in words) == form
                for word in words:
                    if is_cut:
                        spans.append((start, start := start + len(word.form)))
                    else:
                        expanded[len(spans)] = word.form
                        spans.append((start, end))
            sentence_at += len(text)
    first, stop = np.searchsorted(normalized.source_starts, np.array(spans)).T
    opens_token = np.ones(len(spans), np.bool_)
    opens_token[inner] = False
    result = words_between(normalized, np.minimum(first, stop - 1), stop - 1, opens_token, expanded)
    result.opens_sentence[:] = NO
    result.opens_sentence[sentence_starts] = YES
    return result
