"""What must hold for any text, whatever the weights."""

import random
from dataclasses import astuple
from itertools import chain, repeat
from xml.etree import ElementTree

import pytest
import toy
from helpers import assert_valid, random_network, random_parser

from ud_research.corpus.reading import read_lines
from ud_research.errors import InputError
from ud_research.inference import passages
from ud_research.inference.parser import Parser

FAMILY = "👩\u200d👩\u200d👧"
PARTS = [
    *"道可名非常无天地學学「」，。？《》",
    *["le", "du", "Du", "parci", "chat", "été", "10 000", ".", "l’", "[MASK]", "<s>", "_", "#", "|", "\\", "ป่า", "の"],
    *["\ue123", "\U00020bb7", "葛\U000e0100", FAMILY, "🇫🇷", "\u200b"],
    *[" "] * 12,
    *["  ", "\t", "\u3000", "\u00a0", "\n", "\r\n", "\n\n", " \n \n ", "\u2028", "\x0c"],
]
ODD_PARTS = [
    "e\u0301",
    "\u0301",
    "\ufe0f",
    "\u200d",
    "\0",
    "\x1f",
    "\ufeff",
    "\r",
    "\ud800",
    "\u212b",
    "\u0958",
    "ᄒ",
    "ᅡ",
    "İ",
]


def random_text(seed, parts=PARTS, length=80):
    rng = random.Random(seed)
    return "".join(rng.choices(parts, k=rng.randint(1, length))) + "道"


def analysis(document):
    return [[astuple(word)[2:8] for word in sentence] for sentence in document]


def assert_whole(document, text):
    assert document.text == text.removeprefix("\ufeff")
    assert [s.words for s in read_lines(str(document).split("\n"))] == [
        [type(w)(*astuple(w)[:-2]) for w in s] for s in document
    ]
    for sentence in document:
        assert [word.deprel == "root" for word in sentence] == [word.head == 0 for word in sentence]
        assert sum(word.head == 0 for word in sentence) == 1
        for token, words in sentence.tokens():
            assert token.form == token.form.strip()
            assert {"".join(text[word.start : word.end].split()) for word in words} == {"".join(token.form.split())}


def test_random_weights_give_valid_output(featurizer, tmp_path):
    sentences = []
    for seed in range(50):
        parser, text = random_parser(featurizer, seed), random_text(seed)
        for kind in ("text", "sentences", "tokens"):
            assert_whole(parser(text, input=kind), text)
            sentences += parser.stream([text, "\n"], kind, first_id=len(sentences) + 1)
    assert_valid(toy.conllu(sentences), tmp_path)


def test_any_text_comes_back_exactly(featurizer):
    parser = random_parser(featurizer)
    for seed in range(200):
        text = random_text(seed, PARTS + ODD_PARTS * 2, 25)
        document = parser(text, input=["text", "text", "sentences", "tokens"][seed % 4])
        assert_whole(document, text)
        assert [w.form for s in parser.annotate(document) for w in s] == [w.form for w in document.words]


def test_marks_and_joiners_stay_with_their_base(featurizer):
    for seed in range(5):
        forms = [word.form for word in random_parser(featurizer, seed)(f"葛\U000e0100生{FAMILY}ป่า🇫🇷").words]
        for cluster in ("葛\U000e0100", FAMILY, "ป่", "🇫🇷"):
            assert any(cluster in form for form in forms)


def test_a_bom_is_skipped_and_still_counted_in_offsets(french):
    parser = random_parser(french)
    assert str(parser("\ufeffLe chat.")) == str(parser("Le chat."))
    assert parser("\ufeffLe chat.").words[0].start == 1


def test_invisible_characters_and_breaks_at_hyphens_change_nothing(french):
    parser, text = random_parser(french), "Le chat parle du port-jardin du village."
    changes = [("vil", "vil\xad"), ("vil", "vil\xad\n"), ("chat", "\u200echat\u200b"), ("-", "-\r\n")]
    for typed in (text.replace(*change) for change in changes):
        assert parser(typed).text == typed
        assert [(w.upos, w.head) for w in parser(typed).words] == [(w.upos, w.head) for w in parser(text).words]


