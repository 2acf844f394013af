import os
import shutil
import subprocess
import sys
import zipfile

from helpers import ROOT


def test_the_wheel_holds_everything_and_trains_in_an_empty_folder(tmp_path):
    source, site, empty = tmp_path / "source", tmp_path / "site", tmp_path / "empty"
    for name in ("ud_research", "conf"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    expected = {path.relative_to(source).as_posix() for path in source.rglob("*") if path.is_file()}
    for name in ("setup.cfg", "setup.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", "-q", "--no-deps", "--no-build-isolation", source], check=True
    )
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {
            name.replace("ud_research/conf/", "conf/") for name in wheel.namelist() if "dist-info" not in name
        } == expected
        wheel.extractall(site)

    empty.mkdir()
    program = f"import ud_research.cli.main as m; assert m.__file__.startswith({str(site)!r}); m.main()"
    command = [sys.executable, "-c", program, "train", "+experiment=demo", "stages=[pretrain]", "pretrain.max_steps=2"]
    subprocess.run(command, check=True, cwd=empty, env=os.environ | {"PYTHONPATH": str(site)})
    assert list(empty.glob("runs/demo-*/encoder/model.safetensors"))
