"""The one timing of its parser that a run records."""

import time

from ud_research.corpus.splits import Split
from ud_research.inference.parser import Parser


def words_per_second(parser: Parser, split: Split) -> int:
    """From raw text to CoNLL-U, over the first few thousand words. The parser should be warm."""
    text = "\n\n".join(paragraph.text for paragraph in split.paragraphs)
    share = min(1.0, 5000 / sum(map(len, split.sentences)))
    start = time.perf_counter()
    str(parser(text[: round(share * len(text))]))
    return round(share * sum(map(len, split.sentences)) / (time.perf_counter() - start))
