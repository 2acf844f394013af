"""What parsing a text returns."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any, overload

from ud_research.corpus.sentence import Sentence, Word
from ud_research.corpus.spacing import exact_text
from ud_research.drawing.html import Gallery
from ud_research.drawing.tree import Tree

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass
class Document:
    """A list of sentences. `str(document)` is CoNLL-U, and a notebook shows the trees."""

    sentences: list[Sentence]

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    def __len__(self) -> int:
        return len(self.sentences)

    @overload
    def __getitem__(self, index: int) -> Sentence: ...

    @overload
    def __getitem__(self, index: slice) -> "Document": ...

    def __getitem__(self, index: int | slice) -> "Sentence | Document":
        return Document(self.sentences[index]) if isinstance(index, slice) else self.sentences[index]

    def __str__(self) -> str:
        return "".join(map(str, self.sentences))

    @property
    def words(self) -> list[Word]:
        return [word for sentence in self.sentences for word in sentence]

    @property
    def text(self) -> str:
        """The text that was parsed, rebuilt from FORM and MISC."""
        return exact_text(self.sentences)

    def to_pandas(self) -> "DataFrame":
        """One row for each word. `sentence` is an index into this document, and `token` is the form on the surface."""
        from pandas import DataFrame

        rows = [
            {"sentence": index, "sent_id": sent_id, "token": token.form}
            | {name: getattr(word, name) for name in Word.__slots__}
            | {f"{column}_confidence": value for column, value in word.confidence.items()}
            for index, sentence in enumerate(self.sentences)
            for sent_id in [sentence.comment("sent_id")]
            for token, words in sentence.tokens()
            for word in words
        ]
        frame = DataFrame(rows, columns=None if rows else ["sentence", "sent_id", "token", *Word.__slots__])
        return frame.astype(dict.fromkeys(("head", "start", "end"), "Int64"))  # whole numbers that may be missing

    def _repr_html_(self) -> str:
        return Gallery(list(map(Tree, self.sentences)))._repr_html_()


def _word_record(word: Word) -> dict[str, Any]:
    record = {name: getattr(word, name) for name in Word.__slots__}
    return record | {"confidence": word.confidence} if word.confidence else record


def sentence_record(sentence: Sentence) -> dict[str, Any]:
    """A sentence as JSON values."""
    return {
        "id": sentence.comment("sent_id"),
        "text": sentence.comment("text") or sentence.text,
        "comments": sentence.comments,
        "words": [_word_record(word) for word in sentence],
        "multiwords": [asdict(token) for token in sentence.multiwords],
    }
