"""The package inside another program, and beside the user's own configs."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import hydra
import pytest
import torch
from helpers import tiny

import ud_research


def test_loading_and_parsing_leave_denormals_alone(run):
    script = "import sys, ud_research; ud_research.load(sys.argv[1])('Le chat'); print(float('1e-310') * 1.0)"
    assert subprocess.check_output([sys.executable, "-c", script, run], text=True) == "1e-310\n"


def test_training_leaves_the_process_as_it_was(treebank):
    torch.set_flush_denormal(False)
    threads, variables = (
        torch.get_num_threads(),
        {n: os.getenv(n) for n in ("TOKENIZERS_PARALLELISM", "HYDRA_FULL_ERROR")},
    )
    ud_research.train(*tiny(treebank, "trainer.threads=2"))
    assert (torch.get_num_threads(), float("1e-310") * 1.0 > 0) == (threads, True)
    assert variables == {name: os.getenv(name) for name in variables}
    torch.set_num_threads(2)
    try:  # half of this is done by the thread that training used too
        assert (torch.full([200_000], 1e-40) * 1.0).view(torch.int32).all()
    finally:
        torch.set_num_threads(threads)


def test_training_inside_a_hydra_app(treebank, monkeypatch):
    seen = []

    @hydra.main(os.getcwd(), None, version_base="1.2")
    def app(config):
        seen.append(ud_research.train(*tiny(treebank, "stages=[tokenizer]")).folder.is_dir())
        seen.extend([hydra.compose(overrides=["+a=1"]), str(hydra.version.getbase())])

    monkeypatch.setattr("argparse.ArgumentParser._check_help", lambda *_: None, raising=False)  # for Hydra 1.3
    monkeypatch.setattr(sys, "argv", ["app", "hydra/job_logging=none", "hydra/hydra_logging=none"])
    app()
    assert seen == [True, {"a": 1}, "1.2"]


def test_training_off_the_main_thread(treebank):
    with ThreadPoolExecutor(2) as pool:
        first, second = pool.map(lambda name: ud_research.train(*tiny(treebank, f"cache_dir={name}")), "ab")
    assert first.metrics["dev"] and first.metrics == second.metrics


@pytest.mark.parametrize("way", [["-cd", "mine"], ["--config-dir=mine"], ["hydra.searchpath=[file://mine]"]])
def test_an_own_config_is_never_replaced_by_a_shipped_one(way, command):
    Path("mine/experiment").mkdir(parents=True)
    Path("mine/experiment/own.yaml").write_text("# @package _global_\nseed: 77\n")
    assert "seed: 77" in command("train", *way, "+experiment=own", "--cfg", "job")
    Path("mine/experiment/own.yaml").rename("mine/experiment/demo.yaml")
    with pytest.raises(SystemExit, match=r"demo\.yaml has the name of a shipped config"):
        command("train", *way, "+experiment=demo", "--cfg", "job")
