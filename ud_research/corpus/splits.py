"""Reading the training, dev and test data of a run."""

import logging
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ud_research.corpus.cleaning import Cleaner
from ud_research.corpus.download import is_as_downloaded
from ud_research.corpus.form_checks import with_checked_forms
from ud_research.corpus.labels import report_forbidden_labels
from ud_research.corpus.leaks import LONG, Repeats
from ud_research.corpus.lemmas import lemma_sentence
from ud_research.corpus.reading import read_file
from ud_research.corpus.running_text import Paragraph, paragraphs
from ud_research.corpus.selection import selected
from ud_research.corpus.sentence import Sentence
from ud_research.corpus.treebanks import SPLITS, DataFile, DataOptions, downloaded_release, split_files
from ud_research.errors import InputError
from ud_research.files import display_name, file_hash

log = logging.getLogger(__name__)


@dataclass
class Split:
    """The sentences of each file, and a record of where they came from."""

    files: list[list[Sentence]] = field(default_factory=list)
    records: list[dict[str, Any]] = field(default_factory=list)

    @property
    def sentences(self) -> list[Sentence]:
        return [sentence for file in self.files for sentence in file]

    @cached_property
    def paragraphs(self) -> list[Paragraph]:
        return [paragraph for file in self.files for paragraph in paragraphs(file)]

    def as_lemmas(self) -> "Split":
        """Each sentence is a paragraph of its own."""
        return Split([[lemma_sentence(sentence)] for sentence in self.sentences], self.records)


def read_split(files: Sequence[DataFile], clean: bool = False) -> Split:
    split = Split()
    for path, selector in files:
        sentences = list(with_checked_forms(read_file(path), str(path)))
        if not sentences:
            raise InputError(f"{path} holds no sentences.")
        record: dict[str, Any] = {
            "file": display_name(path.name),
            "sha256": file_hash(path),
            "release": downloaded_release(path.parent),
        }
        if selector is not None:
            sentences, record["selected"] = selected(sentences, selector), selector
        if clean:
            cleaner = Cleaner()
            sentences, record["cleaned"] = list(map(cleaner, sentences)), cleaner.counts
            counts = "; ".join(f"{outcome} ({count})" for outcome, count in sorted(cleaner.counts.items()))
            log.info("Cleaned %s. %s.", path.name, counts or "It marks no errors")
        split.files.append(sentences)
        split.records.append(record | {"words": sum(map(len, sentences))})
    return split


def read_named_split(options: DataOptions, name: str, required: bool) -> Split:
    if unknown := set(options.clean) - set(SPLITS):
        raise InputError(f"data.clean has {unknown.pop()}: choose from {', '.join(SPLITS)}.")
    return read_split(split_files(options, name, required), name in options.clean)


def read_test_set(source: str, options: DataOptions) -> Split:
    """A treebank's test split, unless `source` names another or a file."""
    return read_named_split(replace(options, test=[source]), "test", required=True)


def read_splits(options: DataOptions) -> dict[str, Split]:
    """Train, dev and test. Test may be empty; a missing dev split is held out from train."""
    train, dev, test = (read_named_split(options, name, required=name == "train") for name in SPLITS)
    if not train.files:
        raise InputError("No training data: pass +experiment=NAME, or +experiment=mini data.treebank=NAME_OR_FOLDER.")
    report_forbidden_labels(train.sentences)
    if not dev.files:
        dev = _hold_out(train, options.held_out, options.seed)
    check_unseen(train, {"dev": dev, "test": test}, options)
    return {"train": train, "dev": dev, "test": test}


def check_unseen(train: Split, evaluated: Mapping[str, Split], options: DataOptions) -> None:
    """Refuse evaluation data, given by name, that has been copied into the training data."""
    if options.allow_overlap:
        return
    trained_on = _files(train)
    for name, split in evaluated.items():
        for file in _files(split):
            if any(not file.places.isdisjoint(other.places) for other in trained_on):
                way_out = f"Pass data.{name}=[] to drop it" if name in SPLITS else "Choose other data"
                raise InputError(f"{file.name} is both training and evaluation data. {way_out}.")
            # What a treebank repeats as it was released is part of that benchmark.
            others = [other for other in trained_on if not file.download or other.download != file.download]
            _check_repeats([sentence for other in others for sentence in other.sentences], file.sentences, name)


def _check_repeats(train: Sequence[Sentence], held_out: Sequence[Sentence], name: str) -> None:
    repeats = Repeats(train, held_out)
    if copied := repeats.copied():
        raise InputError(
            f"The training data holds {len(repeats.sentences)} of the {len(held_out)} sentences of {name}, such as "
            f"{copied[0].origin}, and chance does not explain that. Take them out of it. To train on them all the "
            "same, pass data.allow_overlap=true."
        )
    if repeats.long:
        log.warning(
            "The training data repeats %d sentence(s) of %s that have %d words or more, such as %s.",
            *(len(repeats.long), name, LONG, repeats.long[0].origin),
        )


class _File(NamedTuple):
    name: str
    sentences: list[Sentence]
    places: set[tuple[str, int]]  # its hash, with the first line of each sentence that was taken from it
    download: Path | None  # its folder, if it is as it was downloaded


def _files(split: Split) -> list[_File]:
    files = []
    for record, sentences in zip(split.records, split.files, strict=True):
        origins, sha256 = [sentence.origin for sentence in sentences if sentence.origin], record["sha256"]
        download = next(
            (Path(o.file).parent for o in origins[:1] if is_as_downloaded(Path(o.file).parent, sha256)), None
        )
        files.append(_File(record["file"], sentences, {(sha256, origin.line) for origin in origins}, download))
    return files


def _hold_out(train: Split, share: float, seed: int) -> Split:
    """Move runs of sentences, which keep some context, from each training file to a new split."""
    if not 0 < share < 1:
        raise InputError(f"data.held_out must lie between 0 and 1, not {share}.")
    dev = Split()
    for index, sentences in enumerate(train.files):
        size = max(1, min(20, len(sentences) // 100))
        runs = -(-len(sentences) // size)
        chosen = set(random.Random(seed).sample(range(runs), min(runs - 1, max(1, round(runs * share)))))
        train.files[index] = [s for i, s in enumerate(sentences) if i // size not in chosen]
        if held := [s for i, s in enumerate(sentences) if i // size in chosen]:
            words = sum(map(len, held))
            dev.files.append(held)
            dev.records.append({**train.records[index], "words": words, "held_out": {"share": share, "seed": seed}})
            train.records[index]["words"] -= words
    if not dev.files:
        raise InputError("There is no dev data, and one training sentence is too few to hold any out.")
    log.info("No dev file: %d training sentences are held out as dev (data.seed=%d).", len(dev.sentences), seed)
    return dev
