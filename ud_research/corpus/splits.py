"""Reading the training, dev and test data of a run."""

import logging
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, product
from pathlib import Path
from typing import Any, NamedTuple

from ud_research.corpus.cleaning import Cleaner
from ud_research.corpus.download import is_as_downloaded
from ud_research.corpus.form_checks import with_checked_forms
from ud_research.corpus.labels import forbidden_labels
from ud_research.corpus.leaks import LONG, Repeats, are_new
from ud_research.corpus.lemmas import lemma_sentence
from ud_research.corpus.partition import Place, fold_places, held_out_places, sample_places
from ud_research.corpus.reading import read_file
from ud_research.corpus.running_text import Paragraph, paragraphs
from ud_research.corpus.selection import selected
from ud_research.corpus.sentence import Sentence
from ud_research.corpus.stored import remembered
from ud_research.corpus.treebanks import SPLITS, DataFile, DataOptions, downloaded_release, pooled_files, split_files
from ud_research.errors import InputError
from ud_research.files import display_name, file_hash, read_json, value_hash

_NO_DATA = "No training data: pass +experiment=NAME, or +experiment=mini data.treebank=NAME_OR_FOLDER."
Read = Callable[[Path], list[Sentence]]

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

    @property
    def places(self) -> list[Place]:
        return [(file, i) for file, sentences in enumerate(self.files) for i in range(len(sentences))]

    def part(self, places: Collection[Place], **remarks: Any) -> "Split":
        """These sentences in their order, with `remarks` added to the record of each file that keeps any."""
        part = Split()
        for file, (sentences, record) in enumerate(zip(self.files, self.records, strict=True)):
            if kept := [sentence for i, sentence in enumerate(sentences) if (file, i) in places]:
                part.files.append(kept)
                part.records.append(record | {"words": sum(map(len, kept))} | remarks)
        return part

    def cleaned(self) -> "Split":
        split = Split()
        for sentences, record in zip(self.files, self.records, strict=True):
            cleaner = Cleaner()
            split.files.append(list(map(cleaner, sentences)))
            split.records.append(record | {"cleaned": cleaner.counts, "words": sum(map(len, split.files[-1]))})
            counts = "; ".join(f"{outcome} ({count})" for outcome, count in sorted(cleaner.counts.items()))
            log.info("Cleaned %s. %s.", record["file"], counts or "It marks no errors")
        return split

    def content_hash(self) -> str:
        """For the record of a part, which depends on all of the files, also those of which it has nothing."""
        return value_hash([[record["sha256"], record.get("selected")] for record in self.records])


def read_checked(path: Path) -> list[Sentence]:
    return list(with_checked_forms(read_file(path), str(path)))


def read_split(files: Sequence[DataFile], clean: bool = False, read: Read = read_checked) -> Split:
    split = Split()
    for path, selector in files:
        if not (sentences := read(path)):
            raise InputError(f"{path} holds no sentences.")
        record: dict[str, Any] = {
            "file": display_name(path.name),
            "sha256": file_hash(path),
            "release": downloaded_release(path.parent),
        }
        if selector is not None:
            sentences, record["selected"] = selected(sentences, selector), selector
        split.files.append(sentences)
        split.records.append(record | {"words": sum(map(len, sentences))})
    return split.cleaned() if clean else split


def read_named_split(options: DataOptions, name: str, required: bool, read: Read = read_checked) -> Split:
    """As its files have it: neither a fold nor a sample."""
    options.check()
    return read_split(split_files(options, name, required), name in options.clean, read)


def read_test_set(source: str, options: DataOptions) -> Split:
    """A treebank's test split, unless `source` names another or a file."""
    return read_named_split(replace(options, test=[source]), "test", required=True)


