import bz2
import gzip
import io
import json
import lzma
import os
import tarfile
import zipfile
from pathlib import Path

import datasets
import pyarrow as arrow
import pytest
import toy
from pyarrow import parquet

from ud_research.errors import InputError
from ud_research.training.data.corpora import Corpus

LINES = ["學而時習之", "Le marché"]
JSONL = "".join(json.dumps({"id": 1, "text": line}) + "\n" for line in LINES).encode()


def lines(path, **keys):
    return list(Corpus(str(path), **keys).lines(Path("cache")))


def zipped(data):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("a.jsonl", data)
    return file.getvalue()


def tarred(data):
    with tarfile.open(fileobj=(file := io.BytesIO()), mode="w:gz") as archive:
        member = tarfile.TarInfo("a.jsonl")
        member.size = len(data)
        archive.addfile(member, io.BytesIO(data))
    return file.getvalue()


PACKERS = {
    "jsonl": bytes,
    "NDJSON": bytes,
    "jsonl.gz": gzip.compress,
    "jsonl.xz": lzma.compress,
    "jsonl.bz2": bz2.compress,
    "jsonl.zst": lambda data: arrow.compress(data, "zstd", asbytes=True),
    "jsonl.lz4": lambda data: arrow.compress(data, "lz4", asbytes=True),
    "zip": zipped,
    "tar.gz": tarred,
}


@pytest.mark.parametrize("suffix", PACKERS)
def test_json_lines_are_read_as_such_however_they_are_packed(suffix):
    path, data = Path(f"x.{suffix}"), PACKERS[suffix](JSONL)
    path.write_bytes(data)
    assert lines(path) == LINES
    path.write_bytes(data[: len(data) // 2 - 3])
    with pytest.raises(InputError, match="Cannot read the corpus"):
        lines(path)


def test_the_other_formats():
    Path("a.txt").write_bytes("\ufeff{}\r\n\r\n{}".format(*LINES).encode())
    Path("a.json").write_text(json.dumps([{"body": line} for line in LINES], indent=1))
    parquet.write_table(arrow.table({"body": [*LINES, None], "id": [1, 2, 3]}), "a.parquet")
    Path("a.csv").write_text('id,text\r\n1,{}\r\n2,"{}"\r\n'.format(*LINES))
    Path("a.tsv").write_text("id\ttext\n1\t{}\n2\t{}\n".format(*LINES))
    assert lines("a.csv") == lines("a.tsv") == LINES
    assert lines("a.txt") == lines("a.json", column="body") == lines("a.parquet", column="body") == LINES
    assert lines(toy.write("a.conllu", toy.sentences(2))) == [sentence.text for sentence in toy.sentences(2)]
    for path, column in (("a.txt", "body"), ("a.json", "text"), ("a.parquet", "text"), ("a.parquet", "id")):
        with pytest.raises(InputError, match="has no text column"):
            lines(path, column=column)


@pytest.mark.parametrize("source", ["corpus/train.txt", "corpus"])
def test_a_corpus_that_is_replaced_within_the_same_time_is_read_anew(source):
    Path("corpus").mkdir()
    hashes = set()
    for text in ("old", "new"):
        Path("corpus/train.txt").write_text(text)
        os.utime("corpus/train.txt", (1e9, 1e9))
        assert lines(source) == [text]
        hashes.add(Corpus(source).fingerprint(Path("cache")))
    assert len(hashes) == 2


def test_a_name_is_no_pattern():
    for name in ("part1", "part[1]"):
        Path(name).mkdir()
        Path(f"part1/{name}.txt").write_text(name)
    assert lines("part1/part[1].txt") == ["part[1]"]
    assert sorted(lines("part1")) == ["part1", "part[1]"]
    with pytest.raises(InputError, match="for a pattern"):
        lines("part[1]")


def test_a_saved_dataset_is_a_corpus():
    dataset = datasets.Dataset.from_dict({"text": LINES})
    dataset.save_to_disk("one")
    datasets.DatasetDict(train=dataset, other=dataset.select([1])).save_to_disk("two")
    assert lines("one") == lines("two") == LINES
    assert lines("two", split="other") == LINES[1:]
    with pytest.raises(InputError, match="no split 'test'"):
        lines("two", split="test")


def test_a_limit_takes_a_sample_from_all_over_a_file_and_a_larger_limit_adds_to_it():
    Path("a.txt").write_text("".join(f"{number:04}\n" for number in range(2000)))
    small, large = lines("a.txt", max_characters=400), lines("a.txt", max_characters=4000)
    assert 60 < len(small) < 140 and set(small) < set(large)
    assert small[0] < "0100" and small[-1] > "1900"
    with pytest.raises(InputError, match="must be a number above 0"):
        Corpus.parse({"path": "a.txt", "max_characters": "many"})
