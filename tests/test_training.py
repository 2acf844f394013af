import errno
import pickle
import shutil
from functools import partial

import pytest
import torch
import toy
import yaml
from filelock import FileLock
from helpers import (
    ROOT,
    configure,
    default_config,
    read,
    same_weights,
    torch_parser,
    train,
)
from toy import write

import ud_research
from ud_research import InputError
from ud_research.corpus.reading import read_file
from ud_research.inputs.gold import examples
from ud_research.model.storage import read_model
from ud_research.training import finetuning
from ud_research.training.data.finetuning_data import FinetuneOptions, FinetuningSteps
from ud_research.training.data.passage_steps import default_epochs
from ud_research.training.engine.checkpoints import AtomicCheckpointIO
from ud_research.training.engine.hardware import TrainerOptions

TEXT = " ".join(sentence.text for sentence in toy.sentences(60, seed=9))


def test_the_toy_language_is_learnt(run):
    scores = read(run / "metrics.json")["test"]["raw"]
    assert all(scores[metric]["f1"] > 0.9 for metric in ("Words", "Sentences", "AllTags", "Lemmas", "LAS"))


def test_the_run_folder(run):
    for name in ("encoder/config.json", "model/model.json", "checkpoints/finetune.ckpt", "predictions/dev-raw.conllu"):
        assert (run / name).is_file()
    record = read(run / "run.json")
    assert set(record["seconds"]) == {"tokenizer", "pretrain", "finetune", "evaluate"}
    assert {"commit", "versions", "seed", "hardware", "data", "tokenizer"} <= set(record)
    assert yaml.safe_load((run / "config.yaml").read_text())["finetune"]["max_steps"] == 250
    assert "dev/raw/LAS" in next(run.glob("logs/finetune/*/metrics.csv")).read_text()


@pytest.mark.parametrize("path", sorted((ROOT / "conf" / "experiment").glob("*.yaml")), ids=lambda path: path.stem)
def test_every_experiment_composes(path):
    config = configure([f"+experiment={path.stem}", *["distill.corpora=[a.txt]"] * (path.stem == "fast")])
    config.check()
    assert config.name == path.stem


def test_a_moved_model_gives_the_same_output_in_both_engines(run, tmp_path):
    moved = shutil.copytree(run / "model", tmp_path / "elsewhere")
    assert {path.suffix for path in moved.rglob("*.*")} == {".json", ".safetensors", ".onnx"}
    assert not any(str(run).encode() in path.read_bytes() for path in moved.rglob("*.*"))
    network, featurizer = read_model(moved)
    expected = str(ud_research.load(run)(TEXT))
    assert str(ud_research.load(moved)(TEXT)) == str(torch_parser(network, featurizer)(TEXT)) == expected


def test_a_seed_reproduces_a_run_and_pretraining_is_cached(treebank, tmp_path):
    first, fresh = train(treebank), train(treebank, f"cache_dir={tmp_path / 'other'}", "trainer.workers=1")
    changed, reseeded = train(treebank, "finetune.lr=1e-3"), train(treebank, "seed=1")
    assert len({result.folder for result in (first, fresh, changed, reseeded)}) == 4
    assert same_weights(first.folder, fresh.folder)
    assert not same_weights(first.folder, reseeded.folder)
    cached = ["cached_pretraining_seconds" in read(result.folder / "run.json") for result in (fresh, changed, reseeded)]
    assert cached == [False, True, False]


def test_a_folder_that_holds_something_else_is_refused(tmp_path):
    treebank = toy.write_treebank(tmp_path / "treebank")
    train(treebank, "run_dir=a", "stages=[tokenizer]")
    train(treebank, "run_dir=a", "stages=[tokenizer]", "trainer.workers=1")
    with pytest.raises(InputError, match="seed: 0 there, 1 now"):
        train(treebank, "run_dir=a", "seed=1")
    with pytest.raises(InputError, match="files that are not a run"):
        train(treebank, "run_dir=treebank")
    with FileLock(tmp_path / "a" / ".lock"), pytest.raises(InputError, match="Another process"):
        train(treebank, "run_dir=a")
    write(treebank / "fr_toy-ud-train.conllu", toy.sentences(61))
    with pytest.raises(InputError, match="other data"):
        train(treebank, "run_dir=a")


def test_the_best_validation_is_the_one_saved_and_returned(treebank, monkeypatch):
    scores, outputs = iter([60.0, 72.0, 65.0]), []

    def check(parser, split):
        outputs.append(str(parser(TEXT)))
        return {"LAS": next(scores)}

    monkeypatch.setattr(finetuning, "raw_scores", check)
    result = train(treebank, "finetune.max_steps=30", "finetune.checks=3")
    assert result.best_dev == 72
    assert [output == str(ud_research.load(result.folder)(TEXT)) for output in outputs] == [False, True, False]


@pytest.mark.parametrize(("batch_pieces", "accumulate"), [(30, 1), (30, 2), (1, 3), (1000, 1)])
def test_each_sentence_is_seen_once_an_epoch(french, batch_pieces, accumulate):
    options = FinetuneOptions(epochs=5, batch_pieces=batch_pieces, passage_words=8)
    steps = FinetuningSteps(
        examples([toy.sentences(7)]), french, french.tasks, options, 0, TrainerOptions(accumulate=accumulate)
    )
    steps.build = lambda cuts, random: (cuts, 1)
    size = steps.steps_per_epoch * accumulate
    for epoch in range(5):
        shards = [steps[index] for index in range(epoch * size, (epoch + 1) * size)]
        assert sorted(i for cuts, counts, _ in shards if counts for a, b in cuts for i in range(a, b)) == list(range(7))


