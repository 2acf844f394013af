"""The training loop, as Lightning's users know it."""

import math

import pytest
import torch
from helpers import logged, read, same_weights, train, weights_of
from safetensors.torch import load_file

import ud_research
from ud_research.training import finetuning

SCRATCH = "pretrain.enabled=false"
STOCK = "pytorch_lightning.callbacks"


def test_the_learning_rate_warms_up_and_decays_linearly(treebank):
    schedule = "finetune.max_steps=100", "finetune.lr=0.01", "finetune.warmup=0.4", "finetune.final_rate=0.1"
    rates = logged(train(treebank, SCRATCH, *schedule, "stages=[finetune]").folder, "finetune", "finetune/lr")
    falling = {step: 0.001 + 0.009 * (101 - step) / 60 for step in (60, 80, 100)}
    assert rates == pytest.approx({20: 0.005, 40: 0.01} | falling)


def test_each_stage_takes_its_own_optimizer_and_scheduler(treebank, tmp_path):
    folder = train(
        treebank,
        "finetune.optimizer={_target_:torch.optim.SGD,momentum:0.9}",
        "finetune.scheduler={_target_:torch.optim.lr_scheduler.CosineAnnealingLR}",
        "finetune.max_steps=40",
        "+pretrain.optimizer.eps=0.001",
        "pretrain.scheduler={_target_:transformers.get_constant_schedule}",
    ).folder
    first, second = (
        torch.load(folder / f"checkpoints/{s}.ckpt")["optimizer_states"][0] for s in ("pretrain", "finetune")
    )
    assert (first["param_groups"][0]["eps"], first["param_groups"][0]["betas"][1]) == (0.001, 0.98)
    assert set(second["state"][0]) == {"momentum_buffer"}
    assert logged(folder, "pretrain", "pretrain/lr") == pytest.approx({3: 0.4 / 16})
    assert logged(folder, "finetune", "finetune/lr")[20] == pytest.approx(3e-3 * (1 + math.cos(math.pi * 19 / 40)))
    assert "torch.optim.SGD" in (folder / "config.yaml").read_text()


@pytest.fixture
def dev_scores(monkeypatch):
    """Validation gives these in turn. The result holds the parser's output at each."""

    def set_up(*values):
        scores, outputs = iter(values), []

        def validate(parser, split):
            outputs.append(str(parser(" ".join(sentence.text for sentence in split.sentences))))
            return {"LAS": next(scores)}

        monkeypatch.setattr(finetuning, "raw_scores", validate)
        return outputs

    return set_up


def test_validations_are_spread_evenly_and_a_plateau_lowers_the_learning_rate(treebank, dev_scores):
    dev_scores(50, 60, 55)
    plateau = "finetune.scheduler={_target_:torch.optim.lr_scheduler.ReduceLROnPlateau,patience:0}"
    folder = train(
        treebank, SCRATCH, plateau, "finetune.max_steps=10", "finetune.checks=3", "trainer.accumulate=2"
    ).folder
    assert logged(folder, "finetune", "dev/raw/LAS") == {4: 50, 7: 60, 10: 55}
    assert logged(folder, "finetune", "dev/best") == {4: 50, 7: 60, 10: 60}
    assert logged(folder, "finetune", "finetune/lr") == pytest.approx({10: 6e-3})
    assert torch.load(folder / "checkpoints/finetune.ckpt")["lr_schedulers"][0]["_last_lr"][-1] < 1e-3


