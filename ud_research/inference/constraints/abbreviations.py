"""Whether a full stop belongs to an abbreviation, judged without a list of any language's words."""

import unicodedata

import regex

from ud_research.inputs.conventions import Conventions

SHORT, LONGEST = 4, 6  # letters
_WORD_BEFORE = regex.compile(rf"(?r)(?<![\p{{LC}}\p{{N}}\p{{M}}°])\p{{LC}}{{1,{LONGEST}}}(?<!['’]\p{{LC}})")
_WORD_AFTER = regex.compile(r"[,;:]|-?\p{Lu}\.| ?(\p{N}|\p{LC}+)")
_LARGER_WHOLE = regex.compile(r"(?r)[./@#_=]|\d ?")  # before the last part of an address, or a unit
_LETTER_AND_STOP = regex.compile(r"(?r)(?<![\w'@./])\p{Ll}\. ?")
_ROMAN = regex.compile(r"[IVXL]{2,}")
_VOWEL = regex.compile(r"[aeiouyæøœıəɛɔаеиоуыэюяіїєαεηιουω]|[^\p{Latin}\p{Cyrillic}\p{Greek}\p{M}]")
_LETTER = regex.compile(r"\p{L}")


def is_abbreviation(text: str, stop: int, conventions: Conventions) -> bool:
    """Whether the full stop at `stop` surely ends an abbreviation and no sentence."""
    if not (before := _WORD_BEFORE.match(text, 0, stop)) or not (after := _WORD_AFTER.match(text, stop + 1)):
        return False
    word, following = before[0], after[1]
    if following is None:
        return after[0][0] != "-" or len(word) == 1
    if following.islower() and text[stop + 1] != " ":  # inside a name such as setup.py
        return False
    lower, is_listed = word.lower(), word + "." in conventions.written
    has_no_vowel = not word.isupper() and not _VOWEL.search(unicodedata.normalize("NFD", lower))
    is_unknown = lower not in conventions.known
    is_short = len(word) <= SHORT if is_unknown else len(word) < SHORT and lower not in conventions.usual_finals
    if following[0].islower():
        return is_listed or has_no_vowel or (is_short and (is_unknown or is_capitalized(text, stop)))
    if len(word) <= 2 and word.islower() and _LETTER_AND_STOP.match(text, 0, before.start()):  # e.g. Rome, p. ex. 5
        return following not in conventions.usual_openers or not conventions.is_common_word(following)
    if word.islower() and _LARGER_WHOLE.match(text, 0, before.start()):
        return False
    if following.isdigit() or _ROMAN.fullmatch(following):
        is_cut_short = is_short and not word.isupper() and conventions.starts_longer_word(lower)
        return is_listed or has_no_vowel or len(word) == 1 or is_cut_short
    is_title = word.istitle() and (is_listed or has_no_vowel)
    if conventions.is_common_word(following):  # Dr. Brown, but not: on Main St. The
        return is_title and len(word) > 1 and following not in conventions.usual_openers
    return is_title or has_no_vowel or (len(word) == 1 and word.isupper())


def is_capitalized(text: str, at: int) -> bool:
    """Whether the passage around `at` starts with a capital, so that its other sentences will too."""
    first = _LETTER.search(text, text.rfind("\n", 0, at) + 1)
    return bool(first and first[0].isupper())
