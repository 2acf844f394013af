"""The object that `ud_research.load` returns."""

import io
import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, count, groupby, islice, tee
from typing import Any

from ud_research.corpus.columns import MISC, column_name, values_of
from ud_research.corpus.form_checks import with_checked_forms
from ud_research.corpus.reading import read_lines, tree_fault
from ud_research.corpus.running_text import Paragraph, paragraphs
from ud_research.corpus.sentence import TAG_COLUMNS, Origin, Sentence, Word
from ud_research.errors import InputError
from ud_research.inference.assembly import annotated_copies, new_sentences
from ud_research.inference.batching import batched, in_parallel
from ud_research.inference.boundaries import spaced_words
from ud_research.inference.doc import Scorer
from ud_research.inference.document import Document
from ud_research.inference.forms import ODD_SPACE
from ud_research.inference.passages import BLOCK, Passage, read_passages
from ud_research.inference.pipeline import Pipeline, check_given
from ud_research.inference.source_markup import MarkedText, markup_pattern
from ud_research.inference.styles import styled
from ud_research.inference.task import Task
from ud_research.inputs.featurizer import Featurizer
from ud_research.inputs.words import given_words

INPUT_KINDS = ("text", "sentences", "tokens", "conllu")
KEEPABLE = (*TAG_COLUMNS, "head", "deprel", "deps")
BATCH = 8_000  # characters
_GIVEN_AT_ONCE = 5_000  # sentences of CoNLL-U input held in memory
_NEW_PARAGRAPH = "# newpar"
Given = str | Sequence[Sequence[str]]
_TEXT = re.compile(r"#\s*text\s*=")
_END = Passage("", 0, False)  # closes each text of `pipe`


