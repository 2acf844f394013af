"""`init_from`: what a finished model keeps, and what it gains."""

import pytest
import toy
from helpers import configure, learn_tokenizer, read, train, weights_of
from transformers import AutoTokenizer

import ud_research
from ud_research.tokenization.growing import write_grown
from ud_research.tokenization.pieces import PieceTokenizer
from ud_research.training import finetuning

GREEK = str.maketrans("abcdefghijklmnopqrstuvwxyz", "αβψδεφγηιξκλμνοπϟρστθωϝχυζ")


def test_a_few_sentences_get_a_low_learning_rate_unless_one_is_given(run, capsys):
    own = toy.write("own.conllu", toy.sentences(20, seed=5))
    result = train(own, f"init_from={run}", "finetune.max_steps=null")
    printed = capsys.readouterr().err
    assert "(20 epochs), learning rate 0.00012." in printed
    assert f"Raw dev LAS: {read(result.folder / 'run.json')['best_dev']['before']:.2f} before" in printed
    train(own, f"init_from={run}", "finetune.lr=0.01")
    assert "learning rate 0.01." in capsys.readouterr().err
    for given, rates in (([], (2e-3, 5e-4)), ([f"init_from={run}"], (None, None))):
        config = configure(["+experiment=base", *given])
        assert (config.finetune.lr, config.encoder.lr) == rates


@pytest.mark.parametrize(("scores", "step"), [((80, 70, 79), 0), ((80, 80, 80), 2), ((80, 70, 81), 4)])
def test_the_starting_model_is_a_candidate(run, treebank, monkeypatch, scores, step):
    remaining = iter(scores)
    monkeypatch.setattr(finetuning, "raw_scores", lambda parser, split: {"LAS": next(remaining)})
    folder = train(treebank, f"init_from={run}", "finetune.checks=2", "stages=[finetune]").folder
    assert read(folder / "run.json")["best_dev"] == {"before": 80, "metric": "LAS", "score": max(scores), "step": step}
    assert weights_of(folder)["parts.upos.weight"].equal(weights_of(run)["parts.upos.weight"]) == (step == 0)


def test_a_new_script_is_learnt(run):
    sentences = toy.sentences(40, seed=5)
    for sentence in sentences:
        for token in (*sentence.words, *sentence.multiwords):
            token.form = token.form.translate(GREEK)
        sentence.comments[-1] = f"# text = {sentence.text}"
    longer = "finetune.max_steps=100", "finetune.lr=2e-2"
    result = train(toy.write("own.conllu", sentences), f"init_from={run}", *longer)
    assert read(result.folder / "run.json")["tokenizer"]["unknown_rate"] == 0
    assert result.best_dev > 80
    assert (result.folder / "model" / "onnx").is_dir()
    assert len(ud_research.load(result.folder)(sentences[0].text).words) == len(sentences[0])


@pytest.mark.parametrize("kind", ["char", "byte", "wordpiece", "unigram", "mecab"])
def test_a_grown_tokenizer_keeps_its_pieces_and_reads_new_characters(kind, tmp_path):
    lines = [sentence.text for sentence in toy.sentences(40)]
    old = PieceTokenizer(learn_tokenizer(tmp_path / "old", lines, kind))
    write_grown(old, ["Le γάτα chatà 猫"], tmp_path / "new")
    new = PieceTokenizer(tmp_path / "new")
    (ids,) = new.ids(["chatà γάτα 猫"])
    assert new.ids(lines) == old.ids(lines) and new.special_ids == old.special_ids
    assert new.unknown not in ids and max(ids) < new.size
    assert AutoTokenizer.from_pretrained(new.folder)("chatà γάτα 猫")["input_ids"][1:-1] == ids
