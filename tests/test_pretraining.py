import gzip
import json

import numpy as np
import pyarrow
import pytest
import torch
import toy
from helpers import logged, read, train
from pyarrow import parquet
from torch.utils.data import default_convert
from transformers import AutoModelForMaskedLM, AutoTokenizer

import ud_research
from ud_research.errors import InputError
from ud_research.model.encoders import SHAPES, Checkpoint, EncoderOptions, new_config
from ud_research.model.masked_lm import MaskedLM
from ud_research.model.storage import read_model
from ud_research.training.data.overlap import Overlap
from ud_research.training.data.prepared_text import write_pieces
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.pretraining import PretrainingSetup, PretrainingSteps, PretrainOptions


def small_model(kind, tokenizer):
    options = EncoderOptions(kind, window=32, layers=3, width=16, heads=2, feed_forward=16, local_window=4)
    return MaskedLM(Checkpoint(new_config(options, tokenizer)))


def steps_over(tokenizer, tmp_path, **options):
    documents = tokenizer.ids([s.text for s in toy.sentences(20)])
    np.array([i for ids in documents for i in (*tokenizer.prefix, *ids, *tokenizer.suffix)], np.int32).tofile(
        tmp_path / "p"
    )
    options = PretrainOptions(batch_pieces=96, **options)
    return PretrainingSteps(PretrainingSetup(None, tokenizer, tmp_path / "p", 32, options, 1e-3, 0, TrainerOptions()))


@pytest.mark.parametrize("kind", SHAPES)
def test_a_packed_document_scores_as_it_does_alone(kind, french, tmp_path):
    model = small_model(kind, french.tokenizer).eval()
    rows = default_convert(steps_over(french.tokenizer, tmp_path)[0][0])
    second = torch.nonzero(rows.documents[0] == 2)[:, 0]
    alone = model.model(input_ids=rows.ids[:1, second]).logits[0]
    assert len(second) > 5
    torch.testing.assert_close(model(*rows[:3], second), alone, atol=1e-4, rtol=1e-4)


def test_an_encoder_can_have_no_layers(treebank):
    assert train(treebank, "encoder.layers=0", "evaluate.splits=[dev]").metrics["dev"]


def test_a_batch_without_masks_has_a_finite_loss(treebank):
    folder = train(treebank, "pretrain.mask_rate=0", "stages=[pretrain]").folder
    assert logged(folder, "pretrain", "pretrain/loss") == {3: 0}


def test_pretraining_lowers_the_loss(treebank):
    folder = train(treebank, "pretrain.max_steps=100", "stages=[pretrain]").folder
    losses = logged(folder, "pretrain", "pretrain/loss")
    assert list(losses) == [20, 40, 60, 80, 100]
    assert losses[100] < 0.9 * losses[20]


def test_hidden_marks_become_labels_of_the_pieces_beside_them(chinese, tmp_path):
    tokenizer = chinese.tokenizer
    (tmp_path / "text.txt").write_text("「道可道，非常道。」名、\uffff名\n天地之始\n", encoding="utf-8")
    write_pieces(tmp_path / "p", tmp_path, tokenizer, hide_marks=True)
    pieces, marks = tmp_path / "p" / "pieces.bin", tmp_path / "p" / "marks.bin"
    first, second, third = tokenizer.ids(["道可道非常道名", "名", "天地之始"])
    (opening,), (closing,) = tokenizer.prefix, tokenizer.suffix
    expected = [opening, *first, tokenizer.unknown, *second, closing, opening, *third, closing]
    assert np.fromfile(pieces, np.int32).tolist() == expected
    assert list(marks.read_bytes()) == [3, 0, 0, 2, 0, 0, 1, 3, 0, 0, 4, *[4] * 6]

    setup = PretrainingSetup(None, tokenizer, pieces, 16, PretrainOptions(), 1e-3, 0, TrainerOptions(), marks)
    rows, _ = PretrainingSteps(setup).build(np.array([1]), np.random.default_rng(0))
    assert rows.marks.reshape(-1, 2)[[0, 3, 4, 12]].tolist() == [[-100, -100], [0, 2], [2, 0], [-100, -100]]


def test_marks_are_hidden_only_if_the_treebank_has_none(treebank, tmp_path):
    (tmp_path / "a.txt").write_text("甲乙，丙丁。\n" * 50, encoding="utf-8")
    for data, has_loss in (("sample", True), (treebank, False)):
        folder = train(data, "pretrain.corpora=[a.txt]", "stages=[pretrain]").folder
        assert bool(logged(folder, "pretrain", "pretrain/marks")) == has_loss