class Parser:
    """Parses `text` (running text), `sentences` (one a line), `tokens` (one sentence a line, with
    spaces between words; or a list of words for each sentence) or `conllu` (whose columns named in
    `keep` are kept and used)."""

    def __init__(
        self,
        featurizer: Featurizer,
        tasks: Iterable[Task],
        scorer: Scorer,
        threads: int = 1,
        words: Collection[str] = (),
        confidence: bool = False,
        markup: str | None = None,
        style: str | None = None,
    ) -> None:
        tasks, self._markup = list(tasks), markup_pattern(markup) if markup else None
        # The treebanks of a model that has several, with their files' codes, and the one that was asked for.
        self.styles, self.style = featurizer.vocabulary.style_codes, style
        self._again = partial(Parser, featurizer, tasks, scorer, threads, words, confidence, markup)
        featurizer, tasks, scorer = styled(featurizer, tasks, scorer, style)
        self._featurizer, self._threads = featurizer, threads
        self._pipeline = Pipeline(featurizer, tasks, scorer, words, confidence)
        # The keys of MISC that the model predicts, such as `misc:NER`.
        self.misc_columns = [name for task in self._pipeline.tasks for name in task.writes if name.startswith(MISC)]

    def in_style(self, style: str) -> "Parser":
        """Another parser on the same network."""
        return self._again(style=style)

    def __call__(self, text: Given, input: str = "text", keep: Collection[str] = ()) -> Document:
        (document,) = self.pipe([text], input, keep)
        return document

    def pipe(self, texts: Iterable[Given], input: str = "text", keep: Collection[str] = ()) -> Iterator[Document]:
        """One document for each text. Texts are read as needed, and short ones share a batch."""
        check_options(input, keep)
        if isinstance(texts, str):
            raise TypeError("pipe takes several texts. For one, call the parser itself.")
        if input == "conllu":
            given = (read_given(io.StringIO(_checked(text), newline=None), "CoNLL-U") for text in texts)
            yield from self._pipe_given((list(_given_paragraphs(own)) for own in given), keep)
            return
        for are_lists, alike in groupby(texts, lambda text: input == "tokens" and isinstance(text, list | tuple)):
            yield from (self._pipe_lists if are_lists else partial(self._pipe_strings, input=input))(alike)

    def _pipe_lists(self, texts: Iterable[Any]) -> Iterator[Document]:
        return self._pipe_given(([Paragraph([s], [s.text]) for s in _listed_sentences(own)] for own in texts), ())

    def _pipe_given(self, texts: Iterable[list[Paragraph]], keep: Collection[str]) -> Iterator[Document]:
        ahead, behind = tee(texts)
        parsed = self.annotate_paragraphs(chain.from_iterable(ahead), keep)
        for own in behind:
            yield Document(list(islice(parsed, sum(len(paragraph.sentences) for paragraph in own))))

    def _pipe_strings(self, texts: Iterable[Given], input: str) -> Iterator[Document]:
        marked: deque[MarkedText] = deque()

        def passages() -> Iterator[Passage]:
            for text in map(_checked, texts):
                marked.append(MarkedText(self._markup, input != "text"))
                yield from self._passages(marked[-1].plain([text]), input)
                yield _END

        sentences: list[Sentence] = []
        for parsed in self._parse_all(passages(), input):
            sentences += parsed
            if not parsed:
                yield Document(list(_numbered(map(marked.popleft().restore, sentences), 1)))
                sentences = []

    def stream(
        self, chunks: Iterable[str], input: str = "text", first_id: int = 1, source: str | None = None
    ) -> Iterator[Sentence]:
        """The sentences of one text of any length, which comes in chunks cut anywhere.

        With `source`, each gets that name and its first line's number as a comment.
        """
        check_options(input, ())
        if input == "conllu":
            raise InputError("stream takes plain text. For CoNLL-U, pass sentences to annotate.")
        marked = MarkedText(self._markup, input != "text")
        parsed = self._parse_all(self._passages(marked.plain(chunks), input), input, source)
        return _numbered((marked.restore(sentence) for sentences in parsed for sentence in sentences), first_id)

    def annotate(self, sentences: Iterable[Sentence], keep: Collection[str] = ()) -> Iterator[Sentence]:
        """Copies of `sentences` with the same words, comments and MISC, and the other columns predicted."""
        check_options("conllu", keep)
        if isinstance(sentences, str):
            raise TypeError('annotate takes sentences. For a string of CoNLL-U, call the parser with input="conllu".')
        return self.annotate_paragraphs(_given_paragraphs(sentences), keep)

    def annotate_paragraphs(self, given: Iterable[Paragraph], keep: Collection[str] = ()) -> Iterator[Sentence]:
        blocks = (block for paragraph in given for block in _blocks(paragraph))
        batches = batched(blocks, lambda block: sum(map(len, block.texts)), BATCH)
        return in_parallel(partial(self._annotate, keep=list(map(column_name, keep))), batches, self._threads)

    def _annotate(self, batch: list[Paragraph], keep: Collection[str]) -> list[Sentence]:
        for sentence in (sentence for paragraph in batch for sentence in paragraph.sentences if "head" in keep):
            if fault := tree_fault(sentence.words):
                raise InputError(f"{sentence.origin or 'A given sentence'}: its arcs cannot be kept: {fault[1]}.")
        normalized = self._featurizer.normalize([paragraph.text for paragraph in batch])
        words = given_words(normalized, batch, self._featurizer.vocabulary.segmented_rules)
        typed = [word for paragraph in batch for sentence in paragraph.sentences for word in sentence]
        words.given = {column: values_of(typed, column) for column in keep if column != "deps"}
        doc = self._pipeline(normalized, words, [word.form for word in typed], find_sentences=False)
        return annotated_copies(batch, doc, "deps" in keep)

    def _passages(self, chunks: Iterable[str], input: str) -> Iterator[Passage]:
        return read_passages(chunks, input != "text", self._find_starts)

    def _find_starts(self, text: str) -> tuple[list[int], list[int]]:
        (sentences,) = self._parse([Passage(text, 0, False)], "text")
        tokens = [[words[0].start or 0 for _, words in sentence.tokens()] for sentence in sentences]
        return [starts[0] for starts in tokens], [start for starts in tokens for start in starts]

    def _parse_all(
        self, passages: Iterable[Passage], input: str, source: str | None = None
    ) -> Iterator[list[Sentence]]:
        batches = batched(passages, lambda passage: len(passage.text) + 1, BATCH)
        return in_parallel(partial(self._parse, input=input, source=source), batches, self._threads)

    def _parse(self, batch: Sequence[Passage], input: str, source: str | None = None) -> list[list[Sentence]]:
        """The sentences of each passage. An empty passage has none."""
        passages = [passage for passage in batch if passage.text]
        if not passages:
            return [[] for _ in batch]
        texts = [passage.text for passage in passages]
        normalized = self._featurizer.normalize(texts, spaces_are_breaks=input == "tokens")
        if spaces := self._pipeline.spaces_among_breaks(normalized):
            normalized = self._featurizer.normalize(texts, spaces_at=spaces)
        given = spaced_words(normalized) if input == "tokens" else None
        doc = self._pipeline(normalized, given, None, find_sentences=input == "text")
        parsed = new_sentences(doc, [passage.offset for passage in passages])
        for passage, sentences in zip(passages, parsed, strict=True):
            sentences[0].comments[:0] = [_NEW_PARAGRAPH] * passage.opens_paragraph
            for sentence in sentences if source else ():
                line = passage.line + passage.text.count("\n", 0, (sentence.words[0].start or 0) - passage.offset)
                sentence.origin = Origin(str(source), line)
        remaining = iter(parsed)
        return [next(remaining) if passage.text else [] for passage in batch]


