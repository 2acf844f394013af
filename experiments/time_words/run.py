"""Redo Asahara and Kato's figures: python experiments/time_words/run.py [OVERRIDE ...]

The overrides, such as trainer.threads=1, are for pretraining the lemma encoder.
"""

import sys
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray

import ud_research
from ud_research.files import read_entries, read_json, write_text
from ud_research.markup import csv_text
from ud_research.vectors.corpus import VectorCorpus
from ud_research.vectors.maps import grouped, layer_maps
from ud_research.vectors.search import unit_length
from ud_research.vectors.word_groups import read_groups

HERE = Path(__file__).parent
WORK = Path("runs/time_words")
SOURCES = ("UD_Japanese-GSD:train", "UD_Japanese-GSD:dev", "UD_Japanese-GSD:test", "UD_Japanese-Modern:test")
Row = list[str | float]


def neighbour_agreement(
    vectors: NDArray[np.float32], labels: Sequence[str], apart: Sequence[str] | None = None
) -> float:
    """The share of words whose nearest neighbour has their label. Words that are equal in `apart` are no neighbours.

    Equally near ones share the vote.
    """
    names, keys = np.array(labels), np.arange(len(labels)) if apart is None else np.array(apart)
    cosines = np.where(keys[:, None] == keys, -np.inf, unit_length(vectors) @ unit_length(vectors).T)
    is_nearest = cosines >= cosines.max(axis=1, keepdims=True) - 1e-6
    return float(((is_nearest & (names[:, None] == names)).sum(axis=1) / is_nearest.sum(axis=1)).mean())


def agreement(corpus: VectorCorpus, groups: dict[int, str], other_lemmas: bool = False) -> Row:
    """The number of words, the share of the largest group, and the agreement in each layer."""
    rows = np.array(sorted(groups))
    labels = [groups[row] for row in rows]
    apart = corpus.words["lemma"].take(rows).to_pylist() if other_lemmas else None
    shares = [neighbour_agreement(corpus.vectors(layer, rows), labels, apart) for layer in corpus.layers]
    return [len(rows), max(Counter(labels).values()) / len(rows), *shares]


def study(name: str, corpus: VectorCorpus, times: dict[str, str], senses: list[list[str]]) -> list[Row]:
    groups = grouped(corpus, times, None)
    corpus.plot(times, layers=corpus.layers[1:]).save(HERE / f"{name}-layers.png")
    corpus.plot(times, layers=[-1], forms=True).save(HERE / f"{name}-forms.png")
    results: list[Row] = [[name, "past, present, future", *agreement(corpus, groups, other_lemmas=True)]]
    for word in dict.fromkeys(line[2] for line in senses):
        groups = {corpus.row_of(sent_id, int(number)): sense for sent_id, number, own, sense in senses if own == word}
        results.append([name, f"senses of {word}", *agreement(corpus, groups)])
        shown = corpus.layers[1:] if len(corpus.layers) <= 5 else corpus.layers[3::3]
        letters = {"先": "saki", "前": "mae"}[word]
        layer_maps(corpus, groups, shown, forms=False, most=2000).save(HERE / f"{name}-{letters}.png")
    return results


def main() -> None:
    times = read_groups(HERE / "time_words.tsv")
    senses = [line.split("\t") for line in read_entries(HERE / "senses.tsv")[1:]]
    wanted = {*times, *(line[2] for line in senses)}
    sentences = [
        s for source in SOURCES for s in ud_research.read(source) if any({w.form, w.lemma} & wanted for w in s)
    ]
    lemma_run = ud_research.train(
        "+experiment=lemma_lm", "data.treebank=UD_Japanese-GSD", f"run_dir={WORK / 'lemma_lm'}", *sys.argv[1:]
    )
    # The lemma encoder reads all words that it lacks as one, so both encoders are judged on the others.
    vocabulary = read_json(lemma_run.folder / "encoder" / "tokenizer.json")["model"]["vocab"]
    known = {word: group for word, group in times.items() if word in vocabulary}
    print("Too rare for the lemma encoder:", *(word for word in times if word not in known))
    results = []
    for name, encoder in {"lemmas": lemma_run.folder, "mbert": "google-bert/bert-base-multilingual-cased"}.items():
        with TemporaryDirectory(dir=WORK) as folder:
            ud_research.export_vectors(str(encoder), sentences, folder, layers=None)
            results += study(name, ud_research.load_vectors(folder), known, senses)
    layers = [f"layer_{layer}" for layer in range(max(map(len, results)) - 4)]
    header = ["encoder", "groups", "words", "largest_group", *layers]
    write_text(HERE / "agreement.csv", csv_text([header, *(row + [""] * (len(header) - len(row)) for row in results)]))
    print(f"{len(sentences)} sentences. The figures and agreement.csv are in {HERE}.")


if __name__ == "__main__":
    main()
