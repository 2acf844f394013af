import unicodedata

import numpy as np
import pytest
import toy
from helpers import featurizer_for, learn_tokenizer, real
from transformers import AutoTokenizer

from ud_research.corpus.reading import read_file
from ud_research.corpus.running_text import paragraphs, raw_text
from ud_research.evaluation.metrics import evaluate
from ud_research.inference.boundaries import KINDS, gap_labels
from ud_research.inference.parser import Parser
from ud_research.inputs.words import given_words
from ud_research.tokenization.learning import choose_kind
from ud_research.tokenization.mecab import mecab_settings
from ud_research.tokenization.normalization import Normalizer
from ud_research.tokenization.pieces import PieceTokenizer
from ud_research.tokenization.variants import variant_map
from ud_research.training.data.piece_report import piece_report

KINDS_OF_TOKENIZER = ["char", "byte", "wordpiece", "unigram", "mecab"]
PAIRS = [("ガラス", "カラス"), ("má", "mà"), ("ป่า", "ป้า"), ("schön", "schon"), ("Le", "le")]
LINES = [s.text for s in toy.sentences(40)] + [" ".join(pair) for pair in PAIRS] + ["小学校の国語の教科書 [MASK]"] * 3


def words_f1_from_gold_labels(featurizer, gold):
    """Words F1 when the pipeline is handed the training labels in place of the network's scores."""
    found = []
    for paragraph in paragraphs(gold):
        for first in range(0, len(paragraph.texts), 40):
            part = type(paragraph)(paragraph.sentences[first : first + 40], paragraph.texts[first : first + 40])
            normalized = featurizer.normalize([part.text])
            kinds, rules = gap_labels(normalized, given_words(normalized, [part]), featurizer.vocabulary)
            one_hot = np.eye(KINDS + 1 + len(featurizer.vocabulary.expansions), dtype=np.float32)
            scores = one_hot[kinds] + one_hot[KINDS + np.maximum(rules, 0)]

            def oracle(name, *inputs, scores=scores):
                if name == "gaps":
                    assert all(0 <= x.min() <= x.max() < len(inputs[0]) for x in inputs[1:3])
                    return scores
                return np.ones((*inputs[0].shape[: 2 if name in ("encoder", "words") else 1], 1), np.float32)

            found += Parser(featurizer, [featurizer.tasks["words"]], oracle)(part.text)
    return evaluate(gold, found)["Words"].f1


@pytest.mark.parametrize("kind", KINDS_OF_TOKENIZER)
def test_each_tokenizer(kind, tmp_path):
    folder, again = (learn_tokenizer(tmp_path / name, LINES, kind) for name in "ab")
    assert (folder / "tokenizer.json").read_bytes() == (again / "tokenizer.json").read_bytes()
    ours, theirs = PieceTokenizer(folder), AutoTokenizer.from_pretrained(folder)
    for text in (LINES[0], "小学校の教科書", "mà ガラス"):
        assert theirs(text)["input_ids"] == [*ours.prefix, *ours.ids([text])[0], *ours.suffix]
    for pair in PAIRS:
        first, second = ours.ids(pair)
        assert first != second
        assert ours.unknown not in first + second
    assert ours.mask not in ours(Normalizer({})(["a [MASK] b"])).ids
    gold = toy.sentences(30)
    assert words_f1_from_gold_labels(featurizer_for(gold, folder), gold) == 1


def test_unigram_pieces_keep_to_their_length(tmp_path):
    tokenizer = AutoTokenizer.from_pretrained(learn_tokenizer(tmp_path, LINES, "unigram", max_piece_length=3))
    assert max(len(piece) for piece in tokenizer.get_vocab() if piece not in tokenizer.all_special_tokens) == 3


