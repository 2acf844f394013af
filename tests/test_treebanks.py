import io
import logging
import tarfile
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
import toy

from ud_research.corpus.splits import read_splits
from ud_research.corpus.treebanks import DataOptions
from ud_research.errors import InputError


def archive(count, seeds=(0, 1)):
    files = {
        f"UD_French-Toy-r2/fr_toy-ud-{s}.conllu": toy.conllu(toy.sentences(count + (s == "dev"), i))
        for i, s in zip(seeds, ["train", "dev"], strict=True)
    }
    files |= {
        "UD_French-Toy-r2/LICENSE.txt": "CC0",
        "UD_French-Toy-r2/not-to-release/a.conllu": "",
        "a/../../b.conllu": "",
    }
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as tar:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text.encode())
            tar.addfile(member, io.BytesIO(text.encode()))
    return data.getvalue()


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    pages = {"/UD_French-Toy/r2.17": archive(9), "/UD_French-Toy/r2.10": archive(4), "/UD_Cut/r2.17": archive(9)[:-6]}
    pages |= {
        "/UD_Busy/r2.17": archive(9),
        "/UD_Repeats/r2.17": archive(9, seeds=(0, 0)),
        "/UD_Japanese-Modern/r2.11": archive(5),
        "/UD_Japanese-Modern/r2.8": archive(3),
    }
    requests = []
    monkeypatch.setattr("time.sleep", lambda seconds: None)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append(self.path)
            page, tries = pages.get(self.path, b""), requests.count(self.path) if "Busy" in self.path else 0
            self.send_response(503 if tries == 1 else 200 if page else 404)
            self.end_headers()
            self.wfile.write(page[:-40] if tries == 2 else page)

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{http.server_port}/{{name}}/{{release}}", requests
        http.shutdown()


def test_a_missing_treebank_is_downloaded_once(server, tmp_path):
    url, requests = server
    for _ in range(2):
        splits = read_splits(DataOptions("UD_French-Toy", url=url))
    assert requests == ["/UD_French-Toy/r2.17"]
    assert splits["train"].sentences == toy.sentences(9)
    assert splits["train"].records[0]["release"] == "r2.17"
    assert {path.name for path in tmp_path.rglob("*.conllu")} == {"fr_toy-ud-train.conllu", "fr_toy-ud-dev.conllu"}


def test_another_release_is_never_served_from_an_earlier_download(server):
    read_splits(DataOptions("UD_French-Toy", url=server[0]))
    assert len(read_splits(DataOptions("UD_French-Toy", url=server[0], release="r2.10"))["train"].sentences) == 4
    with pytest.raises(InputError, match=r"r2\.1 or r2\.10"):
        read_splits(DataOptions("UD_French-Toy", url=server[0], release=str(2.10)))


@pytest.mark.parametrize("name", ["UD_Cut", "UD_Absent"])
def test_a_failed_download_names_the_ways_out_and_leaves_nothing(server, name, tmp_path):
    with pytest.raises(InputError, match=r"(?s)failed or was cut short.*UD_DATA.*\+experiment=demo"):
        read_splits(DataOptions(name, url=server[0]))
    assert not [path for path in (tmp_path / "data").iterdir() if path.is_dir()]


def test_a_download_is_tried_again_unless_the_treebank_is_absent(server):
    assert read_splits(DataOptions("UD_Busy", url=server[0]))["train"].sentences == toy.sentences(9)
    with pytest.raises(InputError, match="404"):
        read_splits(DataOptions("UD_Absent", url=server[0]))
    assert server[1] == ["/UD_Busy/r2.17"] * 3 + ["/UD_Absent/r2.17"]


def test_a_retired_treebank_comes_in_its_last_release(server):
    for asked, given in (("r2.17", "r2.11"), ("r2.8", "r2.8"), ("r2.12", "r2.11")):
        splits = read_splits(DataOptions("UD_Japanese-Modern", url=server[0], release=asked))
        assert splits["train"].records[0]["release"] == given
    assert len(server[1]) == 2


def test_what_a_release_repeats_is_no_leak_until_its_files_are_edited(server, tmp_path):
    options = DataOptions("UD_Repeats", url=server[0])
    assert len(read_splits(options)["train"].sentences) == 9
    toy.write(tmp_path / "data/UD_Repeats/fr_toy-ud-train.conllu", toy.sentences(8))
    with pytest.raises(InputError, match="chance does not explain"):
        read_splits(options)


def test_a_folder_that_is_there_is_used_and_recorded_by_its_hashes(server, tmp_path):
    toy.write_treebank(tmp_path / "data" / "UD_French-Toy")
    record = read_splits(DataOptions("UD_French-Toy", url=server[0]))["train"].records[0]
    assert (record["release"], len(record["sha256"]), server[1]) == (None, 64, [])


def test_all_parts_are_read_and_dev_is_held_out(tmp_path):
    sentences = toy.sentences(200)
    (tmp_path / "x-ud-train-a-1.conllu").write_text(toy.conllu(sentences[:100]), encoding="utf-8")
    (tmp_path / "x-ud-train-a-2.conllu").write_text(toy.conllu(sentences[100:]), encoding="utf-8")
    splits, again, other = (read_splits(DataOptions(str(tmp_path), seed=seed)) for seed in (0, 0, 1))
    train, dev = splits["train"].sentences, splits["dev"].sentences
    assert sorted(train + dev, key=lambda s: int(s.comment("sent_id"))) == sentences
    assert len(dev) == 20
    assert dev == again["dev"].sentences != other["dev"].sentences
    assert splits["dev"].records[0]["held_out"] == {"share": 0.1, "seed": 0}


def test_several_treebanks_and_chosen_splits(treebank, tmp_path):
    other = toy.write_treebank(tmp_path / "other", train=5, dev=0, test=3)
    assert len(read_splits(DataOptions([str(treebank), str(other)]))["train"].sentences) == 65
    assert len(read_splits(DataOptions(str(treebank), train=[f"{other}:test"], test=[]))["train"].sentences) == 3
    with pytest.raises(InputError, match="both training and evaluation data"):
        read_splits(DataOptions(str(treebank), train=[f"{treebank}:dev"]))


def test_files_are_found_by_their_names_and_the_others_are_named(tmp_path, caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("ud_research"), "propagate", True)
    names = ["test_corpus-train1.conllu", "Training 2.CONLLU", "valid.conllu", "notes.conllu"]
    for seed, name in enumerate(names):
        (tmp_path / name).write_text(toy.conllu(toy.sentences(3, seed)), encoding="utf-8")
    (tmp_path / "._train.conllu").write_bytes(b"\0\5\x16\7")
    splits = read_splits(DataOptions(str(tmp_path)))
    assert [len(split.sentences) for split in splits.values()] == [6, 3, 0]
    assert "no split is in their names: notes.conllu" in caplog.text
