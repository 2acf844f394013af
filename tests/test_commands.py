import io
import json
import os
import shutil
import subprocess
import sys
import unicodedata

import pytest
import toy
from helpers import assert_valid, configure, read, tiny
from transformers import pipeline

import ud_research
from ud_research.cli.composing import quoted
from ud_research.cli.main import main
from ud_research.corpus.running_text import raw_text

TEXT = "Le marché rêve du port. Les chats sortent parci.\n\nLe pont parle 10 000 fois.\n"


def test_parse_gives_what_python_gives(run, command, tmp_path):
    output = command("parse", run, stdin=TEXT)
    assert output == str(ud_research.load(run)(TEXT))
    assert_valid(output, tmp_path)
    assert output.count("# sent_id") == 3
    assert "4-5\tdu\t" in output and "4-5\tparci\t" in output and "\t10 000\t" in output


@pytest.mark.parametrize("saved", ["\ufeff" + TEXT, TEXT.replace("\n", "\r\n"), TEXT.rstrip()])
def test_files_as_people_save_them(run, command, saved, tmp_path):
    (tmp_path / "語料 一.txt").write_bytes(saved.encode())
    assert command("parse", run, "--input", "text", "語料 一.txt") == command("parse", run, stdin=TEXT)


@pytest.mark.parametrize(("encoding", "text"), [("utf-16", TEXT), ("shift_jis", "駅はどこ"), ("big5", "學而時習之")])
def test_other_encodings_need_the_option(run, command, encoding, text, tmp_path):
    (tmp_path / "a.txt").write_text(text, encoding=encoding)
    (tmp_path / "out").write_text("old")
    with pytest.raises(SystemExit, match=r"a\.txt.*--encoding"):
        command("parse", run, "a.txt", "-o", "out")
    assert (tmp_path / "out").read_text() == "old"
    assert command("parse", run, "a.txt", "--encoding", encoding) == command("parse", run, stdin=text)


def test_an_encoding_error_shows_its_place(run, command, tmp_path):
    (tmp_path / "a.txt").write_bytes("Le chat parle du marché.".encode("cp1252"))
    with pytest.raises(SystemExit, match=r"after '.*parle du march'"):
        command("parse", run, "a.txt")


def test_a_terminal_shows_progress_while_a_file_is_written(run, monkeypatch, capfd, tmp_path):
    (tmp_path / "a.txt").write_text(TEXT, encoding="utf-8")
    main(["parse", str(run), "a.txt", "-o", "quiet"])
    assert not capfd.readouterr().err
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True, raising=False)
    main(["parse", str(run), "a.txt", "-o", os.devnull])
    assert not capfd.readouterr().err
    main(["parse", str(run), "a.txt", "-o", "counted"])
    assert " sentences" in capfd.readouterr().err
    assert (tmp_path / "counted").read_bytes() == (tmp_path / "quiet").read_bytes()


def test_output_is_written_before_the_input_ends(run, monkeypatch, capsys):
    class Input(io.BytesIO):
        def read1(self, size):
            written.append(len(capsys.readouterr().out))
            return super().read1(size)

    written = []
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(Input(("Le chat parle. " * 10_000).encode())))
    main(["parse", str(run), "--threads", "1"])
    assert sum(written[:-1]) > len(capsys.readouterr().out)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["a.conllu"], "Pass --input conllu"),
        (["a.conllu", "--input", "conllu", "--offsets"], "needs plain text"),
        (["a.txt", "--input", "tokens"], r"a\.txt: .*6,000 words"),
        (["Le chat"], "pipe it in"),
    ],
)
def test_mistaken_input_to_parse_is_named(run, command, arguments, message, tmp_path):
    (tmp_path / "a.conllu").write_text(toy.conllu(toy.sentences(1)), encoding="utf-8")
    (tmp_path / "a.txt").write_text("a " * 6000)
    with pytest.raises(SystemExit, match=message):
        command("parse", run, *arguments)


def test_utf_16_without_a_bom_is_refused_and_inputs_are_never_overwritten(run, command, tmp_path):
    (tmp_path / "a.txt").write_text("Le chat.", encoding="utf-16-le")
    with pytest.raises(SystemExit, match=r"a\.txt.*--encoding"):
        command("parse", run, "a.txt")
    with pytest.raises(SystemExit, match="both input and output"):
        command("parse", run, "--words", "a.txt", "-o", "a.txt")


def test_parse_needs_neither_torch_nor_a_utf8_locale(run):
    program = (
        "import sys; from ud_research.cli.main import main; main();"
        "assert not {'torch', 'transformers', 'pytorch_lightning', 'hydra'} & set(sys.modules)"
    )
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    output = subprocess.check_output(
        [sys.executable, "-c", program, "parse", run], input=TEXT.encode(), env=environment
    )
    assert output.decode() == str(ud_research.load(run)(TEXT))


