"""Pretrained encoders from the Hugging Face hub. They are downloaded on first use."""

import pytest
from helpers import read, train
from transformers import AutoModelForMaskedLM

import ud_research

pytestmark = pytest.mark.slow
ENCODERS = [
    "google-bert/bert-base-multilingual-cased",
    "FacebookAI/xlm-roberta-base",
    "FacebookAI/roberta-base",
    "google-t5/t5-small",
]
TEXT = "Le chat <s> parle [MASK] du </s> port \ue123 \U00020bb7 <extra_id_0> <mask>. " * 5


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    """Unlike other tests, these keep their downloads in the user's cache."""
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", ENCODERS)
def test_fine_tuning(name, treebank):
    result = train(treebank, "encoder=hub", f"encoder.name={name}", "cache_dir=cache", "finetune.max_steps=3")
    assert not (result.folder / "encoder").exists()
    assert result.metrics["dev"]["raw"]["LAS"]["f1"] * 100 == pytest.approx(result.best_dev, abs=2)  # in 8 bits
    assert len(read(result.folder / "run.json")["data"]["other"][name]) == 40  # the hub's commit
    assert read(result.folder / "run.json")["tokenizer"]["unknown_rate"] < 0.05
    assert ud_research.load(result.folder)(TEXT).text == TEXT


def test_a_frozen_encoder_s_vectors_are_enough_to_learn_from(treebank):
    schedule = "finetune.max_steps=150", "finetune.lr=1e-2", "words.max_features=0", "finetune.mask_rate=0"
    result = train(
        treebank, "encoder=hub", f"encoder.name={ENCODERS[3]}", "encoder.frozen=true", "cache_dir=cache", *schedule
    )
    assert result.metrics["dev"]["gold"]["LAS"]["f1"] > 0.9


def test_continued_pretraining(treebank):
    overrides = f"encoder.name={ENCODERS[2]}", "encoder.continue_pretraining=true", "stages=[pretrain]"
    folder = train(treebank, "encoder=hub", "cache_dir=cache", *overrides).folder
    before, after = (
        AutoModelForMaskedLM.from_pretrained(x).lm_head.dense.weight for x in (ENCODERS[2], folder / "encoder")
    )
    assert 0 < (before - after).abs().max() < 1e-3


def test_an_unknown_name_stops_the_run_before_it_starts(treebank, tmp_path):
    with pytest.raises(ud_research.InputError, match="Cannot open the encoder"):
        train(treebank, "encoder=hub", "encoder.name=google-bert/bert-base-uncasd", "cache_dir=cache")
    assert not (tmp_path / "runs").exists()
