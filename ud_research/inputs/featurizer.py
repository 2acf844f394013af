"""The arrays that the network takes. Training and parsing both get them here."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ud_research.corpus.sentence import TAG_COLUMNS
from ud_research.inputs.features import tag_hashes, word_hashes
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.inputs.windows import plan_windows
from ud_research.inputs.words import NO, UNKNOWN, YES, Words
from ud_research.tokenization.normalization import NormalizedText, Normalizer
from ud_research.tokenization.pieces import Pieces, PieceTokenizer

Array = Any  # a NumPy array here, and a tensor once a data loader has passed it on
HINT_VALUES = 10
ATTENTION_REACH = 32  # those neighbours of a piece, on each side, whose attention can end its vector


@dataclass
class Settings:
    """How a trained model reads."""

    piece_window: int  # the encoder's input, special pieces included
    word_window: int  # the word layer's input
    arc_attention: bool = False  # each piece's vector ends in its attention to its neighbours


class Text(NamedTuple):
    normalized: NormalizedText
    pieces: Pieces


class PieceInputs(NamedTuple):
    groups: list[tuple[Array, Array]]  # ids and mask, both [window, piece]
    keep: Array


class WordGroup(NamedTuple):
    first: Array  # [window, word]: the word's first piece
    last: Array
    features: Array  # [window, word, feature]
    hints: Array  # [window, word, 3]: starts a sentence, ends one, has a space after it
    lengths: Array  # [window]


class WordInputs(NamedTuple):
    groups: list[WordGroup]
    keep: Array


@dataclass
class Featurizer:
    tokenizer: PieceTokenizer
    vocabulary: Vocabulary
    settings: Settings
    call_size: int = 1536  # positions in one call of the network; this many stay in a CPU's cache

    def __post_init__(self) -> None:
        conventions = self.vocabulary.conventions
        self.normalize = Normalizer(self.vocabulary.character_map, conventions.known if conventions else ())

    def on(self, device: str) -> "Featurizer":
        return self if device == "cpu" else replace(self, call_size=32_768)

    @property
    def window(self) -> int:
        """The pieces of text that fit the encoder's window."""
        return self.settings.piece_window - len(self.tokenizer.prefix) - len(self.tokenizer.suffix)

    def text(self, normalized: NormalizedText) -> Text:
        return Text(normalized, self.tokenizer(normalized))

    def pieces(self, text: Text) -> PieceInputs:
        prefix, suffix = self.tokenizer.prefix, self.tokenizer.suffix
        windows = plan_windows(
            text.pieces.offsets, self.call_size, self.window, self.window // 8, len(prefix), len(suffix)
        )
        groups = []
        for group in windows.groups:
            mask = group.mask
            ids = np.where(mask, text.pieces.ids[group.items], self.tokenizer.pad)
            ids[:, : len(prefix)] = prefix
            np.put_along_axis(ids, group.lengths[:, None] + np.arange(-len(suffix), 0), suffix, axis=1)
            groups.append((ids, mask.astype(np.int64)))
        return PieceInputs(groups, windows.keep)

    def words(self, text: Text, words: Words, offsets: NDArray[np.int64] | None = None) -> WordInputs:
        """The word layer reads the stretches between `offsets` apart: by default, the passages."""
        normalized, pieces = text
        features = self.vocabulary.word_features(all_word_hashes(words))
        spaced = np.where(normalized.visible[words.last + 1], NO, YES) * self.vocabulary.has_spaces
        spaced = np.where(np.append(words.opens_token[1:], True), spaced * words.spaces_known, YES + 1)
        spaced[words.offsets[1:] - 1] = spaced[words.is_doubtful] = UNKNOWN
        hints = np.stack([words.opens_sentence, 3 + np.append(words.opens_sentence[1:], YES), 6 + spaced], axis=1)
        first, last = pieces.first[words.first], pieces.last[words.last]
        size = self.settings.word_window
        windows = plan_windows(words.offsets if offsets is None else offsets, self.call_size, size, size // 16)
        groups = [WordGroup(first[i], last[i], features[i], hints[i], lengths) for i, lengths in windows.groups]
        return WordInputs(groups, windows.keep)


def all_word_hashes(words: Words) -> NDArray[np.int64]:
    given = np.zeros((len(words.forms), len(TAG_COLUMNS)), np.int64)
    for place, column in enumerate(TAG_COLUMNS):
        if column in words.given:
            given[:, place] = tag_hashes(column, words.given[column])
    return np.concatenate([word_hashes(words.forms), given], axis=1)


def passage_ends(normalized: NormalizedText, characters: NDArray[np.int64]) -> NDArray[np.int64]:
    """The place in `characters` of each passage's last one."""
    return np.searchsorted(characters, normalized.spans[:, 1]) - 1