def test_an_early_stop_saves_and_scores_the_best_model(treebank, dev_scores, tmp_path):
    outputs = dev_scores(60, 72, 65)
    callbacks = (
        f"trainer.callbacks=[{{_target_:{STOCK}.EarlyStopping,monitor:dev/raw/LAS,mode:max,patience:1}},"
        f"{{_target_:{STOCK}.ModelCheckpoint,monitor:dev/raw/LAS,mode:max,filename:best}},"
        f"{{_target_:{STOCK}.LearningRateMonitor,logging_interval:step}}]"
    )
    overrides = callbacks, "finetune.max_steps=60", "finetune.checks=6", "run_dir=a"
    result = train(treebank, *overrides)
    assert (result.best_dev, len(outputs), read("a/run.json")["best_dev"]["step"]) == (72, 3, 20)
    text = " ".join(sentence.text for sentence in ud_research.read(f"{treebank}:dev"))
    assert [output == str(ud_research.load("a")(text)) for output in outputs] == [False, True, False]
    assert result.metrics["test"]["raw"]["Words"]["f1"] > 0
    assert logged("a", "finetune", "lr-AdamW/pg1")
    (best,) = (torch.load(path)["state_dict"] for path in tmp_path.glob("a/**/best.ckpt"))
    assert all(torch.equal(best[f"objective.network.{name}"], saved) for name, saved in weights_of("a").items())

    (tmp_path / "a" / "model").rename(tmp_path / "model")  # as if it had been killed before saving
    train(treebank, *overrides)
    assert len(outputs) == 3
    assert same_weights("a", tmp_path)


@pytest.mark.parametrize("callback", ["Timer,duration:{seconds:2}", "EMAWeightAveraging", "RichProgressBar"])
def test_other_stock_callbacks(treebank, callback):
    length = ["finetune.epochs=100000", "finetune.max_steps=null"] * ("Timer" in callback)
    result = train(treebank, f"trainer.callbacks=[{{_target_:{STOCK}.{callback}}}]", *length)
    assert result.metrics["dev"]["raw"]["LAS"]["f1"] * 100 == pytest.approx(result.best_dev)


def test_frozen_layers_stay_and_the_others_move(treebank):
    folder = train(treebank, "encoder.layers=2", "encoder.frozen_layers=1", "stages=[finetune]").folder
    before, after = load_file(folder / "encoder" / "model.safetensors"), weights_of(folder)
    kept = {
        name.removeprefix("model."): torch.equal(weights, after[f"parts.encoder.{name}"])
        for name, weights in before.items()
        if name.startswith("model.")
    }
    assert kept == {name: name.startswith(("embeddings.", "layers.0.")) for name in kept}
    assert set(kept.values()) == {True, False}


NO_CHANCE = [
    *(f"{name}=0" for name in "encoder.dropout words.dropout words.feature_dropout segmenter.feature_dropout".split()),
    *(f"finetune.{name}=0" for name in "mask_rate known_sentences known_tags swaps average warmup".split()),
    *(f"finetune.augmentations.{name}=null" for name in ("no_final_stop", "capitals", "capital_multiwords")),
    *[
        "trainer.precision=32",
        "parser.dropout=0",
        "finetune.optimizer={_target_:torch.optim.SGD}",
        "stages=[finetune]",
        SCRATCH,
    ],
]


def test_accumulation_equals_one_large_batch(treebank, monkeypatch):
    monkeypatch.setattr("ud_research.training.data.finetuning_data._HIDDEN_SPACES", 0)
    whole, parts, smaller = (
        weights_of(train(treebank, *NO_CHANCE, "finetune.lr=0.1", "finetune.gradient_clip=0", option).folder)
        for option in ("trainer.accumulate=1", "trainer.accumulate=3", "finetune.batch_pieces=43")
    )
    torch.testing.assert_close(parts, whole, atol=1e-5, rtol=1e-4)
    assert max((smaller[name] - whole[name]).abs().max() for name in whole) > 1e-2


def test_the_gradient_is_clipped_and_a_loss_weight_of_0_leaves_its_head_alone(treebank):
    one_step = *NO_CHANCE, "finetune.max_steps=1", "finetune.weight_decay=0", "finetune.loss_weights.xpos=0"
    start, moved = (
        weights_of(
            train(treebank, *one_step, f"finetune.lr={lr}", f"encoder.lr={lr}", "finetune.gradient_clip=0.25").folder
        )
        for lr in (1e-30, 1)
    )
    steps = {name: (moved[name] - start[name]).norm() for name in start}
    assert torch.stack(list(steps.values())).norm().item() == pytest.approx(0.25, rel=1e-3)
    assert steps["parts.xpos.weight"] == 0 < steps["parts.upos.weight"]
