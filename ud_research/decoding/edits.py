"""Edit scripts, which turn a form into its lemma and carry over to unseen forms."""

from collections.abc import Callable
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

_CASINGS: dict[str, Callable[[str], str]] = {"lower": str.lower, "keep": str, "title": str.capitalize}


class Edit(NamedTuple):
    """Change the case, then replace a prefix and a suffix. What lies between is copied."""

    casing: str
    old_prefix: str
    new_prefix: str
    old_suffix: str
    new_suffix: str

    def apply(self, form: str) -> str | None:
        """The lemma, or None if the script does not fit this form."""
        form = _CASINGS[self.casing](form)
        start, end = len(self.old_prefix), len(form) - len(self.old_suffix)
        if start > end or not form.startswith(self.old_prefix) or not form.endswith(self.old_suffix):
            return None
        return (self.new_prefix + form[start:end] + self.new_suffix).strip() or None


@lru_cache(maxsize=1 << 18)
def edit_between(form: str, lemma: str) -> Edit:
    """The script that copies the most characters."""
    edits = []
    for casing, change in _CASINGS.items():
        text = change(form)
        if text == lemma:
            return Edit(casing, "", "", "", "")
        i, j, size = SequenceMatcher(None, text, lemma, autojunk=False).find_longest_match()
        edits.append((size, Edit(casing, text[:i], lemma[:j], text[i + size :], lemma[j + size :])))
    return max(edits, key=lambda pair: pair[0])[1]