def test_batches_can_be_made_in_spawned_workers(french):
    """As they are under DDP, and on macOS and Windows."""
    steps = FinetuningSteps(
        examples([toy.sentences(7)]), french, french.tasks, default_config().finetune, 0, TrainerOptions()
    )
    assert repr(pickle.loads(pickle.dumps(steps))[0]) == repr(steps[0])


def test_ten_times_the_data_gets_more_work_but_not_ten_times():
    assert 2 < 10 * default_epochs(500_000, 45) / default_epochs(50_000, 45) < 4


def test_missing_values_add_no_loss(run, tmp_path):
    network, featurizer = read_model(run / "model")
    bare = read_file(write(tmp_path / "a", toy.sentences(8), head=None, deprel="_", lemma="_", feats="_", xpos="_"))
    steps = FinetuningSteps(
        examples([bare]), featurizer, network.tasks, FinetuneOptions(known_sentences=0), 0, TrainerOptions()
    )
    losses = network(torch.utils.data.default_convert(steps[0][0]))
    assert {task for task, own in losses.items() if any(own.values())} == {"words", "sentences", "upos"}


@pytest.mark.parametrize(("empty", "metric"), [({"deprel": "_"}, "UAS"), ({"head": None}, "UPOS")])
def test_heads_alone_make_a_parser_and_relations_alone_do_not(empty, metric, tmp_path):
    folder = train(write(tmp_path / "a.conllu", toy.sentences(20), **empty), "pretrain.enabled=false").folder
    assert read(folder / "run.json")["best_dev"]["metric"] == metric
    assert (ud_research.load(folder)("Le chat parle.").words[0].head is None) == (metric == "UPOS")


def test_continued_training_keeps_what_was_learnt_and_adds_new_labels(run, tmp_path):
    sentences = toy.sentences(40, seed=5)
    for sentence in sentences:
        sentence.words[1].xpos, sentence.words[1].deprel = "SUBJECT", "nsubj:new"
        sentence.words[0].form, sentence.words[0].lemma = "Un", "unus"
    own = write(tmp_path / "own.conllu", sentences)
    barely = train(own, f"init_from={run}", "finetune.max_steps=1", "finetune.lr=1e-9")
    assert barely.metrics["dev"]["raw"]["UAS"]["f1"] > 0.9
    learnt = train(own, f"init_from={run}", "finetune.max_steps=60", "finetune.lr=2e-2")
    first, word, *_ = ud_research.load(learnt.folder)("Un chat parle du port.").words
    assert (first.lemma, word.xpos, word.deprel) == ("unus", "SUBJECT", "nsubj:new")


@pytest.mark.parametrize("backend", ["eager", pytest.param("inductor", marks=pytest.mark.slow)])
def test_a_compiled_encoder_trains_and_saves_as_usual(treebank, backend, monkeypatch):
    monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=backend))
    result = train(treebank, "trainer.compile=true")
    assert result.metrics["dev"]["raw"]["LAS"]["f1"] * 100 == pytest.approx(result.best_dev)


def test_bf16_and_accumulation_train(treebank):
    result = train(treebank, "trainer.precision=bf16", "trainer.accumulate=2")
    assert read(result.folder / "run.json")["best_dev"]["step"] == 4


@pytest.mark.parametrize(
    "name", ["weights.safetensors", "onnx/words.onnx", "vocabulary.json", "tokenizer/tokenizer.json"]
)
def test_a_half_written_model_is_named(run, name, tmp_path):
    model = shutil.copytree(run / "model", tmp_path / "model")
    (model / name).write_bytes((model / name).read_bytes()[:500])
    with pytest.raises(InputError, match=f"{name}.*damaged"):
        read_model(model) if name.startswith("weights") else ud_research.load(model)


def test_a_half_written_checkpoint_starts_its_stage_again(treebank, tmp_path, capsys):
    train(treebank, "run_dir=a", "stages=[pretrain]")
    (tmp_path / "a/checkpoints/finetune.ckpt").write_bytes(
        (tmp_path / "a/checkpoints/pretrain.ckpt").read_bytes()[:999]
    )
    assert same_weights(train(treebank, "run_dir=a").folder, train(treebank).folder)
    assert "finetune.ckpt is damaged or half written, so this stage starts again" in capsys.readouterr().err


def test_a_full_disk_leaves_the_last_checkpoint(tmp_path):
    resource = pytest.importorskip("resource")
    path, saver = tmp_path / "last.ckpt", AtomicCheckpointIO()
    saver.save_checkpoint({"step": 1}, path)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_000_000, limits[1]))  # writes now fail as they do on a full disk
    try:
        with pytest.raises(OSError, match=r"last\.ckpt") as error:
            saver.save_checkpoint({"weights": torch.zeros(1_000_000)}, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert error.value.errno == errno.EFBIG
    assert saver.load_checkpoint(path) == {"step": 1}
    assert list(tmp_path.iterdir()) == [path]
