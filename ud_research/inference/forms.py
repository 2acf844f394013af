"""Words' forms as they were typed."""

import re

from ud_research.inputs.words import Words
from ud_research.tokenization.normalization import NormalizedText

# Whitespace that cannot stand in a FORM or a comment: all but a single space of some width.
ODD_SPACE = re.compile(r"\s{2,}|[^\S \u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")


def typed_forms(normalized: NormalizedText, words: Words) -> list[str]:
    """The forms as typed. A line break inside one becomes what the model read: a space or nothing."""
    starts, ends = normalized.source_starts[words.first], normalized.source_ends[words.last]
    forms = [normalized.source[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    if ODD_SPACE.search("_".join(forms)):
        forms = [ODD_SPACE.sub(" " * (" " in read), form) for form, read in zip(forms, words.forms, strict=True)]
    for index, form in words.expanded.items():
        forms[index] = form
    return forms