def read_splits(options: DataOptions, read: Read = read_checked) -> dict[str, Split]:
    """Train, dev and test. Test may be empty; a missing dev split is held out from train."""
    options.check()
    train, dev, test = (_read_fold if options.folds else _read_given)(options, read)
    for warning in remembered(train.sentences, lambda: forbidden_labels(train.sentences)):
        log.warning("%s", warning)
    check_unseen(train, {"dev": dev, "test": test}, options)
    if options.sample:
        train = _sample(train, *options.sample, options.seed)
    return {"train": train, "dev": dev, "test": test}


def _read_given(options: DataOptions, read: Read) -> tuple[Split, Split, Split]:
    train, dev, test = (read_named_split(options, name, name == "train", read) for name in SPLITS)
    if not train.files:
        raise InputError(_NO_DATA)
    if dev.files:
        return train, dev, test
    if not (places := held_out_places(list(map(len, train.files)), options.held_out, options.seed)):
        raise InputError("There is no dev data, and one training sentence is too few to hold any out.")
    log.info("No dev file: %d training sentences are held out as dev (data.seed=%d).", len(places), options.seed)
    dev = train.part(places, held_out={"share": options.held_out, "seed": options.seed})
    return train.part(set(train.places) - places), dev, test


def _read_fold(options: DataOptions, read: Read) -> tuple[Split, Split, Split]:
    """A treebank repeats sentences, so each split goes without those whose text a later one has."""
    if not (pool := read_split(pooled_files(options), read=read)).files:
        raise InputError(_NO_DATA)
    in_dev, in_test = fold_places(list(map(len, pool.files)), options)
    fold = {"fold": options.fold, "folds": options.folds, "seed": options.seed, "of": pool.content_hash()}

    def without(*later: Split) -> set[Place]:
        return set(compress(pool.places, are_new(pool.sentences, [s for split in later for s in split.sentences])))

    test = pool.part(in_test, fold=fold)
    dev = pool.part(in_dev & without(test), fold=fold, held_out={"share": options.held_out, "seed": options.seed})
    train = pool.part(without(dev, test), fold=fold)
    if not (train.files and dev.files):
        raise InputError(f"Fold {options.fold} leaves no training or dev sentence whose text is not in its test data.")
    sizes = [len(split.sentences) for split in (train, dev, test)]
    log.info(
        "Fold %d of %d (data.seed=%d): %d sentences to train, %d for dev and %d to test. %d repeats are left out.",
        *(options.fold, options.folds, options.seed, *sizes, len(pool.sentences) - sum(sizes)),
    )
    if "train" in options.clean:
        train, dev = train.cleaned(), dev.cleaned()
    return train, dev, test.cleaned() if "test" in options.clean else test


def _sample(train: Split, unit: str, size: int, seed: int) -> Split:
    places = sample_places([list(map(len, file)) for file in train.files], unit, size, seed)
    log.info("The sample has %d of the %d training sentences (data.seed=%d).", len(places), len(train.places), seed)
    return train.part(places, sample={unit: size, "seed": seed, "of": train.content_hash()})


def check_model_unseen(folder: Path, evaluated: Mapping[str, Split], options: DataOptions) -> None:
    """Refuse a run, or its model or encoder, that has learnt from a file of which another fold is to be scored."""
    runs = [path for path in (folder / "run.json", folder.resolve().parent / "run.json") if path.is_file()]
    if options.allow_overlap or not runs:
        return
    for learnt, (name, split) in product(read_json(runs[0]).get("data", {}).get("train", ()), evaluated.items()):
        for record in split.records:
            subsets = {own.get("selected") for own in (learnt, record)} - {None}
            if learnt["sha256"] == record["sha256"] and learnt.get("fold") != record.get("fold") and len(subsets) < 2:
                fold = (
                    " (fold {fold} of {folds}, data.seed={seed})".format(**learnt["fold"]) if "fold" in learnt else ""
                )
                raise InputError(
                    f"{folder} was trained on {record['file']}{fold}, and {name} has some of those sentences. Use the "
                    "same data and fold for both. To go on all the same, pass data.allow_overlap=true."
                )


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
