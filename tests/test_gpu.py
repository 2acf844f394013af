"""Each way of training and parsing, on a real GPU. Without one, only the choice of batch sizes is tested."""

import json
import warnings
from pathlib import Path

import pytest
import torch
import toy
from helpers import configure, finish, start, tiny, train

import ud_research
from ud_research.training.engine.batch_growth import for_hardware
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.engine.module import TrainingModule
from ud_research.training.schedule import Schedule

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
GPU = "trainer.accelerator=cuda"
TEXT = " ".join(sentence.text for sentence in toy.sentences(12, seed=9))


@pytest.mark.parametrize(
    ("accelerator", "steps", "pieces"),
    [("cpu", 50_000, 1024), ("cuda", 3000, 1024), ("cuda", 9000, 4096), ("cuda", 50_000, 8192)],
)
def test_batches_grow_on_a_gpu_while_enough_steps_are_left(accelerator, steps, pieces):
    schedule, faster = for_hardware(Schedule(), steps, TrainerOptions(accelerator))
    assert (schedule.batch_pieces, faster > 1) == (pieces, pieces > 1024)


def test_a_batch_size_that_is_passed_holds():
    trainer = configure(["trainer=gpu", "finetune.batch_pieces=512"]).trainer
    assert for_hardware(Schedule(), 50_000, trainer) == (Schedule(), 1)


@needs_gpu
@pytest.mark.parametrize(
    "overrides",
    [
        *(f"parser={name}" for name in ("biaffine", "diaparser", "goeswith", "transition", "upos")),
        *(f"segmenter={name}" for name in ("boundary", "labels")),
        *(f"encoder={name}" for name in ("roberta", "bert", "deberta")),
        "trainer.precision=32 trainer.accumulate=2",
        "trainer.compile=true",
        "objective=replaced_tokens",
    ],
)
def test_a_model_trains_there_and_parses_anywhere(overrides, treebank):
    folder = train(treebank, GPU, *overrides.split()).folder
    for device in ("cuda", "cpu"):
        document = ud_research.load(folder, device)(TEXT)
        assert "".join(sentence.text for sentence in document.sentences).replace(" ", "") == TEXT.replace(" ", "")


@needs_gpu
def test_it_parses_as_the_cpu_does(run):
    assert str(ud_research.load(run, "cuda")(TEXT)) == str(ud_research.load(run)(TEXT))


@needs_gpu
@pytest.mark.parametrize("tuning", ["frozen", "adapters", "full"])
def test_a_pretrained_encoder_is_tuned(tuning, treebank):
    encoder = train(treebank, GPU, "encoder=roberta", "encoder.layers=6", "stages=[pretrain]").folder / "encoder"
    short = "finetune.max_steps=120", "finetune.lr=1e-2", "finetune.epochs=120", "words.width=32", "finetune.checks=1"
    given = f"data.treebank={treebank}", f"encoder.name={encoder}", f"tuning={tuning}", "trainer=gpu"
    assert ud_research.train("+experiment=large", *given, *short).best_dev > 50


@needs_gpu
def test_a_model_is_continued_and_teaches(run, treebank):
    Path("raw.txt").write_text("\n".join(sentence.text for sentence in toy.sentences(99, seed=7)), encoding="utf-8")
    result = train(treebank, GPU, f"init_from={run}", f"distill.teacher={run}", "distill.corpora=[raw.txt]")
    assert result.best_dev >= json.loads((run / "run.json").read_bytes())["best_dev"]["score"] - 1


@needs_gpu
def test_the_ddp_trainer_and_the_commands(treebank, command):
    finish(start(*tiny(treebank, GPU, "trainer=ddp", "run_dir=a", "cache_dir=cache")))
    assert "root" in command("parse", "a", "--device", "cuda", stdin=TEXT)
    assert "LAS" in command("evaluate", "model=a", "device=cuda")


@needs_gpu
def test_a_stopped_run_goes_on(treebank, monkeypatch, capsys):
    options = GPU, "run_dir=a", "finetune.max_steps=9", "trainer.checkpoint_every=2"
    steps, training_step = [], TrainingModule.training_step

    def failing_once(self, *arguments):
        steps.extend([self.global_step] * (self.name == "finetune"))
        if steps == [0, 1, 2, 3, 4, 5]:
            raise OSError("The node has gone.")
        return training_step(self, *arguments)

    monkeypatch.setattr(TrainingModule, "training_step", failing_once)
    with pytest.raises(OSError, match="has gone"):
        train(treebank, *options)
    train(treebank, *options)
    assert steps[6:] == [4, 5, 6, 7, 8]


@needs_gpu
def test_a_step_never_waits_for_the_device(treebank, monkeypatch):
    training_step = TrainingModule.training_step

    def watching(self, *arguments):  # from the second step until the last
        torch.cuda.set_sync_debug_mode("warn" if 0 < self.global_step < self.total - 1 else "default")
        return training_step(self, *arguments)

    monkeypatch.setattr(TrainingModule, "training_step", watching)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        train(treebank, GPU, "finetune.max_steps=6", "pretrain.max_steps=6")
    assert [f"{w.filename}:{w.lineno}" for w in caught if "a synchronizing CUDA operation" in str(w.message)] == []
