"""The first stage of a run that starts from an encoder: its text and its tokenizer."""

import logging
from copy import deepcopy

from ud_research.corpus.splits import Split
from ud_research.files import copy_folder
from ud_research.inputs.featurizer import Featurizer, Settings
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.model.encoders import Checkpoint, new_config, read_config, with_dropout, with_layers
from ud_research.model.network import Network
from ud_research.model.piece_encoder import Encoder, Readout
from ud_research.tokenization.pieces import PieceTokenizer
from ud_research.training.config import RunConfig
from ud_research.training.data.piece_report import piece_report
from ud_research.training.encoder_source import EncoderSource
from ud_research.training.engine import ranks
from ud_research.training.stages.stage import Run, Start

log = logging.getLogger(__name__)


class Tokenizer(Start):
    def __init__(self, config: RunConfig, splits: dict[str, Split]) -> None:
        super().__init__(config)
        self.source = EncoderSource(config, splits)
        self.inputs, self.tasks, self.max_features = self.source.fingerprints, {}, config.words.max_features

    def __call__(self, run: Run) -> None:
        run.folder.note("corpora", self.source.corpus_report())
        tokenizer = self.source.tokenizer
        ranks.on_first(lambda: copy_folder(tokenizer.folder, run.folder.tokenizer))
        report_tokenizer(run)

    def _featurizer_with(self, tokenizer: PieceTokenizer) -> Featurizer:
        config, source = self._config, self.source
        settings = Settings(source.window, config.words.window, config.encoder.attention_layer is not None)
        return Featurizer(tokenizer, Vocabulary(source.character_map), settings)

    def untrained(self) -> Checkpoint:
        """From the hub, or with random weights."""
        source, options = self.source, self._config.encoder
        shape = deepcopy(source.borrowed) or new_config(options, self.featurizer.tokenizer)
        return Checkpoint(shape, source.name, options.revision)

    def checkpoint(self, run: Run) -> Checkpoint:
        """The encoder to fine-tune."""
        pretrained = run.folder.encoder
        checkpoint = Checkpoint(read_config(pretrained), pretrained) if self.source.pretrains else self.untrained()
        options = self._config.encoder
        with_layers(with_dropout(checkpoint.config, options.dropout), options.keep_layers)
        if options.cache and hasattr(checkpoint.config, "attention_probs_dropout_prob"):
            checkpoint.config.attention_probs_dropout_prob = 0.0  # with it, torch has no fast attention on a CPU
        return checkpoint

    def network(self, run: Run) -> Network:
        (featurizer, tasks), config = run.learnt, self._config
        readout = Readout(config.encoder.mix_layers, config.encoder.attention_layer, config.encoder.mixed_layers)
        encoder = Encoder(self.checkpoint(run), readout)
        return Network(encoder, config.words, tasks, featurizer.vocabulary, run.folder.path)


def report_tokenizer(run: Run) -> None:
    """How it cuts the dev text."""
    tokenizer = run.start.featurizer.tokenizer
    report = piece_report(run.start.featurizer, run.splits["dev"].paragraphs)
    run.folder.note("tokenizer", {"size": tokenizer.size, **report})
    log.info(
        "Tokenizer of %d pieces. On dev: %.2f pieces a word, %.2f%% unknown, %.2f%% of word boundaries inside a piece.",
        tokenizer.size,
        report["pieces_per_word"],
        100 * report["unknown_rate"],
        100 * report["boundaries_inside_pieces"],
    )
