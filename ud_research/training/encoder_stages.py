"""The stages that lead to an encoder: text, tokenizer and pretraining, each cached by content."""

import logging
import os
import time
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import asdict, replace
from functools import cached_property, partial
from pathlib import Path

import torch
from pytorch_lightning.loggers import Logger
from transformers import PretrainedConfig
from transformers.utils import cached_file

from ud_research.corpus.splits import Split
from ud_research.errors import InputError
from ud_research.files import copy_folder, file_hash, read_entries, read_json, replacing, value_hash, write_json
from ud_research.model.encoder_folder import Reading, save_pretrained, write_reading
from ud_research.model.encoders import longest_input, new_config, read_config, with_dropout
from ud_research.model.masked_lm import MaskedLM
from ud_research.tokenization.borrowing import fetch_tokenizer
from ud_research.tokenization.learning import choose_kind, train_tokenizer
from ud_research.tokenization.normalization import Normalizer
from ud_research.tokenization.pieces import PieceTokenizer
from ud_research.tokenization.variants import variant_map
from ud_research.training.cache import Cache, lock
from ud_research.training.config import RunConfig
from ud_research.training.data.corpora import Corpus
from ud_research.training.data.overlap import Overlap, long_run
from ud_research.training.data.prepared_text import known_text, write_pieces, write_text_folder
from ud_research.training.engine import ranks
from ud_research.training.engine.fitting import fit
from ud_research.training.pretraining import Pretraining, PretrainingSteps

log = logging.getLogger(__name__)
_COST = "pretraining.json"


