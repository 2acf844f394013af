"""Treebanks as people have them. Every case goes through both Python and the command."""

import re
from pathlib import Path

import pytest
import toy
from helpers import assert_valid, both_ways, conllu, read, same_weights, tiny
from test_conllu import AWKWARD

import ud_research
from ud_research.corpus import splits
from ud_research.corpus.reading import read_file

FAULTS = {
    "1\ta\t_\n": "a.conllu:1: expected 10 tab-separated columns",
    "1 a _ X _ _ 0 root _ _\n": "a.conllu:1: .*split by spaces",
    conllu("1 a _ X _ _ 0 root _ _\n2 b _ X _ _ 9 dep _ _"): "a.conllu:2: HEAD 9 is out of range",
    conllu("1 a _ X _ _ 2 dep _ _\n2 b _ X _ _ 1 dep _ _"): "a.conllu:1: the heads form a cycle",
    conllu("1 a _ X _ _ 0 root _ _\n3 b _ X _ _ 1 dep _ _"): "a.conllu:2: ID 3 is out of order",
    conllu("1 _ _ X _ _ 0 root _ _"): "without its text",
}


@pytest.fixture(params=["python", "command"])
def train(request, command):
    def call(source, *overrides, folder="run"):
        arguments = tiny(source, f"run_dir={folder}", "pretrain.enabled=false", *overrides)
        ud_research.train(*arguments) if request.param == "python" else command("train", *arguments)
        return Path(folder)

    return call


def without_comments(text):
    return re.sub(r"# (sent_id|text) .*\n", "", text)


@pytest.mark.parametrize(("text", "message"), FAULTS.items(), ids=range(len(FAULTS)))
def test_a_faulty_file_is_refused_before_any_training(train, text, message):
    Path("a.conllu").write_text(text)
    with pytest.raises((ud_research.InputError, SystemExit), match=message):
        train("a.conllu")
    assert not Path("run").exists()


def test_untidy_parts_in_an_awkward_folder_train_like_the_clean_files(train):
    parts = [toy.conllu(toy.sentences(20, seed)) + AWKWARD for seed in (0, 1)]
    untidy = [
        "\ufeff" + without_comments(parts[0]).replace("\n\n", "\n\n\n").replace("\n", "\r\n"),
        parts[1].replace("text = Le", "text = La", 2).rstrip(),
    ]
    for folder, texts in {"clean": parts, "語料/卷 一": untidy}.items():
        Path(folder).mkdir(parents=True)
        for number, text in enumerate(texts, 1):
            Path(folder, f"x-ud-train-a-{number}.conllu").write_bytes(text.encode())
    assert same_weights(train("clean"), train("語料/卷 一", folder="結果"))
    data = read("結果/run.json")["data"]
    assert [file["held_out"] for file in data["dev"]] == [{"share": 0.1, "seed": 0}] * 2
    words = sum(len(sentence) for path in Path("clean").iterdir() for sentence in read_file(path))
    assert sum(file["words"] for file in data["train"] + data["dev"]) == words


def test_a_wrong_text_comment_and_a_held_out_dev_split_are_reported(train, monkeypatch):
    messages = []
    monkeypatch.setattr("tqdm.tqdm.write", lambda message, file: messages.append(message))
    Path("a.conllu").write_text(toy.conllu(toy.sentences(20)).replace("= Le", "= La", 2), encoding="utf-8")
    train("a.conllu", "stages=[tokenizer]")
    assert "disagrees with the forms in 2 sentences" in str(messages)
    assert "2 training sentences are held out as dev" in str(messages)


def test_labels_that_training_never_saw_count_as_wrong(train, treebank):
    unseen = {"upos": "INTJ", "xpos": "Ж", "lemma": "Ж", "feats": "Foreign=Yes", "deprel": "orphan"}
    run = train(treebank, f"data.dev=[{toy.write('dev.conllu', toy.sentences(5, seed=3), **unseen)}]")
    scores = read(run / "metrics.json")["dev"]["gold"]
    assert [scores[metric]["correct"] for metric in ("UPOS", "XPOS", "Lemmas", "UFeats", "LAS")] == [0] * 5
    assert not set(unseen.values()) & set((run / "model" / "vocabulary.json").read_text(encoding="utf-8").split('"'))


