"""The user's files and the cache come to no harm."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
import toy

from ud_research.cli.main import main
from ud_research.files import replacing, write_text
from ud_research.training.cache import Cache

KILLED_WRITER = """
import os, pathlib
from ud_research.files import replacing
with replacing(pathlib.Path("out/file")) as file, replacing(pathlib.Path("out/folder")) as folder:
    file.write_text("half")
    folder.mkdir()
    (folder / "half").touch()
    os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize("command", ["parse", "clean"])
def test_redirected_input_is_not_overwritten(command, run, monkeypatch):
    before = Path(toy.write("a.txt", toy.sentences(2))).read_bytes()
    with open("a.txt") as file, pytest.raises(SystemExit, match="both input and output"):
        monkeypatch.setattr(sys, "stdin", file)
        main([command, str(run) if command == "parse" else "-", "-o", "a.txt"])
    assert Path("a.txt").read_bytes() == before


@pytest.mark.parametrize("mode", [0o600, 0o664])
def test_an_output_file_keeps_its_mode(mode):
    Path("out").touch()
    Path("out").chmod(mode)
    main(["clean", toy.write("a.conllu", toy.sentences(2)), "-o", "out"])
    assert Path("out").stat().st_mode & 0o777 == mode and Path("out").read_text()
    with replacing(Path("out")) as partial:
        partial.write_text("new")
        assert partial.stat().st_mode & 0o777 & ~mode == 0


def test_a_link_is_written_through():
    Path("file").touch()
    Path("link").symlink_to("file")
    write_text(Path("link"), "new")
    assert Path("link").is_symlink() and Path("file").read_text() == "new"


def test_a_read_only_file_is_not_overwritten():
    Path("out").write_text("mine")
    Path("out").chmod(0o444)
    with pytest.raises(SystemExit, match="read-only"):
        main(["clean", toy.write("a.conllu", toy.sentences(2)), "-o", "out"])
    assert Path("out").read_text() == "mine"


def test_a_killed_writer_s_leftovers_go_and_a_live_one_s_stay():
    assert subprocess.run([sys.executable, "-c", KILLED_WRITER]).returncode == -9
    assert len(list(Path("out").glob(".*.partial"))) == 2
    Path("out/.theirs.0123abcd.partial").touch()
    with replacing(Path("out/a")) as live:
        live.write_text("slow")
        write_text(Path("out/a"), "fast")
    assert sorted(os.listdir("out")) == [".theirs.0123abcd.partial", "a"]
    assert Path("out/a").read_text() == "slow"


@pytest.mark.parametrize(
    "damage",
    [lambda path: os.truncate(path, 2), lambda path: path.write_text("wrong"), os.remove],
    ids=["truncated", "changed", "removed"],
)
def test_a_damaged_cache_entry_is_made_again(damage):
    built = []

    def build(folder):
        built.append(folder.mkdir())
        (folder / "pieces").write_text("whole")

    cache = Cache("cache")
    damage(cache.get("kind", 1, build) / "pieces")
    for _ in range(2):
        entry = cache.get("kind", 1, build)
    assert len(built) == 2
    assert {path.name: path.read_text() for path in entry.iterdir()} == {"pieces": "whole"}
