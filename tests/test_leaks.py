"""Evaluation sentences in the training data."""

import random
from dataclasses import replace

import pytest
import toy
from helpers import real

from ud_research.corpus.sentence import Sentence, Word
from ud_research.corpus.splits import read_splits
from ud_research.corpus.treebanks import DataOptions
from ud_research.errors import InputError


def made_up(name, count, length):
    words = [[Word(i, f"{name}{number}.{i}") for i in range(1, length + 1)] for number in range(count)]
    return [Sentence(own, comments=[f"# sent_id = {name}-{number}"]) for number, own in enumerate(words)]


TRAIN, LONG, SHORT = made_up("a", 200, 12), made_up("b", 100, 12), made_up("c", 100, 3)


def unnamed(sentences):
    return [replace(sentence, comments=[]) for sentence in sentences]


def scattered(sentences):
    return [sentence for pair in zip(TRAIN, unnamed(sentences), strict=False) for sentence in pair]


def read(train, test, **options):
    files = {"train": train, "dev": made_up("d", 5, 5), "test": test}
    return read_splits(DataOptions(**{name: [toy.write(name, own)] for name, own in files.items()}, **options))


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ([*TRAIN, LONG[7]], LONG),
        (TRAIN + unnamed(random.Random(0).sample(LONG, 8)), LONG),
        (scattered(LONG[:20]), LONG),
        (scattered(SHORT[:30]), SHORT),
    ],
    ids=["one with its id", "a block without ids", "many long ones", "many short ones"],
)
def test_pasted_test_sentences_are_refused(train, test):
    with pytest.raises(InputError, match=r"holds \d+ of the 100 sentences of test, such as train:\d+"):
        read(train, test)
    assert len(read(train, test, allow_overlap=True)["train"].sentences) == len(train)


def test_a_few_repeats_are_not():
    train = scattered(LONG[:5] + SHORT[:20]) + unnamed(SHORT[:4] * 20)
    assert len(read(train, LONG + SHORT)["train"].sentences) == len(train)


def test_dev_is_not_held_out_from_data_that_holds_it_twice():
    with pytest.raises(InputError, match="sentences of dev"):
        read_splits(DataOptions(toy.write("train.conllu", TRAIN + TRAIN[::-1])))


@pytest.mark.parametrize("name", ["UD_Classical_Chinese-Kyoto", "UD_Korean-GSD"])  # those that repeat most
def test_a_real_treebank_passes_until_test_sentences_are_pasted_in(name):
    splits = read_splits(DataOptions(str(real(name))))
    toy.write("more.conllu", unnamed(splits["test"].sentences[300:330]))
    with pytest.raises(InputError, match=r"more\.conllu:\d+"):
        read_splits(DataOptions(str(real(name)), train=[str(real(name)), "more.conllu"]))
