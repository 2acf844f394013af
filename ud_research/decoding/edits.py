"""Edit scripts, which turn a form into its lemma and carry over to unseen forms."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

Lowercase = tuple[tuple[str, str], ...]  # a treebank's own small letters for some capitals, such as ı for I


def recased(form: str, casing: str, lowercase: Lowercase) -> str:
    if casing == "keep":
        return form
    kept = form[:1] if casing == "title" and lowercase else ""
    rest = form[len(kept) :]
    for capital, small in lowercase:
        rest = rest.replace(capital, small)
    return (kept + rest).capitalize() if casing == "title" else rest.lower()


def own_lowercase(pairs: Iterable[tuple[str, str]]) -> Lowercase:
    """From pairs of form and lemma: the capitals that mostly become another small letter than Unicode's."""
    found: dict[str, Counter[str]] = defaultdict(Counter)
    for form, lemma in pairs:
        if form[0].isupper() and lemma[0].islower() and lemma[0].upper() == unicodedata.normalize("NFD", form[0])[0]:
            found[form[0]][lemma[0]] += 1
    usual = {capital: counts.most_common(1)[0][0] for capital, counts in sorted(found.items())}
    return tuple((capital, small) for capital, small in usual.items() if _is_other_case(capital, small))


def _is_other_case(capital: str, small: str) -> bool:
    """Not where the lemma has merely lost an accent."""
    return small != capital.lower() and (small.upper() == capital or len(capital.lower()) > 1)


class Edit(NamedTuple):
    """Change the case, then replace a prefix and a suffix. What lies between is copied."""

    casing: str
    old_prefix: str
    new_prefix: str
    old_suffix: str
    new_suffix: str

    def apply(self, form: str, lowercase: Lowercase = ()) -> str | None:
        """The lemma, or None if the script does not fit this form."""
        form = recased(form, self.casing, lowercase)
        start, end = len(self.old_prefix), len(form) - len(self.old_suffix)
        if start > end or not form.startswith(self.old_prefix) or not form.endswith(self.old_suffix):
            return None
        return (self.new_prefix + form[start:end] + self.new_suffix).strip() or None


@lru_cache(maxsize=1 << 18)
def edit_between(form: str, lemma: str, lowercase: Lowercase = ()) -> Edit:
    """The script that copies the most characters."""
    edits = []
    for casing in ("lower", "keep", "title"):
        text = recased(form, casing, lowercase)
        if text == lemma:
            return Edit(casing, "", "", "", "")
        i, j, size = SequenceMatcher(None, text, lemma, autojunk=False).find_longest_match()
        edits.append((size, Edit(casing, text[:i], lemma[:j], text[i + size :], lemma[j + size :])))
    return max(edits, key=lambda pair: pair[0])[1]
