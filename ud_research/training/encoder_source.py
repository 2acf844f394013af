"""Where a run's encoder comes from, and the text and tokenizer that go with it, each cached by content."""

import logging
import os
from collections import Counter
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path

from transformers.utils import cached_file

from ud_research.corpus.splits import Split
from ud_research.errors import InputError
from ud_research.files import file_hash, read_entries, value_hash
from ud_research.model.encoders import longest_input, read_config
from ud_research.tokenization.borrowing import fetch_tokenizer, romanize_unknown
from ud_research.tokenization.learning import choose_kind, train_tokenizer
from ud_research.tokenization.normalization import Normalizer
from ud_research.tokenization.pieces import PieceTokenizer
from ud_research.tokenization.variants import variant_map
from ud_research.training.cache import Cache
from ud_research.training.config import RunConfig
from ud_research.training.data.habits import Habits
from ud_research.training.data.prepared_text import known_text, normalized_lines
from ud_research.training.provenance import code_hash
from ud_research.training.raw_text import RawText, overlap_report

log = logging.getLogger(__name__)


class EncoderSource:
    """Making one checks that the encoder and the corpora can be found. The rest is done on demand."""

    def __init__(self, config: RunConfig, splits: dict[str, Split]) -> None:
        self._config, self._splits, self._cache = config, splits, Cache(config.cache_dir)
        encoder = config.encoder
        self.name = encoder.name and os.path.expanduser(encoder.name)
        self.borrowed = read_config(self.name, encoder.revision) if self.name else None
        self.pretrains = config.pretrain.enabled and (not self.name or encoder.continue_pretraining)
        self.window = min(encoder.window, longest_input(self.borrowed)) if self.borrowed else encoder.window
        uses_text = self.pretrains or not self.name
        self._raw = RawText(config.pretrain.corpora if uses_text else [], config, splits)
        self.fingerprints = dict(self._raw.fingerprints)
        if self.name:
            self.fingerprints[self.name] = self._encoder_hash(Path(self.name))
        if listed := config.tokenizer.word_list:
            self.fingerprints[listed] = file_hash(Path(listed).expanduser())
        self._train_text = [paragraph.text for paragraph in splits["train"].paragraphs]
        self.character_map = variant_map("".join(self._train_text), config.tokenizer.han_variants)

    def _encoder_hash(self, folder: Path) -> str:
        if folder.is_dir():
            return value_hash([file_hash(path) for path in sorted(folder.iterdir()) if path.is_file()])
        return Path(cached_file(self.name, "config.json", revision=self._config.encoder.revision)).parent.name  # commit

    @cached_property
    def text(self) -> Path:
        return self._raw.folder(self.character_map, self._train_text)

    def corpus_report(self) -> dict[str, dict[str, int]]:
        return overlap_report(self.text) if self._raw.corpora else {}

    @cached_property
    def hides_marks(self) -> bool:
        """Whether pretraining reads the corpora without their punctuation, as the parser will."""
        if (chosen := self._config.pretrain.hide_marks) is not None or not self._raw.corpora:
            return bool(chosen)
        return not Habits.of(self._splits["train"]).marks

    @cached_property
    def tokenizer(self) -> PieceTokenizer:
        if source := self.name:
            revision = self._config.encoder.revision
            read = "".join(self._train_text).translate(str.maketrans(self.character_map))
            letters = Counter(filter(str.isalpha, read))

            def fetch(folder: Path) -> None:
                fetch_tokenizer(source, revision, folder)
                romanize_unknown(folder, letters)

            key = [source, self.fingerprints[source], letters, code_hash(fetch_tokenizer, alone=__name__)]
            return PieceTokenizer(self._cache.get("tokenizer", key, fetch))
        options = self._config.tokenizer
        sentences = self._splits["train"].sentences
        if options.kind == "auto":
            options = replace(options, kind=choose_kind("".join(self._train_text), sum(map(len, sentences))))
            log.info("Chose the %s tokenizer for this data.", options.kind)
        words = []
        if options.word_list:
            words = ["_".join(entry.split()) for entry in read_entries(options.word_list)]
            if not words:
                raise InputError(f"The word list {options.word_list} is empty.")
        elif options.kind == "unigram" and options.segmented:
            words = [word.form for sentence in sentences for word in sentence]
        text = self.text

        def build(folder: Path) -> None:
            if words:
                lines = list(normalized_lines(words, Normalizer(self.character_map)))
                train_tokenizer(options, lambda: iter(lines), folder)
            else:
                train_tokenizer(options, lambda: known_text(text), folder)

        learnt_from = [text.name, asdict(options), words, code_hash(train_tokenizer)]
        return PieceTokenizer(self._cache.get("tokenizer", learnt_from, build))
