"""What only a trained model can show. The models are those of experiments/languages: any that
runs/tables lacks is trained here, which takes about an hour of one core for all of them."""

import textwrap
from dataclasses import replace
from functools import cache

import opencc
import pytest
from helpers import DATA, ROOT, assert_valid, both_ways, configure, real

from ud_research.corpus.bunsetsu import bunsetsu
from ud_research.corpus.reading import read_file
from ud_research.corpus.running_text import paragraphs, raw_text
from ud_research.corpus.sentence import Sentence
from ud_research.evaluation.metrics import evaluate
from ud_research.tables.plan import read_plan
from ud_research.training.run import train

pytestmark = pytest.mark.slow


@cache
def model(name):
    row = next(row for row in read_plan(ROOT / "experiments" / "languages").rows if row.name == name)
    config = configure([*row.overrides, "sweep=tables", "evaluate.splits=[]"])
    real(config.data.treebank)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(ROOT)
        patch.setenv("UD_DATA", str(DATA))
        return both_ways(train(config).folder.resolve())


def tree(document):
    return [[(word.upos, word.head, word.deprel) for word in sentence] for sentence in document]


def multiwords(document):
    return {token.form: [w.form for w in words] for s in document for token, words in s.tokens() if len(words) > 1}


def las(gold, system):
    return 100 * evaluate(gold, list(system))["LAS"].f1


def respelt(sentences, change):
    return [
        replace(
            s,
            words=[replace(word, form=change(word.form)) for word in s],
            multiwords=[replace(token, form=change(token.form)) for token in s.multiwords],
        )
        for s in sentences
    ]


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("lzh_mini", "子曰學而時習之不亦說乎有朋自遠方來不亦樂乎人不知而不愠不亦君子乎", {}),
        ("ja_mini", "全学年にわたって小学校の国語の教科書に大量の挿し絵が用いられている", {}),
        ("ja_luw_mini", "全学年にわたって小学校の国語の教科書に大量の挿し絵が用いられている", {}),
        ("en_mini", "It didn't take long to repair my car", {"didn't": ["did", "n't"]}),
        ("fr_mini", "Il ne peut pas prêter attention aux articles contractés", {"aux": ["à", "les"]}),
        ("de_mini", "Im Krankenzimmer sah er krank aus aber wollte gut aussehen", {"Im": ["In", "dem"]}),
        ("th_mini", "หลายหัวดีกว่าหัวเดียว", {}),
    ],
)
def test_the_example_sentences_of_yasuoka_2022(name, text, expected, tmp_path):
    document = model(name)(text)
    assert_valid(str(document), tmp_path)
    assert multiwords(document) == expected
    assert document.words[-1].upos != "PUNCT"
    assert document.words[-1].form == model(name)(text + ".").words[-2].form or name[:2] in ("lz", "ja", "th")
    assert len(document) == 1 or name == "lzh_mini"


def test_the_bunsetsu_of_the_example_sentence():
    (sentence,) = model("ja_mini")("全学年にわたって小学校の国語の教科書に大量の挿し絵が用いられている")
    assert [unit.text for unit in bunsetsu(sentence)][
        -6:
    ] == "小学校の 国語の 教科書に 大量の 挿し絵が 用いられている".split()


def test_punctuated_classical_chinese():
    document = model("lzh_mini")("春至，鳥鳴。客歸乎？")
    assert [sentence.text for sentence in document] == ["春至，", "鳥鳴。", "客歸乎？"]
    assert {(s.words[-1].upos, s.words[-1].deprel) for s in document} == {("PUNCT", "punct")}


@pytest.mark.parametrize("comma", "，,、；：﹐")
def test_each_kind_of_comma_parts_clauses_and_disturbs_no_word(comma):
    clauses = ["學而時習之", "不亦說乎"]
    marked = tree(model("lzh_mini")(comma.join(clauses) + "。"))
    assert [sentence[:-1] for sentence in marked] == tree(model("lzh_mini")("\n".join(clauses), input="sentences"))


def test_han_variants():
    parser = model("lzh_mini")
    pairs = {"学而时习之": "學而時習之", "学而時習之": "學而時習之", "爲衆説": "為眾說", "⼦⽈": "子曰"}
    for typed, standard in pairs.items():
        assert tree(parser(typed)) == tree(parser(standard))
        assert "".join(word.form for word in parser(typed).words) == typed
    assert [word.lemma for word in parser("余 予", input="tokens").words] == ["余", "予"]


