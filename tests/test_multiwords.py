"""Multiword tokens that change anywhere, and those that only the syntax tells from plain words."""

import random

import numpy as np
import pytest
import toy
from helpers import featurizer_for, learn_tokenizer, read, train
from test_tokenizers import words_f1_from_gold_labels

import ud_research
from ud_research.corpus.sentence import Multiword, Sentence, Word
from ud_research.decoding.expansions import Expansion
from ud_research.inference.boundaries import FREE, KINDS, WORD, decode_words
from ud_research.inputs.features import lowered
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.tasks.words.lexicon import Lexicon


def token_sentence(text):
    token, *forms = text.split()
    words = [Word(i, form, head=i - 1, deprel="dep" if i > 1 else "root") for i, form in enumerate(forms, 1)]
    return Sentence(words, [Multiword(1, len(forms), token)])


SEEN = [
    *["למשרד ל ה_ משרד", "ובשאלה ו ב ה_ שאלה", "בכיתתו ב כיתה_ _של_ _הוא", "בו ב_ _הוא", "מאמרם מאמר_ _של_ _הם"],
    *[
        "அதிகாரிகளும் அதிகாரிகள் உம்",
        "ஊழியரிடம் ஊழியர் இடம்",
        "haciéndolo haciendo lo",
        "du de le",
        "İstanbul'dak İstanbul'da ki",
    ],
]
UNSEEN = [
    *["דירתם דירה_ _של_ _הם", "ילדו ילד_ _של_ _הוא"],
    *["ולמשחק ו ל ה_ משחק", "שלעבודתו ש ל עבודה_ _של_ _הוא", "בהיסטוריה ב ה_ היסטוריה"],
    *["விடுத்துள்ளார் விடுத்த் உள்ளார்", "ஊழியரிடமும் ஊழியர் இடம் உம்", "Diciéndoles Diciendo les", "DU DE LE"],
]


@pytest.fixture
def featurizer(tmp_path):
    sentences = list(map(token_sentence, [*SEEN, "அவரிடமும் அவர் இடம் உம்"]))
    return featurizer_for(sentences, learn_tokenizer(tmp_path, [s.text for s in sentences], "char"))


def test_rules_and_cuts_combine_in_tokens_that_training_never_had(featurizer):
    for text in SEEN + UNSEEN:
        assert words_f1_from_gold_labels(featurizer, [token_sentence(text)]) == 1, text


def doubtful_sentences(count, seed):
    """*des* is de + les after some verbs, and an article after others."""
    rng, sentences = random.Random(seed), []
    for _ in range(count):
        verb = rng.choice(["parle", "rêve", "voit", "mange"])
        rows = [("Il", "PRON", 2, "nsubj"), (verb, "VERB", 0, "root"), ("toujours", "ADV", 2, "advmod")]
        is_two = verb in ("parle", "rêve")
        rows += [("de", "ADP", 6, "case"), ("les", "DET", 6, "det")] if is_two else [("des", "DET", 5, "det")]
        rows += [(rng.choice(toy.NOUNS) + "s", "NOUN", 2, "obl" if is_two else "obj"), (".", "PUNCT", 2, "punct")]
        words = [Word(i, form, form, upos, "_", "_", *arc) for i, (form, upos, *arc) in enumerate(rows, 1)]
        sentences.append(Sentence(words, [Multiword(4, 5, "des")] * is_two))
    return sentences


def test_the_word_layer_decides_a_token_that_the_characters_around_it_cannot():
    own = toy.write("own.conllu", doubtful_sentences(80, 0))
    blind = "encoder.local_window=1", "pretrain.enabled=false"  # so the words task sees no verb
    folder = train(
        own, *blind, "data.allow_overlap=true", "finetune.max_steps=120", "finetune.lr=2e-2", "finetune.swaps=0"
    ).folder
    assert [form for form, _ in read(folder / "model" / "vocabulary.json")["tasks"]["expansions"]["labels"]] == ["des"]
    parser, gold = ud_research.load(folder), doubtful_sentences(12, 1)

    def analysis(sentences):
        return [[(w.form, w.upos, w.head, w.deprel) for w in s] + [t.form for t in s.multiwords] for s in sentences]

    texts = [sentence.text for sentence in gold]
    assert analysis(parser(" ".join(texts))) == analysis(parser("\n".join(texts), input="sentences")) == analysis(gold)
    assert analysis(parser(toy.conllu(gold), input="conllu")) == analysis(gold)
    listed = ud_research.load(folder, words=["des"])("Il parle toujours des ports .")
    assert "des" in [word.form for word in listed.words]


def test_continued_training_adds_no_doubts_that_the_word_layer_cannot_read(run):
    folder = train(
        toy.write("own.conllu", doubtful_sentences(80, 0)),
        f"init_from={run}",
        "stages=[finetune]",
        "data.allow_overlap=true",
    ).folder
    assert read(folder / "model" / "vocabulary.json")["tasks"]["expansions"]["labels"] == []
    assert "before" in read(folder / "run.json")["best_dev"]


def test_known_words_inside_a_token_are_features_of_its_gaps(featurizer):
    def hashes(lexicon, *passages):
        normalized = featurizer.normalize(passages)
        return lexicon.hashes(normalized, np.flatnonzero(normalized.visible))

    entries = {"house": (2, True), "İnn": (2, False)}
    entries = {lowered(form): entry for form, entry in entries.items()}
    parsing, training, empty = Lexicon(entries, True), Lexicon(entries, False), Lexicon({}, True)
    assert (hashes(parsing, "atİnn") != hashes(empty, "atİnn")).any(axis=1).tolist() == [False, *[True] * 4]
    assert (hashes(training, "atİnn") == hashes(empty, "atİnn")).all()  # or training would know every word
    assert (hashes(training, "aHouse") != hashes(empty, "aHouse")).any()
    assert (hashes(parsing, "ho", "use x") == hashes(empty, "ho", "use x")).all()
    assert (hashes(parsing, "inn", "ahouse")[3:] == hashes(parsing, "ahouse")).all()


def test_only_a_treebank_that_cuts_tokens_gets_a_lexicon(featurizer, chinese):
    assert {"משרד", "ஊழியரி", "ஊழியர்"} <= set(featurizer.tasks["words"].learnt["lexicon"])
    assert "lexicon" not in chinese.tasks["words"].learnt


def test_rules_share_their_evidence_and_a_changed_stem_brings_that_of_its_end(featurizer):
    rules = [
        Expansion("to", "te\to", True),
        Expansion("to", "tas\to", True),
        Expansion("o", "ele", False),
        Expansion("", "e", True),
    ]
    vocabulary, normalized = Vocabulary(expansions=rules, cut_tokens=True), featurizer.normalize(["porto"])

    def words(odds, stem=None):
        scores = np.zeros((5, KINDS + 1 + len(rules)), np.float32)
        scores[-1, KINDS + 1 :] = *odds, -9
        if stem:
            scores[-2, WORD], scores[-2, KINDS + 1 :] = 1, (-9, -9, -9, stem)
        return decode_words(normalized, scores, vocabulary, np.full(len(normalized.text), FREE)).forms

    assert words([-0.3, -0.5, -9]) == ["porte", "o"]
    assert words([-1, -2, 5]) == ["porto"]
    assert words([-9, -9, -3], stem=1) == ["porte", "ele"]
    assert words([-9, -9, -3], stem=-1) == ["port", "o"]
