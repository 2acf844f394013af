"""The words of a batch of passages, as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ud_research.corpus.running_text import Paragraph
from ud_research.tokenization.view import View

if TYPE_CHECKING:
    from ud_research.pipeline.state import Trees

# What the model is told about a word: whether it starts a sentence, or has a space after it.
UNKNOWN, NO, YES = 0, 1, 2


@dataclass
class Words:
    """A word that is made by an expansion rule covers the characters of its whole token."""

    forms: list[str]  # as the model reads them
    first: NDArray[np.int64]  # [word]: its first character in the view
    last: NDArray[np.int64]
    opens_token: NDArray[np.bool_]
    edges: NDArray[np.int64]  # [passage + 1]: where each passage's words start
    expanded: dict[int, str]  # the form of each word that was made by a rule
    starts: NDArray[np.int64] = field(init=False)  # [word]: UNKNOWN, NO or YES
    spaces_known: NDArray[np.bool_] = field(init=False)
    tags: dict[str, list[str]] = field(default_factory=dict)  # the columns that the user gives
    # From a parser that found them together with the words: the trees, and their confidence if it was asked for.
    trees: "tuple[Trees, dict[str, NDArray[Any]] | None] | None" = None

    def __post_init__(self) -> None:
        self.starts = np.full(len(self.forms), UNKNOWN)
        self.starts[self.edges[:-1]] = YES
        self.spaces_known = np.ones(len(self.forms), np.bool_)

    @property
    def known_edges(self) -> NDArray[np.int64]:
        """Of the passages, and of their sentences where those are known."""
        return np.append(np.flatnonzero(self.starts == YES), len(self.forms))


def words_between(
    view: View,
    first: NDArray[np.int64],
    last: NDArray[np.int64],
    opens_token: NDArray[np.bool_],
    expanded: dict[int, str],
) -> Words:
    forms = [view.text[start:end] for start, end in zip(first.tolist(), (last + 1).tolist(), strict=True)]
    for index, form in expanded.items():
        forms[index] = form
    edges = np.append(np.searchsorted(last, view.spans[:, 0]), len(forms))
    return Words(forms, first, last, opens_token, edges, expanded)


def given_words(view: View, paragraphs: Sequence[Paragraph]) -> Words:
    """The annotated words of `paragraphs`, whose texts `view` was made from. Sentences are known."""
    spans: list[tuple[int, int]] = []
    inner: list[int] = []
    sentence_starts = []
    expanded = {}
    for paragraph, sentence_at in zip(paragraphs, view.source_edges.tolist(), strict=True):
        for sentence, text in zip(paragraph.sentences, paragraph.texts, strict=True):
            sentence_starts.append(len(spans))
            end = sentence_at
            for token, words in sentence.tokens():
                form = token.form.strip()
                start = view.source.index(form, end)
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
    first, stop = np.searchsorted(view.starts, np.array(spans)).T
    opens_token = np.ones(len(spans), np.bool_)
    opens_token[inner] = False
    result = words_between(view, np.minimum(first, stop - 1), stop - 1, opens_token, expanded)
    result.starts[:] = NO
    result.starts[sentence_starts] = YES
    return result