class EncoderStages:
    """Making one checks that the encoder and the corpora can be found. The rest is done on demand."""

    def __init__(self, config: RunConfig, splits: dict[str, Split]) -> None:
        self._config, self._splits, self._cache = config, splits, Cache(config.cache_dir)
        encoder = config.encoder
        self._source = encoder.name and os.path.expanduser(encoder.name)
        self._borrowed = read_config(self._source, encoder.revision) if self._source else None
        self.pretrains = config.pretrain.enabled and (not self._source or encoder.continue_pretraining)
        self.window = min(encoder.window, longest_input(self._borrowed)) if self._borrowed else encoder.window
        uses_text = self.pretrains or not self._source
        self._corpora = [Corpus.parse(entry) for entry in config.pretrain.corpora if uses_text]
        self.fingerprints = {str(c): ranks.on_first(partial(c.fingerprint, self._cache.root)) for c in self._corpora}
        if self._source:
            self.fingerprints[self._source] = self._encoder_hash(Path(self._source))
        if listed := config.tokenizer.word_list:
            self.fingerprints[listed] = file_hash(Path(listed).expanduser())
        self._train_text = self._text_of("train")
        self.character_map = variant_map("".join(self._train_text), config.tokenizer.han_variants)

    def _encoder_hash(self, folder: Path) -> str:
        if folder.is_dir():
            return value_hash([file_hash(path) for path in sorted(folder.iterdir()) if path.is_file()])
        return Path(
            cached_file(self._source, "config.json", revision=self._config.encoder.revision)
        ).parent.name  # commit

    def _text_of(self, *names: str) -> list[str]:
        return [p.text for name in names for p in self._splits[name].paragraphs]

    @cached_property
    def text(self) -> Path:
        options, normalizer = self._config.pretrain, Normalizer(self.character_map)
        held_out = self._text_of("dev", "test") if self._corpora and options.drop_overlap else []
        length = options.overlap_length or long_run("".join(held_out))
        corpora = [[asdict(corpus), self.fingerprints[str(corpus)]] for corpus in self._corpora]

        def build(folder: Path) -> None:
            overlap = None
            if held_out:
                sentences = [sentence.text for name in ("dev", "test") for sentence in self._splits[name].sentences]
                overlap = Overlap(normalizer(held_out).passages(), normalizer(sentences).passages(), length)
            write_text_folder(folder, self._train_text, self._corpora, normalizer, overlap, self._cache.root)

        return self._cache.get("text", [self._train_text, self.character_map, corpora, held_out, length], build)

    def corpus_report(self) -> dict[str, dict[str, int]]:
        report: dict[str, dict[str, int]] = read_json(self.text / "report.json") if self._corpora else {}
        for path, counts in report.items():
            log.info(
                "%s: dropped %d of %d lines that overlap dev or test text.", path, counts["dropped"], counts["lines"]
            )
        return report

    @cached_property
    def tokenizer(self) -> PieceTokenizer:
        if source := self._source:
            revision = self._config.encoder.revision
            key = [source, self.fingerprints[source]]
            return PieceTokenizer(self._cache.get("tokenizer", key, lambda to: fetch_tokenizer(source, revision, to)))
        options = self._config.tokenizer
        words = [word.form for sentence in self._splits["train"].sentences for word in sentence]
        if options.kind == "auto":
            options = replace(options, kind=choose_kind("".join(self._train_text), len(words)))
            log.info("Chose the %s tokenizer for this data.", options.kind)
        if options.word_list:
            words = ["_".join(entry.split()) for entry in read_entries(options.word_list)]
            if not words:
                raise InputError(f"The word list {options.word_list} is empty.")
        from_words = bool(options.word_list) or (options.kind == "unigram" and options.segmented)
        text = self.text

        def build(folder: Path) -> None:
            if from_words:
                lines = Normalizer(self.character_map)(words).passages()
                train_tokenizer(options, lambda: iter(lines), folder)
            else:
                train_tokenizer(options, lambda: known_text(text), folder)

        return PieceTokenizer(self._cache.get("tokenizer", [text.name, asdict(options), from_words and words], build))

    def pretrain(self, target: Path, checkpoint: Path, loggers: list[Logger]) -> float | None:
        """Put a plain Hugging Face masked LM in `target`. If the cache had it, say how long it once took."""
        start = time.perf_counter()
        config, tokenizer, text = self._config, self.tokenizer, self.text
        options, trainer = config.pretrain, config.trainer
        seed = config.seed if options.seed is None else options.seed
        shape = self._borrowed or new_config(config.encoder, tokenizer)
        sharding = [trainer.accelerator, trainer.precision, ranks.world_size(), trainer.accumulate]
        shape_key = self.fingerprints[self._source] if self._source else shape.to_json_string()
        key = [text.name, tokenizer.folder.name, shape_key, self.window, asdict(options), seed, sharding]
        entry = self._cache.folder("encoder", key)
        with nullcontext() if ranks.rank() else lock(entry):
            was_cached = ranks.on_first(entry.is_dir)
            if was_cached:
                log.info("Using the encoder that was pretrained before: %s", entry)
            else:
                pieces = self._cache.get("pieces", key[:2], lambda folder: write_pieces(folder, text, tokenizer))
                if options.batch_sentences:
                    sentences = self._splits["train"].sentences
                    mean = sum(map(len, tokenizer.ids([sentence.text for sentence in sentences]))) / len(sentences)
                    options = replace(options, batch_pieces=round(options.batch_sentences * mean))
                steps = PretrainingSteps(pieces / "pieces.bin", tokenizer, self.window, options, seed, trainer)
                log.info("Pretraining for %s.", steps)
                torch.manual_seed(seed)
                model = MaskedLM(shape, self._source, config.encoder.revision)
                if trainer.compile:
                    model.model.base_model.compile()
                rate = options.lr or (5e-5 if self._source else 0.4 / config.encoder.width)
                fit(Pretraining(model, options, steps, rate), steps, checkpoint, loggers)
                ranks.on_first(lambda: self._save(model, entry, time.perf_counter() - start))
        ranks.on_first(lambda: copy_folder(entry, target))
        return read_json(entry / _COST)["seconds"] if was_cached else None

    def _save(self, model: MaskedLM, folder: Path, seconds: float) -> None:
        with replacing(folder) as unfinished:
            save_pretrained(model.model, self.tokenizer, unfinished)
            write_reading(unfinished, Reading(self.character_map, self._config.pretrain.lemmas))
            write_json(unfinished / _COST, {"seconds": round(seconds, 1)})

    def starting_point(self, pretrained: Path) -> tuple[PretrainedConfig, str | Path | None, str | None]:
        """For fine-tuning, the shape, weights and revision: of this run's pretraining, from the hub, or none."""
        options = self._config.encoder
        if self.pretrains:
            return with_dropout(read_config(pretrained), options.dropout), pretrained, None
        shape = deepcopy(self._borrowed) or new_config(options, self.tokenizer)
        return with_dropout(shape, options.dropout), self._source, options.revision
