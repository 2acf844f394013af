"""What the lemmas of the training data say about a form that it lacks."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from os.path import commonprefix

_INFLECTED = 0.1  # share of a tag's forms that must have their lemma in common with another
_STEM = -2.0  # what a known stem scores against the best edit
_PER_CHARACTER = 0.25  # more for each character of that stem, and less for each after it


class KnownLemmas:
    """Of one UPOS. None count where its forms seldom share a lemma, as with names."""

    def __init__(self, lexicon: Mapping[str, str]) -> None:
        forms = {form.lower(): lemma for form, lemma in lexicon.items()}
        counts = Counter(forms.values())
        is_inflected = sum(count for count in counts.values() if count > 1) > _INFLECTED * len(forms)
        self.lemmas = set(counts) if is_inflected else set()
        stems: dict[str, Counter[str]] = defaultdict(Counter)
        for form, lemma in forms.items() if is_inflected else ():
            shared = len(commonprefix([form, lemma.lower()]))
            # With the first character that changes too: "kitab" stands for "kitap".
            for length in (shared, shared + 1) if shared < min(len(form), len(lemma)) else (shared,):
                stems[form[:length]][lemma] += 1
        self._stems = {stem: max(lemmas, key=lemmas.__getitem__) for stem, lemmas in stems.items()}

    def by_stem(self, form: str) -> Iterator[tuple[float, str]]:
        """The lemma of the longest known stem that `form` starts with, if any, and its score."""
        form = form.lower()
        for length in range(len(form), 1, -1):
            if lemma := self._stems.get(form[:length]):
                yield _STEM + _PER_CHARACTER * (2 * length - len(form)), lemma
                return
