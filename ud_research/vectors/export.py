"""Writing vectors to Parquet as they are made."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as arrow
from numpy.typing import NDArray
from pyarrow import parquet

from ud_research.corpus.sentence import Sentence, Word, space_after
from ud_research.corpus.spacing import with_item
from ud_research.errors import InputError
from ud_research.files import replacing
from ud_research.inference.batching import batched
from ud_research.vectors.encoding import SentenceEncoder
from ud_research.vectors.store import METADATA, SENTENCES, WORD_COLUMNS, WORDS, layer_column

_BATCH = 2000  # words


def export(
    encoder: SentenceEncoder,
    sentences: Iterable[Sentence],
    folder: Path,
    layers: Sequence[int] | None,
    lemmas: bool,
    cls: bool,
) -> None:
    if folder.is_file() or any(folder.glob("*")):
        raise InputError(f"{folder} is not empty. Choose another folder for the vectors.")
    chosen, lemmas = encoder.layers(layers), lemmas or encoder.reads_lemmas
    metadata = {METADATA: json.dumps({"encoder": encoder.source, "layers": chosen, "lemmas": lemmas, "cls": cls})}
    writers: dict[str, parquet.ParquetWriter] = {}
    numbers = count(1)
    with replacing(folder.resolve(), keep_folder=True) as partial, ExitStack() as stack:
        partial.mkdir()
        for batch in batched(sentences, len, _BATCH):
            keys = [_key(sentence, number) for sentence, number in zip(batch, numbers, strict=False)]
            encoded = encoder(batch, chosen, lemmas, cls)
            words = [
                key | {"word_id": word.id} | {name: getattr(word, name) for name in WORD_COLUMNS}
                for key, sentence in zip(keys, batch, strict=True)
                for word in _spaced(sentence)
            ]
            texts = [key | {"text": sentence.text} for key, sentence in zip(keys, batch, strict=True)]
            for name, rows, vectors in ((WORDS, words, encoded.words), (SENTENCES, texts, encoded.sentences)):
                table = _table(rows, vectors, chosen).replace_schema_metadata(metadata)
                if name not in writers:
                    writer = parquet.ParquetWriter(partial / name, table.schema, use_dictionary=list(rows[0]))
                    writers[name] = stack.enter_context(writer)
                writers[name].write_table(table)
        if not writers:
            raise InputError("There are no sentences to take vectors of.")


def _spaced(sentence: Sentence) -> Iterator[Word]:
    """Multiword tokens have no row, so the last word of one says if no space follows it."""
    closing = {token.last for token in sentence.multiwords if not space_after(token)}
    return (replace(w, misc=with_item(w.misc, "SpaceAfter=No")) if w.id in closing else w for w in sentence)


def _key(sentence: Sentence, number: int) -> dict[str, Any]:
    """`sentence` counts through the export, since a `sent_id` may be missing, or repeat in another file."""
    file = Path(sentence.origin.file).name if sentence.origin else ""
    return {"sentence": number, "sent_id": sentence.comment("sent_id") or str(number), "file": file}


def _table(rows: list[dict[str, Any]], vectors: NDArray[np.float32], layers: Sequence[int]) -> arrow.Table:
    whole_numbers = ("sentence", "word_id", "head")
    schema = arrow.schema([(name, arrow.int64() if name in whole_numbers else arrow.string()) for name in rows[0]])
    table = arrow.Table.from_pylist(rows, schema)
    for index, layer in enumerate(layers):
        column = arrow.FixedSizeListArray.from_arrays(vectors[:, index].ravel(), vectors.shape[2])
        table = table.append_column(layer_column(layer), column)
    return table
