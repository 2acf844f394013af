"""Lemmas of words that the training data lacks."""

from types import SimpleNamespace

import numpy as np
import pytest

from ud_research.corpus.sentence import Sentence, Word
from ud_research.decoding.edits import edit_between, own_lowercase
from ud_research.inputs.gold import GoldBatches, examples
from ud_research.tasks.lemmas.task import Lemmas


def lemmatizer(french, pairs, **options):
    """Gives a form's lemma where the network prefers the edit of `like` by 3 in log odds."""
    task = Lemmas(**options)
    task.learn(GoldBatches(french, examples([[Sentence([Word(1, *pair, "NOUN")]) for pair in pairs]])))

    def lemma(form, like):
        scores = np.zeros((1, len(task.labels)), np.float32)
        scores[0, task.numbers[edit_between(*like, task.learnt["lowercase"])]] = 3
        written = {"upos": ["NOUN"]}
        doc = type("Doc", (SimpleNamespace,), {"__getitem__": lambda self, column: written[column]})(
            words=SimpleNamespace(forms=[form]), forms=[form], vectors=scores, score=lambda part, vectors: vectors
        )
        doc.write = written.__setitem__
        task.predict(doc)
        return written["lemma"][0]

    return lemma


TURKISH = [
    *[("evler", "ev"), ("evi", "ev"), ("diller", "dil"), ("dili", "dil"), ("kedi", "kedi"), ("kediye", "kedi")],
    *[("kitabı", "kitap"), ("kitap", "kitap"), ("İşler", "iş"), ("İzler", "iz"), ("Işık", "ışık"), ("Irk", "ırk")],
    ("diler", "diler"),
]


def test_a_known_lemma_or_stem_wins_over_a_likelier_edit(french):
    lemma, plain = lemmatizer(french, TURKISH), lemmatizer(french, TURKISH, known_bonus=0)
    assert (lemma("kediler", like=("ev", "ev")), plain("kediler", like=("ev", "ev"))) == ("kedi", "kediler")
    assert lemma("kitabım", like=("evler", "ev")) == "kitap"  # that edit does not fit
    assert lemma("güller", like=("evler", "ev")) == "gül"


def test_known_lemmas_do_not_count_where_each_form_has_its_own(french):
    lemma = lemmatizer(french, [(f"{stem}는", f"{stem}+는") for stem in ("학교", "친구", "나라", "대한민국정부")])
    assert lemma("대한민국정부들", like=("학교는", "학교+는")) == "대한민국정부들"


def test_case_follows_the_treebank(french):
    lemma = lemmatizer(french, TURKISH)
    assert [lemma(form, like=("evler", "ev")) for form in ("İpler", "ILIKLER")] == ["ip", "ılık"]


@pytest.mark.parametrize("pair", [("Était", "être"), ("A", "à"), ("Was", "be"), ("It", "it"), ("Éric", "eric")])
def test_other_changes_of_a_first_letter_are_not_its_case(pair):
    assert own_lowercase([pair]) == ()
