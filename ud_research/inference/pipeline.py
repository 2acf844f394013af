"""The steps that one batch goes through, whichever of its words and sentences are given."""

from collections.abc import Collection, Sequence

import numpy as np

from ud_research.corpus.sentence import Sentence
from ud_research.errors import InputError, LimitError
from ud_research.inference.analysis import Analysis
from ud_research.inference.assembly import typed_forms
from ud_research.inference.parsers import decoder
from ud_research.inference.punctuation import MARK, HiddenMarks
from ud_research.inference.state import Annotation, Scorer
from ud_research.inference.word_list import WordList
from ud_research.inputs.featurizer import Featurizer
from ud_research.inputs.words import NO, UNKNOWN, Words
from ud_research.tokenization.normalization import NormalizedText

MAX_GIVEN_SENTENCE = 5_000  # words; the memory for arcs grows with the square


class Analyser:
    def __init__(self, featurizer: Featurizer, score: Scorer, word_list: Collection[str], confidence: bool) -> None:
        self._featurizer, self.score, self._confidence = featurizer, score, confidence
        vocabulary = featurizer.vocabulary
        self._word_list = WordList(word_list, featurizer.normalize, not (vocabulary.has_marks or vocabulary.has_spaces))
        self._parser = decoder(featurizer.settings.parser) if "deprel" in vocabulary.labels else None

    def __call__(
        self, normalized: NormalizedText, given: Words | None, given_forms: list[str] | None, find_sentences: bool
    ) -> tuple[Words, list[str], Annotation]:
        """The words of `normalized`, their forms as typed, and their annotation."""
        vocabulary = self._featurizer.vocabulary
        hide_spaces = not vocabulary.has_spaces and not given and " " in normalized.text
        forced, marks = self._word_list.forced(normalized), None
        if not vocabulary.has_marks and (hide_spaces or MARK.search(normalized.text)):
            marks = HiddenMarks(normalized, given, forced, hide_spaces)
            forced = marks.forced
        analysis = Analysis(self._featurizer, self.score, self._parser, marks.normalized if marks else normalized)
        words = given or analysis.find_words(forced)
        if given and marks:
            words = marks.without(given)

        if not find_sentences:
            words.opens_sentence[words.opens_sentence == UNKNOWN] = NO
            _check_lengths(words)
        elif marks and (evidence := marks.start_evidence(words)).any():
            analysis.settle_sentences(words, evidence)
        if not given:
            words = analysis.refine_words(words, forced, self._confidence)

        all_words = given or (marks.with_marks(words) if marks else words)
        forms = given_forms or typed_forms(normalized, all_words)
        if not marks:
            return words, forms, analysis.annotate(words, forms, self._confidence)
        annotation = analysis.annotate(words, [forms[index] for index in marks.others(all_words)], self._confidence)
        return all_words, forms, marks.restored(all_words, forms, annotation)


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
