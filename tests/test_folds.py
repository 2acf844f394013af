"""Cross-validation and training samples."""

from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pytest
import toy
import yaml
from helpers import configure, read, real, tiny, train

from ud_research.corpus.sentence import Sentence, Word
from ud_research.corpus.splits import read_splits
from ud_research.corpus.treebanks import DataOptions
from ud_research.errors import InputError
from ud_research.training.run import read_inputs
from ud_research.training.run_folder import job_folder

FOLD = "data.folds=3", "data.fold=1"


def distinct(path, count, first=0x4E00):
    """Each sentence has a character of its own."""
    words = [[Word(i + 1, chr(first + n), head=i, deprel="dep") for i in range(1 + n % 5)] for n in range(count)]
    Path(path).parent.mkdir(exist_ok=True)
    return toy.write(path, list(map(Sentence, words)))


def texts(split):
    return [sentence.text for sentence in split.sentences]


def origins(split):
    return [sentence.origin for sentence in split.sentences]


@pytest.mark.parametrize(("count", "folds"), [(4, 2), (23, 5), (30, 30), (1000, 10)])
def test_each_sentence_of_a_test_only_treebank_is_tested_once_and_is_dev_once_at_most(count, folds):
    distinct("pud/x-ud-test.conllu", count)
    every = [read_splits(DataOptions("pud", folds=folds, fold=fold)) for fold in range(folds)]
    for splits in every:
        own = [text for split in splits.values() for text in texts(split)]
        assert len(own) == len(set(own)) == count and all(split.files for split in splits.values())
        assert len(splits["test"].sentences) in (count // folds, count // folds + 1)
    tested, validated = ([text for splits in every for text in texts(splits[name])] for name in ("test", "dev"))
    assert len(tested) == len(set(tested)) == count and len(validated) == len(set(validated))


def test_all_splits_are_pooled_and_no_repeat_crosses_over(treebank):
    every = [read_splits(DataOptions(str(treebank), folds=4, fold=fold)) for fold in range(4)]
    assert len({origin for splits in every for origin in origins(splits["test"])}) == 80
    assert any(sum(len(split.sentences) for split in splits.values()) < 80 for splits in every)
    for splits in every:
        assert len(splits["test"].files) == 3
        assert not {*texts(splits["train"])} & {*texts(splits["dev"])}
        assert not {*texts(splits["train"]), *texts(splits["dev"])} & {*texts(splits["test"])}
    official_test_kept_out = read_splits(DataOptions(str(treebank), test=[], folds=4, fold=0))
    assert not any("test" in record["file"] for split in official_test_kept_out.values() for record in split.records)


@pytest.mark.parametrize("name", ["UD_German-PUD", "UD_Marathi-UFAL"])
def test_a_real_treebank_is_cut_evenly(name):
    splits = read_splits(DataOptions(str(real(name)), folds=10, fold=9))
    sizes = [len(split.sentences) for split in splits.values()]
    assert [size / sum(sizes) for size in sizes] == pytest.approx([0.81, 0.09, 0.1], abs=0.02)


def test_cleaning_goes_by_a_sentence_s_part_in_the_fold():
    toy.write("a.conllu", [Sentence([Word(1, f"teh{n}", misc=f"CorrectForm=the{n}")]) for n in range(20)])
    splits = read_splits(DataOptions("a.conllu", clean=["train"], folds=2, fold=0))
    assert [{text[:3] for text in texts(split)} for split in splits.values()] == [{"the"}, {"the"}, {"teh"}]


@pytest.mark.parametrize("fold", [{}, {"folds": 5, "fold": 2}])
def test_samples_are_nested_and_leave_dev_and_test_alone(fold):
    options = DataOptions([distinct("a.conllu", 100), distinct("b.conllu", 30, 0x5E00)], **fold)
    whole = read_splits(options)
    samples = [read_splits(replace(options, train_sentences=size)) for size in (1, 10, 50)]
    assert [len(splits["train"].sentences) for splits in samples] == [1, 10, 50]
    for small, large in pairwise([*samples, whole]):
        assert {*texts(small["train"])} < {*texts(large["train"])}
        assert (small["dev"], small["test"]) == (large["dev"], large["test"])
    words = sum(record["words"] for record in samples[1]["train"].records)
    assert texts(read_splits(replace(options, train_words=words))["train"]) == texts(samples[1]["train"])
    assert len(read_splits(replace(options, train_words=words + 1))["train"].sentences) == 11


def test_the_choice_follows_the_data_s_seed_and_counts_in_a_job_s_identity():
    distinct("a.conllu", 60)
    others = ["seed=1"], ["data.seed=1"], ["data.fold=2"], ["data.folds=4"], ["data.train_sentences=21"]
    configs = [configure(tiny("a.conllu", *FOLD, "data.train_sentences=20", *own)) for own in ([], *others)]
    chosen, *_, records = zip(*map(read_inputs, configs), strict=True)
    assert [texts(splits["train"]) == texts(chosen[0]["train"]) for splits in chosen[1:]] == [True] + [False] * 4
    assert [record == records[0] for record in records[1:]] == [True] + [False] * 4
    assert len({job_folder(config, Path()) for config in configs}) == 6


def test_a_published_choice_stays_as_it_is():
    splits = read_splits(DataOptions(distinct("a.conllu", 12), folds=4, fold=0, train_sentences=3))
    assert [[ord(text[0]) - 0x4E00 for text in texts(split)] for split in splits.values()] == [
        [1, 8, 9],
        [3],
        [5, 6, 7],
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"folds": 3}, r"needs a data\.fold from 0 to 2"),
        ({"folds": 3, "fold": 3}, r"needs a data\.fold from 0 to 2"),
        ({"fold": 0}, r"needs data\.folds"),
        ({"folds": 1, "fold": 0}, r"data\.folds must be at least 2"),
        ({"folds": 11, "fold": 0}, "too few"),
        ({"train_sentences": 10}, "has only 9 sentences"),
        ({"train_sentences": 0}, "above 0"),
        ({"train_sentences": 2, "train_words": 2}, "not both"),
    ],
)
def test_an_impossible_choice_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        read_splits(DataOptions(distinct("a.conllu", 10), **options))