def test_blank_texts_keep_their_place_in_a_pipe(french):
    assert [len(document.words) for document in random_parser(french).pipe(["", "a", " \n\t\n"])] == [0, 1, 0]


def test_a_text_does_not_depend_on_its_batch(featurizer):
    parser, texts = random_parser(featurizer), [random_text(seed) for seed in range(30)]
    assert [str(document) for document in parser.pipe(texts)] == [str(parser(text)) for text in texts]


def test_short_conllu_texts_share_a_batch_and_keep_their_results(french):
    network, calls = random_network(french, 0), []
    parser = Parser(french, french.tasks.values(), lambda *given: calls.append(given[0]) or network.score(*given))
    texts = ["", *(toy.conllu(toy.sentences(count, seed=count)) for count in (1, 3, 2)), ""]
    together = list(parser.pipe(texts, "conllu", keep=["upos"]))
    assert calls.count("deprel") == 1
    assert together == [parser(text, "conllu", keep=["upos"]) for text in texts]
    assert list(map(len, together)) == [0, 1, 3, 2, 0]


def test_threads_change_nothing(featurizer, monkeypatch):
    monkeypatch.setattr("ud_research.inference.parser.BATCH", 100)
    texts = [random_text(seed) for seed in range(30)]
    threaded = random_parser(featurizer, threads=3)
    assert list(threaded.pipe(texts)) == list(random_parser(featurizer).pipe(texts))


def test_pipe_is_lazy(french):
    texts = iter(["Le chat parle. " * 100] * 100)
    next(random_parser(french).pipe(texts))
    assert len(list(texts)) > 80


@pytest.mark.parametrize("kind", ["text", "sentences"])
def test_chunks_may_end_anywhere(featurizer, kind, monkeypatch):
    monkeypatch.setattr(passages, "BLOCK", 300)
    parser = random_parser(featurizer)
    text = random_text(1, [part for part in PARTS if "\n" not in part], 2000) + random_text(2, length=900)
    whole = parser(text, input=kind)
    assert_whole(whole, text)
    for size in (1, 77):
        assert list(parser.stream((text[i : i + size] for i in range(0, len(text), size)), kind)) == whole.sentences


def test_output_starts_before_an_endless_line_ends(chinese):
    chunks = iter(["山高水長" * 100] * 100_000)
    next(random_parser(chinese).stream(chunks))
    assert len(list(chunks)) > 99_000


@pytest.mark.parametrize(
    ("text", "kind"),
    [("山高水長" * 6000, "text"), ("chat " * 700, "tokens"), ("a" * 3000, "tokens"), ("a" + "\u0301" * 25_000, "text")],
    ids=["line", "sentence", "token", "accents"],
)
def test_long_input_is_not_cut(featurizer, text, kind):
    document = random_parser(featurizer)(text, input=kind)
    assert_whole(document, text)
    assert kind == "text" or [word.form for word in document[0]] == text.split()


def test_the_network_s_work_is_linear_in_the_length_of_a_line(chinese):
    network, work = random_network(chinese, 0), []

    def counting(*arguments):
        work[-1] += (scores := network.score(*arguments)).size
        return scores

    for repeats in (500, 5000):
        work.append(0)
        Parser(chinese, chinese.tasks.values(), counting)("山高水長" * repeats)
    assert work[1] < 12 * work[0]


def test_limits_are_refused_clearly(french):
    with pytest.raises(InputError, match="a run of over 1,000,000 whitespace characters"):
        next(random_parser(french).stream(chain(["chat"], repeat(" " * 1000))))
    with pytest.raises(InputError, match=r"6,000 words\. The limit is 5,000"):
        random_parser(french)("a " * 6000, input="tokens")
    with pytest.raises(InputError, match="more than 100,000 characters"):
        random_parser(french)("chat " * 30_000, input="sentences")


