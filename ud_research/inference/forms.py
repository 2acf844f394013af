"""Words' forms as they were typed."""

import re
import unicodedata

from ud_research.inputs.words import Words
from ud_research.tokenization.normalization import NormalizedText
from ud_research.tokenization.plain_forms import plain_form

# Whitespace that cannot stand in a FORM or a comment: all but a single space of some width.
ODD_SPACE = re.compile(r"\s{2,}|[^\S \u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")


def plain_spelling(typed: str, read: str) -> str:
    """The word in its own letters, but without ligatures, invisible characters or a hyphen that only broke a line."""
    if typed == read:
        return typed
    plain = "".join(map(plain_form, unicodedata.normalize("NFC", typed)))
    return plain if len(plain) == len(read) else read


def typed_forms(normalized: NormalizedText, words: Words) -> list[str]:
    """The forms as typed. A line break inside one becomes what the model read: a space or nothing."""
    starts, ends = normalized.source_starts[words.first], normalized.source_ends[words.last]
    forms = [normalized.source[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    if ODD_SPACE.search("_".join(forms)):
        forms = [ODD_SPACE.sub(" " * (" " in read), form) for form, read in zip(forms, words.forms, strict=True)]
    for index, form in words.expanded.items():
        forms[index] = form
    return forms
