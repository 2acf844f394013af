"""A model as a spaCy component.

spaCy imports this module for every pipeline once the package is installed, so it imports little itself.
"""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict
from functools import cache
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import spacy
from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokenizer import Tokenizer
from spacy.tokens import Doc, Token

from ud_research.corpus.sentence import Sentence, Word
from ud_research.errors import InputError

if TYPE_CHECKING:
    from ud_research.inference.parser import Parser

_COLUMNS = ["LEMMA", "TAG", "DEP", "MORPH", "POS", "HEAD", "SENT_START"]
_WORDS = "ud_words"
_OPTIONS: dict[str, Any] = {"input": "text", "device": "cpu", "threads": None, "words": [], "style": None}
Token.set_extension(_WORDS, default=None, force=True)


def load_pipeline(model: Path | str, lang: str, options: dict[str, Any]) -> Language:
    nlp = spacy.blank(lang, config={"nlp": {"tokenizer": {"@tokenizers": "ud_research.whitespace"}}})
    nlp.max_length = sys.maxsize  # that limit is for the memory of spaCy's own parser
    named = os.path.abspath(model) if os.path.exists(model) else str(model)  # so that a saved pipeline finds it
    nlp.add_pipe("ud_research", config={"model": named, **options})
    return nlp


@spacy.registry.tokenizers("ud_research.whitespace")
def whitespace_tokenizer() -> Any:
    """The cheapest that keeps the text, since the component replaces its tokens."""
    return lambda nlp: Tokenizer(nlp.vocab)


@Language.factory(
    "ud_research",
    default_config=_OPTIONS,
    assigns=[*(f"token.{name}" for name in "lemma tag pos morph dep head is_sent_start".split()), "doc.sents"],
    retokenizes=True,
)
def create_component(
    nlp: Language,
    name: str,
    model: str,
    input: str,
    device: str,
    threads: int | None,
    words: list[str],
    style: str | None,
) -> "Component":
    from ud_research.loading import load_parser

    if input not in ("text", "sentences", "tokens"):
        raise InputError(f"A spaCy pipeline cannot take the input kind {input!r}: choose text, sentences or tokens.")
    return Component(load_parser(model, device, threads, words, style=style), input)


class Component:
    """Returns a new `Doc` of the same text, with the model's own tokens and sentences."""

    def __init__(self, parser: "Parser", input: str) -> None:
        self._parser, self._input = parser, input

    def __call__(self, doc: Doc) -> Doc:
        (parsed,) = self.pipe([doc])
        return parsed

    def pipe(self, docs: Iterable[Doc], batch_size: int = 0) -> Iterator[Doc]:
        """The parser makes its own batches."""
        morphs = cache(lambda vocab: cache(vocab.morphology.add))  # which would read each bundle anew for every text
        behind, ahead = tee((doc, doc.text) for doc in docs)
        for document, (doc, text) in zip(
            self._parser.pipe((text for _, text in ahead), self._input), behind, strict=True
        ):
            if doc.ents or doc.spans:
                raise InputError("ud_research makes new tokens, and would lose the spans set before it. Add it first.")
            parsed = _doc(doc, text, document.sentences, morphs(doc.vocab))
            parsed.cats, parsed._context = doc.cats, doc._context  # the second is for `pipe(as_tuples=True)`
            yield parsed


def _doc(old: Doc, text: str, sentences: list[Sentence], morph: Callable[[str], int]) -> Doc:
    vocab, user_data = old.vocab, dict(old.user_data)
    forms: list[str] = []
    spaces: list[bool] = []
    rows: list[tuple[int, ...]] = []
    key = cache(lambda value: 0 if value == "_" else vocab.strings.add(value))

    def add_space(gap: str, head: int, is_start: int) -> None:
        """As in spaCy's own pipelines, whitespace other than one space is a token that hangs on its neighbour."""
        forms.append(gap)
        spaces.append(False)
        rows.append((key(gap), key("_SP"), key("dep"), morph(""), IDS["SPACE"], head % 2**64, is_start % 2**64))

    tokens = [_tokens(sentence, text) for sentence in sentences]
    starts = iter([*(start for own in tokens for start, *_ in own), len(text)])
    if leading := text[: next(starts)]:
        add_space(leading, 1 if sentences else 0, 1)
    for own in tokens:
        places: dict[int | None, int] = {}  # of each word's token in the Doc
        gaps, place = [], len(forms)
        for _, end, _, members in own:
            for member in members:
                places[member.id] = place
            gaps.append(text[end : next(starts)])
            place += 1 if gaps[-1] in ("", " ") else 2
        first = len(forms) if len(forms) > bool(leading) else 0
        for (start, end, word, members), gap in zip(own, gaps, strict=True):
            here = len(forms)
            forms.append(text[start:end])
            spaces.append(gap.startswith(" "))
            relation = key("ROOT" if word.head == 0 else word.deprel)
            lemma = key(word.lemma) or (vocab.strings.add("_") if word.form == "_" else 0)
            head, is_start = places.get(word.head, here) - here, 1 if here == first else -1
            rows.append(
                (
                    lemma,
                    key(word.xpos),
                    relation,
                    morph(word.feats),
                    IDS.get(word.upos, 0),
                    head % 2**64,
                    is_start % 2**64,
                )
            )
            if len(members) > 1:
                user_data["._.", _WORDS, start, None] = list(map(asdict, members))
            if rest := gap.removeprefix(" "):
                add_space(rest, -1, -1)
    doc = Doc(vocab, forms, spaces, user_data=user_data)
    # Heads give the sentences. Only a model without them needs the last column.
    has_trees = all(sentence.words[0].head is not None for sentence in sentences)
    wanted = [i for i, name in enumerate(_COLUMNS) if name not in (["SENT_START"] if has_trees else ["HEAD", "DEP"])]
    return doc.from_array([_COLUMNS[i] for i in wanted], np.array(rows, np.uint64)[:, wanted]) if rows else doc


def _tokens(sentence: Sentence, text: str) -> list[tuple[int, int, Word, list[Word]]]:
    """For each spaCy token: its offsets, the word whose annotation it gets, and all its words."""

    def depth(word: Word) -> int:
        steps = 0
        while word.head:
            word, steps = sentence.words[word.head - 1], steps + 1
        return steps

    tokens = []
    for _, words in sentence.tokens():
        start, end = words[0].start or 0, words[0].end or 0
        if len(words) == 1:
            tokens.append((start, end, words[0], words))
        elif "".join(word.form for word in words) == text[start:end]:
            for word in words:
                tokens.append((start, start + len(word.form), word, [word]))
                start += len(word.form)
        else:  # the highest word keeps the result a tree
            tokens.append((start, end, min(words, key=depth), words))
    return tokens
