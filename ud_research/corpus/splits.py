"""Reading the training, dev and test data of a run."""

import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ud_research.corpus.cleaning import Cleaner
from ud_research.corpus.form_checks import with_checked_forms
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
    trained_on = {place for _, places in _places(train) for place in places}
    if both := [file for split in (dev, test) for file, places in _places(split) if not trained_on.isdisjoint(places)]:
        raise InputError(
            f"{both[0]} is both training and evaluation data. Pass data.dev=[] or data.test=[] to drop it."
        )
    if not dev.files:
        dev = _hold_out(train, options.held_out, options.seed)
    return {"train": train, "dev": dev, "test": test}


def _places(split: Split) -> list[tuple[str, set[tuple[str, int]]]]:
    """For each file, its name, and the hash and first line of each sentence that was taken from it."""
    return [
        (record["file"], {(record["sha256"], s.origin.line) for s in sentences if s.origin})
        for record, sentences in zip(split.records, split.files, strict=True)
    ]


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
