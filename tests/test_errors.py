"""Subsets, other ways to score, and error analysis."""

import csv
import json
import random
from dataclasses import replace
from pathlib import Path

import pytest
import toy
from helpers import conllu, read

import ud_research
from ud_research.cli.main import main
from ud_research.corpus.selection import matches
from ud_research.corpus.splits import read_splits
from ud_research.corpus.treebanks import DataOptions
from ud_research.evaluation.errors.mistakes import count_mistakes
from ud_research.evaluation.metrics import evaluate
from ud_research.evaluation.significance import interval

GOLD = conllu("""
    # newdoc id = letters
    # sent_id = mail-1
    # genre = mail
    1 Give give VERB _ _ 0 root _ _
    2 her  she  PRON _ _ 1 iobj _ _
    3 the  the  DET  _ _ 4 det  _ _
    4 pen  pen  NOUN _ _ 1 obj  _ _
""") + conllu("""
    # sent_id = mail-2
    1 Now  now  ADV  _ _ 0 root _ _
""")
NEWS = conllu("# newdoc\n# sent_id = news-1\n1 Rain rain NOUN _ _ 0 root _ _")
SYSTEM = GOLD.replace("iobj", "obl:to").replace("4\tdet", "2\tdet").replace("ADV", "INTJ")


@pytest.fixture
def files():
    Path("gold.conllu").write_text(GOLD + NEWS)
    Path("system.conllu").write_text(SYSTEM + NEWS)


def las(capsys, *arguments):
    main(["score", "gold.conllu", *arguments, "--json"])
    found = json.loads(capsys.readouterr().out)["LAS"]
    return found["correct"], found["gold"], found["system"]


def test_subsets_and_label_maps(files, capsys):
    assert las(capsys, "system.conllu") == (4, 6, 6)
    assert las(capsys, "system.conllu", "--select", "mail*") == (3, 5, 5)
    assert las(capsys, "system.conllu", "--relabel", "iobj=obl") == (5, 6, 6)
    assert matches(list(ud_research.read("gold.conllu")), "genre=mail") == [True, True, False]
    with pytest.raises(SystemExit, match=r"matches blog\*\. The first is mail-1"):
        las(capsys, "system.conllu", "--select", "blog*")


def test_one_file_can_be_parted_into_training_and_test_data_that_do_not_overlap(files):
    splits = read_splits(DataOptions(train=["gold.conllu@mail*"], dev=["gold.conllu@sent_id=news*"]))
    assert [len(splits[name].sentences) for name in ("train", "dev")] == [2, 1]
    with pytest.raises(ud_research.InputError, match="both training and evaluation"):
        read_splits(DataOptions(train=["gold.conllu@mail*"], dev=["gold.conllu@*-1"]))


def test_a_sentence_whose_text_differs_is_only_itself_wrong(files, capsys):
    Path("other.conllu").write_text(SYSTEM.replace("Now\t", "No\t") + NEWS)
    Path("short.conllu").write_text(NEWS)
    with pytest.raises(SystemExit, match="texts differ"):
        las(capsys, "other.conllu")
    assert las(capsys, "other.conllu", "--by-sentence") == (3, 6, 6)
    assert las(capsys, "short.conllu", "--by-sentence") == (1, 6, 1)
    assert las(capsys, "system.conllu", "--by-sentence") == las(capsys, "system.conllu")


def test_ideographic_spaces_can_be_ignored(files, capsys):
    spaced = "1\t\u3000\t_\tSYM\t_\t_\t0\troot\t_\t_\n2\tRain\train\tNOUN\t_\t_\t1\tdep\t_\t_\n\n"
    Path("spaced.conllu").write_text(GOLD + spaced.split("\n")[0] + "\n\n" + spaced, encoding="utf-8")
    with pytest.raises(SystemExit, match="--ignore-spaces"):
        las(capsys, "spaced.conllu")
    assert las(capsys, "spaced.conllu", "--ignore-spaces") == (6, 6, 6)


def test_the_errors_command_writes_tables_and_plots(files):
    Path("=x.conllu").write_text(GOLD + NEWS)
    main(["errors", "gold.conllu", "system.conllu", "=x.conllu", "-o", "out"])

    def rows(name):
        return [tuple(row) for row in csv.reader(Path(f"out/{name}.csv").read_text().splitlines())]

    assert ("system", "1", "2", "1", "2", "0.5000", "1.0000") in rows("distance")
    assert ("system", "iobj", "1", "0", "1", "0.0000", "1.0000") in rows("relation")
    assert ("system", "obl", "0", "1", "0.0000", "0.1667") in rows("frequency")
    assert rows("upos_confusion")[1] == ("system", "ADV", "INTJ", "1")
    assert rows("relation_confusion")[-1][0] == "'=x"
    assert len([path for path in Path("out").glob("*.png") if path.read_bytes().startswith(b"\x89PNG")]) == 5


@pytest.mark.parametrize("seed", range(5))
def test_error_counts_agree_with_the_metrics(run, seed):
    gold, rng = toy.sentences(20, seed), random.Random(seed)
    system = ud_research.load(run)(" ".join(sentence.text for sentence in gold).replace(" ci", "ci")).sentences
    gold = [replace(s, words=[replace(w, deprel="x") if rng.random() < 0.2 else w for w in s]) for s in gold]
    for word in (word for s in system for word in s if word.head and rng.random() < 0.2):
        word.head = 3 if word.id != 3 else word.head
    scores = evaluate(gold, system)
    words, heads, labelled = map(sum, zip(*count_mistakes(gold, system)["distance"].values(), strict=True))
    assert [words - heads, words - labelled] == [scores[metric].summary()["correct"] for metric in ("UAS", "LAS")]


def test_a_label_that_only_the_system_uses_is_plotted(files):
    comparison = ud_research.compare(
        ud_research.read("gold.conllu"), {"a": ud_research.read("system.conllu")}, select="*l-1"
    )
    assert comparison.scores()["a"]["LAS"] == 50
    assert {row["relation"]: row["predicted"] for row in comparison.table("frequency")}["root"] == 1
    for name in ("frequency", "relation_confusion"):
        assert any("obl" in label.get_text() for label in comparison.plot(name).axes[0].get_xticklabels())


def test_gold_words_without_a_head_are_no_test_of_trees():
    system, gold = toy.sentences(4), toy.sentences(4)
    for word in gold[0]:
        word.head, word.deprel = None, "_"
    assert [evaluate(gold, system)[metric].f1 for metric in ("UAS", "LAS", "MLAS")] == [1, 1, 1]


def test_three_sentences_that_agree_still_have_a_wide_interval():
    low, high = interval(evaluate(*[toy.sentences(3)] * 2)["LAS"].counts[None], 200)
    assert low < 0.9 and high == pytest.approx(1)


def test_one_model_on_several_test_sets(run, treebank, capsys):
    sets = f"sets=[{treebank},{treebank}:dev,{treebank}:dev@sent_id=1*]"
    main(["evaluate", f"model={run}", sets, "conditions=[gold]", "relabel=[det=case]", "output_dir=out"])
    assert len(capsys.readouterr().out.splitlines()) == 4
    sizes = [own["gold"]["Sentences"]["gold"] for own in read("out/metrics.json").values()]
    assert sizes == [8, 12, 4]
    assert len(list(Path("out/predictions").glob("*.conllu"))) == 3
