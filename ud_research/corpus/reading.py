"""Checked reading of CoNLL-U. `str(sentence)` writes a valid file back byte for byte, and an untidy one tidied."""

import gc
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from conllu.exceptions import ParseException
from conllu.parser import DEFAULT_FIELD_PARSERS, DEFAULT_FIELDS, parse_line

from ud_research.corpus.conllu_plus import are_standard, declared_columns, standard_row
from ud_research.corpus.editing import without_spaces
from ud_research.corpus.labels import tidy_feats
from ud_research.corpus.sentence import Multiword, Origin, Sentence, Word
from ud_research.errors import InputError
from ud_research.files import display_name, open_text

# The other columns stay strings: parsing them would lose repeated keys and empty values.
_PARSERS: dict[str, Callable[[list[str], int], Any]] = {name: DEFAULT_FIELD_PARSERS[name] for name in ("id", "head")}
_NUMBERS: dict[str, int | None] = {"_": None} | {str(number): number for number in range(1000)}


@contextmanager
def collector_paused() -> Iterator[None]:
    """For reading millions of words. Sentences hold no cycles, and searching them for some takes most of the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def read_file(path: Path | str, encoding: str | None = None, ignore_spaces: bool = False) -> list[Sentence]:
    return list(stream_file(path, encoding, ignore_spaces))


def stream_file(path: Path | str, encoding: str | None = None, ignore_spaces: bool = False) -> Iterator[Sentence]:
    """With `ignore_spaces`, words that are only whitespace are left out. Otherwise they are refused."""
    with open_text(path, encoding) as file:
        sentences = read_lines(file, display_name(path), allow_spaces=ignore_spaces)
        yield from filter(len, map(without_spaces, sentences)) if ignore_spaces else sentences


def read_lines(
    lines: Iterable[str], name: str = "CoNLL-U", check_trees: bool = True, allow_spaces: bool = False
) -> Iterator[Sentence]:
    """Sentences, as they are read. A fault raises `InputError` with `name`, line and cause."""
    block: list[str] = []
    columns: list[str] | None = None  # unless they are the standard ones
    number = 0
    for number, line in enumerate(lines, 1):
        if "0" < line < ":" and not columns:  # it starts with a digit, as nearly all do
            block.append(line.rstrip("\r\n\t "))
        elif (line := line.removeprefix("\ufeff")).strip():
            line = line.rstrip("\r\n\t" if line[0] == "#" else "\r\n\t ")  # a spreadsheet pads lines with tabs
            try:
                if line[0] != "#":
                    block.append(standard_row(line, columns) if columns else line)
                    continue
                if not block and (declared := declared_columns(line)):
                    columns = None if are_standard(declared) else declared
                    if columns:  # the line would be untrue of the sentences that are read
                        continue
            except ValueError as error:
                raise InputError(f"{name}:{number}: {error}") from error
            block.append(line)
        elif block:
            yield sentence_from(block, name, number - len(block), check_trees, allow_spaces)
            block = []
    if block:
        yield sentence_from(block, name, number + 1 - len(block), check_trees, allow_spaces)


def sentence_from(lines: list[str], name: str, first_line: int, check_trees: bool, allow_spaces: bool) -> Sentence:
    """From its comments and rows, without their line breaks."""
    words: list[Word] = []
    sentence = Sentence(words, origin=Origin(name, first_line))
    for number, line in enumerate(lines, first_line):
        row = line.split("\t")
        # A plain word that is in order, at a fifth of the cost of the checks that any other line gets.
        if len(row) == 10 and _NUMBERS.get(row[0]) == len(words) + 1 and row[6] in _NUMBERS and "" not in row:
            _, form, lemma, upos, xpos, feats, head, deprel, deps, misc = row
            if (upos := upos.strip()) and (deprel := deprel.strip()) and not form.isspace():
                feats = tidy_feats(feats)
                words.append(Word(len(words) + 1, form, lemma, upos, xpos, feats, _NUMBERS[head], deprel, deps, misc))
                continue
        try:
            _add_line(sentence, line, allow_spaces)
        except (ParseException, ValueError) as error:
            cause = "the line holds NUL characters (is the file UTF-16?)" if "\0" in line else error
            raise InputError(f"{name}:{number}: {cause}") from error
    if not sentence.words:
        raise InputError(f"{sentence.origin}: the sentence has no words (is there a blank line after its comments?)")
    if sentence.multiwords and (token := sentence.multiwords[-1]).last > len(sentence):
        raise InputError(f"{name}:{number}: the sentence ends inside the multiword token {token.first}-{token.last}")
    if check_trees and (fault := tree_fault(sentence.words)):
        raise InputError(f"{sentence.place_of(fault[0])}: {fault[1]}")
    return sentence


def _add_line(sentence: Sentence, line: str, allow_spaces: bool) -> None:
    if line[0] == "#":
        if sentence.words or sentence.multiwords or sentence.empty_nodes:
            raise ValueError("a comment inside a sentence (is a blank line missing before it?)")
        sentence.comments.append(line)
        return
    if (count := line.count("\t") + 1) != 10:
        hint = " (they are split by spaces, not tabs)" if count < 10 <= len(line.split()) else ""
        hint += " (further columns need a first line `# global.columns = ID FORM …`)" * (count > 10)
        raise ValueError(f"expected 10 tab-separated columns, found {count}{hint}")
    row = list(parse_line(line, DEFAULT_FIELDS, _PARSERS).values())
    if row[1].isspace() and not (allow_spaces and isinstance(row[0], int)):
        raise ValueError("FORM is only whitespace (`score --ignore-spaces` leaves such words out)")
    row[3], row[5], row[7] = row[3].strip(), row[5] and tidy_feats(row[5]), row[7].strip()
    if "" in row or (row[6] is None and line.split("\t")[6] != "_"):
        raise ValueError("a column is empty (write _ for no value)")
    done = len(sentence.words)
    open_until = sentence.multiwords[-1].last if sentence.multiwords else 0
    match row[0]:
        case int(number) if number == done + 1:
            sentence.words.append(Word(*row))
        case (first, "-", last) if first == done + 1:
            if first <= open_until or first == last:
                raise ValueError(f"the multiword token {first}-{last} overlaps another or holds only one word")
            if row[2:5] + row[6:9] != ["_", "_", "_", None, "_", "_"]:
                raise ValueError("a multiword token may only have FORM, FEATS and MISC")
            sentence.multiwords.append(Multiword(first, last, row[1], misc=row[9], feats=row[5]))
        case (after, ".", number) if after == done and number == len(sentence.empty_nodes.get(done, ())) + 1:
            if sentence.multiwords and sentence.multiwords[-1].first > done:
                raise ValueError("an empty node stands between a multiword token and its first word")
            sentence.empty_nodes.setdefault(done, []).append(line)
        case _:
            found = line.partition("\t")[0]
            raise ValueError(f"ID {found} is out of order: word {done + 1} comes next")


def tree_fault(words: list[Word]) -> tuple[Word, str] | None:
    """A word whose head is impossible, and why. Heads may be missing."""
    for word in words:
        if word.head is not None and not 0 <= word.head <= len(words):
            return word, f"HEAD {word.head} is out of range: the sentence has {len(words)} words"
    reached_from = [0] * (len(words) + 1)
    for word in words:
        node: int | None = word.id
        while node and not reached_from[node]:
            reached_from[node] = word.id
            node = words[node - 1].head
        if node and reached_from[node] == word.id:
            return words[node - 1], f"the heads form a cycle through word {node}"
    roots = [word for word in words if word.head == 0]
    if len(roots) > 1:
        return roots[1], f"a second root: words {roots[0].id} and {roots[1].id} both have HEAD 0"
    return None
