"""What a user adds from outside the package, by YAML or in a module of their own."""

import importlib
import re
import sys
from pathlib import Path
from types import ModuleType

import pytest
import toy
from helpers import ROOT, assert_valid, logged, read, same_weights, tiny, train

import ud_research
from ud_research.corpus.columns import values_of, with_value
from ud_research.inference.registry import shipped_tasks
from ud_research.training.provenance import code_hash

OWN = """
from dataclasses import replace
from own_helper import SCALE
from ud_research.corpus.running_text import Paragraph
from ud_research.training.data.augmentation import Augmentation
from ud_research.training.finetuning import JointTraining
from ud_research.training.pretraining import MaskedLanguageModelling
from ud_research.training.stages.stage import Stage

class Scaled(MaskedLanguageModelling):
    def losses(self, batch):
        return {name: SCALE * loss for name, loss in super().losses(batch).items()}

class Penalised(JointTraining):
    def __init__(self, setup, strength):
        super().__init__(setup)
        self.strength = strength

    def losses(self, batch):
        self.log("strength", self.strength)
        return super().losses(batch) | {"penalty": self.strength * self.network.parts["upos"].weight.square().sum()}

class Unchanged(Augmentation):
    seen = []

    def __call__(self, passage, random):
        self.seen.append(passage.text)
        return passage

class Report(Stage):
    name, needs = "report", ("finetune",)

    def __call__(self, run):
        with (run.folder.path / "report.txt").open("a") as file:
            print(run.folder.model.is_dir(), len(run.splits["dev"].sentences), file=file)
"""


@pytest.fixture
def own(tmp_path, monkeypatch):
    """Writes the user's two modules and loads them, as a new process would."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def write(helper="SCALE = 1"):
        for name, text in (("own_helper", helper), ("own", OWN)):
            (tmp_path / f"{name}.py").write_text(text)
            sys.modules.pop(name, None)
        importlib.invalidate_caches()
        return importlib.import_module("own")

    return write


def test_an_objective_an_augmentation_and_a_stage(treebank, own):
    module = own()
    overrides = (
        "finetune.objective={_target_:own.Penalised,strength:2.0}",
        "+finetune.augmentations.own={_target_:own.Unchanged,rate:1}",
        "stages=[{_target_:own.Report},evaluate]",
        "run_dir=a",
    )
    for _ in range(2):
        assert train(treebank, *overrides).metrics
    assert logged("a", "finetune", "strength") == {4: 2}
    assert logged("a", "finetune", "finetune/penalty")[4] > 0
    assert len(module.Unchanged.seen) > 4
    assert Path("a/report.txt").read_text() == "True 12\n"
    assert list(read("a/run.json")["seconds"]) == ["tokenizer", "pretrain", "finetune", "report", "evaluate"]


def test_the_user_s_source_is_in_every_hash(treebank, own):
    def pretrained(helper, *overrides):
        own(helper)
        folder = train(treebank, "pretrain.objective={_target_:own.Scaled}", "stages=[pretrain]", *overrides).folder
        return folder, "cached_pretraining_seconds" in read(folder / "run.json")

    first, _ = pretrained("SCALE = 1", "sweep=s")
    assert pretrained('"""Only words."""\nSCALE = 1  # more words', "sweep=s")[0] == first
    assert pretrained("SCALE = 1")[1]
    edited, was_cached = pretrained("SCALE = 0", "sweep=s")
    assert edited != first and not was_cached
    with pytest.raises(ud_research.InputError, match=r"other options \(sources\.own\.Scaled"):
        pretrained("SCALE = 0", f"run_dir={first}")


def test_a_class_of_a_script_or_notebook_is_hashed_too(monkeypatch):
    def hashed(scale):
        monkeypatch.setitem(sys.modules, "__main__", main := ModuleType("__main__"))
        exec(f"class Own:\n    def losses(self): return {scale}", vars(main))
        return code_hash(main.Own)

    assert hashed(1) == hashed(1) != hashed(2)


def test_a_key_of_misc_is_tagged_by_yaml_alone(command, tmp_path):
    (tmp_path / "data").mkdir()
    for seed, (split, count) in enumerate({"train": 60, "dev": 12}.items()):
        sentences = toy.sentences(count, seed)
        for word in (word for sentence in sentences for word in sentence if word.lemma in ("port", "pont", "village")):
            word.misc = with_value(word.misc, "misc:NER", "B-LOC")
        toy.write(f"data/{split}.conllu", sentences)
    longer = "finetune.max_steps=200", "finetune.lr=2e-2", "pretrain.enabled=false", "run_dir=a"
    output = command("train", *tiny("data", *longer, "+tasks.ner={kind:tags,column:misc:NER}"))
    assert re.search(r"misc:NER +\| +(9\d|100)\.\d\d \| +(9\d|100)\.\d\d\n", output)
    assert logged("a", "finetune", "dev/raw/misc:NER")[200] > 90
    assert "misc:NER" in command("evaluate", "model=a", "data.treebank=data", "splits=[dev]")

    parser = ud_research.load("a")
    document = parser("Le chat parle du port.")
    assert values_of(document.words, "misc:NER") == ["_"] * 5 + ["B-LOC", "_"]
    assert_valid(str(document), tmp_path)
    corrected = str(document).replace("B-LOC", "B-ORG")
    assert command("parse", "a", "--input", "conllu", "--keep", "misc:NER", stdin=corrected) == corrected
    assert str(parser(corrected, input="conllu")) == str(document)
    with pytest.raises(ud_research.InputError, match="No word of the training data has Gloss="):
        train("data", "+tasks.gloss={kind:tags,column:misc:Gloss}")


def test_a_task_can_be_left_out_and_added_in_continued_training(treebank):
    first = train(treebank, "tasks.lemma.enabled=false", "tasks.xpos=null").folder
    assert {(word.lemma, word.xpos) for word in ud_research.load(first)("Le chat parle.").words} == {("_", "_")}
    second = train(treebank, f"init_from={first}").folder
    assert all("_" not in (word.lemma, word.xpos) for word in ud_research.load(second)("Le chat parle.").words)


def test_a_key_of_one_s_own_may_be_referred_to(treebank):
    referred = train(treebank, "+width=8", "words.width=${width}", "stages=[finetune]")
    assert same_weights(referred.folder, train(treebank, "words.width=8", "stages=[finetune]").folder)


def test_no_file_of_the_core_names_a_method():
    """The other kinds are plain words, such as `tags`."""
    names = {"biaffine", "transition", "goeswith", "tagger", "splitter"}
    assert names < set(shipped_tasks())
    pattern = re.compile("|".join([*names, "labeller", "diaparser", "upos_only"]), re.IGNORECASE)
    files = [path for path in (ROOT / "ud_research").rglob("*.py") if path.parts[-3] != "tasks"]
    found = {(path.parent.name, name.lower()) for path in files for name in pattern.findall(path.read_text("utf-8"))}
    relation, of_mecab = (
        {("corpus", "goeswith"), ("evaluation", "goeswith")},
        {("tokenization", n) for n in ("tagger", "splitter")},
    )
    assert found <= relation | of_mecab | {("serving", "tagger")}  # a parameter of UDPipe's interface
