"""Universal Dependencies research, from a treebank to a scored parser."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ud_research.errors import InputError
from ud_research.version import __version__

if TYPE_CHECKING:
    from spacy.language import Language

    from ud_research.corpus.sentence import Sentence
    from ud_research.evaluation.errors.comparison import Comparison
    from ud_research.inference.document import Document
    from ud_research.inference.parser import Parser
    from ud_research.training.run import Result
    from ud_research.vectors.corpus import VectorCorpus

__all__ = [
    "InputError",
    "__version__",
    "compare",
    "export_vectors",
    "fill_mask",
    "load",
    "load_spacy",
    "load_vectors",
    "read",
    "train",
]


def train(*overrides: str) -> "Result":
    """One run, with the overrides of `train.py`. The result has its `folder` and `metrics`."""
    from ud_research.cli.train import configure
    from ud_research.training.run import train

    return train(configure(overrides))


def read(source: Path | str) -> "Document":
    """A CoNLL-U file, or a treebank's split such as `UD_English-EWT:dev` (by default its test split)."""
    from ud_research.corpus.splits import read_test_set
    from ud_research.corpus.treebanks import DataOptions
    from ud_research.inference.document import Document

    return Document(read_test_set(str(source), DataOptions()).sentences)


def load(
    path: Path | str,
    device: str = "cpu",
    threads: int | None = None,
    words: Collection[str] = (),
    confidence: bool = False,
    markup: str | None = None,
    style: str | None = None,
) -> "Parser":
    """Open a run folder, its `model/` folder, or `USER/REPO[@REVISION]` on the Hugging Face hub.

    `device` is a torch device, such as `cuda`. Each of `words` is always a word of its own. With
    `confidence`, each word gets the probabilities of its UPOS, head and relation. `markup` is `tags`,
    `kanripo` or a regular expression: what it matches in plain text is not read, and comes back in MISC.
    For a model of several treebanks, `style` is the one to annotate like: by default the first of its `styles`.
    """
    from ud_research.loading import load_parser

    return load_parser(path, device, threads, words, confidence, markup, style)


def load_spacy(
    model: Path | str,
    lang: str = "xx",
    input: str = "text",
    device: str = "cpu",
    threads: int | None = None,
    words: Collection[str] = (),
    style: str | None = None,
) -> "Language":
    """A spaCy pipeline whose tokens, sentences, lemmas, tags, morphology and arcs are the model's.

    `lang` chooses spaCy's stop words and writing direction. The rest is as for `load` and its parser.
    """
    from ud_research.extras import needing_extra

    with needing_extra("spacy"):
        from ud_research.spacy_pipeline import load_pipeline

    listed = words if isinstance(words, str) else sorted(words)  # a string is refused there, not spelt out
    options = {"input": input, "device": device, "threads": threads, "words": listed, "style": style}
    return load_pipeline(model, lang, options)


def fill_mask(encoder: Path | str, text: str, top: int = 5) -> list[list[tuple[str, float]]]:
    """For each `[MASK]` in `text`, the likeliest pieces with their probabilities.

    `encoder` is a run folder, an encoder folder or a hub name.
    """
    from ud_research.model.mask_filling import mask_filler

    return mask_filler(encoder)(text, top)


def compare(
    gold: Iterable["Sentence"],
    systems: Mapping[str, Iterable["Sentence"]],
    relabel: Mapping[str, str] | None = None,
    select: str | None = None,
) -> "Comparison":
    """The scores and errors of each system's output for the text of `gold`.

    `relabel` renames relations on all sides, and `select` is a pattern for the `sent_id` of the sentences that count.
    """
    from ud_research.evaluation.errors.comparison import Comparison

    return Comparison(gold, systems, relabel or {}, select)


def export_vectors(
    encoder: Path | str,
    sentences: Iterable["Sentence"],
    folder: Path | str,
    layers: Sequence[int] | None = (-1,),
    lemmas: bool = False,
    cls: bool = False,
    device: str = "cpu",
) -> None:
    """Write the vectors of each word and sentence to a new folder. `layers=None` takes all, from the embeddings on."""
    from ud_research.vectors.encoding import SentenceEncoder
    from ud_research.vectors.export import export

    export(SentenceEncoder(encoder, device), sentences, Path(folder).expanduser(), layers, lemmas, cls)


def load_vectors(folder: Path | str) -> "VectorCorpus":
    """Open what `export_vectors` wrote, to search and plot it."""
    from ud_research.vectors.corpus import VectorCorpus

    return VectorCorpus(folder)