def read_given(lines: Iterable[str], name: str, first_id: int = 1) -> Iterator[Sentence]:
    """CoNLL-U whose trees are about to be replaced. A sentence gets a `sent_id`, and the `# text` of its forms."""
    for number, sentence in enumerate(with_checked_forms(read_lines(lines, name, check_trees=False), name), first_id):
        if sentence.comment("sent_id") is None:
            sentence.comments.append(f"# sent_id = {number}")
        if (text := sentence.comment("text")) is None:
            sentence.comments.append(f"# text = {sentence.text}")
        elif text.split() != sentence.text.split():
            sentence.comments = [
                f"# text = {sentence.text}" if _TEXT.match(line) else line for line in sentence.comments
            ]
        yield sentence


def check_options(input: str, keep: Collection[str]) -> None:
    if input not in INPUT_KINDS:
        raise InputError(f"Unknown input kind {input!r}: choose from {', '.join(INPUT_KINDS)}.")
    if keep and input != "conllu":
        raise InputError("Columns can only be kept when the input kind is conllu.")
    if any(name not in KEEPABLE and not name.startswith(MISC) for name in map(column_name, keep)):
        raise InputError(f"Cannot keep {keep!r}: give a list of columns from {', '.join(KEEPABLE)} and {MISC}KEY.")


def source_comment(place: str) -> str:
    return "# source = " + " ".join(place.splitlines())


def _given_paragraphs(sentences: Iterable[Sentence]) -> Iterator[Paragraph]:
    rest = iter(sentences)
    while some := list(islice(rest, _GIVEN_AT_ONCE)):
        yield from paragraphs(check_given(some))


def _listed_sentences(lists: Sequence[Sequence[str]]) -> Sequence[Sentence]:
    if any(isinstance(forms, str) for forms in lists):
        raise TypeError("Tokens are a list of words for each sentence. For one sentence, pass [words].")
    sentences = [
        Sentence([Word(n, ODD_SPACE.sub(" ", _checked(form).strip())) for n, form in enumerate(forms, 1)])
        for forms in lists
    ]
    for number, sentence in enumerate(check_given(sentences), 1):
        sentence.comments = [f"# sent_id = {number}", f"# text = {sentence.text}"]
    return sentences


def _checked(text: Given) -> str:
    if not isinstance(text, str):
        raise TypeError(f"A text must be a str, not {type(text).__name__}.")
    return text


def _numbered(sentences: Iterable[Sentence], first_id: int) -> Iterator[Sentence]:
    for sentence, number in zip(sentences, count(first_id), strict=False):
        sentence.comments.insert(int(sentence.comments[0] == _NEW_PARAGRAPH), f"# sent_id = {number}")
        if sentence.origin:
            sentence.comments.insert(-1, source_comment(str(sentence.origin)))
        yield sentence


def _blocks(paragraph: Paragraph) -> Iterator[Paragraph]:
    """A long paragraph is cut between sentences."""
    first = length = 0
    for end, text in enumerate(paragraph.texts, 1):
        length += len(text)
        if length >= BLOCK or end == len(paragraph.texts):
            yield Paragraph(paragraph.sentences[first:end], paragraph.texts[first:end])
            first, length = end, 0
