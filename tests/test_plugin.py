"""examples/plugin, installed by pip where only the commands that the test starts can see it."""

import shutil
import subprocess
import sys

import pytest
import yaml
from helpers import ROOT, logged, read, tiny

import ud_research


def test_the_example_is_installed_trained_saved_and_used(treebank, tmp_path, monkeypatch):
    source = shutil.copytree(ROOT / "examples" / "plugin", tmp_path / "plugin")
    install = ["pip", "install", "--quiet", "--no-index", "--no-build-isolation", "--target", tmp_path / "site", source]
    subprocess.run([sys.executable, "-m", *install], check=True)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path / "site"), prepend=":")

    def run(*arguments, text=None):
        code = "import sys; from ud_research.cli.main import main; main(); print('torch' in sys.modules)"
        done = subprocess.run([sys.executable, "-c", code, *arguments], input=text, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    longer = "finetune.max_steps=160", "finetune.lr=2e-2", "finetune.loss_weights.depth=1", "run_dir=a"
    run("train", "-cd", source / "conf", "+experiment=example", *tiny(treebank, *longer)[1:])
    assert logged("a", "pretrain", "gradient_norm")[3] > 0
    assert logged("a", "finetune", "finetune/depth")[160] < logged("a", "finetune", "finetune/depth")[20] / 2
    assert set(yaml.safe_load((tmp_path / "a" / "config.yaml").read_text())["sources"]) == {
        "depth",
        "ud_example.spans.SpanMasking",
        "ud_example.callback.GradientNorm",
    }
    assert "ud_example" not in str(read("a/model/model.json"))

    moved = shutil.move(tmp_path / "a" / "model", tmp_path / "moved")
    *rows, used_torch = run("parse", moved, text="Le chat parle du port.").splitlines()
    depths = [row.partition("Depth=")[2][:1] for row in rows if row[:1].isdigit()]
    assert (depths, used_torch) == (["2", "1", "0", "", "2", "2", "1", "1"], "False")
    with pytest.raises(ud_research.InputError, match="Install the package ud-example"):
        ud_research.load(moved)
