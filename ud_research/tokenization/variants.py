"""Which characters the model reads as others: Han variants, quotation marks, compatibility forms."""

import subprocess
import tempfile
import unicodedata
from collections import Counter, defaultdict
from functools import cache
from importlib.resources import files
from pathlib import Path

from ud_research.tokenization.line_breaks import BULLETS
from ud_research.tokenization.plain_forms import plain_form

_QUOTES = {"’": "'", "‘": "'", "“": '"', "”": '"'}
_PLAIN_MARKS = {'"': "«»„‟＂", "'": "‹›‚‛＇ʼ´′", "-": "‐‑‒–—―−－" + BULLETS}
# Vertical, small, full-width and half-width forms.
_COMPATIBLE = [*range(0xFE10, 0xFE19), *range(0xFE35, 0xFE6C), *range(0xFF01, 0xFF9E)]
WIDE_STOP = "．"


def variant_map(text: str, han: bool = True) -> dict[str, str]:
    """Map characters that `text` lacks to the variant that it uses most.

    A character that occurs in `text` stays itself, so no distinction of the treebank is lost.
    Curly quotation marks are the exception: they are always read as straight ones. So is `…`, which is
    read as three full stops unless it is the usual spelling.
    """
    counts: Counter[str] = Counter()
    for character, count in Counter(unicodedata.normalize("NFC", text)).items():
        counts.update(dict.fromkeys(_QUOTES.get(character) or plain_form(character), count))
    has_han = any(unicodedata.name(character, "").startswith("CJK") for character in counts)
    meanings = dict(_han_meanings()) if han and has_han else {}
    for form in map(chr, _COMPATIBLE):
        if len(plain := unicodedata.normalize("NFKC", form)) == 1 and plain != form:
            meanings[form] = {plain} | meanings.get(plain, set())
    meanings |= {mark: {plain} for plain, marks in _PLAIN_MARKS.items() for mark in marks}
    if counts["。"] > counts["."]:  # as Japanese papers end their sentences
        meanings[WIDE_STOP] = meanings["﹒"] = {"。"}
    spellings: dict[str, set[str]] = defaultdict(set)
    for character, standards in meanings.items():
        for standard in standards:
            spellings[standard] |= {character, standard}
    character_map = {}
    for character in sorted(set(meanings) | set(spellings)):
        variants = {v for standard in meanings.get(character, {character}) for v in spellings[standard] if counts[v]}
        if variants and not counts[character]:
            character_map[character] = max(sorted(variants), key=counts.__getitem__)
    for shape, usual in _han_glyphs().items() if han and has_han else ():
        if not counts[shape] and shape not in character_map:
            character_map[shape] = character_map.get(usual, usual)
    if counts["."] and text.count("...") >= counts["…"]:
        character_map["…"] = "..."
    return character_map | {curly: character_map.get(straight, straight) for curly, straight in _QUOTES.items()}


@cache
def _han_meanings() -> dict[str, set[str]]:
    """For each variant, the traditional characters (in OpenCC's standard) that it can stand for."""
    meanings = defaultdict(set)
    for name in ("STCharacters", "JPShinjitaiCharacters"):
        for short, *traditional in _opencc_table(name):
            if not _is_traditional(short):
                meanings[short].update(traditional)
    for name in ("TWVariants", "HKVariants"):
        for standard, *regional in _opencc_table(name):
            for variant in regional:
                meanings[variant].add(standard)
    for shape, usual in _han_glyphs().items():
        meanings[shape] |= {usual} | meanings.get(usual, set())
    return meanings


@cache
def _han_glyphs() -> dict[str, str]:
    """Old and regional shapes, such as 敎 and 靑, with the usual character. OpenCC pairs few of them."""
    lines = Path(__file__).with_name("han_glyphs.txt").read_text(encoding="utf-8").splitlines()
    return {pair[0]: pair[1] for line in lines if not line.startswith("#") for pair in line.split()}


def _is_traditional(character: str) -> bool:
    """Big5's common characters are words in their own right: 余 and 予 are not 餘 and 豫."""
    return b"\xa4\x40" <= character.encode("big5", "ignore") <= b"\xc6\x7e"


def _opencc_table(name: str) -> list[list[str]]:
    """OpenCC ships its tables in binary, with a program that prints them."""
    root = Path(str(files("opencc"))) / "clib"
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder) / "table.txt"
        source = root / "share" / "opencc" / f"{name}.ocd2"
        subprocess.run(
            [root / "bin" / "opencc_dict", "-i", source, "-o", table, "-f", "ocd2", "-t", "text"], check=True
        )
        return [line.split() for line in table.read_text(encoding="utf-8").splitlines()]
