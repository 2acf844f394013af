"""Models that an earlier version saved must open, whole, and give what they gave then."""

import json
import shutil

import pytest
from helpers import ROOT, torch_parser

import ud_research
from ud_research.model.storage import read_model

SAVED = ROOT / "tests" / "formats"


@pytest.mark.parametrize("folder", sorted(SAVED.glob("[0-9]*")), ids=lambda path: path.name)
def test_a_saved_model_gives_its_output_in_both_engines(folder):
    text, expected = (path.read_text(encoding="utf-8") for path in (SAVED / "input.txt", folder / "output.conllu"))
    network, featurizer = read_model(folder / "model")
    assert str(ud_research.load(folder)(text)) == expected
    assert str(torch_parser(network, featurizer)(text)) == expected


def test_a_newer_format_is_refused(tmp_path):
    description = shutil.copytree(SAVED / "1" / "model", tmp_path / "model") / "model.json"
    description.write_text(json.dumps(json.loads(description.read_text()) | {"format": 99}))
    with pytest.raises(ud_research.InputError, match=r"format 99.*Upgrade"):
        ud_research.load(tmp_path)


@pytest.mark.parametrize("name", ["model.json", "vocabulary.json"])
def test_a_file_without_its_keys_is_named(name, tmp_path):
    (shutil.copytree(SAVED / "1" / "model", tmp_path / "model") / name).write_text('{"format": 1}')
    with pytest.raises(ud_research.InputError, match=f"{name} .*is damaged"):
        ud_research.load(tmp_path)


def test_a_model_s_own_code_is_never_run(tmp_path):
    encoder = shutil.copytree(SAVED / "1" / "model", tmp_path / "model") / "encoder"
    (encoder / "custom.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (encoder / "config.json").write_text(
        json.dumps({"model_type": "custom", "auto_map": {"AutoConfig": "custom.Config"}})
    )
    with pytest.raises(ud_research.InputError, match="Cannot open the encoder"):
        read_model(tmp_path / "model")
    assert not (tmp_path / "ran").exists()