def test_full_width_marks_end_japanese_sentences():
    assert [s.text for s in model("ja_mini")("駅はどこ？右です！ありがとう。")] == [
        "駅はどこ？",
        "右です！",
        "ありがとう。",
    ]
    text = "本稿では新しい手法を提案する。実験の結果を示す。"
    assert tree(model("ja_mini")(text.replace("。", "．"))) == tree(model("ja_mini")(text))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("fr_mini", "Il a dit : « Je viendrai demain+. » ‖Puis il est parti+."),
        ("fr_mini", 'Il a dit : "+Je viendrai demain+.+" ‖Puis il est parti+.'),
        ("fr_mini", "Voir https://www.exemple.org/agenda?mois=mai+. ‖Écrivez à claire.martin@exemple.fr+."),
        ("fr_mini", "Merci à @marie_dupont pour #Paris2024"),
        ("fr_mini", "--+Vous partez+?"),
        ("fr_mini", "-+Merci !"),
        ("fr_mini", "Le train est arrivé+.+‖Les voyageurs descendent+."),
        ("fr_mini", "Bravo+👍🏽"),
        ("fr_mini", "Il coûte 12,50+€"),
        ("fr_mini", "Le Dr. Martin cite l'+art. 5+, p. ex. dans son livre+."),
        ("fr_mini", "J. K. Rowling voit M. J.-P. Dupont+. ‖Il voit Tom+. ‖Marie dort+."),
        ("fr_mini", "1+. Lavez les légumes+.\n‖2+. Coupez les oignons+."),
        ("fr_mini", "Il faut :\n‖• un citron\n‖• un oignon"),
        ("fr_mini", "Viendra+-t-il demain ? ‖Donne+-moi le sel+."),
        ("fr_mini", "Je ne sais pas+… ‖Il viendra+."),
        ("fr_mini", "Elle habite à 東京\ndepuis deux ans+."),
        ("en_mini", "“+Stop+!+” ‖Prof. Brown turned+.+‖The sky was blue+. ‖See www.a.org/b+."),
        ("ja_mini", "「+待っ+て+！+」+‖彼女+は+https://example.com/a?b=1+を+見+た+。"),
    ],
)
def test_text_as_people_type_it(name, expected):
    """`+` parts words where no space does, and `‖` opens a sentence."""
    document = model(name)(expected.replace("+", "").replace("‖", ""))
    assert [[word.form for word in s] for s in document] == [s.replace("+", " ").split() for s in expected.split("‖")]
    assert all(word.upos == "PUNCT" for word in document.words if word.form == "•")


@pytest.mark.parametrize(
    ("name", "typed", "plain"),
    [
        ("fr_mini", "Les diﬃcultés ﬁnancières", "Les difficultés financières"),
        ("fr_mini", "Les nou-\nvelles du porte-\nparole", "Les nouvelles du porte-parole"),
        ("lzh_mini", "王⻝於⻄⻔，⻅⻢而悅。", "王食於西門，見馬而悅。"),
        ("lzh_mini", "敎之以靑", "教之以青"),
        ("lzh_mini", "春山多白雲\n秋水照明月\n客從遠方來", "春山多白雲 秋水照明月 客從遠方來"),
        ("th_mini", "เขาท\u0e4d\u0e32งานที่แม่น\u0e49\u0e4d\u0e32", "เขาทำงานที่แม่น้ำ"),
    ],
)
def test_other_spellings_have_the_plain_analysis(name, typed, plain):
    found, expected = model(name)(typed), model(name)(plain)
    assert tree(found) == tree(expected)
    assert name == "lzh_mini" or [word.lemma for word in found.words] == [word.lemma for word in expected.words]


def test_thai_wrapped_at_its_spaces_reads_as_unwrapped():
    text = paragraphs(read_file(real("UD_Thai-TUD/th_tud-ud-dev.conllu"))[:30])[0].text
    assert tree(model("th_mini")(textwrap.fill(text, 80, break_long_words=False))) == tree(model("th_mini")(text))


def test_apostrophes_and_capitals():
    parser, text = model("en_mini"), "The glassblower's kiln cooled."
    assert all(tree(parser(text)) == tree(parser(text.replace("'", mark))) for mark in "’ʼ´")
    for typed in (text, text.replace("'", "’"), text.upper()):
        token = typed.split()[1]
        assert multiwords(parser(typed)) == {token: [token[:-2], token[-2:]]}


def test_contractions_keep_case_and_offsets():
    document = model("de_mini")("Wir gehen zum Þórshöfn-Hafen.")
    assert [(w.form, w.start, w.end) for w in document.words[2:4]] == [("zu", 10, 13), ("dem", 10, 13)]
    assert document.words[4].lemma.startswith("Þórshöfn")
    assert multiwords(model("de_mini")("Zum Hafen gehen wir.")) == {"Zum": ["Zu", "dem"]}
    assert multiwords(model("de_mini")("Wir gehen ZUM Hafen.")) == {"ZUM": ["ZU", "DEM"]}
    assert multiwords(model("de_mini")("WIR GEHEN ZUM HAFEN.")) == {"ZUM": ["ZU", "DEM"]}
    assert multiwords(model("fr_mini")("Il parle du port.")) == {"du": ["de", "le"]}


def test_simplified_and_punctuated_editions_score_like_the_treebank():
    parser, gold = model("lzh_mini"), read_file(real("UD_Classical_Chinese-Kyoto/lzh_kyoto-ud-test.conllu"))
    simplified = respelt(gold, opencc.OpenCC("t2s").convert)
    unmarked = []
    for sentence in parser("\n\n".join("。".join(paragraph.texts) + "。" for paragraph in paragraphs(gold))):
        unmarked.append(Sentence(sentence.words[:-1]) if sentence.words[-1].form == "。" else sentence)
    scores = {
        "raw": las(gold, parser(raw_text(gold))),
        "simplified": las(simplified, parser(raw_text(simplified))),
        "sentences": las(gold, parser("\n".join(sentence.text for sentence in gold), input="sentences")),
        "punctuated": las(gold, unmarked),
    }
    print(scores)
    assert scores["raw"] - scores["simplified"] < 1.5
    assert scores["sentences"] - scores["punctuated"] < 1


def test_curly_quotes_and_hard_wrapping_score_like_the_treebank():
    parser, gold = model("en_mini"), read_file(real("UD_English-EWT/en_ewt-ud-test.conllu"))
    curly = respelt(gold, lambda form: form.replace("'", "’").replace('"', "”"))
    wrapped = "\n\n".join(textwrap.fill(p.text, 80, break_long_words=False) for p in paragraphs(gold))
    scores = las(gold, parser(raw_text(gold))), las(curly, parser(raw_text(curly))), las(gold, parser(wrapped))
    print(scores)
    assert max(scores) - min(scores) < 0.3