def test_formats_and_offsets(run, command):
    records = [json.loads(line) for line in command("parse", run, "--format", "json", stdin=TEXT).splitlines()]
    assert [TEXT[word["start"] : word["end"]] for word in records[0]["words"][2:5]] == ["rêve", "du", "du"]
    assert "TokenRange=3:9" in command("parse", run, "--offsets", stdin=TEXT)
    for name in ("tree", "bunsetsu-json", "bunsetsu-dot"):
        assert "nsubj" in command("parse", run, "--format", name, stdin=TEXT)


def test_listed_words_sources_and_confidence(run, command, tmp_path):
    (tmp_path / "names.txt").write_bytes("\ufeffdu port\r\n\r\nhat\r\n".encode())
    (tmp_path / "a.txt").write_text(TEXT.replace("Les chats", "\nLes\nchats"), encoding="utf-8")
    output = command("parse", run, "a.txt", "--words", "names.txt", "--source", "--confidence", "--format", "json")
    records = [json.loads(line) for line in output.splitlines()]
    forms = {word["form"] for record in records for word in record["words"]}
    assert {"du port", "chats"} <= forms  # an entry is not found inside a longer word
    assert [record["comments"][-2] for record in records] == [f"# source = a.txt:{line}" for line in (1, 2, 5)]
    word = records[-1]["words"][0]
    assert f"HeadConfidence={word['confidence']['head']:.3f}" in word["misc"]
    given = command("parse", run, "--input", "conllu", "--source", stdin=toy.conllu(toy.sentences(1)))
    assert "# source = standard input:1" in given


def test_fill_mask_agrees_with_transformers(run, command):
    text = "Le [MASK] parle du port."
    expected = pipeline("fill-mask", str(run / "encoder"))(text, top_k=3)
    (guesses,) = ud_research.fill_mask(run, text, top=3)
    assert guesses == [(guess["token_str"], pytest.approx(guess["score"])) for guess in expected]
    assert command("fill-mask", run, text, "--top", 3) == "".join(f"{piece}\t{p:.3f}\n" for piece, p in guesses) + "\n"
    assert command("fill-mask", run, stdin="[MASK] a [MASK]\n").count("\n\n") == 2
    with pytest.raises(SystemExit, match=r"no \[MASK\]"):
        command("fill-mask", run, "Le chat")


def test_several_files_make_one_valid_output(run, command, tmp_path):
    for name in "ab":
        (tmp_path / name).write_text(TEXT, encoding="utf-8")
    command("parse", run, "a", "b", "-o", "out.conllu")
    assert_valid(output := (tmp_path / "out.conllu").read_text(encoding="utf-8"), tmp_path)
    assert "# newdoc id = b" in output
    with pytest.raises(SystemExit, match="both input and output"):
        command("parse", run, "a", "-o", "a")


def test_parse_then_score_equals_the_run_s_own_scores(run, treebank, command, tmp_path):
    gold = treebank / "fr_toy-ud-test.conllu"
    command("parse", run, "-o", "raw", stdin=raw_text(toy.sentences(8, seed=2)))
    command("parse", run, gold, "--input", "conllu", "-o", "gold")
    command("evaluate", f"model={run}", f"data.treebank={treebank}", "output_dir=scores")
    expected = read(run / "metrics.json")["test"]
    assert read(tmp_path / "scores" / "metrics.json")["test"] == expected
    for condition in ("raw", "gold"):
        assert json.loads(command("score", gold, condition, "--json")) == expected[condition]
    assert command("score", gold, stdin=gold.read_text(encoding="utf-8")).startswith("LAS F1 Score: 100.00")
    assert "| Precision |" in command("score", "-v", gold, "raw")
    assert "| Correct   |" in command("score", "-c", gold, "raw")


def test_score_compares_two_systems(command, tmp_path):
    worse = toy.sentences(40)
    for sentence in worse[::2]:
        sentence.words[0].head = 3
    (tmp_path / "gold").write_text(toy.conllu(toy.sentences(40)), encoding="utf-8")
    (tmp_path / "worse").write_text(toy.conllu(worse), encoding="utf-8")
    result = json.loads(command("score", "gold", "worse", "gold", "--json"))
    assert result["LAS"]["p_value"] < 0.01 < result["LAS"]["difference_interval"][0]
    assert result["UPOS"]["p_value"] == 1
    assert "Difference [95%]" in command("score", "gold", "worse", "gold")
    with pytest.raises(SystemExit, match="counts of one system"):
        command("score", "gold", "worse", "gold", "-c")


