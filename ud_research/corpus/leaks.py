"""Telling evaluation sentences that were copied into the training data from those that a treebank repeats.

Of 16 treebanks, Korean-GSD repeats most: 11% of its test words, and 7% in long sentences. The others repeat at most 3%
and 0.4%. None has a repeat with the same `sent_id`, or repeats in a row that come to more than 23 words.
"""

from collections.abc import Sequence
from itertools import groupby

from ud_research.corpus.sentence import Sentence

LONG = 10  # words: a shorter sentence, such as a greeting or a heading, recurs by chance
_BLOCK_SENTENCES, _BLOCK_WORDS = 3, 50


class Repeats:
    """The training sentences that have the text of an evaluation sentence."""

    def __init__(self, train: Sequence[Sentence], held_out: Sequence[Sentence]) -> None:
        self._train, self._held_out = train, held_out
        self._texts = {_text(sentence) for sentence in held_out}
        self.sentences = _distinct([sentence for sentence in train if _text(sentence) in self._texts])
        self.long = [sentence for sentence in self.sentences if len(sentence) >= LONG]

    def copied(self) -> list[Sentence]:
        """Those that chance does not explain: they kept their `sent_id`, stand in a block, or are too many."""
        if not self.sentences:
            return []
        named = {(s.comment("sent_id"), _text(s)) for s in self._held_out if s.comment("sent_id")}
        same_id = [s for s in self._train if (s.comment("sent_id"), _text(s)) in named]
        if _words(same_id) >= LONG:
            return same_id
        for is_repeat, group in groupby(self._train, lambda sentence: _text(sentence) in self._texts):
            if is_repeat and len(block := _distinct(list(group))) >= _BLOCK_SENTENCES and _words(block) >= _BLOCK_WORDS:
                return block
        for some, count, share in ((self.sentences, 5, 0.5), (self.sentences, 20, 0.2), (self.long, 5, 0.1)):
            if len(some) >= count and _words(some) > share * _words(self._held_out):
                return some
        return []


def are_new(sentences: Sequence[Sentence], held_out: Sequence[Sentence]) -> list[bool]:
    """For each sentence, whether its text is none of `held_out`'s."""
    texts = {_text(sentence) for sentence in held_out}
    return [_text(sentence) not in texts for sentence in sentences]


def _text(sentence: Sentence) -> str:
    """Without spaces, so that another tokenization hides nothing."""
    return "".join(sentence.text.split())


def _distinct(sentences: Sequence[Sentence]) -> list[Sentence]:
    return list({_text(sentence): sentence for sentence in sentences}.values())


def _words(sentences: Sequence[Sentence]) -> int:
    return sum(map(len, sentences))
