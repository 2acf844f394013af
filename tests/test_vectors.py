import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import toy
from helpers import conllu, train
from pyarrow import parquet
from transformers import AutoModel, AutoTokenizer

import ud_research
from ud_research.cli.main import main
from ud_research.vectors.maps import grouped


@pytest.fixture(scope="module")
def exported(run, treebank, tmp_path_factory):
    folder = tmp_path_factory.mktemp("vectors") / "out"
    files = [str(treebank / f"fr_toy-ud-{split}.conllu") for split in ("train", "dev")]
    main(["vectors", "export", str(run / "encoder"), *files, "-o", str(folder), "--layers", "all", "--cls"])
    return folder


def test_vectors_are_those_of_transformers(exported, run):
    words, sentences = (parquet.read_table(exported / f"{name}.parquet").to_pylist() for name in ("words", "sentences"))
    assert len(sentences) == 72 and len({(word["sentence"], word["word_id"]) for word in words}) == len(words)
    inputs = AutoTokenizer.from_pretrained(run / "encoder")(sentences[0]["text"], return_tensors="pt")
    with torch.no_grad():
        states = AutoModel.from_pretrained(run / "encoder")(**inputs, output_hidden_states=True).hidden_states
    start, end = inputs.word_to_tokens(1)
    for layer, state in enumerate(states):
        assert np.allclose(words[1][f"layer_{layer}"], state[0, start:end].mean(0), atol=1e-5)
        assert np.allclose(sentences[0][f"layer_{layer}"], state[0, 0], atol=1e-5)


def test_a_long_sentence_and_many_batches_lose_no_word(run):
    long = conllu("\n".join(f"{i} chat _ X _ _ _ _ _ _" for i in range(1, 301)))
    Path("a.conllu").write_text(long * 8 + toy.conllu(toy.sentences(5)), encoding="utf-8")
    document = ud_research.read("a.conllu")
    ud_research.export_vectors(run, document, "out")
    parts = list(ud_research.load_vectors("out").parts(-1))
    assert len(parts) == 2 and sum(map(len, parts)) == len(document.words)
    assert np.allclose(parts[0][:300], parts[1][:300], atol=1e-5)
    with pytest.raises(ud_research.InputError, match="not empty"):
        ud_research.export_vectors(run, document, "out")


def test_a_file_that_appears_during_the_export_is_kept(run):
    def sentences():
        yield from toy.sentences(2)
        Path("out").mkdir()
        Path("out/notes.txt").write_text("mine")

    with pytest.raises(OSError, match="not empty"):
        ud_research.export_vectors(run, sentences(), "out")
    assert Path("out/notes.txt").read_text() == "mine"


def test_a_word_in_context_finds_itself(exported, capsys):
    sentence = toy.sentences(20)[19]
    subject = sentence.words[1].form
    main(["vectors", "similar", str(exported), sentence.text.replace(subject, f"[{subject}]", 1), "--top", "2"])
    best = capsys.readouterr().out.splitlines()[0].split("\t")
    assert best[0] == "1.000" and f"[{subject}]" in best[4]
    found = ud_research.load_vectors(exported).similar(("20", 2), among=["port"], top=3)
    assert ud_research.load_vectors(exported).similar(("fr_toy-ud-dev.conllu:1", 1), top=1)
    assert len(found) == 3 and all("[port" in own.context and (own.sent_id, own.word_id) != ("20", 2) for own in found)


@pytest.mark.parametrize("options", [{}, {"lemmas": True, "cls": True}])
def test_a_query_is_not_encoded_by_an_encoder_that_has_been_replaced(run, options):
    shutil.copytree(run / "encoder", "encoder")
    ud_research.export_vectors("encoder", toy.sentences(20), "out", **options)
    vectors = ud_research.load_vectors("out")
    assert vectors.similar("Le [chat] parle")
    torch.manual_seed(0)
    AutoModel.from_config(AutoModel.from_pretrained("encoder").config).save_pretrained("encoder")
    with pytest.raises(ud_research.InputError, match="no longer the encoder that made the vectors"):
        vectors.similar("Le [chat] parle")
    assert vectors.similar(("1", 2))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["no brackets"], "in brackets"),
        (["1", "1"], "Several sentences"),
        (["20", "--layer", "7", "1"], "not exported"),
    ],
)
def test_bad_queries(exported, arguments, message):
    with pytest.raises(SystemExit, match=message):
        main(["vectors", "similar", str(exported), *arguments])


def test_plots_by_word_list_column_or_feature(exported):
    corpus = ud_research.load_vectors(exported)
    assert set(grouped(corpus, ["chat"], "Number").values()) == {"Sing", "Plur"}
    assert set(grouped(corpus, ["du", "de", "le"], "upos").values()) == {"ADP", "DET"}
    assert set(grouped(corpus, {"chat": "one", "chats": "more"}, None).values()) == {"one", "more"}
    Path("list.csv").write_bytes('\ufeffchat;$animal\r\nport;"_place, built"\r\n\r\n'.encode())
    main(["vectors", "plot", str(exported), "--words", "list.csv", "--layers", "-1,-2", "--forms", "-o", "map.svg"])
    picture = Path("map.svg").read_text()
    assert all(f"<!-- {text}" in picture for text in ("$animal", "_place", "Layer 0", "Layer 1", "chat"))


def test_pretraining_on_lemmas_with_a_word_list(treebank):
    Path("words.txt").write_text("chat\nparler\nle\n10 000\nunseen\n")
    options = "tokenizer=word", "pretrain.lemmas=true", "stages=[pretrain]"
    own = AutoTokenizer.from_pretrained(train(treebank, *options).folder / "encoder").get_vocab()
    assert "parler" in own and "parlent" not in own
    folder = train(treebank, *options, "tokenizer.word_list=words.txt").folder
    pieces = AutoTokenizer.from_pretrained(folder / "encoder").tokenize("le chat 10_000 unseen port")
    assert pieces == ["le", "chat", "10_000", "unseen", "[UNK]"]
    ud_research.export_vectors(folder, toy.sentences(60), "out", layers=[0])
    corpus = ud_research.load_vectors("out")
    assert len(np.unique(corpus.vectors(0, corpus.rows_with(["chat"])).round(4), axis=0)) == 1  # chats too
    with pytest.raises(ud_research.InputError, match="No parser can be built on lemmas"):
        train(treebank, *options[:2])
