"""The steps that one batch goes through, whichever of its words and sentences are given."""

from collections import deque
from collections.abc import Callable, Collection, Iterable, Sequence

import numpy as np

from ud_research.corpus.sentence import Sentence
from ud_research.errors import InputError, LimitError
from ud_research.inference.boundaries import FREE
from ud_research.inference.constraints.sentences import item_starts
from ud_research.inference.constraints.tokens import forced_gaps
from ud_research.inference.doc import Doc, Scorer, Vectors
from ud_research.inference.punctuation import HiddenMarks, has_unknown_marks
from ud_research.inference.task import Task, in_prediction_order
from ud_research.inference.word_list import WordList
from ud_research.inputs.featurizer import Featurizer
from ud_research.inputs.words import NO, UNKNOWN, YES, Words
from ud_research.tokenization.line_breaks import DOUBTFUL
from ud_research.tokenization.normalization import NormalizedText

MAX_GIVEN_SENTENCE = 5_000  # words; the memory for arcs grows with the square


class Pipeline:
    def __init__(
        self, featurizer: Featurizer, tasks: Iterable[Task], score: Scorer, word_list: Collection[str], confidence: bool
    ) -> None:
        self._featurizer, self._score, self._confidence = featurizer, score, confidence
        self.tasks = in_prediction_order(task for task in tasks if task.has_data)
        vocabulary = featurizer.vocabulary
        self._word_list = WordList(word_list, featurizer.normalize, not (vocabulary.has_marks or vocabulary.has_spaces))

    def __call__(
        self, normalized: NormalizedText, given: Words | None, given_forms: list[str] | None, find_sentences: bool
    ) -> Doc:
        doc = self._doc(normalized, finds_words=not given)
        if given:
            doc.set_words(given, are_given=True)
            if given_forms:
                doc.forms = given_forms
        if has_unknown_marks(doc):
            marks = HiddenMarks(doc)
            self._predict(marks.doc, find_sentences, marks.start_evidence)
            marks.restore()
        else:
            self._predict(doc, find_sentences)
        return doc

    def spaces_among_breaks(self, normalized: NormalizedText) -> list[int]:
        """The offsets of the doubtful line breaks at which the model ends a word. The others fall inside one."""
        if not (normalized.line_ends == DOUBTFUL).any():
            return []
        doc = self._doc(normalized, finds_words=True)
        self._find_words(doc)
        ends = doc.words.last
        return normalized.source_ends[ends[normalized.line_ends[ends] == DOUBTFUL]].tolist()

    def _doc(self, normalized: NormalizedText, finds_words: bool) -> Doc:
        vocabulary, forced = self._featurizer.vocabulary, np.full(len(normalized.text), FREE)
        if finds_words:
            if vocabulary.conventions:
                forced = forced_gaps(normalized, vocabulary.conventions, vocabulary.has_marks)
            forced = self._word_list.forced(normalized, forced)
        return Doc(self._featurizer, self._score, normalized, forced, self._confidence)

    def _find_words(self, doc: Doc) -> Iterable[Task]:
        """The tasks that are left."""
        waiting = deque(self.tasks)
        while not doc.has_words:
            waiting.popleft().predict(doc)
        return waiting

    def _predict(self, doc: Doc, find_sentences: bool, evidence: Callable[[Words], Vectors] | None = None) -> None:
        waiting = self._find_words(doc)
        if find_sentences and not evidence:
            doc.words.opens_sentence[item_starts(doc.normalized, doc.words)] = YES
        if not find_sentences:
            doc.words.opens_sentence[doc.words.opens_sentence == UNKNOWN] = NO
            _check_lengths(doc.words)
        elif evidence and (found := evidence(doc.words)).any():
            self._settle_sentences(doc, found)
        for task in waiting:
            task.predict(doc)

    def _settle_sentences(self, doc: Doc, evidence: Vectors) -> None:
        """Decide the sentences of the passages that have any evidence, so that each is then read alone."""
        trial, words = doc.trial(), doc.words
        trial.evidence = evidence
        for task in self.tasks:
            if "sentences" in task.writes:
                task.predict(trial)
        suggested = np.repeat(np.logical_or.reduceat(evidence != 0, words.offsets[:-1]), np.diff(words.offsets))
        words.opens_sentence[suggested] = np.where(trial.is_start, YES, NO)[suggested]


def check_given(sentences: Sequence[Sentence]) -> Sequence[Sentence]:
    for sentence in sentences:
        where = sentence.origin or "A given sentence"
        if len(sentence) > MAX_GIVEN_SENTENCE:
            raise InputError(f"{where}: the sentence {_too_long(len(sentence))}")
        if not sentence.words or not all(word.form.strip() for word in sentence):
            raise InputError(f"{where}: the sentence has no words, or a word has no form.")
    return sentences


def _check_lengths(words: Words) -> None:
    """For lines of text, whose words are only known now."""
    offsets = words.known_offsets
    longest = int(np.diff(offsets).argmax())
    if (length := offsets[longest + 1] - offsets[longest]) > MAX_GIVEN_SENTENCE:
        opening = " ".join(words.forms[offsets[longest] : offsets[longest] + 8])
        raise LimitError(f"The sentence “{opening} …” {_too_long(length)} For running text, use the input kind `text`.")


def _too_long(words: int) -> str:
    return f"has {words:,} words. The limit is {MAX_GIVEN_SENTENCE:,}."
