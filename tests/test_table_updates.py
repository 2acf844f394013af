"""A table shows no result whose options, data or code are out of date, and no leaked one."""

import csv
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import toy
import yaml
from helpers import ROOT, read, tiny

from ud_research.cli.main import main
from ud_research.corpus.spacing import with_item

TRAIN = "toy/fr_toy-ud-train.conllu"


@pytest.fixture(autouse=True)
def _own_treebank(_own_folders):
    toy.write_treebank(Path("toy"))


def plan(rows, *overrides, **keys):
    shared = {"overrides": tiny("toy", "pretrain.enabled=false", *overrides), "conditions": ["gold"]}
    Path("table.yaml").write_text(yaml.dump(shared | {"rows": rows, "columns": ["LAS"]} | keys, sort_keys=False))


def table(*arguments):
    """The cells by row."""
    main(["table", ".", *arguments])
    return {line["row"]: line for line in csv.DictReader(Path("table.csv").read_text().splitlines())}


def run_of(row, seed=0):
    return read(f"results/{row}-seed{seed}.json")["run"]["id"]


def test_changed_data_is_never_averaged_or_tested_with_the_old_and_is_run_again():
    plan({"a": [], "b": []}, baseline="a", seeds=[0, 1])
    old = table()
    kept = {path: path.read_bytes() for path in Path().glob("results/b-seed0.*")}
    toy.write(TRAIN, toy.sentences(40, seed=9))
    assert table("--row", "b") == old  # not written, since a is out of date
    assert table("--no-train")["b"]["p_value"] == ""
    assert "Not tested where the data or the code is not the baseline's: b." in Path("table.md").read_text()
    for path, content in kept.items():  # as if the update had been stopped between two seeds
        path.write_bytes(content)
    cells = table("--no-train")
    assert [(name, bool(cell["deviation"]), bool(cell["p_value"])) for name, cell in cells.items()] == [
        ("a", True, False),
        ("b (seed 0)", False, True),
        ("b (seed 1)", False, False),
    ]
    new = table()
    assert new["a"]["value"] == new["b"]["value"] != old["a"]["value"] and new["b"]["p_value"]


def test_rows_are_tested_on_different_files_but_not_on_two_versions_of_one():
    for name, seed in (("x", 7), ("y", 8)):
        Path(name).mkdir()
        toy.write(f"{name}/more.conllu", toy.sentences(9, seed))
    plan({name: [f"data.train=[toy,{name}/more.conllu]"] for name in "xy"}, baseline="x")
    assert table()["y"]["p_value"]
    toy.write(TRAIN, toy.sentences(40, seed=9))
    table("--row", "y")
    assert not table("--no-train")["y"]["p_value"]


def test_a_changed_experiment_is_run_again_and_a_failed_run_replaces_nothing(monkeypatch, capsys):
    experiment = Path("mine/experiment/own.yaml")
    experiment.parent.mkdir(parents=True)
    experiment.write_text("# @package _global_\ndefaults: [mini, _self_]\nfinetune: {lr: 1.0e-3}\n")
    plan({"a": ["hydra.searchpath=[file://mine]"]})
    Path("table.yaml").write_text(Path("table.yaml").read_text().replace("=mini", "=own"))
    old = table()
    experiment.write_text(experiment.read_text().replace("e-3", "e-2"))
    with monkeypatch.context() as patch, pytest.raises(SystemExit, match="These runs failed"):
        patch.setattr("ud_research.cli.table_runs.train", lambda config: 1 / 0)
        table()
    assert table("--no-train") == old != table()
    assert "Row a, seed 0: its options changed." in capsys.readouterr().err


def test_a_current_result_needs_neither_its_run_nor_its_hardware():
    plan({"a": []})
    table("trainer.accumulate=2")
    shutil.rmtree("runs")
    table()
    assert not Path("runs").exists()


def test_changed_code_is_run_again():
    plan({"a": [], "b": []}, baseline="a")
    table()
    for name in ("ud_research", "conf"):
        shutil.copytree(ROOT / name, f"edited/{name}")
    with open("edited/ud_research/training/finetuning.py", "a") as file:
        file.write("\nEDITED = True\n")
    script = "from ud_research.cli.main import main; main(['table', '.', '--row', 'b'])"
    subprocess.run([sys.executable, "-c", script], env=os.environ | {"PYTHONPATH": "edited"}, check=True)
    assert run_of("a") != run_of("b") and not table("--no-train")["b"]["p_value"]
    assert table()["b"]["p_value"] and run_of("a") == run_of("b")


def test_results_of_version_0_1_0_are_kept_apart_by_their_commits():
    shutil.copytree(ROOT / "tests" / "formats" / "table-0.1.0", ".", dirs_exist_ok=True)
    assert table("--no-train")["a"]["deviation"]
    result = read(path := Path("results/a-seed1.json"))
    first, result["run"]["commit"] = result["run"]["commit"], "f" * 40 + "-dirty"
    path.write_text(json.dumps(result))
    assert list(table("--no-train")) == ["a (seed 0)", "a (seed 1)"]
    assert f"Code: {first[:7]}, fffffff-dirty." in Path("table.md").read_text()
    assert table()["a"]["deviation"] and read(path)["run"]["id"] != result["run"]["id"]


@pytest.mark.parametrize(("source", "message"), [("toy:train@1*", "both training"), ("copy.conllu", "chance does not")])
def test_a_set_that_is_in_the_training_data_is_refused(source, message, capsys):
    toy.write("copy.conllu", toy.sentences(9))
    plan({"a": []}, sets={"mine": source})
    with pytest.raises(SystemExit, match="These runs failed"):
        table()
    assert message in capsys.readouterr().err and not Path("runs").exists()


def test_a_set_s_text_is_kept_out_of_the_corpora():
    (sentence,) = toy.sentences(1)
    sentence.words[1].form, sentence.comments = "zèbre", []
    Path("corpus.txt").write_text(f"{sentence.text}\nAutre chose.\n")
    plan({"a": ["pretrain.corpora=[corpus.txt]"]}, sets={"mine": toy.write("mine.conllu", [sentence])})
    table()
    assert read("results/a-seed0.json")["run"]["corpora"] == {"corpus.txt": {"lines": 2, "dropped": 1}}
    first = run_of("a")
    toy.write("mine.conllu", toy.sentences(2, seed=5))
    table()
    assert run_of("a") != first


def test_a_misc_column_is_scored_where_it_is_predicted():
    for seed, path in enumerate((TRAIN, TRAIN.replace("train", "dev"))):
        for sentence in (sentences := toy.sentences(20, seed)):
            sentence.words[0].misc = with_item(sentence.words[0].misc, "Start=Yes")
        toy.write(path, sentences)
    rows = {"plain": [], "tagged": ["+tasks.start={kind:tags,column:misc:Start}"]}
    plan(rows, columns=["misc:Start"], baseline="plain", intervals=True)
    cells = table()
    f1 = read("results/tagged-seed0.json")["metrics"]["dev"]["gold"]["misc:Start"]["f1"]
    assert not cells["plain"]["value"] and cells["tagged"]["high"]
    assert float(cells["tagged"]["value"]) == pytest.approx(100 * f1, abs=1e-3)
    plan(rows, columns=["misc:Strat"])
    with pytest.raises(SystemExit, match="No row has a score for misc:Strat"):
        table()
