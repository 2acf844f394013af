"""Parsing a folder of files into a folder of results, of which only those that are missing or out of date are made."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from filelock import FileLock, Timeout

from ud_research.batch.files import FORMATS
from ud_research.batch.jobs import Jobs
from ud_research.batch.results import RECORDS, Result
from ud_research.batch.work import Failures, Work, failed
from ud_research.errors import InputError
from ud_research.files import display_name

_NO_TEXTS = ("thumbs.db", "desktop.ini", "__macosx")  # what file managers and archivers add, besides hidden files


@dataclass
class Report:
    parsed: int = 0
    skipped: int = 0
    failed: Failures = field(default_factory=dict)
    left_over: list[Path] = field(default_factory=list)

    def __str__(self) -> str:
        lines = [f"failed: {cause}" for _, cause in sorted(self.failed.items())]
        lines += [f"warning: {display_name(path)} has no input now, and is left as it is." for path in self.left_over]
        return "\n".join([*lines, f"{self.parsed} parsed, {self.skipped} already done, {len(self.failed)} failed."])


def parse_folder(source: Path, output: Path, patterns: Sequence[str], work: Work, jobs: Jobs) -> Report:
    """Each result is what the command gives for its file alone."""
    if source.resolve().is_relative_to(output.resolve()):
        raise InputError(f"The results would lie among the texts. Choose a folder that is not {source} or above it.")
    if output.exists() and not output.is_dir():
        raise InputError(f"{output} is a file, and the results of a folder go into a folder.")
    report, ending = Report(), FORMATS[work.options.format]
    found = [path.relative_to(source) for path in _files(source, report.failed, {output.resolve()})]
    names = _result_names(found, ending)
    chosen = [name for name in found if any(fnmatchcase(name.name.lower(), own.lower()) for own in patterns)]
    if not chosen and not report.failed:
        raise InputError(f"{source} holds no file{f' like {patterns[0]}' * bool(found)}.")
    (output / RECORDS).mkdir(parents=True, exist_ok=True)
    try:
        lock = FileLock(output / RECORDS / "lock", timeout=0).acquire()
    except Timeout as error:
        raise InputError(f"Another process is parsing into {output}.") from error
    with lock:
        waiting, sizes = [], []
        for result in (Result(source / name, output, names[name]) for name in chosen):
            try:
                if result.is_made_from(work.key(result.source)):
                    report.skipped += 1
                else:
                    sizes.append(result.source.stat().st_size)
                    waiting.append(result)
            except (InputError, OSError) as error:
                report.failed[result.source] = failed(result, error)
        failures = jobs.run(work, waiting, sizes, output / RECORDS / "jobs") if waiting else {}
    report.parsed, report.failed = len(waiting) - len(failures), report.failed | failures
    wanted = {output / name for name in names.values()}
    report.left_over = [path for path in _files(output, {}, set()) if path.name.endswith(ending) and path not in wanted]
    return report


def _files(folder: Path, failures: Failures, barred: set[Path]) -> Iterator[Path]:
    """In order and at any depth. Links are followed, but not in a circle, and no folder of results is entered."""
    barred = barred | {folder.resolve()}
    try:
        paths = sorted(folder.iterdir())
    except OSError as error:
        failures[folder] = str(error)
        return
    for path in paths:
        if path.name.startswith(".") or path.name.lower() in _NO_TEXTS:
            continue
        if not os.path.isdir(path):
            yield path
        elif path.resolve() not in barred and not os.path.isdir(path / RECORDS):
            yield from _files(path, failures, barred)


def _result_names(sources: Sequence[Path], ending: str) -> dict[Path, Path]:
    """The ending is added, so that `a.1` and `a.2` stay apart. It is not doubled unless two names would then meet."""
    added = {name: name.with_name(name.name + ending) for name in sources}
    taken = set(added.values())
    return {name: name if name.name.endswith(ending) and name not in taken else added[name] for name in sources}
