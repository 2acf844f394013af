"""Tables that average over folds, and their learning curves."""

import csv
import shutil
from pathlib import Path
from statistics import mean, stdev

import pytest
import toy
import yaml
from helpers import read, tiny

from ud_research.cli.main import main
from ud_research.tables.curve import learning_curve
from ud_research.tables.plan import Job, read_plan
from ud_research.tables.results import read_runs

KEY = "test", "gold", "LAS"


def plan(rows, **keys):
    shared = {"overrides": tiny("toy", "pretrain.enabled=false"), "conditions": ["gold"], "columns": ["LAS"]}
    Path("table.yaml").write_text(yaml.dump(shared | {"rows": rows} | keys, sort_keys=False))


def table(*arguments):
    main(["table", ".", *arguments])
    return {line["row"]: line for line in csv.DictReader(Path("table.csv").read_text().splitlines())}


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    folder = tmp_path_factory.mktemp("folds")
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        toy.write_treebank(Path("toy"), train=0, dev=0, test=30)
        rows = {"a": {"train_sentences": [3, "all"]}, "b": {"train_sentences": [3], "seeds": [0, 1]}, "c": []}
        plan(rows, folds=2, split="test", baseline="a", errors=["test"], intervals=True)
        with patch.context() as quick:
            quick.setattr("ud_research.evaluation.errors.report.Plot.save", lambda *_: None)
            table(f"cache_dir={folder / 'cache'}")
    return folder


@pytest.fixture
def copy(finished, monkeypatch):
    shutil.copytree(finished, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("runs", "cache"))
    monkeypatch.setattr("ud_research.evaluation.errors.report.ErrorReport.save", lambda *_: None)


def test_a_cell_is_the_mean_over_folds_and_seeds_and_is_tested_on_all_sentences(copy):
    cells = table()
    assert not Path("runs").exists()
    f1 = [100 * read(path)["metrics"]["test"]["gold"]["LAS"]["f1"] for path in Path("results").glob("b-*.json")]
    cell = cells["b, 3 sentences"]
    assert len(f1) == 4
    assert [float(cell["value"]), float(cell["deviation"])] == pytest.approx([mean(f1), stdev(f1)], abs=1e-3)
    assert [bool(own["p_value"]) for own in cells.values()] == [False, False, True, True]
    assert float(cells["c"]["p_value"]) == 1  # the same runs as a's of the same size
    assert "over 2 folds with seeds 0, 1" in Path("table.md").read_text()
    counts = read_runs(read_plan(Path()))[2].counts(KEY)
    assert counts.shape == (2, 30, 3) and (counts[0, :, 1] == counts[1, :, 1]).all()
    errors = csv.DictReader(Path("errors/distance.csv").read_text().splitlines())
    words = sum(map(len, toy.sentences(30, seed=2)))
    assert sum(int(line["words"]) for line in errors if line["system"] == "c (gold)") == words == counts[0, :, 1].sum()
    assert Path("curve.png").stat().st_size and Path("curve.pdf").stat().st_size


def test_the_curve_shows_the_cells_at_the_sizes_that_were_trained_on(copy):
    cells, own = table("--no-train"), read_plan(Path())
    plot = learning_curve(own, read_runs(own))
    sizes, scores = plot.axes[0].lines[0].get_data()
    assert list(sizes) == [3, mean(read(path)["training_sentences"] for path in Path("results").glob("c-*.json"))]
    assert list(scores) == pytest.approx([float(cells[f"a, {n} sentences"]["value"]) for n in (3, "all")], abs=1e-3)
    assert [text.get_text() for text in plot.legends[0].texts] == ["a", "b", "c"]


def test_folds_of_changed_data_are_run_again_and_never_averaged_with_the_old(copy, capsys):
    own = read_plan(Path())
    first = own.result_file(own.rows[1], Job(0, 0))
    kept = {path: path.read_bytes() for path in (first, first.with_suffix(".npz"))}
    toy.write("toy/fr_toy-ud-test.conllu", toy.sentences(30, seed=9))
    table("--row", "a, all sentences")
    assert "seed 0, fold 1: its data changed" in capsys.readouterr().err
    assert not table("--no-train")["c"]["p_value"]
    assert [len(line.get_xdata()) for line in learning_curve(own, read_runs(own)).axes[0].lines[:2]] == [1, 1]
    for path, content in kept.items():  # as if the update had been stopped between two folds
        path.write_bytes(content)
    cells = table("--no-train")
    assert list(cells)[1:3] == ["a, all sentences (fold 0)", "a, all sentences (fold 1)"] and not cells["c"]["p_value"]
    first.unlink()
    with pytest.raises(SystemExit, match="no result for seed 0, fold 0"):
        table("--no-train")


def test_on_a_test_set_each_fold_is_a_run_and_its_sentences_count_once():
    toy.write_treebank(Path("toy"), train=30, dev=0, test=0)
    plan({"a": {"folds": 2}, "b": []}, sets={"mine": toy.write("mine.conllu", toy.sentences(4, seed=7))}, baseline="b")
    assert table()["a"]["p_value"]
    assert [runs.counts(("mine", *KEY[1:])).shape for runs in read_runs(read_plan(Path()))] == [(2, 4, 3), (1, 4, 3)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("rows: {a: [data.fold=1]}\nfolds: 3", "data.fold among its overrides"),
        ("rows: {a: [data.train_words=9]}\ntrain_sentences: [3]", "data.train_words among its overrides"),
        ("rows: {a: []}\nfolds: 0", "at least 2"),
        ("rows: {a: []}\ntrain_words: [5, 5]", "a, 5 words twice"),
        ("rows: {a: []}\ntrain_words: [half]", "is not a table"),
    ],
)
def test_a_mistaken_plan_is_refused(text, message):
    Path("table.yaml").write_text(text)
    with pytest.raises(SystemExit, match=message):
        main(["table", "."])
