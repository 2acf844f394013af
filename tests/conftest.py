import io
import os
import sys

import pytest

os.environ["WANDB_MODE"] = "offline"
os.environ["WANDB_ERROR_REPORTING"] = "false"
os.environ["OMP_NUM_THREADS"] = "1"

import helpers
import toy

from ud_research.cli.main import main
from ud_research.corpus.reading import read_file
from ud_research.tokenization.variants import variant_map


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    """No test reads the user's caches or writes into the checkout."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("UD_DATA", str(tmp_path / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("WANDB_DATA_DIR", str(tmp_path / "wandb-data"))
    monkeypatch.setattr("ud_research.training.cache.user_cache_path", lambda name: tmp_path / "cache" / name)
    yield
    if "wandb" in sys.modules:  # or the next test would inherit this one's W&B settings
        sys.modules["wandb"].teardown()


@pytest.fixture
def command(capsys, monkeypatch):
    def call(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        monkeypatch.setattr(sys, "argv", ["ud-research"])
        main([str(argument) for argument in arguments])
        return capsys.readouterr().out

    return call


@pytest.fixture(scope="session")
def treebank(tmp_path_factory):
    return toy.write_treebank(tmp_path_factory.mktemp("treebanks") / "UD_French-Toy")


@pytest.fixture(scope="session")
def run(treebank, tmp_path_factory):
    """A finished run that has learnt the toy treebank."""
    folder = tmp_path_factory.mktemp("runs")
    longer = "finetune.max_steps=250", "finetune.lr=2e-2", "finetune.checks=2", "words.dropout=0.1"
    return helpers.train(treebank, f"run_dir={folder / 'a'}", f"cache_dir={folder / 'cache'}", *longer).folder


@pytest.fixture(scope="session")
def french(tmp_path_factory):
    sentences = toy.sentences(60)
    folder = helpers.learn_tokenizer(tmp_path_factory.mktemp("french"), [s.text for s in sentences], "wordpiece")
    return helpers.featurizer_for(sentences, folder, variant_map("".join(s.text for s in sentences)))


@pytest.fixture(scope="session")
def chinese(tmp_path_factory):
    sentences = read_file(helpers.SAMPLE / "lzh_laozi-ud-train.conllu")
    folder = helpers.learn_tokenizer(tmp_path_factory.mktemp("chinese"), [s.text for s in sentences], "char")
    return helpers.featurizer_for(sentences, folder, variant_map("".join(s.text for s in sentences)))


@pytest.fixture(params=["french", "chinese"])
def featurizer(request):
    return request.getfixturevalue(request.param)
