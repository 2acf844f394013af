"""Finding a treebank's files, on disk or by download."""

import logging
import os
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock
from platformdirs import user_cache_path

from ud_research.corpus.download import RELEASE_FILE, download
from ud_research.errors import InputError
from ud_research.options import NOT_NEGATIVE, POSITIVE, Limit, check_limits, option

SPLITS = ("train", "dev", "test")
SAMPLE = "sample"
_ALIASES = {"training": "train"} | dict.fromkeys(("development", "valid", "validation"), "dev")
_LAST_RELEASES = {"UD_Japanese-Modern": "r2.11"}  # of treebanks that UD has retired

log = logging.getLogger(__name__)


@dataclass
class DataOptions:
    """Which annotated data to use. A source is a treebank name or folder, `NAME:split`, or a file.

    `SOURCE@PATTERN` takes the sentences whose `sent_id` matches, and `SOURCE@KEY=PATTERN` goes by another comment.
    """

    treebank: Any = None  # one source or a list
    train: list[str] | None = None  # these three replace the treebank's own splits
    dev: list[str] | None = None
    test: list[str] | None = None
    dictionary: str | None = None  # a file of lemmas: form, UPOS and lemma on each line, separated by tabs
    clean: list[str] = field(default_factory=list)  # the splits whose marked typing errors are mended
    release: str = "r2.17"
    url: str = option(
        "https://github.com/UniversalDependencies/{name}/archive/refs/tags/{release}.tar.gz", affects_result=False
    )
    held_out: float = 0.1  # the share of the training data that serves as dev when there is none
    folds: int | None = option(None, Limit(lambda folds: folds > 1, "at least 2"))  # k-fold cross-validation
    fold: int | None = None  # the one to test on, from 0
    train_sentences: int | None = option(None, POSITIVE)  # train on a sample of this size
    train_words: int | None = option(None, POSITIVE)  # or of whole sentences that come to at least this many words
    # Of the held-out dev split, the folds and the sample. It is apart from the run's seed, so that runs share them.
    seed: int = option(0, NOT_NEGATIVE)
    allow_overlap: bool = option(False, affects_result=False)  # train although dev or test sentences are in the data

    @property
    def sources(self) -> list[str]:
        """Those of `treebank`."""
        given = self.treebank if isinstance(self.treebank, list) else [self.treebank]
        return [str(source) for source in given if source is not None]

    @property
    def sample(self) -> tuple[str, int] | None:
        """Its unit and its size."""
        if self.train_sentences:
            return "sentences", self.train_sentences
        return ("words", self.train_words) if self.train_words else None

    def check(self) -> None:
        check_limits(self, "data.")
        if unknown := set(self.clean) - set(SPLITS):
            raise InputError(f"data.clean has {unknown.pop()}: choose from {', '.join(SPLITS)}.")
        if self.train_sentences and self.train_words:
            raise InputError("Pass data.train_sentences or data.train_words, not both.")
        if self.folds is None and self.fold is not None:
            raise InputError("data.fold needs data.folds, the number of folds.")
        if self.folds and self.fold not in range(self.folds):
            raise InputError(
                f"data.folds={self.folds} needs a data.fold from 0 to {self.folds - 1}. "
                f"To run them all, pass -m 'data.fold=range({self.folds})', or make a table with `folds: {self.folds}`."
            )


class DataFile(NamedTuple):
    path: Path
    selector: str | None = None  # for `corpus.selection`


def data_folder() -> Path:
    return Path(os.environ.get("UD_DATA") or user_cache_path("ud_research") / "treebanks").expanduser()


def downloaded_release(folder: Path) -> str | None:
    """The release of a folder that we downloaded. Of any other, only its hashes are known."""
    marker = folder / RELEASE_FILE
    return marker.read_text(encoding="utf-8").strip() if marker.is_file() else None


