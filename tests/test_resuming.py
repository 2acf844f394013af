import subprocess
import sys

import pytest
import torch
from helpers import ROOT, read, same_weights, tiny, train
from wandb_files import read_runs

from ud_research.cli.main import main

TWENTY = "pretrain.max_steps=20", "finetune.max_steps=20", "finetune.checks=4", "trainer.checkpoint_every=5"


def stop(signal, stage, job, *overrides):
    command = [sys.executable, ROOT / "tests" / "stopping.py", signal, stage, "7", str(job), *overrides]
    return subprocess.run(command, timeout=400, start_new_session=True).returncode


def saved_step(run, stage):
    return torch.load(run / "checkpoints" / f"{stage}.ckpt")["global_step"]


@pytest.mark.parametrize(
    ("signal", "stage", "status", "step", "extra"),
    [
        ("SIGTERM", "finetune", 143, 7, ["trainer.accumulate=2", "logger=wandb", "trainer.workers=1"]),
        ("SIGUSR2", "pretrain", 77, 7, []),
        ("SIGINT", "finetune", 1, 5, ["trainer.workers=1"]),
        ("SIGKILL", "pretrain", -9, 5, []),
    ],
)
def test_a_stopped_run_ends_with_the_same_weights(treebank, signal, stage, status, step, extra, tmp_path):
    overrides = [*TWENTY, *extra, "run_dir=a", "cache_dir=cache-a"]
    assert stop(signal, stage, 1, *tiny(treebank, *overrides)) == status
    assert saved_step(tmp_path / "a", stage) == step
    train(treebank, *overrides)
    assert same_weights("a", train(treebank, *TWENTY, *extra[:1]).folder)
    if "logger=wandb" in extra:
        assert [run["id"] for run in read_runs(tmp_path / "a")] == [read("a/run.json")["id"]] * 2


def test_a_relaunched_sweep_keeps_resumes_and_runs(treebank, tmp_path, monkeypatch, capsys):
    overrides = ["-m", *tiny(treebank, *TWENTY, "sweep=mine", "seed=1,2,3")]
    assert stop("SIGTERM", "finetune", 2, *overrides) == 143
    first, second = sorted(tmp_path.glob("runs/mine/mini-*"), key=lambda run: read(run / "run.json")["seed"])
    written = (first / "model" / "weights.safetensors").stat().st_mtime_ns
    monkeypatch.setattr(sys, "argv", ["ud-research"])
    main(["train", *overrides])
    assert (first / "model" / "weights.safetensors").stat().st_mtime_ns == written
    assert "Resuming finetune at step 7" in capsys.readouterr().err
    assert (second / "metrics.json").is_file()
    assert len(list(tmp_path.glob("runs/mine/*/metrics.json"))) == 3
