import random
import re

import pytest
import toy
from helpers import real

from ud_research.corpus.labels import forbidden_labels
from ud_research.corpus.reading import read_file, read_lines
from ud_research.corpus.running_text import paragraphs, raw_text
from ud_research.corpus.sentence import Sentence, Word
from ud_research.errors import InputError
from ud_research.evaluation.metrics import evaluate

AWKWARD = """\
# free comment
# e =
# note = a
# note = b
# text = \u3000du  #
0.1\t_\t_\t_\t_\t_\t_\t_\t1:dep\t_
1-2\tdu\t_\t_\t_\tTypo=Yes\t_\t_\t_\tA=1|A=2|Y=
1\tde\tde\tADP\t_\t_\t3\tcase\t_\t_
1.1\tx\t_\t_\t_\t_\t_\t_\t1:dep\t_
2\tle\tle\tDET\t_\t_\t3\tdet\t_\t_
3\t#\u2028a  b\t_\tSYM\t_\t_\t0\troot\t_\tSpacesAfter=\u3000
3.1\ty\t_\t_\t_\t_\t_\t_\t1:dep\t_
3.2\tz\t_\t_\t_\t_\t_\t_\t1:dep\t_

"""


def row(number, head, form="a"):
    return f"{number}\t{form}\t_\t_\t_\t_\t{head}\t{'_' if head == '_' else 'dep'}\t_\t_\n"


def parse(text):
    return list(read_lines(text.split("\n"), "f"))


def test_nothing_is_lost():
    assert toy.conllu(parse(AWKWARD)) == AWKWARD


def test_an_empty_node_inside_a_multiword_token_is_scored_normally():
    assert evaluate(parse(AWKWARD), parse(AWKWARD))["LAS"].summary()["correct"] == 3


def test_real_files_come_back_byte_for_byte():
    paths = [path for path in real(".").rglob("*.conllu") if "invalid-level1" not in path.parts]
    if not paths:
        pytest.skip("no treebank in UD_DATA")
    for path in paths:
        assert toy.conllu(read_file(path)).encode() == path.read_bytes(), path


def test_invalid_files_are_read_whole_or_refused_with_their_line():
    for path in real("formats/ud-tools/invalid-level1").glob("*.conllu"):
        try:
            written = toy.conllu(read_file(path))
        except InputError as error:
            assert re.match(rf"{re.escape(str(path))}:\d+: \w", str(error))
        else:
            assert written.split() == path.read_text(encoding="utf-8").split(), path


@pytest.mark.parametrize(
    "change",
    [
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.rstrip(),
        lambda text: text.replace("_\n", "_ \n"),
        lambda text: "".join(line + "\t" * (9 - line.count("\t")) + "\n" for line in text.splitlines()),
        lambda text: text.replace("Number=", "Number= ").replace("\tDET\t", "\tDET \t"),
        lambda text: "\n" + text.replace("\n\n", "\n\n \n\n"),
    ],
)
def test_files_as_people_save_them(change, tmp_path):
    clean = toy.sentences(5)
    (tmp_path / "a.conllu").write_bytes(change(toy.conllu(clean)).encode())
    assert read_file(tmp_path / "a.conllu") == clean


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (row(1, 0) + "2\tb\t_\n", "f:2: expected 10 tab-separated columns, found 3"),
        (row(1, 0).replace("\t", "  "), "f:1: .*split by spaces"),
        ("# c\n" + row(1, 0) + row(2, 7), "f:3: HEAD 7 is out of range"),
        (row(1, 0) + "\n" + row(1, 0) + row(2, 3) + row(3, 2), "f:4: .*cycle"),
        (row(1, 0) + row(3, 1), "f:2: ID 3 is out of order"),
        (row(1, 0) + row(2, 0), "f:2: a second root"),
        (row(1, "x"), "f:1: .*head"),
        (row(1, 0, form=""), "f:1: a column is empty"),
        (row("1-2", "_") + row(1, 0), "f:2: .*ends inside the multiword token"),
        (row(1, 0) + "# sent_id = 2\n" + row(1, 0), "f:2: .*blank line missing"),
    ],
)
def test_faults_name_file_line_and_cause(text, message):
    with pytest.raises(InputError, match=message):
        parse(text)


