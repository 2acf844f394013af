"""The one rule that turns a treebank's sentences back into running text."""

from collections.abc import Sequence
from dataclasses import dataclass

import regex

from ud_research.corpus.sentence import Sentence

_HAN = regex.compile(r"\p{Han}+")


@dataclass(slots=True)
class Paragraph:
    """Sentences, each with its text and the space, if any, that follows it."""

    sentences: list[Sentence]
    texts: list[str]

    @property
    def text(self) -> str:
        return "".join(self.texts).rstrip(" ")

    def loaded(self) -> "Paragraph":
        return Paragraph([sentence.loaded() for sentence in self.sentences], self.texts)

    def with_sentence(self, index: int, sentence: Sentence) -> "Paragraph":
        """A copy in which `sentence` stands for the one at `index`, and has its space."""
        copy = Paragraph(list(self.sentences), list(self.texts))
        copy.sentences[index], copy.texts[index] = sentence, sentence.text + " " * self.texts[index].endswith(" ")
        return copy


def han_share(text: str) -> float:
    return sum(run.end() - run.start() for run in _HAN.finditer(text)) / max(len(text), 1)


def paragraphs(sentences: Sequence[Sentence]) -> list[Paragraph]:
    """Group the sentences of one file, so that no mark gives sentence boundaries away.

    Paragraph marks are ignored when nearly every sentence has one, and no space is added after
    `。` or between the sentences of Classical Chinese, which is written in Han characters alone.
    """
    texts = [sentence.text for sentence in sentences]
    marks = [sentence.opens_paragraph for sentence in sentences]
    if len(marks) >= 10 and sum(marks) > 0.9 * len(marks):
        marks = [False] * len(marks)
    classical = han_share("".join(texts[:1000])) > 0.95
    result: list[Paragraph] = []
    for sentence, text, mark in zip(sentences, texts, marks, strict=True):
        if mark or not result:
            result.append(Paragraph([], []))
        spaced = not classical and not text.endswith("。") and sentence.has_space_after
        result[-1].sentences.append(sentence)
        result[-1].texts.append(text + " " * spaced)
    return result


def raw_text(sentences: Sequence[Sentence]) -> str:
    return "\n\n".join(paragraph.text for paragraph in paragraphs(sentences)) + "\n"
