"""Text as people paste it. Every case goes through both Python and the command."""

import re
import textwrap
import unicodedata
from pathlib import Path

import numpy as np
import pytest
import toy
from helpers import SAMPLE, assert_valid, both_ways, random_network, train
from test_parsing import FAMILY, analysis, assert_whole, random_text

import ud_research
from ud_research.inference.boundaries import NOTHING, TOKEN
from ud_research.inference.parser import Parser


@pytest.fixture(scope="module")
def parsers(run, tmp_path_factory):
    folder = tmp_path_factory.mktemp("han")
    han = train(SAMPLE, f"run_dir={folder / 'run'}", f"cache_dir={folder / 'cache'}", "pretrain.enabled=false")
    return {"french": both_ways(run), "chinese": both_ways(han.folder)}


@pytest.fixture(params=["french", "chinese"])
def parse(parsers, request):
    return parsers[request.param]


def test_rare_characters_spaces_and_special_spellings_come_back(parse, tmp_path):
    text = f"客問\ue123山\U00020bb7水 葛\U000e0100生於野 {FAMILY} [MASK] <s>\n\n一\u3000湯を沸かす。  a\tb\xa0c"
    document = parse(text)
    assert_whole(document, text + "\n")
    assert_valid(str(document), tmp_path)
    assert all(any(whole in word.form for word in document.words) for whole in ("葛\U000e0100", FAMILY))


def test_nfd_has_the_tree_of_nfc_and_its_own_offsets(parse):
    text = "Bà tôi trồng lúa. Il a été là."
    apart = unicodedata.normalize("NFD", text)
    assert analysis(parse(apart)) == analysis(parse(text))
    assert_whole(parse(apart), apart + "\n")


@pytest.mark.parametrize("width", [20, 80])
def test_hard_wrapping_changes_nothing(parsers, width):
    prose = " ".join(sentence.text for sentence in toy.sentences(12))
    assert analysis(parsers["french"](textwrap.fill(prose, width))) == analysis(parsers["french"](prose))
    for parse in parsers.values():
        for text in ("道可道非常道名可名非常名" * 15, "西暦2024年に駅ができた。" * 21):
            wrapped = "\n".join(text[i : i + width] for i in range(0, len(text), width))
            assert analysis(parse(wrapped)) == analysis(parse(text))


def test_text_from_a_pdf_has_the_analysis_and_lemmas_of_the_plain_text(parsers):
    typed, plain = "Les vil-\nlages proﬁtent du port-\njardin ﬂeuri.", "Les villages profitent du port-jardin fleuri."
    assert analysis(parsers["french"](typed)) == analysis(parsers["french"](plain))
    assert_whole(parsers["french"](typed), typed + "\n")
    assert analysis(parsers["chinese"]("⺠之⻝")) == analysis(parsers["chinese"]("民之食"))


def test_a_break_after_a_short_line_or_beside_a_spaced_script_ends_a_word(parsers):
    texts = {"french": "Le chat parle à 東京\ndepuis peu.", "chinese": "春山多白雲\n秋水照明月"}
    for name, text in texts.items():
        assert text.index("\n") in [word.end for word in parsers[name](text).words]


def test_a_doubtful_break_in_thai_is_a_space_where_the_model_ends_a_word(french):
    text, network = "ก" * 30 + "\n" + "ข" * 9, random_network(french, 0)
    for gap, read in ((NOTHING, text.replace("\n", "")), (TOKEN, text.replace("\n", " "))):

        def score(part, *inputs, gap=gap):
            scores = network.score(part, *inputs)
            return scores + np.float32(1000 * (part == "gaps")) * (np.arange(scores.shape[-1]) == gap)

        parser = Parser(french, network.tasks.values(), score, confidence=True)
        found, expected = ([(word.form, word.confidence) for word in parser(own).words] for own in (text, read))
        assert found == expected


def test_no_sentence_of_a_punctuated_edition_starts_within_a_title_or_after_an_item_s_number(parsers):
    texts = [sentence.text for sentence in parsers["chinese"]("1. 道。\n2. 《道可道非常道》\n• 名")]
    assert texts == ["1. 道。", "2. 《道可道非常道》", "• 名"]


def test_an_emoji_or_an_address_is_a_word_of_its_own(parse):
    assert {"👍🏽", "€", "www.a.org/b?c"} <= {word.form for word in parse("道👍🏽道€道www.a.org/b?c。").words}


def test_only_plain_spaces_and_tabs_part_given_words(parsers):
    words = parsers["french"]("Il paie\t1\xa0000 euros", "tokens").words
    assert [word.form for word in words] == ["Il", "paie", "1\xa0000", "euros"]


def test_a_word_list_may_have_further_columns(run, command):
    entry, text = "Côte d’Ivoire\tPROPN", "Le chat parle de Côte d'Ivoire.\n"
    Path("words.tsv").write_text(entry + "\n", encoding="utf-8")
    document = ud_research.load(run, words=[entry])(text)
    assert "Côte d'Ivoire" in [word.form for word in document.words]
    assert command("parse", run, "--words", "words.tsv", stdin=text) == str(document)


def test_conllu_from_a_spreadsheet_or_with_a_wrong_text_gives_valid_output(parsers, tmp_path):
    clean = toy.conllu(toy.sentences(3))
    padded = "".join(line + "\t" * (9 - line.count("\t")) + "\n" for line in clean.splitlines())
    for text in (padded, re.sub(r"(# text = \w+) .*", r"\1", clean)):
        assert str(parsers["french"](text, "conllu")) == str(parsers["french"](clean, "conllu"))
        assert_valid(str(parsers["french"](text, "conllu")), tmp_path)


def test_only_a_blank_line_ends_a_paragraph(parse):
    assert str(parse("道可\n道 \n \n名可\n名")).count("# newpar") == 2


@pytest.mark.parametrize("kind", ["text", "sentences", "tokens", "conllu"])
def test_blank_input_gives_nothing(parse, kind):
    assert not parse("", kind).sentences and not parse(" \n\t", kind).sentences


@pytest.mark.parametrize(
    ("text", "kind"),
    [("山高水長" * 5000, "text"), ("a" * 3000, "text"), ("chat " * 700, "sentences"), ("道 " * 700, "tokens")],
    ids=["line", "token", "sentence", "words"],
)
def test_long_input_is_not_cut(parse, text, kind):
    document = parse(text, kind)
    assert_whole(document, text + "\n")
    if kind != "text":
        assert [len(sentence) for sentence in parse(str(document), "conllu")] == [len(document.words)]


def test_any_text_gives_valid_output(parse, tmp_path):
    document = parse("\n\n".join(random_text(seed).replace("\r", "") for seed in range(50)))
    assert_valid(str(document), tmp_path)
    assert_valid(str(parse(str(document), "conllu")), tmp_path)
