"""The words whose vectors are nearest to that of a word in context."""

import re
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pyarrow import compute

from ud_research.corpus.sentence import Sentence, Word
from ud_research.errors import InputError
from ud_research.vectors.store import Store

if TYPE_CHECKING:
    from ud_research.vectors.encoding import SentenceEncoder

_PROBES = 8  # exported sentences that are encoded again
_TOLERANCE = 1e-3  # of a vector's length: they may have been exported on another device


class Neighbour(NamedTuple):
    similarity: float  # the cosine
    file: str
    sent_id: str
    word_id: int
    context: str


def unit_length(vectors: NDArray[np.float32]) -> NDArray[np.float32]:
    lengths: NDArray[np.float32] = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / lengths.clip(1e-12)


def nearest(store: Store, query: str | tuple[str, int], layer: int, top: int, among: list[str]) -> list[Neighbour]:
    """`query` is a sentence with one word in brackets, or an exported word's `sent_id` and id."""
    rows = store.rows_with(among) if among else np.arange(len(store.words))
    if not len(rows):
        raise InputError(f"No exported word has the form or lemma {' or '.join(among)}.")
    if isinstance(query, str):
        vector = _in_context(store, query, layer)
    else:
        own = store.row_of(*query)
        vector, rows = store.vectors(layer, np.array([own]))[0], rows[rows != own]
    cosines = np.concatenate([unit_length(part) @ unit_length(vector) for part in store.parts(layer)])
    best = rows[np.argsort(-cosines[rows], kind="stable")[:top]]
    return [
        Neighbour(float(cosines[row]), word["file"], word["sent_id"], word["word_id"], store.context(row))
        for row, word in zip(best.tolist(), store.words.take(best).to_pylist(), strict=True)
    ]


def _in_context(store: Store, text: str, layer: int) -> NDArray[np.float32]:
    found = re.fullmatch(r"([^\[\]]*)\[([^\[\]]*[^\[\]\s][^\[\]]*)\]([^\[\]]*)", text)
    if not found:
        raise InputError(
            "Put one word of the query in brackets, as in `the [bank] here`, or give a sent_id and a word's id."
        )
    from ud_research.vectors.encoding import SentenceEncoder  # a search for an exported word needs no torch

    # The word's pieces are found by its characters, so the stretches on both sides can stand as one word each.
    before, word, after = found.groups()
    parts = [(before, before[-1:].isspace()), (word, after[:1].isspace()), (after, False)]
    words = [
        Word(number, part.strip(), misc="_" if spaced or store.settings["lemmas"] else "SpaceAfter=No")
        for number, (part, spaced) in enumerate((item for item in parts if item[0].strip()), 1)
    ]
    encoder = SentenceEncoder(store.settings["encoder"])
    if not _made_the_vectors(encoder, store, store.layer(layer)):
        raise InputError(
            f"{encoder.source} is no longer the encoder that made the vectors in {store.folder}. Export them again, "
            "or search for an exported word by its sent_id and id."
        )
    return encoder([Sentence(words)], [store.layer(layer)], False, False).words[int(bool(before.strip())), 0]


def _made_the_vectors(encoder: "SentenceEncoder", store: Store, layer: int) -> bool:
    """Whether it still gives the stored vectors. Unlike a hash of its files, that holds for a hub name too."""
    if layer > encoder.layers([-1])[0]:
        return False
    rows, stored = store.first_sentences(_PROBES, layer)
    lemmas, sentences = store.settings["lemmas"], []
    for row in rows:
        own = store.words.filter(compute.field("sentence") == row["sentence"]).to_pylist()
        words = [Word(word["word_id"], word["form"], word["lemma"]) for word in own]
        sentences.append(Sentence(words if lemmas else [Word(1, row["text"])]))
    now = encoder(sentences, [layer], lemmas, store.settings["cls"]).sentences[:, 0]
    return now.shape == stored.shape and bool(
        np.all(np.linalg.norm(now - stored, axis=1) <= _TOLERANCE * np.linalg.norm(stored, axis=1))
    )
