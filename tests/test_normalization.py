"""Text from a PDF, or broken into lines, is read as the plain text that it stands for."""

import textwrap

import pytest

from ud_research.tokenization.line_breaks import DOUBTFUL, ENDS_SHORT_LINE, OPENS_ITEM
from ud_research.tokenization.normalization import Normalizer
from ud_research.tokenization.variants import variant_map

KNOWN = {"nouvelles", "porte", "parole", "donne", "-moi", "peut-être", "et"}
THAI = "วันนี้อากาศดีมากเลยนะครับ เราจะไปเที่ยวทะเลกันที่ภาคใต้ของประเทศ แล้วกลับบ้านตอนเย็น พรุ่งนี้ต้องไปทำงานแต่เช้าตรู่"


def read(text, treebank=""):
    return Normalizer(variant_map(treebank), KNOWN)([text]).passages()[0]


def breaks(text, kind):
    return int((Normalizer({})([text]).line_ends == kind).sum())


@pytest.mark.parametrize(
    ("typed", "treebank", "plain"),
    [
        ("diﬃcultés ﬁnancières, ﬂeur, 𝐠𝐫𝐚𝐬", "", "difficultés financières, fleur, gras"),
        ("王⻝於⻄⻔，⻅⻢", "王食於西門見馬", "王食於西門，見馬"),
        ("敎靑", "教", "教青"),
        ("教", "敎", "敎"),
        ("ท\u0e4d\u0e32น\u0e4d\u0e49\u0e32เเละ", "", "ทำน้ำและ"),
        ("ｶﾞﾗｽ", "ガラス", "ガラス"),
        ("pas… Il", "Non... Oui.", "pas... Il"),
        ("pas… Il", "Non… Oui.", "pas… Il"),
        ("• sel", "a - b", "- sel"),
    ],
)
def test_plain_forms(typed, treebank, plain):
    assert read(typed, treebank) == plain


def test_no_token_can_end_inside_a_ligature():
    normalized = Normalizer({})(["aﬃb"])
    start, end = normalized.spans[0]
    assert normalized.can_end[start:end].tolist() == [True, False, False, True, True]


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("les nou-\nvelles", "les nouvelles"),
        ("le porte-\nparole", "le porte-parole"),
        ("peut-\nêtre, donne-\r\nmoi, Jean-\nPaul, 1914-\n1918", "peut-être, donne-moi, Jean-Paul, 1914-1918"),
        ("les pré-\net post-tests", "les pré- et post-tests"),
        ("un ornitho-\nrynque", "un ornithorynque"),
        ("Elle habite à 東京\ndepuis deux ans.", "Elle habite à 東京 depuis deux ans."),
        ("Elle habite depuis peu à\n東京 avec lui.", "Elle habite depuis peu à 東京 avec lui."),
        ("昨日の夕方に駅前の店で新しい\niPhoneを買った。", "昨日の夕方に駅前の店で新しいiPhoneを買った。"),
        ("春山多白雲\n秋水照明月\n客從遠方來", "春山多白雲 秋水照明月 客從遠方來"),
    ],
)
def test_line_breaks(typed, plain):
    assert read(typed) == plain


@pytest.mark.parametrize("width", [20, 33, 80])
def test_wrapped_prose_has_no_short_lines_or_items(width):
    prose = "Il est né le 12. Puis il est parti – sans un mot – vers 3 villes du nord où personne ne l'attendait. " * 9
    for text in (textwrap.fill(prose, width), textwrap.fill("道可道非常道名可名非常名" * 30, width // 2)):
        assert breaks(text, ENDS_SHORT_LINE) == breaks(text, OPENS_ITEM) == 0


def test_headings_and_items():
    assert breaks("Un titre qui est assez long pour faire une ligne\n" + "Le chat dort. " * 30, ENDS_SHORT_LINE) == 1
    for markers in (["1.", "2.", "3."], ["a)", "b)", "c)"], "•••", "---", "・・・", ["(1)", "(2)", "(3)"]):
        assert breaks("\n".join(f"{marker} laver et couper tous les légumes" for marker in markers), OPENS_ITEM) == 2


def test_thai_is_joined_where_it_fills_its_lines_and_else_left_to_the_model():
    text = " ".join([THAI] * 3)
    assert read("\n".join(text[i : i + 30] for i in range(0, len(text), 30))).replace(" ", "") == text.replace(" ", "")
    assert breaks(textwrap.fill(text.replace(" ", ""), 30), DOUBTFUL) == 0
    wrapped = textwrap.fill(text, 70)
    normalized = Normalizer({})([wrapped])
    doubtful = normalized.source_ends[normalized.line_ends == DOUBTFUL].tolist()
    assert doubtful and Normalizer({})([wrapped], spaces_at=doubtful).passages() == [text]
