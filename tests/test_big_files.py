"""Treebanks that are kept in the cache, and corpora with long lines."""

import pickle
import shutil
import tracemalloc
from dataclasses import replace
from pathlib import Path

import helpers
import pytest
import toy

from ud_research.corpus import stored
from ud_research.corpus.running_text import paragraphs
from ud_research.corpus.sentence import Sentence
from ud_research.corpus.splits import read_checked
from ud_research.errors import InputError
from ud_research.tokenization.normalization import Normalizer
from ud_research.training.cache import Cache
from ud_research.training.data import big_files, prepared_text
from ud_research.training.data.corpora import Corpus
from ud_research.training.data.corpus_files import LONGEST_LINE
from ud_research.training.data.long_lines import short_lines
from ud_research.training.stages import stage

ODD = helpers.conllu("""
    # newpar
    # text = another
    1-2 du _ _ _ _ _ _ _ SpaceAfter=No
    1 de de adp _ _ 0 root _ _
    1.1 x x X _ _ _ _ 1:dep _
    2 le le DET _ _ _ _ _ _
""")


@pytest.fixture
def all_are_big(monkeypatch):
    monkeypatch.setattr(big_files, "BIG", 0)


def test_stored_sentences_pass_for_plain_ones(all_are_big, caplog):
    (path := Path("a.conllu")).write_text(toy.conllu(toy.sentences(20)) + ODD, encoding="utf-8")
    plain = read_checked(path)
    for _ in range(2):
        found = big_files.read_cached(Cache("cache"), path)
    assert sum("disagrees with the forms" in message for message in caplog.messages) == 3
    assert isinstance(found[0], stored.StoredSentence) and type(replace(found[0])) is Sentence
    for own in (found, pickle.loads(pickle.dumps(found))):
        assert own == plain and paragraphs(own) == paragraphs(plain)
        assert [(s.origin, len(s), str(s)) for s in own] == [(s.origin, len(s), str(s)) for s in plain]
    path.write_text(ODD, encoding="utf-8")
    assert big_files.read_cached(Cache("cache"), path) == plain[-1:]
    for text, cause in (("", "holds no sentences"), (ODD.replace("\t0\t", "\t7\t"), "a.conllu:4: HEAD 7")):
        path.write_text(text, encoding="utf-8")
        with pytest.raises(InputError, match=cause):
            big_files.read_cached(Cache("cache"), path)


def test_what_is_remembered_follows_the_sentences_and_the_key(all_are_big):
    (path := Path("a.conllu")).write_text(toy.conllu(toy.sentences(5)), encoding="utf-8")
    found, calls = big_files.read_cached(Cache("cache"), path), iter(range(100))

    def recall(sentences, key=0):
        return stored.remembered(sentences, lambda: next(calls), lambda: key)

    changed = [*found[:-1], replace(found[-1], comments=[])]
    assert [recall(found), recall(found), recall(found[1:]), recall(found, 1), recall(changed)] == [0, 0, 1, 2, 3]


def test_a_cached_treebank_trains_the_same_model_and_is_not_read_again(treebank, monkeypatch):
    folder = shutil.copytree(treebank, Path(treebank.name).absolute())
    options = "pretrain.enabled=false", "stages=[finetune]", "finetune.swaps=0.3"
    monkeypatch.setattr("ud_research.model.storage.export", lambda *_: None)
    plain = helpers.train(folder, "run_dir=plain", *options).folder
    monkeypatch.setattr(big_files, "BIG", 0)
    helpers.train(folder, "run_dir=first", "seed=1", *options)
    with monkeypatch.context() as patch:
        patch.setattr(big_files, "stream_file", None)
        patch.setattr(stage, "learn", None)
        again = helpers.train(folder, "run_dir=again", "trainer.workers=1", *options).folder
    assert helpers.same_weights(plain, again)
    assert helpers.read(plain / "model/vocabulary.json") == helpers.read(again / "model/vocabulary.json")
    fewer = helpers.train(folder, "run_dir=fewer", "words.max_features=3", *options).folder
    features = [len(helpers.read(run / "model/vocabulary.json")["word_features"]) for run in (fewer, again)]
    assert features[0] < features[1]


@pytest.mark.parametrize("unit", ["le <unk> marché ", "學而時習之。", "ป่าน้ำ", "x"])
def test_a_long_line_is_read_in_short_ones_without_being_held(unit):
    text = unit * (1_000_000 // len(unit))
    Path("a.txt").write_text(text + "\nlast", encoding="utf-8")
    corpus = Corpus("a.txt", unknown=["<unk>"])
    *lines, last = corpus.lines(Path("cache"))
    assert "".join(lines) == text.replace("<unk>", "\uffff") and last == "last"
    assert max(map(len, lines)) <= LONGEST_LINE
    assert {line[0] for line in lines} <= set("l\uffffm學ปานx")
    tracemalloc.start()
    sum(map(len, corpus.lines(Path("cache"))))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 600_000


def test_long_rows_and_paragraphs_are_cut_likewise(monkeypatch):
    text = "le marché " * 5000
    Path("a").write_text(f'{{"text": "{text}"}}', encoding="utf-8")
    chunks = [text[i : i + 777] for i in range(0, len(text), 777)]
    assert list(Corpus("a").lines(Path("cache"))) == list(short_lines(chunks, LONGEST_LINE))
    monkeypatch.setattr(prepared_text, "_CHUNK", 2000)
    lines = list(prepared_text.normalized_lines([text], Normalizer({})))
    assert " ".join(lines) == text.strip() and max(map(len, lines)) <= 1000