def split_files(options: DataOptions, split: str, required: bool) -> list[DataFile]:
    """The files of one split. A treebank may lack a split that is not `required`."""
    named = getattr(options, split)
    if named is not None:
        return [file for source in named for file in source_files(source, split, options)]
    return [file for source in options.sources for file in source_files(source, split, options, required)]


def pooled_files(options: DataOptions) -> list[DataFile]:
    """Those of all splits, each once. A treebank may lack any split."""
    files = []
    own = [split for split in SPLITS if getattr(options, split) is None]
    for source in options.sources:
        found = [file for split in own for file in source_files(source, split, options, required=False)]
        # A file, or NAME:split, stands for the training data.
        files += found or (source_files(source, "train", options) if "train" in own else [])
    files += [file for split in SPLITS if split not in own for file in split_files(options, split, required=True)]
    return list({(file.path.resolve(), file.selector): file for file in files}.values())


def source_files(source: str, split: str, options: DataOptions, required: bool = True) -> list[DataFile]:
    """`split` holds unless the source names its own."""
    name, selector = source, None
    if "@" in source and not Path(_without_split(source)).expanduser().exists():  # a path may hold an @ too
        name, selector = source.rsplit("@", 1)
    return [DataFile(path, selector) for path in _files(name, split, options, required)]


def _without_split(source: str) -> str:
    return re.sub(f":({'|'.join(SPLITS)})$", "", source)


def _files(source: str, split: str, options: DataOptions, required: bool) -> list[Path]:
    for path in (Path(source).expanduser(), data_folder() / source):
        if path.is_file():
            return [path] if required else []
    name = _without_split(source)
    chosen = source[len(name) + 1 :] or split
    if name != source and not required:
        return []
    folder = _locate(name, options)
    everything = sorted(folder.glob("[!.]*.[cC][oO][nN][lL][lL][uU]"))  # macOS leaves hidden twins of files
    files = [path for path in everything if _split_of(path) == chosen]
    if required and not files:
        raise InputError(
            f"{folder} has no {chosen} file (such as xx-ud-{chosen}.conllu or {chosen}.conllu). It holds "
            f"{', '.join(path.name for path in everything) or 'no .conllu file'}. "
            f"To use other files, list them: data.{split}=[FILE,NAME:split]"
            + ". To cross-validate on them, pass data.folds=10 data.fold=0"
            * (chosen == "train" and any(map(_split_of, everything)))
        )
    if files and chosen == "train" and (unused := [path.name for path in everything if not _split_of(path)]):
        log.warning("Not read, since no split is in their names: %s in %s", ", ".join(unused), folder)
    return files


def _split_of(path: Path) -> str | None:
    """The last split that a file's name mentions: `test_corpus-ud-train2` is a training file."""
    parts = (_ALIASES.get(part, part) for part in reversed(re.findall(r"[^\W\d_]+", path.stem.lower())))
    return next((part for part in parts if part in SPLITS), None)


def _locate(name: str, options: DataOptions) -> Path:
    if (folder := Path(name).expanduser()).is_dir() and name != SAMPLE:
        return folder
    if name == SAMPLE:
        return Path(__file__).with_name(SAMPLE)
    folder = data_folder() / name
    if not folder.is_dir() and not re.fullmatch(r"UD_[\w-]+", name, re.ASCII):
        raise InputError(
            f"{name} is not a file, a folder, or a treebank in {data_folder()}. "
            "Treebanks that can be downloaded have names like UD_French-Sequoia."
        )
    if options.release == "2.1":
        raise InputError("data.release=2.1 may have been typed as 2.10: write r2.1 or r2.10.")
    release = "r" + options.release.removeprefix("r")
    if (last := _LAST_RELEASES.get(name)) and _numbers(release) > _numbers(last):
        release = last
    if downloaded_release(folder) not in (None, release):
        folder = data_folder() / release / name
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f".{name}.lock")):
            if not folder.is_dir():
                download(options.url.format(name=name, release=release), folder, release)
    return folder


def _numbers(release: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", release)]
