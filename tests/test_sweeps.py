import sys

import pytest
import wandb
import yaml
from helpers import ROOT, TINY, finish, read, start, tiny, train
from wandb_files import read_runs

from ud_research.cli.main import main


@pytest.fixture(autouse=True)
def _own_arguments(monkeypatch):
    monkeypatch.setattr(sys, "argv", ["ud-research"])


def test_a_failed_job_is_reported_at_once_and_the_others_go_on(treebank, tmp_path, capsys):
    with pytest.raises(SystemExit, match="above 0"):
        main(["train", "-m", *tiny(treebank, "finetune.lr=0,1e-3")])
    messages = capsys.readouterr().err
    assert messages.index("failed: finetune.lr must be above 0") < messages.index("Run folder")
    assert len(list(tmp_path.glob("runs/*/*/metrics.json"))) == 1


def test_a_sweep_ends_with_its_jobs_ranked(treebank, tmp_path, capsys):
    main(["train", "-m", *tiny(treebank, "finetune.lr=1e-9,1e-2")])
    lines = capsys.readouterr().out.partition("Best raw dev scores in runs/")[2].splitlines()[1:]
    scores, _, folders, options = zip(*map(str.split, lines), strict=True)
    assert options == ("finetune.lr=0.01", "finetune.lr=1e-09")
    assert scores == tuple(f"{read(tmp_path / job / 'run.json')['best_dev']['score']:.2f}" for job in folders)


def test_optuna_pretrains_once_and_reports_its_best(treebank, tmp_path):
    main(["train", "-m", "hydra/sweeper=search", "hydra.sweeper.n_trials=6", *tiny(treebank, "sweep=s")])
    jobs = list(tmp_path.glob("runs/s/mini-*"))
    assert sorted("cached_pretraining_seconds" in read(job / "run.json") for job in jobs) == [False] + [True] * 5
    report = yaml.safe_load((tmp_path / "runs/s/optimization_results.yaml").read_text())
    scores = {
        yaml.safe_load((j / "config.yaml").read_text())["finetune"]["lr"]: read(j / "run.json")["best_dev"]
        for j in jobs
    }
    assert report["best_value"] == max(best["score"] for best in scores.values())
    assert scores[report["best_params"]["finetune.lr"]]["score"] == report["best_value"]


def test_the_cluster_launcher_runs_with_the_local_executor(treebank, tmp_path):
    finish(start("-m", "hydra/launcher=a100_local", *tiny(treebank)))
    (sweep,) = (tmp_path / "runs").iterdir()  # the job finds the new folder that the launcher chose
    assert len(list(sweep.glob("*/metrics.json"))) == 1
    assert list(sweep.glob(".submitit/*"))


def test_the_cluster_launcher_asks_slurm_for_a100_nodes(capsys):
    main(["train", "hydra/launcher=a100", "trainer=multinode", "--cfg", "hydra", "-p", "hydra.launcher"])
    launcher = yaml.safe_load(capsys.readouterr().out)
    assert (launcher["nodes"], launcher["tasks_per_node"], launcher["gres"]) == ("${trainer.nodes}", 1, "gpu:a100:4")


def test_the_wandb_sweep_file_s_command_runs(treebank, tmp_path, monkeypatch):
    sweep = yaml.safe_load((ROOT / "experiments" / "wandb_sweep.yaml").read_text())
    chosen = {name: choice.get("min") or choice["values"][0] for name, choice in sweep["parameters"].items()}
    assert sweep["command"][:3] == ["${env}", "${interpreter}", "${program}"] and sweep["program"] == "train.py"
    assert sweep["command"][-1] == "${args_no_hyphens}"
    arguments = [*sweep["command"][3:-1], *TINY, *(f"{name}={value}" for name, value in chosen.items())]
    monkeypatch.setenv("WANDB_RUN_ID", "fromagent")
    finish(start(*arguments, f"data.treebank={treebank}"))
    (run,) = read_runs(tmp_path / "runs")
    assert run["id"] == "fromagent"
    assert chosen.items() <= run["config"].items()
    assert sweep["metric"]["name"] in run["history"]


def test_each_job_is_one_wandb_run_with_config_and_metrics(treebank, tmp_path):
    main(["train", "-m", *tiny(treebank, "logger=wandb", "logger.save_model=true", "sweep=s", "seed=1,2")])
    runs = read_runs(tmp_path / "runs")
    assert sorted(run["config"]["seed"] for run in runs) == [1, 2]
    assert len({run["id"] for run in runs}) == 2
    for run in runs:
        assert run["group"] == "s"
        assert {"pretrain/loss", "finetune/loss", "finetune/pieces_per_second", "dev/raw/LAS"} <= set(run["history"])
        assert any(key.startswith("trees") for key in run["history"])
        assert run["summary"]["final/dev/raw/LAS"] == pytest.approx(run["summary"]["best_dev"])
        assert "model" in run["artifacts"]


def test_without_a_login_wandb_goes_offline_and_never_asks(treebank, tmp_path, monkeypatch, capsys):
    real_init = wandb.init

    def offline_only(**arguments):
        assert arguments["mode"] == "offline"
        return real_init(**arguments)

    for name in ("WANDB_MODE", "WANDB_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("NETRC", str(tmp_path / "netrc"))
    monkeypatch.setenv("WANDB_BASE_URL", "http://127.0.0.1:9")
    monkeypatch.setattr(wandb, "init", offline_only)
    monkeypatch.setattr(sys.stdin, "isatty", lambda: True, raising=False)
    wandb.teardown()
    try:
        train(treebank, "logger=wandb", "stages=[tokenizer]")
    finally:
        wandb.teardown()
    assert "logged offline" in capsys.readouterr().err


def test_wandb_is_left_alone_unless_chosen(run):
    assert not list(run.rglob("*wandb*"))
