"""Cards, uploading and hub names, against a stand-in on loopback."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import datasets
import helpers
import pytest
import toy
import yaml
from huggingface_hub import HfApi, constants
from stand_in_hub import TOKEN, Repository, hub_app, serving

import ud_research
from ud_research import InputError
from ud_research.hub.privacy import shareable
from ud_research.training.data.corpora import Corpus

TEXT = "Le chat rêve du marché. Les ponts sortent parci.\n"
NAME = "lab/toy"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    repositories = {}
    with serving(hub_app(repositories)) as url:
        settings = {"HF_ENDPOINT": url, "HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HOME": str(tmp_path / "hf")}
        for name, value in (settings | {"HF_TOKEN": TOKEN, "HF_HUB_OFFLINE": "0"}).items():
            monkeypatch.setenv(name, value)
        # The library has read the environment already.
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}")
        monkeypatch.setattr(constants, "HF_HUB_CACHE", settings["HF_HUB_CACHE"])
        monkeypatch.setattr(constants, "HF_TOKEN_PATH", str(tmp_path / "hf" / "token"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        yield repositories


def test_a_corpus_on_the_hub_is_streamed_up_to_its_limit_and_then_kept(hub, tmp_path, monkeypatch):
    own = {"HF_ENDPOINT": constants.ENDPOINT, "HF_HUB_OFFLINE": False, "HF_DATASETS_CACHE": tmp_path / "datasets"}
    for name, value in (own | {"USE_PARQUET_EXPORT": False, "HF_UPDATE_DOWNLOAD_COUNTS": False}).items():
        monkeypatch.setattr(datasets.config, name, value)  # the last two would ask other servers
    rows = {part: [json.dumps({"text": f"{part}{n:04}"}) + "\n" for n in range(2000)] for part in "ab"}
    files = {f"train-{part}.jsonl": "".join(own).encode() for part, own in rows.items()}
    hub["wiki/pedia"] = Repository(False, {"1" * 40: files})
    corpus = Corpus("wiki/pedia", max_characters=500)
    fingerprint, lines = corpus.fingerprint(tmp_path), list(corpus.lines(tmp_path))
    assert len(set(lines)) == 100 and lines != sorted(lines)
    hub.clear()
    assert (corpus.fingerprint(tmp_path), list(corpus.lines(tmp_path))) == (fingerprint, lines)
    with pytest.raises(InputError, match="Cannot read the corpus wiki/pedia"):
        Corpus("wiki/pedia", max_characters=600).fingerprint(tmp_path)


def test_a_pushed_model_gives_the_same_by_name_and_again_offline(hub, run, command):
    pinned = command("push", run, NAME).split()[-1]
    assert hub[NAME].private and pinned == f"{NAME}@{hub[NAME].head}"
    expected = str(ud_research.load(run)(TEXT))
    assert str(ud_research.load(NAME)(TEXT)) == command("parse", pinned, stdin=TEXT) == expected
    assert ud_research.load_spacy(NAME)(TEXT)[2].lemma_ == "rêver"
    hub.clear()
    arguments = [sys.executable, "-c", "from ud_research.cli.main import main; main()", "parse", NAME]
    offline = os.environ | {"HF_HUB_OFFLINE": "1"}
    assert subprocess.check_output(arguments, input=TEXT.encode(), env=offline).decode() == expected


def test_vectors_and_masks_come_from_a_pushed_model_and_an_uploaded_encoder(hub, run, command):
    command("push", run, NAME)
    sentences = list(ud_research.load(run)(TEXT))
    for source, folder in ((run, "local"), (f"{NAME}@main", "named")):
        ud_research.export_vectors(source, sentences, folder)
    assert ud_research.load_vectors("named").similar("Le [chat] rêve.") == ud_research.load_vectors("local").similar(
        "Le [chat] rêve."
    )
    with pytest.raises(SystemExit, match="is a parser"):
        command("fill-mask", NAME, "Le [MASK] rêve.")
    api = HfApi()
    api.upload_folder(repo_id=api.create_repo("lab/encoder").repo_id, folder_path=run / "encoder")
    assert command("fill-mask", "lab/encoder", "Le [MASK] rêve.") == command("fill-mask", run, "Le [MASK] rêve.")


def confident(model):
    """Two toy models differ only in their confidence."""
    return str(ud_research.load(model, confidence=True)(TEXT))


def test_a_second_push_replaces_the_model_and_a_revision_keeps_the_first(hub, run, treebank, command):
    first = command("push", run, NAME).split()[-1]
    before = confident(NAME)
    other = shutil.copytree(helpers.ROOT / "tests/formats/1-upos/model", "other", ignore=shutil.ignore_patterns("onnx"))
    command("push", other, NAME, "--public")
    assert not hub[NAME].private and not any(name.endswith(".onnx") for name in hub[NAME].files)
    assert confident(NAME) == confident(other) != before == confident(first)
    scores = [command("evaluate", f"model={model}", f"data.treebank={treebank}") for model in (first, run)]
    assert scores[0] == scores[1]


def test_the_card_says_how_the_model_was_made_and_nothing_of_this_computer(hub, run, command, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "alice"))
    mine = toy.write_treebank(tmp_path / "alice" / "my data" / "UD_French-Mine")
    (mine / "README.md").write_text("License: CC BY 4.0\r\nContributors: <b>A</b>; B\r\n")
    extra = toy.write(mine.parent / "alice-notes.conllu", toy.sentences(5, 9))
    command("push", run, NAME)
    options = f"init_from={NAME}", f"data.train=['{mine}','{extra}']", "run_dir=alice/b", "logger.entity=alice"
    result = ud_research.train(*helpers.tiny(f"'{mine}'", *options))
    with (result.folder / "README.md").open("a", encoding="utf-8") as card:
        card.write("For verse only.\n")
    ud_research.train(*helpers.tiny(f"'{mine}'", *options))
    command("push", result.folder, "lab/second")

    files = hub["lab/second"].files
    for name, content in files.items():
        assert not [
            s for s in (tmp_path.parent, helpers.ROOT, "alice", "my data", TOKEN) if str(s).encode() in content
        ], name
    card = files["README.md"].decode()
    assert yaml.safe_load(card.split("---")[1])["language"] == ["fr"]
    scores = [f"{100 * result.metrics[s][c]['LAS']['f1']:.2f}" for s in ("dev", "test") for c in ("raw", "gold")]
    assert (
        "| Metric | dev raw | dev gold | test raw | test gold |" in card and f"| LAS | {' | '.join(scores)} |" in card
    )
    assert r"**UD_French-Mine**. By \<b\>A\</b\>; B. Licence: CC BY 4.0." in card and "**UD_French-Toy**" in card
    assert "load('lab/second')" in card and card.endswith("For verse only.\n")
    words = shlex.split(re.search(r"(?s)ud-research train(.*?)```", card)[1].replace("\\\n", ""))
    config = helpers.configure(words)
    assert (config.init_from, config.data.train) == (
        f"{NAME}@{hub[NAME].head}",
        ["UD_French-Mine", "USER-notes.conllu"],
    )
    assert config.finetune.max_steps == 4


def test_secrets_and_paths_leave_an_option_s_value():
    value = {"api_key": "a", "to": ["https://me:pw@host/a.txt?token=b", "C:\\Users\\me\\b"], "monitor": "dev/raw/LAS"}
    assert shareable(value) == {"to": ["a.txt", "b"], "monitor": "dev/raw/LAS"}


def test_a_run_from_before_the_cards_is_credited_and_loses_its_paths(hub, run, command):
    shutil.copytree(run, "old", ignore=shutil.ignore_patterns("README.md", "provenance.json"))
    config = Path("old/model/encoder/config.json")
    config.write_text(json.dumps(helpers.read(config) | {"_name_or_path": "cache/x", "origin": "/home/me/x"}))
    Path("old/model/notes.py").write_text("")
    command("push", "old", NAME)
    assert "UD_French-Toy" in hub[NAME].files["README.md"].decode() and "notes.py" not in hub[NAME].files
    assert not re.search(rb"cache/x|/home/me", hub[NAME].files["encoder/config.json"])


def test_loading_runs_no_code_from_the_repository(hub, run, command, tmp_path):
    command("push", run, NAME)
    files = hub[NAME].files
    for name in [name for name in files if name.endswith(".onnx")]:  # so that transformers opens it
        del files[name]
    files["encoder/own.py"] = files["own.py"] = b"open('ran', 'w')"
    own = {"auto_map": {"AutoConfig": "own.Config", "AutoModel": "own.Model"}}
    own |= dict.fromkeys(("attn_implementation", "_attn_implementation", "_attn_implementation_internal"), "lab/kernel")
    files["encoder/config.json"] = json.dumps(json.loads(files["encoder/config.json"]) | own).encode()
    assert ud_research.load(NAME)(TEXT).words[2].lemma == "rêver"
    assert not Path("ran").exists() and not list((tmp_path / "hub").rglob("*.py"))


def test_push_names_what_stops_it(hub, run, command, monkeypatch):
    hub["lab/open"], hub["lab/bert"] = Repository(private=False), Repository(private=True)
    hub["lab/bert"].files["config.json"] = b"{}"
    for name, cause in {"lab/open": "is public", "lab/bert": "holds something else", "toy": "give USER/REPO"}.items():
        with pytest.raises(SystemExit, match=cause):
            command("push", run, name)
    monkeypatch.delenv("HF_TOKEN")
    with pytest.raises(SystemExit, match="hf auth login"):
        command("push", run, NAME)
    assert {name: len(repository.commits) for name, repository in hub.items()} == {"lab/open": 1, "lab/bert": 1}


def test_a_name_that_gives_no_model_is_explained(hub, run, command, monkeypatch):
    for name in (NAME, "runs/toy", "mine/toy"):
        command("push", run, name)
    hub["lab/bert"] = Repository(private=False)
    Path("mine").mkdir()
    for name, cause in {
        "lab/typo": "hub has no such model",
        f"{NAME}@v9": "no branch, tag or commit v9",
        "lab/bert": "not a model of ud_research",
        "runs/toy": "There is no folder",
        "mine/toy": "There is no folder",
    }.items():
        with pytest.raises(InputError, match=cause):
            ud_research.load(name)
    assert ud_research.load("mine/toy@main")(TEXT)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="cannot be fetched"):
        ud_research.load(NAME)