def test_the_order_of_features_makes_no_difference():
    (sentence,) = parse("1\ta\t_\t_\t_\tPronType=Rel,Int | Case=Nom\t0\troot\t_\t_\n")
    assert sentence.words[0].feats == "Case=Nom|PronType=Int,Rel"


def test_global_columns_are_obeyed():
    header = "# global.columns = ID FORM FEATS UPOS HEAD DEPREL PARSEME:MWE\n"
    (sentence,) = parse(header + "1\ta\tCase=Nom\tX\t0\troot\t1:VID\n2\tb\t_\tX\t1\tdep\t*\n")
    assert str(sentence) == "1\ta\t_\tX\t_\tCase=Nom\t0\troot\t_\tPARSEME:MWE=1:VID\n2\tb\t_\tX\t_\t_\t1\tdep\t_\t_\n\n"
    with pytest.raises(InputError, match=r"f:2: global\.columns names 7 columns, and this row has 10"):
        parse(header + row(1, 0))
    with pytest.raises(InputError, match=r"f:1: .*found 11 .*global\.columns"):
        parse(row(1, 0).replace("\n", "\t*\n"))


def test_labels_that_ud_forbids_are_reported_once_with_their_line():
    assert not forbidden_labels(parse(toy.conllu(toy.sentences(5))))
    warnings = forbidden_labels(parse(toy.conllu(toy.sentences(5)).replace("NOUN", "noun").replace("root", "ROOT")))
    assert [re.findall(r"\w+ \(f:\d+\)", message) for message in warnings] == [["noun (f:5)"], ["ROOT (f:6)"]]


def test_damaged_files_give_sentences_or_a_clear_error():
    rng = random.Random(0)
    outcomes = set()
    for _ in range(3000):
        text = list(AWKWARD + toy.conllu(toy.sentences(2)))
        for _ in range(rng.randint(1, 3)):
            at = rng.randrange(len(text))
            text[at : at + rng.choice([0, 1, 1, 30])] = rng.choice(["", "\t", "\n", "-", ".", "0", "7", "_", "#", " "])
        try:
            sentences = parse("".join(text))
        except InputError:
            outcomes.add("refused")
        else:
            outcomes.add("read")
            assert parse(toy.conllu(sentences)) == sentences
            assert evaluate(sentences, sentences)["Words"].f1 == 1
    assert outcomes == {"read", "refused"}


def test_raw_text_equals_the_published_text():
    paths = [path for path in real(".").glob("UD_*/*.conllu") if path.with_suffix(".txt").exists()]
    if not paths:
        pytest.skip("no raw text in UD_DATA")
    for path in paths:
        # The published texts also drop the space at CorrectSpaceAfter=No, which UD_French-GSD has twice.
        lines = path.read_text(encoding="utf-8").replace("CorrectSpaceAfter=No", "SpaceAfter=No").split("\n")
        assert raw_text(list(read_lines(lines))) == path.with_suffix(".txt").read_text(encoding="utf-8"), path


def test_raw_text_gives_no_sentence_boundary_away():
    def sentences(*forms, comments=()):
        return [Sentence([Word(1, form)], comments=list(comments)) for form in forms]

    assert raw_text(sentences("子曰", "學而")) == "子曰學而\n"
    assert raw_text(sentences("はい。", "見出し", "です。")) == "はい。見出し です。\n"
    assert len(paragraphs(sentences(*"ab", comments=["# newpar"]))) == 2
    assert len(paragraphs(sentences(*"abcdefghijkl", comments=["# newdoc id = 1"]))) == 1
