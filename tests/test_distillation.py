"""Students of a teacher that labels raw text."""

import json
from pathlib import Path

import pytest
import toy
from helpers import TINY, configure, read, same_weights, tiny, train

from ud_research.corpus.reading import read_file, read_lines
from ud_research.errors import InputError
from ud_research.training.data import labelling
from ud_research.training.data.habits import Habits
from ud_research.training.distillation import DistilledSteps, DistillOptions
from ud_research.training.engine.hardware import TrainerOptions
from ud_research.training.engine.steps import Steps
from ud_research.training.run import train as train_config
from ud_research.training.schedule import Schedule

RAW = "distill.corpora=[raw.txt]"


@pytest.fixture(autouse=True)
def _raw_text(monkeypatch):
    monkeypatch.setattr("ud_research.training.stages.distill.SHARD_WORDS", 100)
    leak = "Ж " + " ".join(s.text for s in toy.sentences(4, seed=1))
    Path("raw.txt").write_text("\n".join([leak, *(s.text for s in toy.sentences(300, seed=7))]), encoding="utf-8")


def labelled_file():
    return max(Path("cache").glob("*/labelled/*/labelled.conllu"), key=lambda path: path.stat().st_size)


def test_a_student_learns_what_only_its_teacher_knows(run, treebank):
    few = "data.train_sentences=3", "finetune.max_steps=150", "finetune.epochs=150", "finetune.lr=2e-2"
    alone = train(treebank, *few)
    student = train(treebank, *few, RAW, f"distill.teacher={run}")
    assert student.best_dev > alone.best_dev + 10
    record = read(student.folder / "run.json")
    assert record["model_labelled_words"] == sum(map(len, read_file(labelled_file())))
    assert record["labelled_corpora"]["raw.txt"]["dropped"] and "Ж" not in labelled_file().read_text()
    assert "model-labelled" in (student.folder / "README.md").read_text()


def test_labelling_goes_on_from_the_shards_that_are_there(run, treebank, monkeypatch):
    calls, imposed_on = [], Habits.imposed_on
    monkeypatch.setattr(Habits, "imposed_on", lambda *arguments: calls.append(1) or imposed_on(*arguments))
    given = RAW, f"distill.teacher={run}", "stages=[distill]"
    train(treebank, *given, "distill.max_words=200")
    first = labelled_file().read_text()
    train(treebank, *given, "distill.max_words=500", "seed=1")
    assert len(calls) == 5
    assert labelled_file().read_text().startswith(first)


def test_the_sample_comes_from_all_over_the_corpus():
    Path("text.txt").write_text("".join(f"{number:04}\n" for number in range(1000)))
    first, second = labelling.sampled_shards(Path("text.txt"), 250, 2)
    assert (len(first), len(set(first) | set(second))) == (50, 100)
    assert first.min() < 500 and first.max() > 4500


def test_the_default_teacher_is_trained_once(treebank):
    teacher = "distill.teacher_overrides=" + json.dumps(["+experiment=mini", *TINY])
    options = ["+experiment=fast", *tiny(treebank, RAW, teacher, "distill.max_words=200")[1:]]
    first = train_config(configure(options))
    (weights,) = Path("cache").glob("*/teacher/*/model/weights.safetensors")
    written = weights.stat().st_mtime_ns
    assert same_weights(first.folder, train_config(configure(options)).folder)
    assert weights.stat().st_mtime_ns == written


def test_files_that_are_labelled_already_must_not_hold_test_sentences(treebank):
    Path("silver.conllu").write_text("".join(map(str, toy.sentences(5, seed=7))))
    assert read(train(treebank, "distill.labelled=[silver.conllu]").folder / "run.json")["model_labelled_words"] > 5
    with pytest.raises(InputError, match="both training and evaluation data"):
        train(treebank, f"distill.labelled=[{next(treebank.glob('*test.conllu'))}]")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["distill.enabled=true"], "needs raw text"),
        ([RAW, "distill.teacher=./nowhere"], "no folder ./nowhere"),
        (["distill.labelled=[none.conllu]"], "none.conllu is not a file"),
    ],
)
def test_what_is_missing_is_named_before_anything_runs(overrides, message, treebank):
    with pytest.raises(InputError, match=message):
        train(treebank, *overrides)
    assert not Path("runs").exists()


@pytest.mark.parametrize(("spaces", "text"), [(True, "a b c"), (False, "abc")])
def test_marks_are_removed_for_a_treebank_without_any(spaces, text):
    rows = [("a", 0, "SpaceAfter=No"), (",", 1, "_"), ("b", 4, "_"), ("c", 1, "SpaceAfter=No"), (".", 1, "_")]
    lines = [f"{n}\t{form}\t_\tX\t_\t_\t{head}\tdep\t_\t{misc}" for n, (form, head, misc) in enumerate(rows, 1)]
    (sentence,) = Habits(False, spaces, spaces, False).imposed_on(read_lines(lines))
    assert (sentence.text, sentence.has_space_after, [word.head for word in sentence]) == (text, spaces, [0, 3, 1])


def test_the_treebank_has_its_share_of_the_steps_and_the_last_ones():
    class Named(Steps):
        units_per_step = 1

        def __getitem__(self, index):
            return self.steps_per_epoch, index

    treebank, labelled = (Named(Schedule(), 2, steps, 0, TrainerOptions()) for steps in (3, 40))
    steps = DistilledSteps(treebank, labelled, DistillOptions(treebank_share=0.2, last_passes=2))
    taken = [steps[index] for index in range(steps.total)]
    assert [index for part, index in taken if part == 40] == list(range(80))
    assert [index for part, index in taken if part == 3] == list(range(26))
    assert {part for part, _ in taken[-6:]} == {3}
