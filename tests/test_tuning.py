"""Pretrained encoders that are cut, frozen, cached, adapted and rounded, with a tiny one in the place of XLM-R."""

import shutil
from pathlib import Path

import numpy as np
import pytest
import torch
import toy
from helpers import configure, featurizer_for, learn_tokenizer, random_network, read, train, weights_of
from safetensors.torch import load_file

import ud_research
from ud_research.inference.onnx import OnnxScorer
from ud_research.inputs.gold import GoldBatches, examples
from ud_research.inputs.windows import stitch
from ud_research.model.storage import read_model
from ud_research.tokenization.borrowing import romanize_unknown
from ud_research.tokenization.normalization import Normalizer
from ud_research.tokenization.pieces import PieceTokenizer
from ud_research.training.cache import Cache
from ud_research.training.data.frozen_vectors import FrozenHalf, FrozenVectors
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.run import train as train_config

TEXT = " ".join(sentence.text for sentence in toy.sentences(12, seed=9))


@pytest.fixture(scope="module")
def encoder(treebank, tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoder")
    shape = "encoder=roberta", "encoder.layers=4", "encoder.width=32", "stages=[pretrain]"
    return train(treebank, *shape, f"run_dir={folder / 'a'}", f"cache_dir={folder / 'cache'}").folder / "encoder"


@pytest.fixture
def large(treebank, encoder):
    def call(*overrides):
        short = "finetune.max_steps=4", "finetune.checks=2", "words.width=16", "trainer=cpu", "trainer.threads=1"
        given = f"data.treebank={treebank}", f"encoder.name={encoder}", "evaluate.splits=[dev]"
        return train_config(configure(["+experiment=large", *given, *short, *overrides]))

    return call


@pytest.fixture
def _counts_as_large(monkeypatch):
    monkeypatch.setattr("ud_research.model.piece_encoder._LARGE", 0)


def changed_layers(run, encoder):
    before = {name.removeprefix("roberta."): x for name, x in load_file(encoder / "model.safetensors").items()}
    after = {n.removeprefix("parts.encoder.model."): x for n, x in weights_of(run).items() if "encoder.model." in n}
    assert after.keys() <= before.keys()  # adapters are merged
    layers = {name: name.split(".")[2] if ".layer." in name else "embeddings" for name in after}
    return set(layers.values()), {layers[name] for name in after if not torch.equal(after[name], before[name])}


@pytest.mark.parametrize(
    ("overrides", "changed"),
    [
        (["tuning=frozen"], set()),
        (["encoder.frozen_layers=-1"], {"2"}),
        (["encoder.frozen_layers=1", "encoder.adapter_rank=0"], {"1", "2"}),
        (["tuning=full"], {"0", "1", "2"}),
    ],
)
def test_only_the_chosen_layers_learn_and_only_the_kept_ones_are_saved(overrides, changed, large, encoder):
    result = large("encoder.keep_layers=3", "trainer.precision=32", *overrides)
    assert changed_layers(result.folder, encoder) == ({"embeddings", "0", "1", "2"}, changed)
    assert (result.folder / "model" / "onnx").is_dir()


def test_a_model_with_merged_adapters_scores_as_it_did_in_validation(large):
    result = large("encoder.frozen_layers=-2", "finetune.max_steps=30", "finetune.lr=3e-2", "encoder.lr=1e-2")
    assert 100 * result.metrics["dev"]["raw"]["LAS"]["f1"] == pytest.approx(result.best_dev, abs=1)
    assert result.best_dev > 10


def test_seeds_share_the_cache_and_a_run_says_how_large_it_is(large, capsys, monkeypatch):
    large("encoder.frozen_layers=2", "stages=[finetune]")
    assert " GB in " in capsys.readouterr().err
    calls, lower = [], FrozenHalf.__call__
    monkeypatch.setattr(FrozenHalf, "__call__", lambda self, ids, mask: calls.append(ids) or lower(self, ids, mask))
    large("encoder.frozen_layers=2", "stages=[finetune]", "seed=1", "encoder.adapter_rank=4")
    assert [len(ids) for ids in calls] == [1]  # for the special pieces
    large("encoder.frozen_layers=1", "stages=[finetune]")
    assert len(calls) > 3


def test_cached_vectors_are_the_encoder_s_own_for_characters_of_several_pieces(tmp_path):
    sentences = [next(s for s in toy.sentences(40) if "ê" in s.text)]
    featurizer = featurizer_for(sentences, learn_tokenizer(tmp_path / "bytes", ["a"], "byte"))
    encoder, passages = random_network(featurizer, 0).encoder, examples([sentences])
    half = FrozenHalf(encoder, Cache(None), TrainerOptions(accelerator="cpu", precision="32").resolved())
    (gold,) = GoldBatches(featurizer, passages)
    cached, given = FrozenVectors(half, featurizer, passages)(gold.text, gold.words, [0]), featurizer.pieces(gold.text)
    expected = stitch([half(*group) for group in given.groups], given.keep)
    assert np.array_equal(stitch([vectors for vectors, _ in cached.groups], cached.keep), expected)


@pytest.mark.usefixtures("_counts_as_large")
def test_a_large_encoder_is_stored_in_16_bits_and_parses_in_8_whatever_the_batch(large, monkeypatch):
    model = large("encoder.frozen_layers=-2").folder / "model"
    kinds = {("encoder.model." in name, weight.dtype) for name, weight in weights_of(model.parent).items()}
    assert kinds == {(True, torch.float16), (False, torch.float32)}
    assert b"MatMulIntegerToFloat" in (model / "onnx" / "encoder.onnx").read_bytes()
    score, network = OnnxScorer(model / "onnx"), read_model(model)[0]
    ids = np.random.default_rng(0).integers(5, 30, (6, 20))
    together, mask = score("encoder", ids, np.ones_like(ids)), np.ones_like(ids)
    assert np.array_equal(score("encoder", ids[2:3], mask[2:3]), together[2:3])
    assert 0 < np.abs(together - network.score("encoder", ids, mask)).max() < 0.1
    monkeypatch.setattr("ud_research.inference.onnx.has_vnni", lambda: False)
    assert np.allclose(OnnxScorer(model / "onnx")("encoder", ids, mask), together, atol=1e-4)
    in_onnx = ud_research.load(model)(TEXT)
    shutil.rmtree(model / "onnx")
    assert in_onnx.text == ud_research.load(model)(TEXT).text == TEXT


@pytest.mark.usefixtures("_counts_as_large")
def test_continued_training_leaves_a_large_encoder_alone_unless_asked(large, treebank):
    first = large("tuning=frozen").folder
    own = {name: x for name, x in weights_of(first).items() if "encoder.model." in name}
    for overrides, stays in (([], True), (["encoder.lr=1e-2"], False)):
        run = train(treebank, f"init_from={first}", "finetune.lr=2e-2", "finetune.max_steps=20", *overrides).folder
        assert read(run / "run.json")["best_dev"]["step"]
        assert all(torch.equal(x, weights_of(run)[name]) for name, x in own.items()) == stays


@pytest.mark.parametrize(
    ("override", "message"),
    [("encoder.mixed_layers=[9]", "has 4 layers"), ("encoder.frozen_layers=5", "no such layers")],
)
def test_layers_that_the_encoder_lacks_are_refused(override, message, large):
    with pytest.raises(ud_research.InputError, match=message):
        large(override)


def test_a_script_that_the_encoder_lacks_is_read_in_latin_letters(encoder):
    folder = Path(shutil.copytree(encoder, "copy"))
    romanize_unknown(folder, {"a": 100, "ⲗ": 1})
    assert PieceTokenizer(folder).ids(["ⲗ"]) == [[PieceTokenizer(folder).unknown]]  # a stray letter is left alone
    romanize_unknown(folder, dict.fromkeys("ⲗⲉⲑ", 9))
    tokenizer = PieceTokenizer(folder)
    assert tokenizer.ids(["ⲗⲉ ⲑⲉ"]) == tokenizer.ids(["le the"])
    normalized = Normalizer({})(["ⲗⲉ ⲑⲉ"])
    assert tokenizer(normalized).ends[-1] == normalized.spans[0, 1]
