"""The stages that learn from annotation: the stand-alone labellers, if any, and the network."""

import logging
from copy import deepcopy
from dataclasses import replace
from functools import partial

import torch

from ud_research.corpus.splits import Split
from ud_research.files import replacing
from ud_research.inference.labelling import SPLITTER_LABELS, tagger_labels
from ud_research.inference.parser import Parser
from ud_research.inputs.featurizer import Featurizer
from ud_research.model.encoder_folder import save_pretrained
from ud_research.model.encoders import Encoder, Readout, fine_tuning_rate, read_config
from ud_research.model.labellers import LABELLERS, Labeller
from ud_research.model.network import Network, NetworkOptions
from ud_research.model.storage import write_model
from ud_research.training.config import RunConfig
from ud_research.training.data.examples import examples
from ud_research.training.data.finetuning_data import FinetuningSteps
from ud_research.training.data.frozen_vectors import FrozenVectors
from ud_research.training.data.vocabulary import learn_vocabulary, with_token_tags
from ud_research.training.encoder_stages import EncoderStages
from ud_research.training.engine import ranks
from ud_research.training.engine.fitting import fit
from ud_research.training.engine.loggers import Tracker
from ud_research.training.finetuning import Finetuning, check_raw
from ud_research.training.labelling import LabellerSteps, Labelling
from ud_research.training.run_folder import RunFolder

log = logging.getLogger(__name__)


class ModelStages:
    """`start` leads to an encoder, or is a finished model to train onward."""

    def __init__(
        self,
        config: RunConfig,
        folder: RunFolder,
        splits: dict[str, Split],
        start: EncoderStages | tuple[Network, Featurizer],
        featurizer: Featurizer,
        tracker: Tracker,
    ) -> None:
        self._config, self._folder, self._start, self._tracker = config, folder, start, tracker
        self._data, self._dev = examples(splits["train"].files), splits["dev"]
        self._options = NetworkOptions(config.segmenter, config.words, config.parser)
        if not isinstance(start, EncoderStages):
            self._options = start[0].options
        self._labellers = [name for name in LABELLERS if getattr(config, name).enabled]
        with folder.timed("finetune"):
            self._featurizer = replace(featurizer, vocabulary=learn_vocabulary(featurizer, self._data, self._options))
            if config.tagger.enabled:
                self._featurizer.vocabulary = with_token_tags(self._featurizer, self._data)

    def train_labellers(self) -> None:
        for name in self._labellers:
            if not ranks.on_first((self._folder.path / name).is_dir):
                with self._folder.timed(name):
                    self._train_labeller(name)

    def _train_labeller(self, name: str) -> None:
        assert isinstance(self._start, EncoderStages)
        config, options = self._config, getattr(self._config, name)
        shape, weights, revision = self._start.starting_point(self._folder.encoder)
        shape.id2label = dict(
            enumerate(tagger_labels(self._featurizer.vocabulary) if name == "tagger" else SPLITTER_LABELS)
        )
        shape.label2id = {label: number for number, label in shape.id2label.items()}
        torch.manual_seed(config.seed)
        labeller = Labeller(shape, weights, revision)
        steps = LabellerSteps(name, self._data, self._featurizer, options, config.seed, config.trainer)
        log.info("Training the %s for %s.", name, steps)
        rate = options.lr or fine_tuning_rate(labeller.model, config.finetune.lr)
        fit(
            Labelling(name, labeller, options, steps, rate),
            steps,
            self._folder.checkpoint(name),
            self._tracker.loggers(name),
        )
        ranks.on_first(partial(self._save_labeller, labeller, name))

    def _save_labeller(self, labeller: Labeller, name: str) -> None:
        with replacing(self._folder.path / name) as folder:
            save_pretrained(labeller.model, self._featurizer.tokenizer, folder)

    def _network(self) -> Network:
        vocabulary, folder, options = self._featurizer.vocabulary, self._folder, self._config.encoder
        torch.manual_seed(self._config.seed)
        if not isinstance(self._start, EncoderStages):
            return self._start[0].grown(vocabulary)
        readout = Readout(options.mix_layers, options.attention_layer)
        network = Network(Encoder(*self._start.starting_point(folder.encoder), readout), self._options, vocabulary)
        network.add_labellers(
            {name: Labeller(read_config(folder.path / name), folder.path / name) for name in self._labellers}
        )
        return network

    def finetune(self) -> None:
        config, folder, featurizer, network = self._config, self._folder, self._featurizer, self._network()
        trainer, vectors = config.trainer, folder.checkpoint("finetune").with_name("frozen-vectors.bin")
        frozen = None
        if config.encoder.cache:
            paragraphs = [example.paragraph for example in self._data]
            frozen = FrozenVectors(
                vectors, network.encoder, featurizer.on(trainer.accelerator), paragraphs, trainer.device
            )
        if trainer.compile:
            network.encoder.compile(dynamic=True)
        steps = FinetuningSteps(
            self._data, featurizer, self._options.parser, config.finetune, config.seed, trainer, frozen
        )
        check = partial(check_raw, Parser(featurizer.on(trainer.accelerator), network.score), self._dev)
        stage = Finetuning(network, config.finetune, config.encoder, steps, check)
        trained = sum(weights.numel() for weights in network.parameters() if weights.requires_grad)
        log.info("Fine-tuning %.1fM weights for %s.", trained / 1e6, steps)
        fit(stage, steps, folder.checkpoint("finetune"), self._tracker.loggers("finetune"))
        if trainer.compile:  # a copy is not compiled, and so can be exported
            network = deepcopy(network)
        network.load_state_dict(stage.best_weights)
        folder.note("best_dev", stage.best)
        ranks.on_first(lambda: write_model(folder.model, network.cpu().eval(), featurizer))
        ranks.on_first(lambda: vectors.unlink(missing_ok=True))
        self._tracker.save_model(folder.model)