def test_each_line_is_one_sentence_that_stands_alone(featurizer):
    parser = random_parser(featurizer)
    together = parser("道 可 。 道\n\nle chat du port\n", input="sentences")
    assert analysis(together)[1:] == analysis(parser("le chat du port", input="sentences"))


def test_conllu_input_keeps_words_comments_and_misc(french):
    parser, gold = random_parser(french), toy.sentences(8)
    blind = toy.sentences(8)
    for word in (word for sentence in blind for word in sentence):
        word.lemma = word.upos = word.xpos = word.feats = word.deprel = "_"
        word.head = None
    parsed = parser(toy.conllu(gold), input="conllu")
    assert parsed.sentences == parser(toy.conllu(blind), input="conllu").sentences  # the gold columns are not read
    for before, after in zip(gold, parsed, strict=True):
        assert (after.comments, after.multiwords) == (before.comments, before.multiwords)
        assert [(w.form, w.misc) for w in after] == [(w.form, w.misc) for w in before]
    kept = parser(toy.conllu(gold), input="conllu", keep=["upos", "lemma"])
    assert [(w.upos, w.lemma) for w in kept.words] == [(w.upos, w.lemma) for s in gold for w in s]
    assert [w.head for w in kept.words] != [w.head for w in parsed.words]  # and they are used


def test_a_model_that_never_saw_punctuation_reads_around_it(chinese):
    parser = random_parser(chinese)
    document = parser("「道可道。」《名》可名？")
    assert [word.form for word in document.words if word.upos == "PUNCT"] == list("「。」《》？")
    assert all((word.upos == "PUNCT") == (word.deprel == "punct") for word in document.words)
    assert any(sentence.text.endswith("。」") for sentence in document)
    marked, plain = parser("道 ， 可 道 。", input="tokens"), parser("道 可 道", input="tokens")
    assert [(w.upos, w.deprel) for w in marked.words if w.upos != "PUNCT"] == [(w.upos, w.deprel) for w in plain.words]


@pytest.mark.parametrize("stop", "。．｡﹒︒？！?!")
def test_each_kind_of_final_mark_ends_a_sentence(chinese, stop):
    assert [s.text for s in random_parser(chinese)(f"道{stop}名{stop}")] == [f"道{stop}", f"名{stop}"]


def test_forms_stay_text_in_a_notebook(french):
    html = random_parser(french)("<script> a_b&c =1+1 \x01", input="tokens")._repr_html_()
    assert {"<script>", "a_b&c", "=1+1"} <= {element.text for element in ElementTree.fromstring(html).iter()}


def test_listed_words_numbers_and_quotes_in_text_without_punctuation(chinese):
    parser = random_parser(chinese, words=["山水", "水長", "阿·Q"])
    document = parser('高山。水長。"阿·Q有3.14 ABC……"道')
    assert {"水長", "阿·Q", "3.14", "ABC", "……"} <= {word.form for word in document.words}
    assert any(sentence.text.startswith('"阿·Q') for sentence in document)


def test_conllu_input_replaces_placeholder_heads_and_old_confidence(french):
    rows = [f"{i}\ta\t_\t_\t_\t_\t0\t_\t_\tA=1|HeadConfidence=0.123\n" for i in (1, 2)]
    words = random_parser(french)("".join(rows), input="conllu").words
    assert sorted(word.head > 0 for word in words) == [False, True]
    assert [word.misc for word in words] == ["A=1", "A=1"]


def test_the_arcs_of_a_long_sentence_are_the_same_in_blocks(french, monkeypatch):
    parser = random_parser(french, confidence=True)
    forms = [word.form for sentence in toy.sentences(60) for word in sentence][:330]
    whole = parser([forms], input="tokens").words
    monkeypatch.setattr("ud_research.tasks.biaffine.task._BLOCK", 100)
    blocks = parser([forms], input="tokens").words
    assert len(whole) == 330
    assert [word.head for word in blocks] == [word.head for word in whole]
    assert [w.confidence["head"] for w in blocks] == pytest.approx([w.confidence["head"] for w in whole], abs=2e-3)
