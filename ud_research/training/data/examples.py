"""Annotated sentences as training examples: their features, and their labels by number."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from ud_research.corpus.running_text import Paragraph, paragraphs
from ud_research.corpus.sentence import Sentence
from ud_research.decoding.edits import edit_between
from ud_research.inference.boundaries import IGNORE, gap_labels
from ud_research.inputs.featurizer import Featurizer, Text
from ud_research.inputs.words import UNKNOWN, Words, given_words
from ud_research.model.parsers import Gold, ParserOptions, parser_module


class Example(NamedTuple):
    paragraph: Paragraph
    has_feats: bool  # whether `_` in FEATS means "none": only in a file that has any


def examples(files: Sequence[Sequence[Sentence]]) -> list[Example]:
    result = []
    for sentences in files:
        has_feats = any(word.feats != "_" for sentence in sentences for word in sentence)
        result += [Example(paragraph, has_feats) for paragraph in paragraphs(sentences)]
    return result


def featurized(
    featurizer: Featurizer, passages: Sequence[Paragraph], parts_at_once: int = 200
) -> Iterator[tuple[Text, Words, list[Sentence]]]:
    """All of `passages`, in parts of up to 50 sentences."""
    parts = [
        Paragraph(p.sentences[i : i + 50], p.texts[i : i + 50]) for p in passages for i in range(0, len(p.texts), 50)
    ]
    for first in range(0, len(parts), parts_at_once):
        chunk = parts[first : first + parts_at_once]
        text = featurizer.text(featurizer.normalize([part.text for part in chunk]))
        yield text, given_words(text.normalized, chunk), [sentence for part in chunk for sentence in part.sentences]


class Targets:
    """Numbers the gold labels of a batch for each head. What is missing or unknown becomes `IGNORE`."""

    def __init__(self, featurizer: Featurizer, parser: ParserOptions) -> None:
        self._featurizer, self._parser, vocabulary = featurizer, parser, featurizer.vocabulary
        self._numbers = {
            name: {label: i for i, label in enumerate(labels)} for name, labels in vocabulary.labels.items()
        }
        self._edits = {edit: i for i, edit in enumerate(vocabulary.edits)}

    def __call__(
        self, text: Text, words: Words, batch: Sequence[Example], random: np.random.Generator
    ) -> dict[str, Any]:
        """`words.opens_sentence` says which sentence boundaries the model is told."""
        sentences = [sentence for example in batch for sentence in example.paragraph.sentences]
        annotated = [word for sentence in sentences for word in sentence]
        targets: dict[str, Any] = {
            column: np.array([numbers.get(getattr(word, column), IGNORE) for word in annotated])
            for column, numbers in self._numbers.items()
        }
        if "feats" in targets:
            targets["feats"][~np.repeat([example.has_feats for example in batch], np.diff(words.offsets))] = IGNORE
        targets["lemma"] = np.array(
            [IGNORE if w.lemma == "_" else self._edits.get(edit_between(w.form, w.lemma), IGNORE) for w in annotated]
        )
        targets["gaps"] = gap_labels(text.normalized, words, self._featurizer.vocabulary)
        places = np.arange(len(annotated))
        sentence_start = places + 1 - np.array([word.id for word in annotated])
        targets["starts"] = np.where(words.opens_sentence == UNKNOWN, sentence_start == places, IGNORE)
        if "deprel" in targets:
            heads = np.array([IGNORE if word.head is None else word.head for word in annotated])
            offsets = np.cumsum([0, *map(len, sentences)])
            head_rows = np.where(heads > 0, sentence_start + heads - 1, places)
            relations = np.where(heads > 0, targets.pop("deprel"), IGNORE)
            gold = Gold(self._featurizer, text, words, annotated, offsets, heads, head_rows, relations, random)
            targets["parser"] = parser_module(self._parser.kind).targets(self._parser, gold)
        return targets
