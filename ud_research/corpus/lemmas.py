"""Sentences as sequences of lemmas, for encoders that are pretrained on those (Asahara and Kato, 2020)."""

from ud_research.corpus.sentence import Sentence, Word


def lemma_sentence(sentence: Sentence) -> Sentence:
    """One spaced word for each word. A missing lemma gives way to the form, and a space in one becomes `_`."""
    return Sentence([Word(w.id, "_".join((w.form if w.lemma == "_" else w.lemma).split()) or "_") for w in sentence])
