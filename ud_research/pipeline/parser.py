"""The object that `ud_research.load` returns."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import islice

import numpy as np

from ud_research.corpus.reading import read_lines
from ud_research.corpus.running_text import Paragraph, paragraphs
from ud_research.corpus.sentence import TAG_COLUMNS, Sentence
from ud_research.errors import InputError
from ud_research.pipeline.analysis import Analyser, Annotation, Scorer
from ud_research.pipeline.assembly import annotated_copies, new_sentences, typed_forms
from ud_research.pipeline.boundaries import spaced_words
from ud_research.pipeline.document import Document
from ud_research.pipeline.inputs import Featurizer
from ud_research.pipeline.marks import MARK, HiddenMarks
from ud_research.pipeline.passages import BLOCK, Passage, PassageReader
from ud_research.pipeline.words import NO, UNKNOWN, YES, Words, given_words
from ud_research.tokenization.view import View

INPUT_KINDS = ("text", "sentences", "tokens", "conllu")
KEEPABLE = (*TAG_COLUMNS, "deps")
MAX_GIVEN_SENTENCE = 5_000  # words; the memory for arcs grows with the square
_GIVEN_AT_ONCE = 5_000  # sentences of CoNLL-U input held in memory


class Parser:
    """Parses `text` (running text), `sentences` (one a line), `tokens` (one sentence a line, with
    spaces between words) or `conllu` (whose columns named in `keep` are kept and used)."""

    def __init__(self, featurizer: Featurizer, scorer: Scorer) -> None:
        self._featurizer = featurizer
        self._analyser = Analyser(featurizer, scorer)

    def __call__(self, text: str, input: str = "text", keep: Collection[str] = ()) -> Document:
        return next(self.pipe([text], input, keep))

    def pipe(self, texts: Iterable[str], input: str = "text", keep: Collection[str] = ()) -> Iterator[Document]:
        """One document for each text. Texts are read as needed, and short ones share a batch."""
        check_options(input, keep)
        if isinstance(texts, str):
            raise TypeError("pipe takes several texts. For one, call the parser itself.")
        batch: list[str] = []
        size = 0
        for text in texts:
            if not isinstance(text, str):
                raise TypeError(f"A text must be a str, not {type(text).__name__}.")
            if input == "conllu":
                yield Document(list(self.annotate(read_lines(text.removeprefix("\ufeff").split("\n")), keep)))
                continue
            batch.append(text)
            size += len(text) + 1
            if size >= BLOCK:
                yield from self._documents(batch, input)
                batch, size = [], 0
        yield from self._documents(batch, input)

    def stream(self, chunks: Iterable[str], input: str = "text", first_id: int = 1) -> Iterator[Sentence]:
        """The sentences of one text of any length, which comes in chunks cut anywhere."""
        check_options(input, ())
        if input == "conllu":
            raise InputError("stream takes plain text. For CoNLL-U, pass sentences to annotate.")
        reader = PassageReader(chunks, by_line=input != "text", first_id=first_id)
        while passages := reader.take():
            yield from reader.accept(passages, self._parse(passages, input))

    def annotate(self, sentences: Iterable[Sentence], keep: Collection[str] = ()) -> Iterator[Sentence]:
        """Copies of `sentences` with the same words, comments and MISC, and the other columns predicted."""
        check_options("conllu", keep)
        sentences = iter(sentences)
        while held := list(islice(sentences, _GIVEN_AT_ONCE)):
            yield from self.annotate_paragraphs(paragraphs(held), keep)

    def annotate_paragraphs(self, given: Iterable[Paragraph], keep: Collection[str] = ()) -> Iterator[Sentence]:
        for batch in _given_batches(given):
            view = self._featurizer.view([paragraph.text for paragraph in batch])
            words = given_words(view, batch)
            typed = [word for paragraph in batch for sentence in paragraph.sentences for word in sentence]
            words.tags = {column: [getattr(word, column) for word in typed] for column in keep if column != "deps"}
            *_, annotation = self._analyse(view, words, [word.form for word in typed], find_sentences=False)
            yield from annotated_copies(batch, annotation, "deps" in keep)

    def _documents(self, texts: list[str], input: str) -> list[Document]:
        readers = [PassageReader([text], by_line=input != "text") for text in texts]
        documents = [Document([]) for _ in texts]
        while any(taken := [reader.take() for reader in readers]):
            parsed = iter(self._parse([passage for passages in taken for passage in passages], input))
            for reader, passages, document in zip(readers, taken, documents, strict=True):
                document.sentences += reader.accept(passages, list(islice(parsed, len(passages))))
        return documents

    def _parse(self, passages: Sequence[Passage], input: str) -> list[list[Sentence]]:
        view = self._featurizer.view([passage.text for passage in passages], spaces_are_breaks=input == "tokens")
        given = spaced_words(view) if input == "tokens" else None
        words, forms, annotation = self._analyse(view, given, None, find_sentences=input == "text")
        return new_sentences(view, words, forms, annotation, [passage.offset for passage in passages])

    def _analyse(
        self, view: View, given: Words | None, given_forms: list[str] | None, find_sentences: bool
    ) -> tuple[Words, list[str], Annotation]:
        """The words of `view`, their forms as typed, and their annotation."""
        analyser, vocabulary = self._analyser, self._featurizer.vocabulary
        hide_spaces = not vocabulary.has_spaces and not given and " " in view.text
        marks = None
        if not vocabulary.has_marks and (hide_spaces or MARK.search(view.text)):
            marks = HiddenMarks(view, given, hide_spaces)
        text = self._featurizer.text(marks.view if marks else view)
        pieces = analyser.encode(text)
        if given:
            words = marks.without(given) if marks else given
        else:
            words = analyser.find_words(text, pieces, marks.breaks if marks else None)
        if not find_sentences:
            words.starts[words.starts == UNKNOWN] = NO
            _check_lengths(words)
        if not marks:
            forms = given_forms or typed_forms(view, words)
            return words, forms, analyser.annotate(text, pieces, words, forms)

        all_words = given or marks.with_marks(words)
        all_forms = given_forms or typed_forms(view, all_words)
        forms = [all_forms[index] for index in marks.others(all_words)]
        evidence = marks.start_evidence(words)
        if evidence.any():  # settle the boundaries that the marks suggest, then parse knowing them
            is_start = analyser.annotate(text, pieces, words, forms, evidence).is_start
            suggested = np.repeat(np.logical_or.reduceat(evidence != 0, words.edges[:-1]), np.diff(words.edges))
            words.starts[suggested] = np.where(is_start, YES, NO)[suggested]
        return all_words, all_forms, marks.restored(all_words, all_forms, analyser.annotate(text, pieces, words, forms))


def check_options(input: str, keep: Collection[str]) -> None:
    if input not in INPUT_KINDS:
        raise InputError(f"Unknown input kind {input!r}: choose from {', '.join(INPUT_KINDS)}.")
    if keep and input != "conllu":
        raise InputError("Columns can only be kept when the input kind is conllu.")
    if set(keep) - set(KEEPABLE):
        raise InputError(f"Cannot keep {keep!r}: give a list of columns from {', '.join(KEEPABLE)}.")


def _check_lengths(words: Words) -> None:
    edges = np.append(np.flatnonzero(words.starts == YES), len(words.forms))
    longest = int(np.diff(edges).argmax())
    if (length := edges[longest + 1] - edges[longest]) > MAX_GIVEN_SENTENCE:
        opening = " ".join(words.forms[edges[longest] : edges[longest] + 8])
        raise InputError(f"The sentence “{opening} …” has {length:,} words. The limit is {MAX_GIVEN_SENTENCE:,}.")


def _given_batches(given: Iterable[Paragraph]) -> Iterator[list[Paragraph]]:
    """Batches of about one block. A longer paragraph is cut between sentences."""
    batch: list[Paragraph] = []
    size = 0
    for paragraph in given:
        first = length = 0
        for end, text in enumerate(paragraph.texts, 1):
            length += len(text)
            if length >= BLOCK or end == len(paragraph.texts):
                batch.append(Paragraph(paragraph.sentences[first:end], paragraph.texts[first:end]))
                first, length, size = end, 0, size + length
                if size >= BLOCK:
                    yield batch
                    batch, size = [], 0
    if batch:
        yield batch