def test_mecab_pieces_point_at_their_characters(tmp_path):
    import unidic_lite

    assert unidic_lite.DICDIR in mecab_settings(unidic_lite.DICDIR)["mecab_option"]
    folder = learn_tokenizer(tmp_path, LINES, "mecab", vocab_size=500, dictionary=unidic_lite.DICDIR)
    normalized = Normalizer({})([" 国語の 教科書", "小学校"])
    pieces = PieceTokenizer(folder)(normalized)
    names = AutoTokenizer.from_pretrained(folder).convert_ids_to_tokens(
        pieces.ids[pieces.last[normalized.visible]].tolist()
    )
    assert names == ["国語", "国語", "の", "教科", "教科", "書", "小", "学校", "学校"]


def test_the_report_counts_boundaries_inside_pieces(french):
    parci = next(s for s in toy.sentences(9) if "parci" in s.text)
    report = piece_report(french, paragraphs([parci]))
    assert report["unknown_rate"] == 0
    assert report["pieces_per_word"] == len(french.tokenizer.ids([parci.text])[0]) / 6
    assert report["boundaries_inside_pieces"] == 1 / 6


def test_the_tokenizer_follows_from_the_script():
    assert choose_kind("le chat dort", 3) == "wordpiece"
    assert choose_kind("学校に行く", 3) == "char"
    assert choose_kind("หลายหัวดีกว่า", 4) == "unigram"


def test_variants_are_read_as_the_treebank_writes_them():
    def read(text, treebank):
        return Normalizer(variant_map(treebank))([text]).passages()[0]

    assert read("学而时习之 爲衆説 为众说", "學而時習之為眾說") == "學而時習之 為眾說 為眾說"
    assert read("余予", "餘豫") == "余予"
    assert read("為爲髮", "為為爲發") == "為爲髮"
    assert read("國學？it’s", "国学?") == "国学?it's"
    assert read("«a»—b–c", '"a"-b–c') == '"a"-b–c'
    assert read("itʼs it´s", "it's") == "it's it's"
    assert read("⼈⽈﹁ｱ", "人曰「ア") == "人曰「ア"
    assert read("値は3．5だ．", "値は3.5だ。。") == "値は3.5だ。"


def test_the_view_ignores_how_accents_and_lines_are_stored():
    normalized = Normalizer({})([unicodedata.normalize("NFD", "été\r\n là 한글"), "君" * 20 + "\n子 葛\U000e0100"])
    assert normalized.passages() == ["été là 한글", "君" * 20 + "子 葛"]


DEV_SETS = [
    "UD_Classical_Chinese-Kyoto/lzh_kyoto",
    "UD_English-EWT/en_ewt",
    "UD_French-Sequoia/fr_sequoia",
    "UD_German-GSD/de_gsd",
    "UD_Japanese-GSD/ja_gsd",
    "UD_Japanese-GSDLUW/ja_gsdluw",
    "UD_Thai-TUD/th_tud",
]


@pytest.mark.slow
@pytest.mark.parametrize("name", DEV_SETS)
def test_no_tokenizer_sets_a_ceiling_on_words(name, tmp_path):
    from ud_research.tokenization.borrowing import fetch_tokenizer

    dev = read_file(real(f"{name}-ud-dev.conllu"))
    train = read_file(real("UD_German-PUD/de_pud-ud-test.conllu" if "German" in name else f"{name}-ud-train.conllu"))
    lines = [s.text for s in train[:2000]]
    folders = {kind: learn_tokenizer(tmp_path / kind, lines, kind, vocab_size=2000) for kind in KINDS_OF_TOKENIZER}
    for number, hub in enumerate(["FacebookAI/xlm-roberta-base", "google-bert/bert-base-multilingual-cased"]):
        fetch_tokenizer(hub, None, folders.setdefault(hub, tmp_path / str(number)))
    featurizer = featurizer_for(train, folders["char"], variant_map(raw_text(train)))
    featurizer.settings.piece_window = 512
    for kind, folder in folders.items():
        featurizer.tokenizer = PieceTokenizer(folder)
        f1 = 100 * words_f1_from_gold_labels(featurizer, dev)
        print(f"{name} {kind}: {f1:.2f}")
        assert f1 >= 99.8