def test_a_head_without_data_is_left_out(train):
    run = train(toy.write("tags.conllu", toy.sentences(30), head=None, deprel="_", lemma="_", feats="_"))
    scores = read(run / "metrics.json")["dev"]["raw"]
    assert scores["LAS"] is scores["Lemmas"] is None
    assert read(run / "run.json")["best_dev"]["metric"] == "UPOS"
    word = both_ways(run)("Le chat").words[0]
    assert (word.head, word.lemma, word.feats) == (None, "_", "_")


def test_sentences_are_learnt_despite_a_paragraph_mark_before_each_and_some_missing_heads(train):
    sentences = toy.sentences(100)
    for sentence in sentences:
        sentence.comments = ["# newpar"]
    for sentence in sentences[::5]:
        sentence.words[0].head, sentence.words[0].deprel = None, "_"
    run = train(toy.write("a.conllu", sentences), "finetune.max_steps=80", "finetune.lr=2e-2")
    predicted = (run / "predictions" / "dev-raw.conllu").read_text(encoding="utf-8")
    assert (predicted.count("# newpar"), predicted.count("# sent_id")) == (1, 10)


def test_an_empty_node_in_a_multiword_token_is_read_scored_and_written_back(command):
    Path("a.conllu").write_text(AWKWARD, encoding="utf-8")
    document = ud_research.read("a.conllu")
    assert str(document) == AWKWARD
    assert ud_research.compare(document, {"same": document}).scores()["same"]["LAS"] == 100
    assert command("score", "a.conllu", "a.conllu").startswith("LAS F1 Score: 100.00")


def test_conllu_input_without_ids_or_text_gives_valid_output(run, tmp_path):
    parse, text = both_ways(run), toy.conllu(toy.sentences(9))
    assert parse(without_comments(text), "conllu") == parse(text, "conllu")
    assert_valid(str(parse(without_comments(text), "conllu")), tmp_path)
    with pytest.raises(ud_research.InputError, match="without its text"):
        parse(conllu("1 _ _ X _ _ 0 root _ _"), "conllu")


def test_untidy_labels_train_like_clean_ones_and_the_root_keeps_its_label(train, caplog, monkeypatch):
    monkeypatch.setattr(splits.log, "handlers", [caplog.handler])
    clean = toy.conllu(toy.sentences(20)).replace("Number=Sing", "Gender=Masc|Number=Sing")
    untidy = clean.replace("Gender=Masc|Number=Sing", "Number= Sing | Gender=Masc").replace("\troot\t", "\tROOT\t")
    Path("a.conllu").write_text(clean, encoding="utf-8")
    Path("b.conllu").write_text(untidy, encoding="utf-8")
    expected, found = (both_ways(train(f"{name}.conllu", folder=name)) for name in "ab")
    assert str(found("Le chat parle.")) == str(expected("Le chat parle.")).replace("\troot\t", "\tROOT\t")
    assert read("a/metrics.json")["dev"]["gold"]["LAS"] == read("b/metrics.json")["dev"]["gold"]["LAS"]
    assert caplog.text.count("ROOT (b.conllu:6)") == 1


def test_conllu_plus_is_scored_like_conllu(command):
    gold = toy.conllu(toy.sentences(5))
    rows = re.sub(r"(?m)^((?:[^\t\n]*\t){4})([^\t]*\t)([^\t]*\t)(.*)", r"\1\3\2\4\t*", gold)
    Path("gold.conllu").write_text(gold, encoding="utf-8")
    columns = "# global.columns = ID FORM LEMMA UPOS FEATS XPOS HEAD DEPREL DEPS MISC PARSEME:MWE\n"
    Path("plus.conllup").write_text(columns + rows, encoding="utf-8")
    assert ud_research.read("plus.conllup") == ud_research.read("gold.conllu")
    assert command("score", "gold.conllu", "plus.conllup") == command("score", "gold.conllu", "gold.conllu")
