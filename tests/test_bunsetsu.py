import pytest
from helpers import real

from ud_research.corpus.bunsetsu import bunsetsu
from ud_research.corpus.reading import read_file
from ud_research.corpus.sentence import Sentence, Word
from ud_research.drawing.dot import bunsetsu_dot

# The example sentence of Yasuoka (2022), section 3.5, in short units: form, head, relation.
EXAMPLE = """全 2 compound, 学年 4 obl, に 2 case, わたっ 18 advcl, て 4 mark, 小 7 compound, 学校 9 nmod, の 7 case,
国語 12 nmod, の 9 case, 教科 12 compound, 書 18 obl, に 12 case, 大量 16 nmod, の 14 case, 挿し絵 18 nsubj,
が 16 case, 用い 0 root, られ 18 aux, て 18 mark, いる 18 aux"""


def sentence_of(text):
    rows = enumerate((row.split() for row in text.split(",")), 1)
    return Sentence([Word(i, form, head=int(head), deprel=rel, misc="SpaceAfter=No") for i, (form, head, rel) in rows])


def test_the_arcs_of_the_example_sentence():
    units = bunsetsu(sentence_of(EXAMPLE))
    assert [(unit.text, unit.head, unit.deprel) for unit in units] == [
        ("全学年に", 2, "obl"),
        ("わたって", 8, "advcl"),
        ("小学校の", 4, "nmod"),
        ("国語の", 5, "nmod"),
        ("教科書に", 8, "obl"),
        ("大量の", 7, "nmod"),
        ("挿し絵が", 8, "nsubj"),
        ("用いられている", 0, "root"),
    ]
    assert 'b7 -> b8 [label="nsubj"];' in bunsetsu_dot(sentence_of(EXAMPLE))


def test_forms_stay_text_in_dot():
    assert r'[label="\"];<b>&amp;\\N"];' in bunsetsu_dot(sentence_of(r'"];<b>&\N 0 root'))


@pytest.mark.parametrize(
    ("name", "least"), [("formats/ja_gsd-2.18-dev.conllu", 0.99), ("UD_Japanese-Modern/ja_modern-ud-test.conllu", 0.97)]
)
def test_boundaries_agree_with_the_treebank_s_own(name, least):
    both = total = 0
    for sentence in read_file(real(name)):
        gold = {word.id for word in sentence.words[1:] if "BunsetuBILabel=B" in word.misc}
        ours = {unit.words[0] for unit in bunsetsu(sentence)[1:]}
        both, total = both + len(gold & ours), total + len(gold) + len(ours)
    print(f"{name}: {200 * both / total:.1f}")
    assert 2 * both / total >= least
