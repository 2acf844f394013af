"""Which treebank each file of a split belongs to. A model that learns from several has a style for each."""

import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from ud_research.corpus.sentence import Sentence
from ud_research.corpus.splits import Split
from ud_research.corpus.treebanks import SPLITS, DataOptions, data_folder

Codes = Mapping[str, Sequence[str]]  # by style, how the names of its files start, as in he_htb-ud-dev.conllu
_CODE = re.compile(rf"(\w+)-ud-(?:{'|'.join(SPLITS)})", re.IGNORECASE)


def find_styles(train: Split, options: DataOptions, known: Codes) -> Codes:
    """The treebanks of `train` in its order, then the others of `known`. There are none if that makes just one."""
    listed = [*options.sources, *(source for split in SPLITS for source in getattr(options, split) or ())]
    names = {name for source in listed for name in (source, source.rpartition("@")[0])}
    by_itself = {_absolute(path) for name in names for path in (Path(name).expanduser(), data_folder() / name)}
    styles, found = {name: list(codes) for name, codes in known.items()}, {}
    paths = list(map(_path, train.files))
    for path in sorted(paths, key=by_itself.__contains__):  # a folder first, so that a copy of its file joins it
        code = _code(path)
        is_in_treebank = path not in by_itself or (code and path.parent.name.startswith("UD_"))
        if name := path.parent.name if is_in_treebank else _match(path, styles) or code:
            found[path], styles[name] = name, sorted({*styles.get(name, ()), code} - {""})
    order = [*(found[path] for path in paths if path in found), *styles]
    return {name: styles[name] for name in order} if len(styles) > 1 else {}


def styles_of(split: Split, styles: Codes) -> list[str]:
    """For each file. A loose one has the style of the file before it, and one of another treebank has the first."""
    result = [next(iter(styles))]
    for path in map(_path, split.files):
        result.append(_match(path, styles) or result[0 if _code(path) else -1])
    return result[1:]


def by_style(split: Split, styles: Codes) -> dict[str, Split]:
    parts: dict[str, Split] = {}
    for style, file, record in zip(styles_of(split, styles), split.files, split.records, strict=True):
        parts.setdefault(style, Split()).files.append(file)
        parts[style].records.append(record)
    return parts


def _match(path: Path, styles: Codes) -> str | None:
    if path.parent.name in styles:
        return path.parent.name
    return next((name for name, codes in styles.items() if _code(path) in codes), None)


def _code(path: Path) -> str:
    return found[1].lower() if (found := _CODE.match(path.name)) else ""


def _path(file: Sequence[Sentence]) -> Path:
    assert file[0].origin
    return _absolute(file[0].origin.file)


def _absolute(path: Path | str) -> Path:
    """Links are not followed, so a folder has the name that the user knows it by."""
    return Path(os.path.abspath(path))