def test_replaced_token_detection_gives_an_encoder_that_fills_no_masks(treebank):
    result = train(treebank, "objective=replaced_tokens", "pretrain.max_steps=40", "evaluate.splits=[dev]")
    losses = logged(result.folder, "pretrain", "pretrain/replaced")
    assert losses[40] < losses[20] and result.metrics["dev"]
    with pytest.raises(InputError, match="lacks"):
        ud_research.fill_mask(result.folder, "Le [MASK] dort.")


def test_overlap_finds_long_runs_and_whole_sentences():
    overlap = Overlap(["子曰學而時習之不亦說乎", "有朋自遠方來"], ["有朋自遠方來"], 10)
    assert overlap(
        ["論語：「學而時習之，不亦說乎。」", "又子曰：學而時習之，不亦說", "之不亦說乎有朋自遠方來", ""]
    ) == {1}
    assert overlap(["道", "子曰", "學而時習之", "不亦說乎", "名", "有朋自遠方來。"]) == {1, 2, 3, 5}


def test_corpora_of_each_format_without_held_out_text(treebank, tmp_path):
    leak = "Ж " + " ".join(s.text for s in toy.sentences(4, seed=1))
    (tmp_path / "a.txt").write_text(f"\ufeffα <unk> α\r\n{leak}\r\n", encoding="utf-8")
    (tmp_path / "b.txt.gz").write_bytes(gzip.compress("β β\n".encode()))
    (tmp_path / "c.jsonl").write_text(json.dumps({"body": "γ\nγ", "text": "γ"}) + "\n")
    parquet.write_table(pyarrow.table({"text": ["δ", None]}), tmp_path / "d.parquet")
    (tmp_path / "e").mkdir()
    parquet.write_table(pyarrow.table({"text": ["ε"]}), tmp_path / "e" / "train.parquet")
    corpora = "[{path:a.txt,unknown:['<unk>']},b.txt.gz,{path:c.jsonl,column:body},{path:c.jsonl},d.parquet,e]"
    folder = train(treebank, f"pretrain.corpora={corpora}", "tokenizer=char", "stages=[pretrain]").folder

    report = read(folder / "run.json")["corpora"]
    assert report["a.txt"] == {"lines": 2, "dropped": 1}
    assert (report["c.jsonl column=body"]["lines"], report["c.jsonl"]["lines"]) == (2, 1)
    tokenizer = AutoTokenizer.from_pretrained(folder / "encoder")
    assert set("αβγδε") <= set(tokenizer.get_vocab())
    assert not set("Ж<\ufeff\uffff") & set(tokenizer.get_vocab())
    stream = np.fromfile(next(tmp_path.glob("cache/*/pieces/*/pieces.bin")), np.int32)
    assert "[CLS]α[UNK]α[SEP]" in "".join(tokenizer.convert_ids_to_tokens(stream.tolist()))
    assert not (folder / "model").exists()


@pytest.mark.parametrize("encoder", ["modernbert", "roberta", "bert", "deberta"])
def test_each_shape_is_a_plain_masked_lm_that_feeds_another_run(encoder, treebank):
    first = train(treebank, f"encoder={encoder}", "stages=[pretrain]").folder / "encoder"
    model, report = AutoModelForMaskedLM.from_pretrained(first, output_loading_info=True)
    assert not any(report.values())
    second = train(treebank, "encoder=hub", f"encoder.name={first}", "encoder.frozen=true", "encoder.window=128")
    embeddings = read_model(second.folder / "model")[0].encoder.model.get_input_embeddings()
    assert torch.equal(embeddings.weight, model.get_input_embeddings().weight)
    assert second.metrics["dev"]["raw"]["LAS"]["f1"] * 100 == pytest.approx(second.best_dev)


def test_continued_pretraining_changes_the_encoder(run, treebank):
    overrides = "encoder=hub", f"encoder.name={run / 'encoder'}", "encoder.continue_pretraining=true"
    onward = train(treebank, *overrides, "stages=[pretrain]").folder
    before, after = (
        AutoModelForMaskedLM.from_pretrained(f / "encoder").get_input_embeddings().weight for f in (run, onward)
    )
    assert 0 < (before - after).abs().max() < 0.01
