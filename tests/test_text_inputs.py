"""Text as people paste it. Every case goes through both Python and the command."""

import textwrap
import unicodedata

import pytest
import toy
from helpers import SAMPLE, assert_valid, both_ways, train
from test_parsing import FAMILY, analysis, assert_whole, random_text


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
