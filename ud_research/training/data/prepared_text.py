"""The text of the tokenizer and the pretraining as the cache holds it: first as lines, then as pieces."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import regex

from ud_research.files import write_json
from ud_research.inference.batching import batched
from ud_research.inference.punctuation import MARK, gap_kinds
from ud_research.tokenization.normalization import Normalizer
from ud_research.tokenization.pieces import PieceTokenizer
from ud_research.training.data.corpora import UNKNOWN_MARK, Corpus
from ud_research.training.data.long_lines import short_lines
from ud_research.training.data.overlap import Overlap

_CHUNK = 1_000_000  # characters handled at once
PIECES, MARKS = "pieces.bin", "marks.bin"
NO_MARK, _STOP, _PAUSE, _OTHER, NOT_KNOWN = range(5)  # the last in a line that has not been punctuated
_GAP = regex.compile(f"({UNKNOWN_MARK})")
_MARKED_GAP = regex.compile(f"({UNKNOWN_MARK}|(?:{MARK.pattern} ?)+)")


def normalized_lines(paragraphs: Iterable[str], normalizer: Normalizer) -> Iterator[str]:
    """A treebank's text as the model reads it. One without paragraph marks is a single paragraph, and gets cut."""
    lines = (line for paragraph in paragraphs for line in short_lines([paragraph], _CHUNK // 2))
    return (line for chunk in batched(lines, len, _CHUNK) for line in normalizer(chunk).passages())


def write_text_folder(
    folder: Path,
    own: Sequence[str],
    corpora: Sequence[Corpus],
    normalizer: Normalizer,
    overlap: Overlap | None,
    cache: Path,
) -> None:
    """Write the lines as the model reads them, less those that overlap, and a report of the counts."""
    folder.mkdir()
    report = {}
    with (folder / "text.txt").open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(line + "\n" for line in normalized_lines(own, normalizer))
        for corpus in corpora:
            counts = report[str(corpus)] = {"lines": 0, "dropped": 0}
            for chunk in batched(corpus.lines(cache), len, _CHUNK):
                lines = normalizer(chunk).passages()
                dropped = overlap(lines) if overlap else set()
                file.writelines(line + "\n" for number, line in enumerate(lines) if number not in dropped)
                counts["lines"] += len(lines)
                counts["dropped"] += len(dropped)
    write_json(folder / "report.json", report)


def known_text(folder: Path) -> Iterator[str]:
    """The stretches between unknown marks, for a tokenizer to learn from."""
    return (part for line in _lines(folder) for part in line.split(UNKNOWN_MARK))


def write_pieces(folder: Path, text: Path, tokenizer: PieceTokenizer, hide_marks: bool) -> None:
    """All documents, each between its special pieces, as one array of 32-bit ids.

    With `hide_marks` they go without punctuation, and a second array has the kind of mark that followed each piece.
    """
    folder.mkdir()
    gap = _MARKED_GAP if hide_marks else _GAP
    with (folder / PIECES).open("wb") as pieces, (folder / MARKS).open("wb") as marks:
        for chunk in batched(_lines(text), len, _CHUNK):
            documents = [gap.split(line) for line in chunk]  # stretches of text, with the gaps between them
            encoded = iter(tokenizer.ids([part for parts in documents for part in parts[::2]]))
            ids: list[int] = []
            kinds = bytearray()
            for parts in documents:
                own, found = tokenizer.prefix + next(encoded), {}
                for between in parts[1::2]:
                    if between == UNKNOWN_MARK:
                        own.append(tokenizer.unknown)
                    else:
                        found[len(own) - 1] = _kind(between)
                    own += next(encoded)
                ids += own + tokenizer.suffix
                row = bytearray([NO_MARK if {_STOP, _PAUSE} & set(found.values()) else NOT_KNOWN]) * len(own)
                for place, kind in found.items():
                    row[place] = kind
                kinds += row + bytes([NOT_KNOWN] * len(tokenizer.suffix))
            pieces.write(np.array(ids, np.int32).tobytes())
            marks.write(kinds if hide_marks else b"")


def _kind(marks: str) -> int:
    stop, pause, *_ = gap_kinds(marks)
    return _STOP if stop else _PAUSE if pause else _OTHER


def _lines(folder: Path) -> Iterator[str]:
    with (folder / "text.txt").open(encoding="utf-8", newline="\n") as file:
        yield from (line[:-1] for line in file)
