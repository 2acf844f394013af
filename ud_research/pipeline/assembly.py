"""Turning a batch's arrays into sentences that keep the text exactly as it was given."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ud_research.corpus.running_text import Paragraph
from ud_research.corpus.sentence import CONFIDENCE_ITEM, Multiword, Sentence, Word
from ud_research.corpus.spacing import escape, gap_misc, with_item
from ud_research.pipeline.state import CONFIDENCES, Annotation
from ud_research.pipeline.words import Words
from ud_research.tokenization.view import MARGIN, View

# Whitespace that cannot stand in a FORM or a comment: all but a single space of some width.
_ODD_SPACE = re.compile(r"\s{2,}|[^\S \u00a0\u1680\u2000-\u200a\u202f\u205f\u3000]")


def typed_forms(view: View, words: Words) -> list[str]:
    """The forms as typed. A line break inside one becomes what the model read: a space or nothing."""
    starts, ends = view.starts[words.first], view.ends[words.last]
    forms = [view.source[start:end] for start, end in zip(starts.tolist(), ends.tolist(), strict=True)]
    if _ODD_SPACE.search("_".join(forms)):
        forms = [_ODD_SPACE.sub(" " * (" " in read), form) for form, read in zip(forms, words.forms, strict=True)]
    for index, form in words.expanded.items():
        forms[index] = form
    return forms


def new_sentences(
    view: View, words: Words, forms: list[str], annotation: Annotation, offsets: Sequence[int]
) -> list[list[Sentence]]:
    """The sentences of each passage. `offsets` says where each passage starts in its document."""
    source = view.source
    token_firsts = np.flatnonzero(words.opens_token)
    token_lasts = np.append(token_firsts[1:], len(forms)) - 1
    token_of = np.cumsum(words.opens_token) - 1
    starts, ends = view.starts[words.first[token_firsts]], view.ends[words.last[token_lasts]]
    gap_ends = np.append(starts[1:], 0)
    gap_ends[token_of[words.edges[1:] - 1]] = np.append(view.source_edges[1:], len(source)) - MARGIN
    gaps = [source[start:end] for start, end in zip(ends.tolist(), gap_ends.tolist(), strict=True)]
    misc_of = {gap: gap_misc(gap) for gap in set(gaps)}
    miscs = [misc_of[gap] for gap in gaps]
    for edge, token in zip(view.source_edges.tolist(), token_of[words.edges[:-1]].tolist(), strict=True):
        if leading := source[edge : starts[token]]:
            miscs[token] = with_item(miscs[token], f"SpacesBefore={escape(leading)}")

    token_forms = [forms[first] for first in token_firsts.tolist()]
    multiwords = np.flatnonzero(token_lasts > token_firsts).tolist()
    for token in multiwords:
        read = view.text[words.first[token_firsts[token]] : words.last[token_lasts[token]] + 1]
        token_forms[token] = _ODD_SPACE.sub(" " * (" " in read), source[starts[token] : ends[token]])
    spaces_before = np.cumsum(np.append(False, view.starts[1:] > view.ends[:-1]) | ~view.visible)
    holds_space = spaces_before[words.last[token_lasts]] > spaces_before[words.first[token_firsts]]
    for token in np.flatnonzero(holds_space).tolist():
        if (typed := source[starts[token] : ends[token]]) != token_forms[token]:
            miscs[token] = with_item(miscs[token], f"SpacesInToken={escape(typed)}")

    edges = np.append(np.flatnonzero(annotation.is_start), len(forms))
    sentence_of = np.cumsum(annotation.is_start) - 1
    ids = np.arange(len(forms)) - edges[sentence_of] + 1
    shift = np.repeat(np.array(offsets) - view.source_edges, np.diff(words.edges))
    all_words = list(
        map(
            Word,
            ids.tolist(),
            forms,
            *annotation[1:7],
            ["_"] * len(forms),
            [miscs[token] for token in token_of.tolist()],
            (starts[token_of] + shift).tolist(),
            (ends[token_of] + shift).tolist(),
        )
    )
    shown_gap = {gap: _ODD_SPACE.sub(" ", gap) for gap in misc_of}
    shown = [form + shown_gap[gap] for form, gap in zip(token_forms, gaps, strict=True)]
    token_edges = np.append(token_of, len(gaps))[edges].tolist()
    sentences = [
        Sentence(all_words[first:end], comments=["# text = " + "".join(shown[a:b]).rstrip()])
        for (first, end), (a, b) in zip(pairwise(edges.tolist()), pairwise(token_edges), strict=True)
    ]
    for token in multiwords:
        members = all_words[token_firsts[token] : token_lasts[token] + 1]
        multiword = Multiword(members[0].id, members[-1].id, token_forms[token], miscs[token])
        sentences[sentence_of[token_firsts[token]]].multiwords.append(multiword)
        for word in members:
            word.misc = "_"
    _add_confidence(all_words, annotation)
    return [sentences[first:end] for first, end in pairwise(np.searchsorted(edges, words.edges).tolist())]


def annotated_copies(paragraphs: Sequence[Paragraph], annotation: Annotation, keep_deps: bool) -> list[Sentence]:
    """The given sentences with new annotation. The enhanced graph belongs to the old, and goes with it."""
    columns = zip(*annotation[1:7], strict=True)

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
    _add_confidence([word for sentence in sentences for word in sentence], annotation)
    return sentences


def _add_confidence(words: list[Word], annotation: Annotation) -> None:
    for name in CONFIDENCES:
        if annotation.confidence and name in annotation.confidence:
            for word, probability in zip(words, annotation.confidence[name].tolist(), strict=True):
                word.misc = with_item(word.misc, f"{name.capitalize()}Confidence={probability:.3f}")
