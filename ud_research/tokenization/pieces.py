"""Cutting normalized text into pieces, the same way in training and in use, without importing transformers."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from ud_research.errors import InputError
from ud_research.files import read_json
from ud_research.tokenization.mecab import Mecab
from ud_research.tokenization.normalization import NormalizedText, code_points


@dataclass
class Pieces:
    """The pieces of all passages of normalized text, in one sequence."""

    ids: NDArray[np.int64]
    offsets: NDArray[np.int64]  # [passage + 1]: where each passage's pieces start
    ends: NDArray[np.int64]  # [piece]: where each ends in the normalized text
    first: NDArray[np.int64]  # [character]: its first piece, or the nearest if it has none
    last: NDArray[np.int64]  # [character]: its last piece


class PieceTokenizer:
    """Reads a tokenizer folder as `save_pretrained` writes it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        settings = read_json(folder / "tokenizer_config.json")
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        except Exception as error:  # the library raises nothing narrower
            raise InputError(f"{folder / 'tokenizer.json'} is missing or damaged: {error}") from error
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # so a literal [MASK] is plain text
        self._mecab = Mecab(settings["mecab_kwargs"]) if settings.get("word_tokenizer_type") == "mecab" else None

        def special(role: str, default: int) -> int:
            token = settings.get(f"{role}_token")
            found = token and self._tokenizer.token_to_id(token["content"] if isinstance(token, dict) else token)
            return default if found is None else int(found)

        self.size: int = self._tokenizer.get_vocab_size()
        self.pad = special("pad", 0)
        self.unknown = special("unk", self.pad)
        self.mask = special("mask", self.unknown)
        probe = self._tokenizer.encode("a")
        added = probe.special_tokens_mask
        self.prefix: list[int] = probe.ids[: added.index(0)]  # such as [CLS]
        self.suffix: list[int] = probe.ids[len(added) - added[::-1].index(0) :]
        self.special_ids = sorted({self.pad, self.unknown, self.mask, *self.prefix, *self.suffix})

    def __reduce__(self) -> tuple[type, tuple[Path]]:
        return PieceTokenizer, (self.folder,)

    def ids(self, texts: Sequence[str]) -> list[list[int]]:
        return [encoding.ids for encoding in self._encode(self._split(texts))]

    def __call__(self, normalized: NormalizedText) -> Pieces:
        texts = normalized.passages()
        split = self._split(texts)
        encodings = self._encode(split)
        # A passage of characters that the tokenizer drops still needs a vector.
        ids = [encoding.ids or [self.unknown] for encoding in encodings]
        ranges = chain.from_iterable(chain.from_iterable(encoding.offsets or [(0, 1)] for encoding in encodings))
        counts = [len(passage) for passage in ids]
        offsets = np.cumsum([0, *counts])
        spans = np.fromiter(ranges, np.int64, 2 * offsets[-1]).reshape(-1, 2)
        if self._mecab:  # count in visible characters, which the normalized text and MeCab's output share
            spans += np.repeat(np.cumsum([0, *map(len, split[:-1])]), counts)[:, None]
            seen = np.cumsum(code_points("".join(split)) != ord(" "))
            visible = np.flatnonzero(normalized.visible)
            spans[:, 1] -= 1
            spans = visible[np.minimum(seen[spans], len(visible)) - 1]
            spans[:, 1] += 1
        else:
            spans += np.repeat(normalized.spans[:, 0], counts)[:, None]

        characters = np.arange(len(normalized.text))
        passage = np.maximum(np.searchsorted(normalized.spans[:, 0], characters, side="right") - 1, 0)
        low, high = offsets[passage], offsets[passage + 1] - 1
        starts, ends = np.maximum.accumulate(spans, axis=0).T
        flat = np.fromiter(chain.from_iterable(ids), np.int64, offsets[-1])
        flat[np.isin(flat, self.special_ids)] = self.unknown  # Unigram models can spell them out
        return Pieces(
            ids=flat,
            offsets=offsets,
            ends=ends,
            first=np.clip(np.searchsorted(ends, characters, side="right"), low, high),
            last=np.clip(np.searchsorted(starts, characters, side="right") - 1, low, high),
        )

    def _split(self, texts: Sequence[str]) -> Sequence[str]:
        return [self._mecab(text) for text in texts] if self._mecab else texts

    def _encode(self, texts: Sequence[str]) -> list[Encoding]:
        return list(self._tokenizer.encode_batch(texts, add_special_tokens=False))
