"""UPOS, FEATS and DEPREL as UD spells them."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ud_research.corpus.sentence import Sentence, Word, items, joined

UPOS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X"
_RELATIONS = (
    "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse dislocated expl fixed "
    "flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct reparandum root vocative xcomp"
)
_VALUE = "[A-Z0-9][A-Za-z0-9]*"
_FEATURE = rf"[A-Z][A-Za-z0-9]*(\[[a-z0-9]+\])?={_VALUE}(,{_VALUE})*"
_ALLOWED = {
    "upos": re.compile(f"_|{UPOS.replace(' ', '|')}"),
    "feats": re.compile(f"_|{_FEATURE}"),
    "deprel": re.compile(f"_|({_RELATIONS.replace(' ', '|')})(:[a-z]+)?"),
}
_MOST_SHOWN = 10  # labels of one column


@lru_cache(maxsize=1 << 14)
def tidy_feats(feats: str) -> str:
    """Without stray spaces, and with features and values in UD's order."""
    features = []
    for item in filter(None, items(re.sub(r"\s*([=|,])\s*", r"\1", feats.strip()))):
        name, equals, values = item.partition("=")
        features.append(name + equals + ",".join(sorted(values.split(","), key=str.lower)))
    return joined(sorted(features, key=str.lower))


def forbidden_labels(sentences: Iterable[Sentence]) -> list[str]:
    """One warning for each column, with the first place of each label that UD does not allow."""
    warnings = []
    first_use: dict[str, dict[str, tuple[Sentence, Word]]] = {column: {} for column in _ALLOWED}
    for sentence in sentences:
        for word in sentence:
            for column, seen in first_use.items():
                if (value := getattr(word, column)) not in seen:
                    seen[value] = sentence, word
    for column, seen in first_use.items():
        places: dict[str, str] = {}
        for value, (sentence, word) in seen.items():
            for label in items(value) if column == "feats" else [value]:
                if label not in places and not _ALLOWED[column].fullmatch(label):
                    places[label] = sentence.place_of(word)
        if places:
            shown = ", ".join(f"{label} ({place})" for label, place in list(places.items())[:_MOST_SHOWN])
            more = f" and {len(places) - _MOST_SHOWN} more" * (len(places) > _MOST_SHOWN)
            warnings.append(
                f"UD does not allow the {column.upper()} {shown}{more}. The model learns and writes labels as they "
                "are, so its output will not be valid UD."
            )
    return warnings
