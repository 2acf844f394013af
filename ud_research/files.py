"""Reading text, hashing, and writing so that a crash never leaves half a file."""

import codecs
import errno
import fnmatch
import glob
import hashlib
import io
import json
import os
import shutil
import stat
import sys
import time
import uuid
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TextIO

from ud_research.errors import InputError

STANDARD_INPUT = "-"
_MARK = "[0-9a-f]" * 8  # in the name of what is being written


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
    to_stream = name in (None, STANDARD_INPUT)
    if (written := _regular_file(sys.stdout if to_stream else name)) and any(
        written == _regular_file(sys.stdin if other == STANDARD_INPUT else other) for other in inputs
    ):
        raise InputError(f"{'One file' if to_stream else name} is both input and output. Choose another output file.")
    if to_stream:
        yield standard_output()
        sys.stdout.flush()
        return
    path = Path(str(name))
    can_replace = path.is_file() or not path.exists()  # unlike a pipe or a device
    with (
        replacing(path.resolve()) if can_replace else nullcontext(path) as target,
        target.open("w", encoding="utf-8", newline="\n") as file,
    ):
        yield file


def _regular_file(file: Any) -> tuple[int, int] | None:
    """The device and inode behind a name or a stream, which the shell may have redirected."""
    try:
        status = os.stat(file if isinstance(file, str | Path) else file.fileno())
    except (OSError, ValueError, AttributeError):  # missing, closed, or no real stream
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def standard_output() -> TextIO:
    """In UTF-8, whatever the locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="\n")
    return sys.stdout


@contextmanager
def replacing(path: Path, keep_folder: bool = False, scratch: Path | None = None) -> Iterator[Path]:
    """Yield a sibling path for a file or folder, which takes the place of `path` once it is whole.

    A file keeps its permissions and the links that name it, and a read-only one is refused. With `keep_folder`, so is
    a folder that holds anything. A file can be made in `scratch`, which saves searching a large folder for leftovers.
    """
    if path.is_symlink() and path.is_file():
        path = path.resolve()
    if path.is_file() and not (os.access(path, os.W_OK) and path.stat().st_mode & 0o222):  # root may write anything
        raise PermissionError(errno.EACCES, "The file is read-only", str(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    beside = scratch / "file" if scratch else path
    _remove_leftovers(beside)
    partial = beside.with_name(f".{beside.name}.{uuid.uuid4().hex[:8]}.partial")
    lock = _writer_lock(partial)
    try:
        with suppress(OSError, NotImplementedError):  # where there are no locks, nobody can take this one either
            lock.acquire()
        if path.is_file():
            partial.touch(0o600)
        yield partial
        for file in partial.rglob("*.safetensors"):  # that library makes them private, whatever the umask
            file.chmod(partial.stat().st_mode & 0o666)
        if partial.is_dir() and path.is_dir() and not keep_folder:
            path.rename(partial.with_suffix(".old"))
        elif path.exists():
            _copy_permissions(path, partial)
        os.replace(partial, path)
    except OSError as error:
        if error.filename is None and error.errno:  # a full disk is reported without a name
            error.filename = str(path)
        raise
    finally:
        _discard(partial, lock)


def _copy_permissions(source: Path, target: Path) -> None:
    status = source.stat()
    for owner in ((-1, status.st_gid), (status.st_uid, -1)):
        with suppress(OSError, AttributeError):  # as far as this user and this system may
            os.chown(target, *owner)
    with suppress(OSError):
        shutil.copystat(source, target)  # unlike copymode, with access control lists
        os.utime(target)


def _writer_lock(partial: Path) -> Any:
    """Held for as long as `partial` exists. The system frees it when its process dies."""
    from filelock import FileLock  # slow to import, and most commands write no file

    return FileLock(partial.with_suffix(".writer"), timeout=0)


def _remove_leftovers(path: Path) -> None:
    """What killed writers left in the folder of `path`."""
    locks, own = path.parent.glob(f".*.{_MARK}.writer"), path.parent.glob(f".{glob.escape(path.name)}.{_MARK}.partial")
    for found in [*locks, *own]:
        partial = found.with_suffix(".partial")
        with suppress(OSError, NotImplementedError):  # its writer is alive, or has just finished
            # A new lock file without anything else may be about to be locked.
            if partial.exists() or time.time() - found.stat().st_mtime > 3600:
                lock = _writer_lock(partial)
                lock.acquire()
                _discard(partial, lock)


def _discard(partial: Path, lock: Any) -> None:
    old, own = partial.with_suffix(".old"), partial.with_name(partial.name[1:].rsplit(".", 2)[0])
    if old.exists() and not own.exists():  # stopped between the two moves
        old.rename(own)
    for path in (old, partial):
        shutil.rmtree(path, ignore_errors=True)
    with suppress(OSError):
        partial.unlink()
    lock.release()
    with suppress(OSError):
        os.unlink(lock.lock_file)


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


def folder_hash(folder: Path, skipped: Sequence[str] = ()) -> str:
    """Of the names and contents of all files, less those with a part of their path that matches a `skipped` pattern."""
    names = sorted(path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    kept = [name for name in names if not any(fnmatch.filter(name.parts, pattern) for pattern in skipped)]
    return value_hash({name.as_posix(): file_hash(folder / name) for name in kept})


def value_hash(value: Any) -> str:
    """A short hash of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
