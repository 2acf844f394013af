import csv
import shutil
import subprocess

import pytest
import yaml
from helpers import ROOT, configure, read, tiny

from ud_research.cli.main import main
from ud_research.tables.plan import read_plan

AWKWARD = "=1+1 <script> a_b&c | 50% {x}"


@pytest.fixture(scope="module")
def table(treebank, tmp_path_factory):
    folder = tmp_path_factory.mktemp("table")
    shared = [
        item for item in tiny(treebank, "finetune.lr=2e-2", "pretrain.enabled=false") if "finetune.max_" not in item
    ]
    rows = {"short": ["finetune.max_steps=2"], AWKWARD: {"overrides": ["finetune.max_steps=80"], "release": "2.10"}}
    plan = {"overrides": shared, "rows": rows | {"same": rows["short"]}, "seeds": [1, 2], "baseline": "short"}
    (folder / "table.yaml").write_text(
        yaml.dump(plan | {"columns": ["release", "Words", "LAS", "minutes", "speed"]}, sort_keys=False)
    )
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        main(["table", ".", f"cache_dir={folder / 'cache'}"])
    return folder


def cells(folder):
    with (folder / "table.csv").open(encoding="utf-8") as file:
        return {(line["row"], line["condition"], line["column"]): line for line in csv.DictReader(file)}


def test_cells_are_means_of_traceable_runs_with_conditions_apart(table):
    runs = [table / read(path)["config"]["run_dir"] for path in table.glob("results/short-seed*.json")]
    for condition in ("raw", "gold"):
        a, b = (100 * read(run / "metrics.json")["dev"][condition]["LAS"]["f1"] for run in runs)
        cell = cells(table)["short", condition, "LAS"]
        assert float(cell["value"]) == pytest.approx((a + b) / 2, abs=1e-3)
        assert float(cell["deviation"]) == pytest.approx(abs(a - b) / 2**0.5, abs=1e-3)
    assert len(list(table.glob("runs/tables/*"))) == 4  # two rows share their runs


def test_only_significant_differences_are_bold(table):
    lines = (table / "table.md").read_text(encoding="utf-8").splitlines()[2:8]
    assert [line.count("**") // 2 for line in lines[:2] + lines[3:]] == [0, 0, 1, 0, 0]


def test_names_stay_text(table):
    assert cells(table)["'" + AWKWARD, "raw", "release"]["value"] == "2.10"
    assert r"=1+1 \<script\> a_b\&c \| 50% {x}" in (table / "table.md").read_text(encoding="utf-8")
    assert r"\textless{}script\textgreater{} a\_b\&c \textbar{} 50\% \{x\}" in (table / "table.tex").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_compiles(table, tmp_path):
    tables = [table / "table.tex", *ROOT.glob("experiments/*/table.tex")]
    body = "".join(path.read_text(encoding="utf-8") for path in tables)
    (tmp_path / "a.tex").write_text(
        rf"\documentclass{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    )
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], check=True, stdin=subprocess.DEVNULL)
    assert (tmp_path / "a.pdf").stat().st_size


def test_a_changed_row_is_not_filled_from_its_old_results(table, tmp_path):
    shutil.copytree(table / "results", tmp_path / "results")
    (tmp_path / "table.yaml").write_text((table / "table.yaml").read_text().replace("max_steps=80", "max_steps=81"))
    with pytest.raises(SystemExit, match="has no result for seed 1"):
        main(["table", ".", "--no-train"])


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("", "no map called rows"),
        ("rows: {a: {override: [parser=upos]}}", "the row a has override, which is neither"),
        ("rows: {a: [seed=3]}", "under `seeds`"),
        ("rows: {a: []}\nintervals: 95", "true or false"),
    ],
)
def test_a_mistaken_plan_is_refused(plan, message, tmp_path):
    (tmp_path / "table.yaml").write_text(plan)
    with pytest.raises(SystemExit, match=message):
        main(["table", "."])


@pytest.mark.parametrize("plan", sorted(ROOT.glob("experiments/*/table.yaml")), ids=lambda path: path.parent.name)
def test_the_shipped_tables_follow_from_their_results(plan, tmp_path):
    shutil.copytree(ROOT / "docs", tmp_path / "docs")
    copy = shutil.copytree(plan.parent, tmp_path / "experiments" / plan.parent.name)
    main(["table", str(copy), "--no-train"])
    for path in [
        *copy.glob("table.*"),
        *copy.glob("README.md"),
        *copy.glob("errors/*.csv"),
        *tmp_path.glob("docs/*.md"),
    ]:
        assert path.read_bytes() == (ROOT / path.relative_to(tmp_path)).read_bytes()


def test_a_table_on_several_test_sets_with_intervals_and_errors(treebank, tmp_path):
    sets = {"all": str(treebank), "a/b": {"source": f"{treebank}:dev@1*", "relabel": ["det=case"]}}
    rows = {"words": {"seeds": [1, 2]}, "tags": {"seeds": [1], "conditions": ["gold+tags"]}}
    plan = {"overrides": tiny(treebank, "pretrain.enabled=false"), "rows": rows, "conditions": ["gold"], "sets": sets}
    plan |= {"intervals": True, "errors": ["a/b"], "baseline": "words", "columns": ["LAS"]}
    (tmp_path / "table.yaml").write_text(yaml.dump(plan, sort_keys=False))
    main(["table", "."])
    lines = list(csv.DictReader((tmp_path / "table.csv").read_text().splitlines()))
    assert [(line["test_set"].split()[0], line["condition"], bool(line["deviation"])) for line in lines] == [
        (name, *rest) for name in sets for rest in (("gold", True), ("gold+tags", False))
    ]
    assert all(float(line["low"]) <= float(line["value"]) < float(line["high"]) for line in lines)
    assert ",det," not in (tmp_path / "errors" / "relation.csv").read_text()


def test_the_configs_that_have_never_been_run_are_valid():
    presets = [[f"+experiment={path.stem}"] for path in ROOT.glob("conf/experiment/*base.yaml")]
    rows = [row.overrides for row in read_plan(ROOT / "experiments" / "diachronic" / "bccwj").rows]
    for overrides in presets + rows:
        config = configure(overrides)
        config.check()
        assert config.name == overrides[0].removeprefix("+experiment=")
