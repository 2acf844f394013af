import io
import sys

import pytest
from helpers import assert_valid, conllu, read, real, train

from ud_research.cli.main import main
from ud_research.corpus.cleaning import Cleaner
from ud_research.corpus.reading import read_file, read_lines

NOISY = conllu("""
    # sent_id = own-1
    # text = Hes fixing the key board everyday and she teh mouse.
    1-2  Hes     _        _      _    _                      _  _         _                 _
    1    He      he       PRON   PRP  _                      3  nsubj     3:nsubj           _
    2    s       be       AUX    VBZ  Typo=Yes               3  aux       3:aux             CorrectForm='s
    3    fixing  fix      VERB   VBG  _                      0  root      0:root            _
    4    the     the      DET    DT   _                      5  det       5:det             _
    5    key     keyboard NOUN   GW   Number=Sing|Typo=Yes   3  obj       3:obj             _
    6    board   _        X      NN   _                      5  goeswith  5:goeswith        _
    7    every   every    DET    DT   _                      8  det       8:det   CorrectSpaceAfter=Yes|SpaceAfter=No
    8    day     day      NOUN   NN   _                      3  obl       3:obl             _
    9    and     and      CCONJ  CC   _                      10 cc        10.1:cc           _
    10   she     she      PRON   PRP  _                      3  conj      10.1:nsubj        CxnElt=12:Gap.Left
    10.1 fixing  fix      VERB   VBG  _                      _  _         3:conj            CopyOf=3
    11   teh     the      DET    DT   Typo=Yes               12 det       12:det            CorrectForm=the
    12   mouse   mouse    NOUN   NN   _                      10 orphan    10.1:obj          SpaceAfter=No
    13   .       .        PUNCT  .    _                      3  punct     3:punct           _
""")
CLEAN = conllu("""
    # sent_id = own-1
    # text = He's fixing the keyboard every day and she the mouse.
    1-2  He's     _        _      _    _            _  _       _          _
    1    He       he       PRON   PRP  _            3  nsubj   3:nsubj    _
    2    's       be       AUX    VBZ  _            3  aux     3:aux      _
    3    fixing   fix      VERB   VBG  _            0  root    0:root     _
    4    the      the      DET    DT   _            5  det     5:det      _
    5    keyboard keyboard NOUN   NN   Number=Sing  3  obj     3:obj      _
    6    every    every    DET    DT   _            7  det     7:det      _
    7    day      day      NOUN   NN   _            3  obl     3:obl      _
    8    and      and      CCONJ  CC   _            9  cc      9.1:cc     _
    9    she      she      PRON   PRP  _            3  conj    9.1:nsubj  CxnElt=11:Gap.Left
    9.1  fixing   fix      VERB   VBG  _            _  _       3:conj     CopyOf=3
    10   the      the      DET    DT   _            11 det     11:det     _
    11   mouse    mouse    NOUN   NN   _            9  orphan  9.1:obj    SpaceAfter=No
    12   .        .        PUNCT  .    _            3  punct   3:punct    _
""")


def cleaned(text):
    cleaner = Cleaner()
    return "".join(str(cleaner(sentence)) for sentence in read_lines(text.split("\n"))), cleaner.counts


def test_all_three_kinds_in_one_sentence(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(NOISY.encode())))
    main(["clean"])
    output, counts = capsys.readouterr()
    assert output == CLEAN
    assert [line.split()[:2] for line in counts.splitlines()] == [
        ["2", "CorrectForm:"],
        ["1", "CorrectSpaceAfter=Yes:"],
        ["1", "goeswith:"],
    ]
    assert_valid(output, tmp_path)
    assert cleaned(output) == (CLEAN, {})


def test_the_head_s_correct_form_is_the_whole_word_and_a_split_may_end_in_a_multiword_token():
    output, _ = cleaned(
        conllu("""
        # text = sum one's
        1   sum   someone PRON GW  Typo=Yes 0 root     _ CorrectForm=someone
        2-3 one's _       _    _   _        _ _        _ SpaceAfter=No
        2   one   _       X    NN  _        1 goeswith _ _
        3   's    's      PART POS _        1 case     _ _
        """)
    )
    assert output == conllu("""
        # text = someone's
        1-2 someone's _       _    _   _ _ _    _ SpaceAfter=No
        1   someone   someone PRON NN  _ 0 root _ _
        2   's        's      PART POS _ 1 case _ _
    """)


@pytest.mark.parametrize(
    ("rows", "outcome"),
    [
        ("1 a a X GW _ 0 root _ CorrectForm=abc\n2 b _ X _ _ 1 goeswith _ _\n3 c _ X _ _ 1 goeswith _ _", "three"),
        ("1 a a X GW _ 0 root _ _\n2 @b.org _ X ADD _ 1 goeswith _ _", "ADD"),
        ("1 a a X _ _ 0 root _ CorrectForm=_", "no word"),
    ],
)
def test_what_is_left_is_counted(rows, outcome):
    output, counts = cleaned(conllu(rows))
    assert output == conllu(rows)
    assert any("left" in name and outcome in name for name in counts)


def test_ewt_stays_valid_and_every_mark_is_accounted_for(tmp_path):
    cleaner, sentences = Cleaner(), read_file(real("UD_English-EWT/en_ewt-ud-train.conllu"))
    changed = "".join(str(new) for old in sentences if (new := cleaner(old)) is not old)
    by_kind = {kind: sum(n for name, n in cleaner.counts.items() if kind in name) for kind in ("Form", "SpaceAfter")}
    assert by_kind == {"Form": 928, "SpaceAfter": 83}
    assert cleaner.counts["goeswith: two words merged"] + cleaner.counts["goeswith: left, an address (XPOS ADD)"] == 85
    assert_valid(changed, tmp_path)
    assert cleaned(changed)[0] == changed


def test_a_run_cleans_the_splits_that_it_is_told_to(tmp_path):
    for number, split in enumerate(("train", "dev", "test")):
        (tmp_path / f"{split}.conllu").write_text(NOISY * (number + 1))
    data = read(
        train(tmp_path, "data.clean=[train,dev]", "data.allow_overlap=true", "stages=[tokenizer]").folder / "run.json"
    )["data"]
    assert [data[split][0]["words"] for split in ("train", "dev", "test")] == [12, 24, 39]


def test_the_input_is_never_overwritten(tmp_path):
    (tmp_path / "a.conllu").write_text(NOISY)
    with pytest.raises(SystemExit, match="both input and output"):
        main(["clean", "a.conllu", "-o", "./a.conllu"])
    assert (tmp_path / "a.conllu").read_text() == NOISY
