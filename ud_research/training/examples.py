"""Annotated sentences as training examples: the labels that they teach, and their numbers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ud_research.corpus.running_text import Paragraph, paragraphs
from ud_research.corpus.sentence import TAG_COLUMNS, Sentence
from ud_research.decoding.edits import Edit, edit_between
from ud_research.model.heads.biaffine import ArcTargets
from ud_research.model.network import NetworkOptions
from ud_research.pipeline.boundaries import IGNORE, gap_labels, gold_expansions
from ud_research.pipeline.features import count_hashes, gap_hashes
from ud_research.pipeline.inputs import Featurizer, Text, all_word_hashes
from ud_research.pipeline.marks import MARK
from ud_research.pipeline.vocabulary import ROOT, Vocabulary
from ud_research.pipeline.windows import plan_windows
from ud_research.pipeline.words import UNKNOWN, Words, given_words

T = TypeVar("T")
_MAX_EDITS = 1000
_MAX_EXPANSIONS = 500
_NEGLIGIBLE = 0.001  # for each word: too few to learn from
_COPY = Edit("keep", "", "", "", "")
_LABEL_COLUMNS = ("upos", "xpos", "feats", "deprel")


class Example(NamedTuple):
    paragraph: Paragraph
    has_feats: bool  # whether `_` in FEATS means "none": only in a file that has any


def examples(files: Sequence[Sequence[Sentence]]) -> list[Example]:
    result = []
    for sentences in files:
        has_feats = any(word.feats != "_" for sentence in sentences for word in sentence)
        result += [Example(paragraph, has_feats) for paragraph in paragraphs(sentences)]
    return result


def featurized(featurizer: Featurizer, passages: Sequence[Paragraph]) -> Iterator[tuple[Text, Words, list[Sentence]]]:
    """All of `passages`, a few thousand sentences at a time."""
    parts = [
        Paragraph(p.sentences[i : i + 50], p.texts[i : i + 50]) for p in passages for i in range(0, len(p.texts), 50)
    ]
    for first in range(0, len(parts), 200):
        chunk = parts[first : first + 200]
        text = featurizer.text(featurizer.view([part.text for part in chunk]))
        yield text, given_words(text.view, chunk), [sentence for part in chunk for sentence in part.sentences]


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
    for text, words, sentences in featurized(featurizer, [example.paragraph for example in data]):
        annotated = [word for sentence in sentences for word in sentence]
        for column in _LABEL_COLUMNS:
            seen[column].update(getattr(word, column) for word in annotated)
        for word, form in zip(annotated, words.forms, strict=True):
            if word.lemma != "_":
                lemmas[word.upos, form, word.lemma] += 1
                edited[edit_between(word.form, word.lemma)].add(form)
        expansions.update(gold_expansions(text.view, words).values())
        cut_tokens |= bool(set(np.flatnonzero(~words.opens_token).tolist()) - set(words.expanded))
        spaced_words |= any(" " in form for form in words.forms)
        spaces, marks = spaces + text.view.text.count(" "), marks + len(MARK.findall(text.view.text))
        word_total += len(annotated)
        words.tags = {column: [getattr(word, column) for word in annotated] for column in TAG_COLUMNS}
        gap_counts = gap_counts + count_hashes(gap_hashes(text.view, text.pieces, np.flatnonzero(text.view.visible)))
        word_counts = word_counts + count_hashes(all_word_hashes(words))

    labels = dict(old.labels)
    for column, counts in seen.items():
        found = [label for label in sorted(counts) if label != "_"]
        if found:
            first = {"feats": ["_"], "deprel": [ROOT]}.get(column, [])
            labels[column] = _joined(old.labels.get(column, first), found if found != [ROOT] else ["dep"])
    lexicon = {upos: dict(forms) for upos, forms in old.lexicon.items()}
    for (upos, form, lemma), _ in reversed(lemmas.most_common()):
        lexicon.setdefault(upos, {})[form] = lemma
    # An edit that serves one form only is left to the lexicon.
    useful = sorted((edit for edit in edited if len(edited[edit]) > 1), key=lambda edit: -len(edited[edit]))
    return replace(
        old,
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


class Targets:
    """Numbers the gold labels of a batch for each head. What is missing or unknown becomes `IGNORE`."""

    def __init__(self, vocabulary: Vocabulary, call_size: int) -> None:
        self._vocabulary, self._call_size = vocabulary, call_size
        self._numbers = {
            name: {label: i for i, label in enumerate(labels)} for name, labels in vocabulary.labels.items()
        }
        self._edits = {edit: i for i, edit in enumerate(vocabulary.edits)}

    def __call__(self, text: Text, words: Words, batch: Sequence[Example]) -> dict[str, Any]:
        """`words.starts` says which sentence boundaries the model is told."""
        sentences = [sentence for example in batch for sentence in example.paragraph.sentences]
        annotated = [word for sentence in sentences for word in sentence]
        targets: dict[str, Any] = {
            column: np.array([numbers.get(getattr(word, column), IGNORE) for word in annotated])
            for column, numbers in self._numbers.items()
        }
        if "feats" in targets:
            targets["feats"][~np.repeat([example.has_feats for example in batch], np.diff(words.edges))] = IGNORE
        targets["lemma"] = np.array(
            [IGNORE if w.lemma == "_" else self._edits.get(edit_between(w.form, w.lemma), IGNORE) for w in annotated]
        )
        targets["gaps"] = gap_labels(text.view, words, self._vocabulary)
        places = np.arange(len(annotated))
        sentence_start = places + 1 - np.array([word.id for word in annotated])
        targets["starts"] = np.where(words.starts == UNKNOWN, sentence_start == places, IGNORE)
        if "deprel" in targets:
            heads = np.array([IGNORE if word.head is None else word.head for word in annotated])
            head_rows = np.where(heads > 0, sentence_start + heads - 1, places)
            targets["deprel"] = (head_rows, np.where(heads > 0, targets["deprel"], IGNORE))
            targets["arcs"] = _arc_targets(words, heads, head_rows, sentence_start, self._call_size)
        return targets


def _arc_targets(
    words: Words,
    heads: NDArray[np.int64],
    head_rows: NDArray[np.int64],
    sentence_start: NDArray[np.int64],
    call_size: int,
) -> list[ArcTargets]:
    """A word chooses among all words of its passage, or of its sentence if the model is told them."""
    result = []
    for group in plan_windows(words.edges, call_size).groups:
        index, mask = group.items, group.mask
        hidden = (words.starts[index] == UNKNOWN).any(axis=1)[:, None, None]
        together = hidden | (sentence_start[index][:, :, None] == sentence_start[index][:, None, :])
        allowed = together & mask[:, None, :] & ~np.eye(index.shape[1], dtype=np.bool_)
        gold = np.where(heads[index] > 0, head_rows[index] - index[:, :1] + 1, heads[index])
        with_root = np.pad(allowed, ((0, 0), (0, 0), (1, 0)), constant_values=True)
        result.append(ArcTargets(index, with_root, np.where(mask, gold, IGNORE)))
    return result