def test_score_takes_an_encoding_and_names_a_difference_in_accents(command, tmp_path):
    gold = toy.conllu(toy.sentences(20))
    (tmp_path / "gold").write_text(gold, encoding="utf-8")
    (tmp_path / "wide").write_text(gold, encoding="utf-16")
    (tmp_path / "apart").write_text(unicodedata.normalize("NFD", gold), encoding="utf-8")
    with pytest.raises(SystemExit, match=r"wide.*--encoding"):
        command("score", "wide", "wide")
    assert command("score", "wide", "wide", "--encoding", "utf-16") == command("score", "gold", "gold")
    with pytest.raises(SystemExit, match="convert both to NFC"):
        command("score", "gold", "apart")


def test_train_takes_paths_with_spaces_and_han(treebank, command, tmp_path):
    shutil.copytree(treebank, tmp_path / "語料" / "卷 一")
    output = command("train", *tiny("語料/卷 一", "run_dir=結果"))
    assert "dev raw" in output and "test gold" in output
    assert (tmp_path / "結果" / "model").is_dir()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cache", "結果", "語料"]


def test_overrides_are_quoted_for_hydra(tmp_path):
    (tmp_path / "Li, Wang [2020]").mkdir()
    assert quoted("data.treebank=Li, Wang [2020]") == "data.treebank='Li, Wang [2020]'"
    assert quoted("data.train=[語料/a.conllu,b(1).conllu]") == "data.train=['語料/a.conllu','b(1).conllu']"
    assert quoted("seed=1,2") == "seed=1,2"
    with pytest.raises(ud_research.InputError, match=r"""write: 'run_dir="語{"'"""):
        quoted("run_dir=語{")


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["finetune.epoch=3"], "epoch"),
        (["finetune.epochs=many"], "many"),
        (["finetune.epochs=0"], "above 0"),
        (["parser=biafine"], "biaffine"),
        (["stages=[finetun]"], "choose from"),
        (["encoder=hub"], "needs encoder.name"),
        (["encoder=hub", "encoder.name=runs/none/encoder"], "not an encoder folder"),
        (["pretrain.corpora=[none.txt]"], "none.txt is not a file"),
        (["data.treebank=nowhere"], "not a file, a folder, or a treebank"),
        (["encoder.heads=3"], "multiple of"),
        (["parser.kind=goeswith"], "no option tasks.parser.arc_width"),
        (["+finetune.learning_rate=1e-5"], "no option finetune.learning_rate"),
        (["+learning_rate=1e-5"], "no option learning_rate"),
        (["+segmenter.depth=2"], "no option segmenter.depth"),
        (["+parser.depth=2"], "no option tasks.parser.depth"),
        (["+finetune.loss_weights.ner=2"], "loss_weights has ner"),
        (["+finetune.augmentations.swaps.share=1"], "swaps: cannot make .* 'share'"),
        (["finetune.optimizer={_target_:torch.optim.SGD,betas:1}"], "finetune.optimizer: cannot make"),
        (["finetune.optimizer={_target_:torch.optim.SGD,lr:1}"], "Pass finetune.lr"),
        (["finetune.objective={_target_:nowhere.Objective}"], "finetune.objective: .*nowhere"),
        (["trainer.callbacks=[{_target_:collections.Counter}]"], "not a Callback"),
        (["+tasks.ner={kind:tags,column:NER}"], "tasks.ner.column must be"),
        (["+tasks.ner={_target_:collections.Counter}"], "entry point"),
        (["evaluate.conditions=[]"], "conditions is empty"),
        (["seed=-1"], "must be at least 0"),
        (["trainer=multinode", "trainer.master_addr=127.0.0.1", "run_dir=runs/a"], "node_rank"),
    ],
)
def test_mistakes_stop_a_run_before_it_starts(treebank, command, overrides, message, tmp_path):
    with pytest.raises(SystemExit, match=f"(?s)^error: .*{message}"):
        command("train", *tiny(treebank, *overrides))
    assert not (tmp_path / "runs").exists()


@pytest.mark.parametrize(
    ("overrides", "idle"),
    [
        (["tokenizer=char", "tokenizer.vocab_size=9", "tokenizer.min_count=2"], ["tokenizer.vocab_size"]),
        (["encoder=hub", "encoder.name=a", "encoder.layers=2", "encoder.lr=1e-4"], ["encoder.layers"]),
        (["init_from=a", "words.width=8", "finetune.lr=1e-3"], ["words.width"]),
        (["tagger.epochs=2", "logger.save_model=true"], ["tagger.epochs", "logger.save_model"]),
        (["tagger.enabled=true", "tagger.epochs=2", "logger=wandb", "logger.save_model=true"], []),
    ],
)
def test_an_override_without_effect_is_named(overrides, idle, capsys):
    configure(["+experiment=demo", *overrides])
    assert [line.split()[1] for line in capsys.readouterr().err.splitlines()] == idle