def test_a_run_learns_no_text_of_its_fold_and_is_scored_on_it_again(command):
    source = distinct("pud/x-ud-test.conllu", 30)
    Path("corpus.txt").write_text("".join(f"{text}\n" for text in texts(read_splits(DataOptions(source))["train"])))
    options = (
        *FOLD,
        "data.train_sentences=12",
        "tokenizer=char",
        "tokenizer.min_count=1",
        "tokenizer.han_variants=false",
    )
    train("pud", *options, "pretrain.corpora=[corpus.txt]", "run_dir=a")
    splits = read_splits(DataOptions(**yaml.safe_load(Path("a/config.yaml").read_text())["data"]))
    assert (
        read("a/run.json")["data"]["test"] == splits["test"].records
        and "fold 1 of 3" in Path("a/README.md").read_text()
    )
    learnt = str(read("a/model/tokenizer/tokenizer.json")) + str(read("a/model/vocabulary.json"))
    assert [{text[0] in learnt for text in texts(split)} for split in splits.values()] == [{True}, {False}, {False}]

    command("evaluate", "model=a", "splits=[dev,test]", "output_dir=own")
    command("evaluate", "model=a/model", "data.treebank=pud", *FOLD, "splits=[dev,test]", "output_dir=named")
    assert read("own/metrics.json") == read("named/metrics.json") == read("a/metrics.json")

    for other in ([], ["data.folds=3", "data.fold=0"], [*FOLD, "data.seed=1"]):
        with pytest.raises(SystemExit, match=r"trained on x-ud-test\.conllu \(fold 1 of 3"):
            command("evaluate", "model=a", "data.treebank=pud", *other)
    for start in (["init_from=a"], ["encoder=hub", "encoder.name=a/encoder"]):
        with pytest.raises(InputError, match="was trained on"):
            read_inputs(configure(tiny("pud", *start, "data.folds=3", "data.fold=0")))
    read_inputs(configure(tiny("pud", "init_from=a", *FOLD)))
    distinct(source, 31)
    with pytest.raises(SystemExit, match="has changed since it ran"):
        command("evaluate", "model=a")
