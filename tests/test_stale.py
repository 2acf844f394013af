"""Nothing that is printed or saved comes from other options, code or weights than it claims."""

import json
import shutil
from pathlib import Path

import pytest
import torch
import yaml
from helpers import ROOT, finish, read, same_weights, start, tiny, torch_parser, train
from safetensors.torch import load_file, save_file

import ud_research
from ud_research.inference.onnx import ONNX_FOLDER
from ud_research.model import encoders
from ud_research.model.piece_encoder import Encoder
from ud_research.model.storage import read_model, write_model
from ud_research.training import run_folder
from ud_research.training.engine.module import TrainingModule


def test_an_edit_to_the_pretraining_code_pretrains_again(treebank, tmp_path, monkeypatch):
    first = train(treebank, "stages=[pretrain]", "cache_dir=c").folder
    for name in ("ud_research", "conf"):
        shutil.copytree(ROOT / name, tmp_path / "edited" / name)
    source = tmp_path / "edited/ud_research/training/pretraining.py"
    source.write_text(source.read_text().replace("draw < 0.8", "draw < 0.5"))
    shutil.copy(ROOT / "train.py", tmp_path / "edited")
    monkeypatch.setattr("helpers.ROOT", tmp_path / "edited")
    finish(start(*tiny(treebank, "stages=[pretrain]", "cache_dir=c", "run_dir=b")))
    assert (first / "encoder/model.safetensors").read_bytes() != Path("b/encoder/model.safetensors").read_bytes()
    assert [len(list(tmp_path.glob(f"c/{kind}/*/"))) for kind in ("tokenizer", "encoder")] == [1, 2]


def test_every_commit_that_worked_on_a_run_is_recorded(treebank, monkeypatch):
    for commit, stage in (("one", "pretrain"), ("idle", "pretrain"), ("two", "finetune")):
        monkeypatch.setattr(run_folder, "commit", lambda commit=commit: commit)
        train(treebank, f"stages=[{stage}]", "run_dir=a")
    assert read("a/run.json")["commits"] == ["one", "two"]


def test_scores_are_those_of_the_model_that_is_there(run, treebank):
    weak = train(treebank, "run_dir=a").metrics
    shutil.rmtree("a/model")
    shutil.copytree(run / "model", "a/model")
    assert train(treebank, "run_dir=a", "evaluate.splits=[dev]").metrics["dev"] == read(run / "metrics.json")["dev"]
    assert read("a/metrics.json") == read(run / "metrics.json")
    shutil.rmtree("a/model")
    train(treebank, "run_dir=a", "stages=[finetune]")
    assert not Path("a/metrics.json").exists()
    assert train(treebank, "run_dir=a").metrics == weak


def test_a_deleted_model_is_trained_again_by_new_code(treebank, monkeypatch, capsys):
    train(treebank, "run_dir=a")
    shutil.rmtree("a/model")
    monkeypatch.setattr("ud_research.training.run.run_code", lambda config: "edited")
    train(treebank, "run_dir=a")
    assert "finetune.ckpt is from other code" in capsys.readouterr().err
    assert read("a/run.json")["code"][1:] == ["edited"]


def test_the_cost_of_cached_pretraining_covers_every_launch(treebank, monkeypatch):
    overrides, step = ("stages=[pretrain]", "trainer.checkpoint_every=1"), TrainingModule.training_step

    def dying_step(module, *arguments):
        if module.global_step == 2:
            assert "pretrain" in read("a/run.json")["seconds"]  # already, in case the process is killed
            raise MemoryError
        return step(module, *arguments)

    with monkeypatch.context() as patch, pytest.raises(MemoryError):
        patch.setattr(TrainingModule, "training_step", dying_step)
        train(treebank, *overrides, "run_dir=a")
    Path("a/run.json").write_text(json.dumps(read("a/run.json") | {"seconds": {"pretrain": 1000}}))
    train(treebank, *overrides, "run_dir=a")
    assert read(train(treebank, *overrides).folder / "run.json")["cached_pretraining_seconds"] >= 1000


def test_an_encoder_whose_layers_have_other_names_is_refused(run, treebank):
    weights = shutil.copytree(run / "encoder", "encoder") + "/model.safetensors"
    save_file({name.replace("layers.", "blocks."): x for name, x in load_file(weights).items()}, weights)
    for extra in ([], ["encoder.continue_pretraining=true"]):
        with pytest.raises(ud_research.InputError, match=r"encoder lacks \d+ of the tensors.*layers\.0"):
            train(treebank, "encoder=hub", "encoder.name=encoder", *extra)


def test_no_kernel_comes_from_the_hub(run):
    config = encoders.read_config(run / "encoder")
    config._attn_implementation = "kernels-community/flash-attn"
    model = Encoder(encoders.Checkpoint(config, run / "encoder")).model
    assert model.config._attn_implementation == "sdpa"
    assert not model.use_kernels


class TracedWrongly(torch.nn.Linear):
    def forward(self, words):
        return super().forward(words) * int(words.shape[0])


def test_onnx_graphs_that_differ_from_torch_are_not_saved(run, tmp_path):
    network, featurizer = read_model(run / "model")
    network.parts["upos"].__class__ = TracedWrongly
    write_model(tmp_path / "model", network, featurizer)
    assert (run / "model" / ONNX_FOLDER).is_dir() and not (tmp_path / "model" / ONNX_FOLDER).exists()
    assert ud_research.load(tmp_path)("Le chat parle.").words[1].upos == "NOUN"


def test_given_tags_reach_a_network_without_word_features(treebank):
    folder = train(treebank, "words.max_features=0", "finetune.known_tags=1", "stages=[finetune]").folder
    (network, featurizer), vectors = read_model(folder / "model"), []
    network.parts["words"].register_forward_hook(lambda layer, inputs, output: vectors.append(output))
    for tag in ("NOUN", "VERB"):
        torch_parser(network, featurizer)(f"1\tport\t_\t{tag}" + "\t_" * 6 + "\n\n", input="conllu", keep=["upos"])
    assert not torch.equal(*vectors)


OLD_RUN = ROOT / "tests" / "formats" / "run-1"
OLD_COMMAND = (OLD_RUN / "overrides.txt").read_text().split()


def test_a_finished_run_of_the_first_version_opens_and_refuses_other_options():
    shutil.copytree(OLD_RUN, ".", dirs_exist_ok=True)
    stored, options = read("a/metrics.json"), Path("a/config.yaml").read_text()
    assert ud_research.train(*OLD_COMMAND).metrics == stored == read("a/metrics.json")
    assert same_weights("a", OLD_RUN / "a") and Path("a/config.yaml").read_text() == options
    for option in ("parser.dropout=0", "finetune.gradient_clip=1", "finetune.augmentations.capitals.rate=0"):
        with pytest.raises(ud_research.InputError, match=f"other options.*{option.partition('=')[0]}"):
            ud_research.train(*OLD_COMMAND, option)


def test_an_unfinished_run_of_the_first_version_keeps_its_finished_stages(capsys):
    shutil.copytree(OLD_RUN, ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("model", "metrics.json"))
    Path("a/checkpoints").mkdir()
    torch.save({"global_step": 2, "state_dict": {}}, "a/checkpoints/finetune.ckpt")
    assert ud_research.train(*OLD_COMMAND).metrics
    printed = capsys.readouterr().err
    assert "so this stage starts again" in printed and "Pretraining" not in printed
    assert "tasks" in yaml.safe_load(Path("a/config.yaml").read_text())
    assert ud_research.train(*OLD_COMMAND).metrics
