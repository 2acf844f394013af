"""How a treebank writes its text, and making model-labelled sentences look the same."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ud_research.corpus.editing import without_words
from ud_research.corpus.sentence import Sentence, items, joined, space_after
from ud_research.corpus.splits import Split
from ud_research.inference.punctuation import MARK
from ud_research.training.data.vocabulary import NEGLIGIBLE

_NO_SPACE = "SpaceAfter=No"


class Habits(NamedTuple):
    """What it has more than a negligible amount of."""

    marks: bool
    spaces: bool
    spaces_between_sentences: bool
    paragraphs: bool

    @classmethod
    def of(cls, split: Split) -> "Habits":
        text, sentences = "".join(paragraph.text for paragraph in split.paragraphs), split.sentences
        least = NEGLIGIBLE * sum(map(len, sentences))
        spaced = sum(own.endswith(" ") for paragraph in split.paragraphs for own in paragraph.texts[:-1])
        has_paragraphs = len(split.paragraphs) > len(split.files)
        return cls(len(MARK.findall(text)) > least, text.count(" ") > least, spaced > least, has_paragraphs)

    def imposed_on(self, sentences: Iterable[Sentence]) -> Iterator[Sentence]:
        for sentence in sentences:
            comments = ["# newpar"] * (self.paragraphs and sentence.opens_paragraph)
            if not self.marks:
                for mark, token in pairwise(reversed(sentence.surface)):
                    if MARK.fullmatch(mark.form) and space_after(mark):
                        token.misc = joined(item for item in items(token.misc) if item != _NO_SPACE)
                sentence = without_words(sentence, MARK.fullmatch)
            if sentence.words:
                tokens = sentence.surface
                for token in tokens if not self.spaces else [] if self.spaces_between_sentences else tokens[-1:]:
                    token.misc = joined(dict.fromkeys([*items(token.misc), _NO_SPACE]))
                sentence.comments = comments
                yield sentence
