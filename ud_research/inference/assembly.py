"""Turning a batch's arrays into sentences that keep the text exactly as it was given."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ud_research.corpus.columns import MISC, with_value
from ud_research.corpus.running_text import Paragraph
from ud_research.corpus.sentence import CONFIDENCE_ITEM, Multiword, Sentence, Word
from ud_research.corpus.spacing import escape, gap_misc, with_item
from ud_research.inference.doc import CONFIDENCES, Doc
from ud_research.inference.forms import ODD_SPACE
from ud_research.tokenization.normalization import MARGIN

_COLUMNS = ("lemma", "upos", "xpos", "feats", "head", "deprel")


def new_sentences(doc: Doc, places: Sequence[int]) -> list[list[Sentence]]:
    """The sentences of each passage. `places` says where each passage starts in its document."""
    normalized, words, forms, source = doc.normalized, doc.words, doc.forms, doc.normalized.source
    token_firsts = np.flatnonzero(words.opens_token)
    token_lasts = np.append(token_firsts[1:], len(forms)) - 1
    token_of = np.cumsum(words.opens_token) - 1
    starts, ends = normalized.source_starts[words.first[token_firsts]], normalized.source_ends[words.last[token_lasts]]
    gap_ends = np.append(starts[1:], 0)
    gap_ends[token_of[words.offsets[1:] - 1]] = np.append(normalized.source_offsets[1:], len(source)) - MARGIN
    gaps = [source[start:end] for start, end in zip(ends.tolist(), gap_ends.tolist(), strict=True)]
    misc_of = {gap: gap_misc(gap) for gap in set(gaps)}
    miscs = [misc_of[gap] for gap in gaps]
    for offset, token in zip(normalized.source_offsets.tolist(), token_of[words.offsets[:-1]].tolist(), strict=True):
        if leading := source[offset : starts[token]]:
            miscs[token] = with_item(miscs[token], f"SpacesBefore={escape(leading)}")

    token_forms = [forms[first] for first in token_firsts.tolist()]
    multiwords = np.flatnonzero(token_lasts > token_firsts).tolist()
    for token in multiwords:
        read = normalized.text[words.first[token_firsts[token]] : words.last[token_lasts[token]] + 1]
        token_forms[token] = ODD_SPACE.sub(" " * (" " in read), source[starts[token] : ends[token]])
    spaces_before = np.cumsum(
        np.append(False, normalized.source_starts[1:] > normalized.source_ends[:-1]) | ~normalized.visible
    )
    holds_space = spaces_before[words.last[token_lasts]] > spaces_before[words.first[token_firsts]]
    for token in np.flatnonzero(holds_space).tolist():
        if (typed := source[starts[token] : ends[token]]) != token_forms[token]:
            miscs[token] = with_item(miscs[token], f"SpacesInToken={escape(typed)}")

    offsets, sentence_of = doc.sentence_offsets, np.cumsum(doc.is_start) - 1
    ids = np.arange(len(forms)) - offsets[sentence_of] + 1
    shift = np.repeat(np.array(places) - normalized.source_offsets, np.diff(words.offsets))
    all_words = list(
        map(
            Word,
            ids.tolist(),
            forms,
            *(doc[column] for column in _COLUMNS),
            ["_"] * len(forms),
            [miscs[token] for token in token_of.tolist()],
            (starts[token_of] + shift).tolist(),
            (ends[token_of] + shift).tolist(),
        )
    )
    shown_gap = {gap: ODD_SPACE.sub(" ", gap) for gap in misc_of}
    shown = [form + shown_gap[gap] for form, gap in zip(token_forms, gaps, strict=True)]
    token_offsets = np.append(token_of, len(gaps))[offsets].tolist()
    sentences = [
        Sentence(all_words[first:end], comments=["# text = " + "".join(shown[a:b]).rstrip()])
        for (first, end), (a, b) in zip(pairwise(offsets.tolist()), pairwise(token_offsets), strict=True)
    ]
    for token in multiwords:
        members = all_words[token_firsts[token] : token_lasts[token] + 1]
        multiword = Multiword(members[0].id, members[-1].id, token_forms[token], miscs[token])
        sentences[sentence_of[token_firsts[token]]].multiwords.append(multiword)
        for word in members:
            word.misc = "_"
    _add_misc(all_words, doc)
    return [sentences[first:end] for first, end in pairwise(np.searchsorted(offsets, words.offsets).tolist())]


def annotated_copies(paragraphs: Sequence[Paragraph], doc: Doc, keep_deps: bool) -> list[Sentence]:
    """The given sentences with new annotation. The enhanced graph belongs to the old, and goes with it."""
    columns = zip(*(doc[column] for column in _COLUMNS), strict=True)

    def renewed(word: Word) -> Word:
        lemma, upos, xpos, feats, head, deprel = next(columns)
        misc = word.misc
        if "Confidence=" in misc:  # of the old annotation
            misc = CONFIDENCE_ITEM.sub("", misc).rstrip("|") or "_"
        return Word(word.id, word.form, lemma, upos, xpos, feats, head, deprel, word.deps if keep_deps else "_", misc)

    sentences = [
        replace(
            sentence,
            words=[renewed(word) for word in sentence],
            comments=list(sentence.comments),
            empty_nodes=sentence.empty_nodes if keep_deps else {},
        )
        for paragraph in paragraphs
        for sentence in paragraph.sentences
    ]
    _add_misc([word for sentence in sentences for word in sentence], doc)
    return sentences


def _add_misc(words: list[Word], doc: Doc) -> None:
    for column in doc.columns:
        if column.startswith(MISC):
            for word, value in zip(words, doc[column], strict=True):
                word.misc = with_value(word.misc, column, value)
    for name in CONFIDENCES:
        if name in doc.confidence:
            for word, probability in zip(words, doc.confidence[name].tolist(), strict=True):
                word.misc = with_item(word.misc, f"{name.capitalize()}Confidence={probability:.3f}")
