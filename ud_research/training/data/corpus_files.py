"""The rows of one corpus file, streamed, so that no copy of it can go stale. Its content says how to read it."""

import bz2
import csv
import gzip
import io
import json
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain
from pathlib import Path, PurePath
from typing import Any

import pyarrow as arrow
from pyarrow import parquet

from ud_research.corpus.reading import read_lines
from ud_research.errors import InputError
from ud_research.training.data.long_lines import short_lines

LONGEST_LINE = 20_000  # characters; a longer one is read as several
_JSON_START = re.compile(r'\s*\{\s*"')
_TEXT_SUFFIXES = ".txt .text .jsonl .ndjson .json .csv .tsv .conllu".split()
SUFFIXES = _TEXT_SUFFIXES + ".parquet .gz .bz2 .xz .zst .lz4 .zip .tar .tgz".split()
DAMAGE = (OSError, EOFError, ValueError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)

_DECOMPRESSORS: dict[bytes | tuple[bytes, ...], Callable[[Any], Any]] = {  # by a file's first bytes
    b"\x1f\x8b": gzip.open,
    tuple(b"BZh%d1AY&SY" % level for level in range(1, 10)): bz2.open,
    b"\xfd7zXZ\0": lzma.open,
    b"\x28\xb5\x2f\xfd": lambda file: io.BufferedReader(arrow.CompressedInputStream(file, "zstd")),
    b"\x04\x22\x4d\x18": lambda file: io.BufferedReader(arrow.CompressedInputStream(file, "lz4")),
}


def rows(path: Path, column: str) -> Iterator[Any]:
    """The column's value in each row. Plain text and CoNLL-U have the one column `text`."""
    with path.open("rb") as file:
        yield from _rows(file, path.name, column)


def _rows(file: Any, name: str, column: str) -> Iterator[Any]:
    start = file.peek(512)
    for magic, decompress in _DECOMPRESSORS.items():
        if start.startswith(magic):
            yield from _rows(decompress(file), name, column)
            return
    if start.startswith(b"PK\3\4"):
        with zipfile.ZipFile(file) as zipped:
            for member in zipped.infolist():
                if not member.is_dir() and _is_shown(member.filename):
                    yield from _rows(zipped.open(member), member.filename, column)
    elif start[257:263] in (b"ustar\0", b"ustar "):
        with tarfile.open(fileobj=file, mode="r:") as archive:
            for entry in archive:
                if entry.isfile() and _is_shown(entry.name):
                    yield from _rows(archive.extractfile(entry), entry.name, column)
    elif start.startswith(b"PAR1\x15"):
        table = parquet.ParquetFile(file)
        check_column(column, table.schema_arrow.names)
        for batch in table.iter_batches(1000, columns=[column]):
            yield from batch[column].to_pylist()
    else:
        with io.TextIOWrapper(file, "utf-8-sig") as text:
            yield from _text_rows(text, name, column)


def _text_rows(file: io.TextIOWrapper, name: str, column: str) -> Iterator[Any]:
    parts = iter(partial(file.readline, LONGEST_LINE), "")
    first = next(filter(str.strip, parts), None)
    if first is None:
        raise InputError(f"{name} is empty.")
    suffixes = PurePath(name.lower()).suffixes
    kind = next((suffix for suffix in reversed(suffixes) if suffix in _TEXT_SUFFIXES), ".txt")
    if not first.endswith("\n") and (kind not in (".txt", ".text") or _JSON_START.match(first)):
        first += file.readline()
    lines = chain([first], file)
    if _is_json_object(first) or kind in (".jsonl", ".ndjson"):
        yield from _json_rows(map(_json_line, filter(str.strip, lines)), column)
    elif kind == ".json":
        whole = json.loads("".join(lines))
        yield from _json_rows(iter(whole if isinstance(whole, list) else [whole]), column)
    elif kind == ".csv" and column in next(csv.reader([first])):
        csv.field_size_limit(2**31 - 1)  # a row may hold a book
        yield from (row[column] for row in csv.DictReader(lines))
    elif kind == ".tsv" and column in (header := first.rstrip("\n").split("\t")):
        yield from (dict(zip(header, line.split("\t"), strict=False)).get(column) for line in file)
    else:
        check_column(column, ["text"])
        if kind == ".conllu":
            yield from (sentence.text for sentence in read_lines(lines, name, check_trees=False))
        else:
            for start in chain([first], parts):
                yield from short_lines(_one_line(start, parts), LONGEST_LINE)


def _one_line(part: str, following: Iterator[str]) -> Iterator[str]:
    yield part
    while not part.endswith("\n") and (part := next(following, "")):
        yield part


def _json_rows(records: Iterator[Any], column: str) -> Iterator[Any]:
    seen: set[str] = set()
    for record in records:
        fields = record if isinstance(record, dict) else {"text": record}
        seen.update(fields)
        yield fields.get(column)
    check_column(column, sorted(seen))


def _json_line(line: str) -> Any:
    try:
        return json.loads(line)
    except ValueError as error:
        raise InputError(f"the line that starts {line[:40]!r} is not JSON.") from error


def _is_json_object(line: str) -> bool:
    try:
        return isinstance(json.loads(line), dict)
    except ValueError:
        return False


def _is_shown(member: str) -> bool:
    """macOS adds hidden twins of the files to an archive."""
    return not PurePath(member).name.startswith(".")


def check_column(column: str, columns: list[str]) -> None:
    if column not in columns:
        raise InputError(f"it has no text column {column!r}, only {columns}.")
