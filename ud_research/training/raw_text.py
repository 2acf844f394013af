"""Raw corpora as a run reads them: without what overlaps its dev and test text, and cached by content."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any

from ud_research.corpus.splits import Split, read_test_set
from ud_research.files import read_json, value_hash
from ud_research.tokenization.normalization import Normalizer
from ud_research.training.cache import Cache
from ud_research.training.config import RunConfig
from ud_research.training.data.corpora import Corpus
from ud_research.training.data.overlap import Overlap, long_run
from ud_research.training.data.prepared_text import normalized_lines, write_text_folder
from ud_research.training.engine import ranks
from ud_research.training.provenance import code_hash

log = logging.getLogger(__name__)


class RawText:
    """Making one checks that the corpora can be found."""

    def __init__(self, entries: Sequence[Any], config: RunConfig, splits: Mapping[str, Split]) -> None:
        self._options, self._cache = config.pretrain, Cache(config.cache_dir)
        self.corpora = [Corpus.parse(entry) for entry in entries]
        self.fingerprints = {str(c): ranks.on_first(partial(c.fingerprint, self._cache.root)) for c in self.corpora}
        self._held_out = [splits["dev"], splits["test"]]
        for source in config.pretrain.keep_out if self.corpora else ():
            self._held_out.append(read_test_set(source, config.data))
            self.fingerprints[f"kept out: {source}"] = value_hash(self._held_out[-1].records)

    def folder(self, character_map: Mapping[str, str], before: Sequence[str] = ()) -> Path:
        """As `write_text_folder` makes it, with the paragraphs `before` ahead of the corpora."""
        options, normalizer = self._options, Normalizer(character_map)
        splits = self._held_out if self.corpora and options.drop_overlap else []
        held_out = [paragraph.text for split in splits for paragraph in split.paragraphs]
        length = options.overlap_length or long_run("".join(held_out))
        corpora = [[asdict(corpus), self.fingerprints[str(corpus)]] for corpus in self.corpora]

        def build(folder: Path) -> None:
            overlap = None
            if held_out:
                sentences = [sentence.text for split in splits for sentence in split.sentences]
                runs, whole = (list(normalized_lines(own, normalizer)) for own in (held_out, sentences))
                overlap = Overlap(runs, whole, length)
            write_text_folder(folder, before, self.corpora, normalizer, overlap, self._cache.root)

        code = code_hash(write_text_folder, alone=__name__)
        return self._cache.get("text", [before, character_map, corpora, held_out, length, code], build)


def overlap_report(folder: Path) -> dict[str, dict[str, int]]:
    report: dict[str, dict[str, int]] = read_json(folder / "report.json")
    for path, counts in report.items():
        log.info("%s: dropped %d of %d lines that overlap dev or test text.", path, counts["dropped"], counts["lines"])
    return report
