"""Lemmas of words that the training data lacks."""

import random
from types import SimpleNamespace

import numpy as np
import pytest
import toy
from helpers import train

import ud_research
from ud_research.corpus.dictionary import read_dictionary
from ud_research.corpus.sentence import Sentence, Word
from ud_research.decoding.character_edits import apply_edits, character_edits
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


def test_edits_of_characters_give_the_lemma():
    rng = random.Random(0)
    for _ in range(3000):
        form, lemma = ("".join(rng.choices("ab+äÄ하한할ㄴ", k=rng.randint(1, 7))) for _ in "ab")
        assert apply_edits(form, character_edits(form, lemma)) == lemma


@pytest.mark.parametrize(
    ("pair", "unseen"),
    [(("보낼", "보내+ㄹ"), ("만날", "만나+ㄹ")), (("Bäume", "Baum"), ("Söhne", "Sohn"))],
)
def test_an_edit_keeps_the_jamo_or_the_letter_under_an_accent(pair, unseen):
    assert apply_edits(unseen[0], character_edits(*pair)) == unseen[1]


def test_a_change_inside_the_word_is_learnt_and_made_in_unseen_forms():
    rng = random.Random(0)

    def plural():
        start, end = ("".join(rng.choices("bdfgklmnprst", k=3)) for _ in "ab")
        plain, changed = rng.choice(["aä", "oö", "uü"])
        return Word(1, f"{start}{changed}{end}er", f"{start}{plain}{end}", "NOUN", "_", "_", 0, "root")

    own = toy.write("own.conllu", [Sentence([plural()]) for _ in range(150)])
    folder = train(own, "pretrain.enabled=false", "finetune.max_steps=60", "finetune.lr=2e-2").folder
    unseen = [plural() for _ in range(10)]
    assert (folder / "model" / "onnx" / "lemma_characters.onnx").is_file()
    found = ud_research.load(folder)([[word.form] for word in unseen], input="tokens").words
    assert [word.lemma for word in found] == [word.lemma for word in unseen]


def test_a_dictionary_serves_unseen_forms_and_stays_in_the_model(run, treebank, tmp_path):
    path = tmp_path / "secret-folder" / "lemmas.tsv"
    path.parent.mkdir()
    path.write_text("yeux\tVERB\twrong\nyeux\tNOUN\tœil\ncieux\t_\tciel\nchats\tNOUN\twrong\n", encoding="utf-8")
    options = f"init_from={run}", f"data.dictionary={path}", "stages=[finetune]", "run_dir=own"
    folder = train(treebank, *options).folder
    again = train(treebank, f"init_from={folder}", "stages=[finetune]").folder
    given = Sentence([Word(i, form, upos="NOUN") for i, form in enumerate(["Yeux", "cieux", "chats"], 1)])
    for model in (folder, again):
        found = ud_research.load(model)(str(given), input="conllu", keep=["upos"]).words
        assert [word.lemma for word in found] == ["œil", "ciel", "chat"]
    shared = [*(folder / "model").rglob("*.json"), *folder.glob("*.md"), folder / "provenance.json"]
    assert not any("secret-folder" in file.read_text(encoding="utf-8") for file in shared)
    path.write_text("yeux\tNOUN\toeil\n", encoding="utf-8")
    with pytest.raises(ud_research.InputError, match="a file has changed"):
        train(treebank, *options)
    with pytest.raises(ud_research.InputError, match="no enabled task predicts them"):
        train(treebank, f"data.dictionary={path}", "tasks.lemma.enabled=false")


def test_a_dictionary_is_read_as_people_save_it(tmp_path):
    text = '\ufeff# mine\r\nForm\tUPOS\tLemma\r\n\t\t\r\n"e\u0301te\u0301s"\t noun \tété\tx\r\n#\t\t#\r\n"\tPUNCT\t"'
    (tmp_path / "own.tsv").write_text(text, encoding="utf-8", newline="")
    assert read_dictionary("own.tsv") == [("étés", "NOUN", "été"), ("#", "_", "#"), ('"', "PUNCT", '"')]


@pytest.mark.parametrize(
    ("text", "message"),
    [("a,NOUN,b", ":1: expected"), ("a\tX\tb\nc\td\tNOUN", ":2: d is no UPOS"), ("\n", "has no entries")],
)
def test_a_faulty_dictionary_is_refused(tmp_path, text, message):
    (tmp_path / "own.tsv").write_text(text)
    with pytest.raises(ud_research.InputError, match=message):
        read_dictionary("own.tsv")
