"""Parsing a folder into a folder."""

import os
import shutil
from pathlib import Path

import pytest
import toy
from filelock import FileLock

from ud_research.batch import results, work
from ud_research.batch.jobs import dealt
from ud_research.cli.main import main
from ud_research.corpus.running_text import raw_text

NAMES = ["a.txt", "a.001", "語料/卷 一.txt", "語料/deep/$(b).txt"]


@pytest.fixture(autouse=True)
def texts():
    sentences = toy.sentences(40)
    for number, name in enumerate(NAMES):
        (path := Path("texts", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(raw_text(sentences[10 * number : 10 * number + 3 + number]), encoding="utf-8")
    Path("texts/.DS_Store").write_bytes(b"\0\0\0\1Bud1")


@pytest.fixture
def parse(run, capsys):
    """The exit status and the lines of the report."""

    def call(*options, model=run, output="out"):
        try:
            status = main(["parse", str(model), "texts", "-o", output, *options]) or 0
        except SystemExit as stop:
            status = stop.code
        return status, capsys.readouterr().err.splitlines()

    return call


def contents(folder):
    found = (path for path in Path(folder).rglob("*") if path.is_file() and results.RECORDS not in path.parts)
    return {path.relative_to(folder).as_posix(): path.read_text(encoding="utf-8") for path in found}


def summary(parsed, done, failed=0):
    return f"{parsed} parsed, {done} already done, {failed} failed."


def test_each_result_is_that_of_its_file_alone_and_is_made_once(parse, run, command):
    assert parse("--source") == (0, [summary(4, 0)])
    assert contents("out") == {f"{name}.conllu": command("parse", run, f"texts/{name}", "--source") for name in NAMES}
    written = Path("out/a.txt.conllu").stat().st_ino
    os.utime("texts/a.txt")
    assert parse("--source", "--threads", "2") == (0, [summary(0, 4)])
    assert Path("out/a.txt.conllu").stat().st_ino == written


def test_a_changed_input_option_word_list_or_model_is_parsed_again(parse, run):
    only = "--only", "A.*"
    parse(*only)
    before = (path := Path("texts/a.txt")).stat()
    path.write_bytes(path.read_bytes().replace(b"e", b"a"))
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert parse(*only)[1] == [summary(1, 1)]
    assert parse(*only, "--offsets")[1] == [summary(2, 0)] and "TokenRange" in contents("out")["a.txt.conllu"]
    for entry in ("le chat", "la souris"):
        Path("words").write_text(entry)
        assert parse(*only, "--words", "words")[1] == [summary(2, 0)]
    shutil.copytree(run / "model", "copy")
    assert parse(*only, "--words", "words", model="copy")[1] == [summary(0, 2)]
    vocabulary = Path("copy/vocabulary.json")
    vocabulary.write_text(vocabulary.read_text(encoding="utf-8").replace('"NOUN"', '"X"'), encoding="utf-8")
    assert parse(*only, "--words", "words", model="copy")[1] == [summary(2, 0)]
    assert "NOUN" not in contents("out")["a.txt.conllu"]


def test_bad_files_are_listed_and_keep_no_old_result(parse):
    parse()
    Path("texts/a.txt").write_bytes("Il a été là.".encode("cp1252"))
    Path("texts/gold.conllu").write_text("")
    Path("texts/gone.txt").symlink_to("nowhere")
    Path("texts/語料/up").symlink_to("..")
    Path("texts/new.txt").write_text("")
    Path("texts/a.001").unlink()
    status, lines = parse()
    assert status == 1 and lines[-1] == summary(1, 2, 3)
    assert "texts/a.txt is not UTF-8" in lines[0] and "--input conllu" in lines[1] and "broken link" in lines[2]
    assert "out/a.001.conllu has no input" in lines[3]
    assert set(contents("out")) == {f"{name}.conllu" for name in ["new.txt", *NAMES[1:]]}


def test_a_corrected_result_and_a_strange_file_are_never_replaced(parse):
    parse("--only", "a.txt")
    for name in ("a.txt", "a.001"):
        Path(f"out/{name}.conllu").write_text("mine")
    status, lines = parse("--offsets")
    assert status == 1 and "was not written by this command" in lines[0] and "has changed since" in lines[1]
    assert list(contents("out").values()).count("mine") == 2


def test_a_stop_between_the_record_and_the_result_leaves_no_doubt(parse, monkeypatch):
    parse("--only", "a.txt")
    write = results.write_json

    def stop(*arguments):
        write(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(results, "write_json", stop)
        assert parse("--only", "a.txt", "--offsets")[0] == 130
    assert parse("--only", "a.txt")[1] == [summary(0, 1)]
    assert parse("--only", "a.txt", "--offsets")[1] == [summary(1, 0)]


def test_results_may_lie_inside_the_texts_and_be_read_again(parse, run, command):
    for done in (0, 4):
        assert parse(output="texts/out") == (0, [summary(4 - done, done)])
    command("parse", run, "texts/out", "-o", "again", "--input", "conllu")
    assert contents("again").keys() == contents("texts/out").keys()


@pytest.mark.parametrize(
    "way", [(), ("--submit", "local", "--submit-option", "timeout_min=5")], ids=["pool", "submitit"]
)
def test_jobs_give_the_output_of_one_process(parse, way):
    Path("texts/bad.txt").write_bytes(b"\xff")
    alone = parse(output="alone")
    status, lines = parse("--jobs", "2", *way, output="the results")
    assert (status, lines[-2:]) == alone and lines[-1] == summary(4, 0, 1)
    assert contents("the results") == contents("alone")


def test_the_files_of_a_job_that_dies_are_listed(parse, monkeypatch):
    parse("--only", "a.txt")
    monkeypatch.setattr(work.Work, "fingerprint", lambda self: ["as it was when the job was queued"])
    status, lines = parse("--only", "a.txt", "--jobs", "2")
    assert status == 1 and "has changed since the command was started" in lines[0] and not contents("out")


def test_wrong_uses_are_refused(parse, run, command):
    assert "among the texts" in parse(output="texts")[0] and "among the texts" in parse(output=".")[0]
    assert "is a file" in parse(output="texts/a.txt")[0] and "no file like *.md" in parse("--only", "*.md")[0]
    assert "has no style" in parse("--style", "x", "--jobs", "2")[0]
    assert "Cannot submit" in parse("--submit", "local", "--submit-option", "queue=a")[0]
    with FileLock(f"out/{results.RECORDS}/lock"):
        assert "Another process" in parse()[0]
    with pytest.raises(SystemExit, match="with -o FOLDER"):
        command("parse", run, "texts")
    with pytest.raises(SystemExit, match="is for a folder"):
        command("parse", run, "texts/a.txt", "--jobs", "2")


def test_shares_are_of_about_one_size():
    sizes = [90, 10, 40, 50, 0, 0, 10]
    assert sorted(map(sum, dealt(sizes, sizes, 2))) == [100, 100] and len(dealt(sizes, sizes, 20)) == 7
