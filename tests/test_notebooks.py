import nbformat
from helpers import ROOT
from nbclient import NotebookClient

PICTURES = {"1_train_and_parse": "text/html", "2_compare_and_analyse": "image/png", "3_explore_vectors": "image/png"}


def test_the_notebooks_run_offline_and_show_pictures(tmp_path, monkeypatch):
    """In one kernel and on a short schedule, to save time."""
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path / "ipython"))
    assert sorted(path.stem for path in ROOT.glob("notebooks/*.ipynb")) == list(PICTURES)
    parts = {name: nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", 4).cells for name in PICTURES}
    cells = [cell for own in parts.values() for cell in [nbformat.v4.new_code_cell("%reset -f"), *own]]
    for cell in cells:
        cell.source = cell.source.replace(
            '"+experiment=demo"',
            '"+experiment=demo", "pretrain.max_steps=5", "finetune.max_steps=20", "finetune.checks=1"',
        )
    notebook = nbformat.v4.new_notebook()
    notebook.cells = cells
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": tmp_path}}).execute()
    for name, own in parts.items():
        assert any(PICTURES[name] in output.get("data", ()) for cell in own for output in cell.get("outputs", ()))
