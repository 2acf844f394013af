"""Reading text, hashing, and writing so that a crash never leaves half a file."""

import codecs
import hashlib
import io
import json
import os
import shutil
import sys
import uuid
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any, TextIO

from ud_research.errors import InputError

STANDARD_INPUT = "-"


def display_name(path: Path | str) -> str:
    return "standard input" if path == STANDARD_INPUT else os.fsencode(path).decode("utf-8", "replace")


@contextmanager
def open_text(path: Path | str, encoding: str | None = None) -> Iterator[TextIO]:
    """Open a file, or standard input for `-`. The default is UTF-8 with or without a BOM."""
    if path == STANDARD_INPUT and sys.stdin.buffer.closed:
        raise InputError("Standard input can only be read once. Name a file for the other input.")
    codec = "utf-8-sig" if codecs.lookup(encoding or "utf-8").name == "utf-8" else encoding
    with io.TextIOWrapper(sys.stdin.buffer if path == STANDARD_INPUT else open(path, "rb"), codec) as file:
        try:
            yield file
        except UnicodeError as error:
            before = error.object[: error.start][-60:] if isinstance(error, UnicodeDecodeError) else b""
            place = " ".join(before.decode(file.encoding, "ignore").split())[-20:]
            raise InputError(
                f"{display_name(path)} is not {encoding or 'UTF-8'} text{f' after {place!r}' * bool(place)}. Convert "
                "it to UTF-8. For a command's main input you can pass --encoding instead: utf-16, cp932 (Shift_JIS "
                "from Windows), cp950 (Big5), gb18030, cp1252 and so on."
            ) from error


def read_entries(path: Path | str) -> list[str]:
    """The lines of a list, without blank ones."""
    with open_text(Path(path).expanduser()) as file:
        return [line.strip() for line in file if line.strip()]


@contextmanager
def open_output(name: str | None, inputs: Iterable[str]) -> Iterator[TextIO]:
    """Standard output for None or `-`. A file is replaced only once the new one is whole, and is never an input."""
    if name in (None, STANDARD_INPUT):
        yield standard_output()
        sys.stdout.flush()
        return
    path = Path(str(name))
    if any(path.exists() and os.path.exists(other) and path.samefile(other) for other in inputs):
        raise InputError(f"{name} is both input and output. Choose another output file.")
    can_replace = path.is_file() or not path.exists()  # unlike a pipe or a device
    with (
        replacing(path.resolve()) if can_replace else nullcontext(path) as target,
        target.open("w", encoding="utf-8", newline="\n") as file,
    ):
        yield file


def standard_output() -> TextIO:
    """In UTF-8, whatever the locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    return sys.stdout


@contextmanager
def replacing(path: Path, keep_folder: bool = False) -> Iterator[Path]:
    """Yield a sibling path for a file or folder, which takes the place of `path` once it is whole.

    With `keep_folder`, that fails if `path` is a folder that holds anything.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex[:8]}.partial")
    old = partial.with_suffix(".old")
    try:
        yield partial
        for file in partial.rglob("*.safetensors"):  # that library makes them private, whatever the umask
            file.chmod(partial.stat().st_mode & 0o666)
        if partial.is_dir() and path.is_dir() and not keep_folder:
            path.rename(old)
        os.replace(partial, path)
    except OSError as error:
        if error.filename is None and error.errno:  # a full disk is reported without a name
            error.filename = str(path)
        raise
    finally:
        if partial.is_dir():
            shutil.rmtree(partial)
        partial.unlink(missing_ok=True)
    shutil.rmtree(old, ignore_errors=True)


def write_text(path: Path, text: str) -> None:
    with replacing(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def write_json(path: Path, value: Any, indent: int | None = 1) -> None:
    write_text(path, json.dumps(value, ensure_ascii=False, indent=indent) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is damaged or half written: {error}") from error


def copy_folder(source: Path, target: Path) -> None:
    with replacing(target) as partial:
        shutil.copytree(source, partial)


def file_hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def value_hash(value: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
