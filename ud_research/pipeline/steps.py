"""The steps that one batch goes through, whichever of its words and sentences are given."""

import numpy as np

from ud_research.errors import InputError
from ud_research.pipeline.analysis import Analyser, Annotation
from ud_research.pipeline.assembly import typed_forms
from ud_research.pipeline.marks import MARK, HiddenMarks
from ud_research.pipeline.words import NO, UNKNOWN, YES, Words
from ud_research.tokenization.view import View

MAX_GIVEN_SENTENCE = 5_000  # words; the memory for arcs grows with the square


def analyse_view(
    analyser: Analyser, view: View, given: Words | None, given_forms: list[str] | None, find_sentences: bool
) -> tuple[Words, list[str], Annotation]:
    """The words of `view`, their forms as typed, and their annotation."""
    vocabulary = analyser.vocabulary
    hide_spaces = not vocabulary.has_spaces and not given and " " in view.text
    marks = None
    if not vocabulary.has_marks and (hide_spaces or MARK.search(view.text)):
        marks = HiddenMarks(view, given, hide_spaces)
    text = analyser.featurizer.text(marks.view if marks else view)
    pieces = analyser.encode(text)
    if given:
        words = marks.without(given) if marks else given
    else:
        words = analyser.find_words(text, pieces, marks.breaks if marks else None)
    if not find_sentences:
        words.starts[words.starts == UNKNOWN] = NO
        _check_lengths(words)
    if not marks:
        forms = given_forms or typed_forms(view, words)
        return words, forms, analyser.annotate(text, pieces, words, forms)

    all_words = given or marks.with_marks(words)
    all_forms = given_forms or typed_forms(view, all_words)
    forms = [all_forms[index] for index in marks.others(all_words)]
    evidence = marks.start_evidence(words)
    if evidence.any():  # settle the boundaries that the marks suggest, then parse knowing them
        is_start = analyser.annotate(text, pieces, words, forms, evidence).is_start
        suggested = np.repeat(np.logical_or.reduceat(evidence != 0, words.edges[:-1]), np.diff(words.edges))
        words.starts[suggested] = np.where(is_start, YES, NO)[suggested]
    return all_words, all_forms, marks.restored(all_words, all_forms, analyser.annotate(text, pieces, words, forms))


def _check_lengths(words: Words) -> None:
    edges = np.append(np.flatnonzero(words.starts == YES), len(words.forms))
    longest = int(np.diff(edges).argmax())
    if (length := edges[longest + 1] - edges[longest]) > MAX_GIVEN_SENTENCE:
        opening = " ".join(words.forms[edges[longest] : edges[longest] + 8])
        raise InputError(f"The sentence “{opening} …” has {length:,} words. The limit is {MAX_GIVEN_SENTENCE:,}.")
