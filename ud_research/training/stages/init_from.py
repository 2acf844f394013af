"""The first stage of a run that continues training a finished model."""

from dataclasses import replace

from ud_research.errors import InputError
from ud_research.files import file_hash, replacing
from ud_research.hub.names import find_model
from ud_research.inputs.featurizer import Featurizer
from ud_research.model.encoders import EncoderOptions
from ud_research.model.network import Network
from ud_research.model.storage import WEIGHTS, read_model
from ud_research.tokenization.growing import write_grown
from ud_research.tokenization.pieces import PieceTokenizer
from ud_research.training.config import RunConfig
from ud_research.training.data.finetuning_data import DEFAULT_LR, FinetuneOptions
from ud_research.training.data.passage_steps import default_epochs
from ud_research.training.data.prepared_text import normalized_lines
from ud_research.training.engine import ranks
from ud_research.training.stages.stage import Run, Start
from ud_research.training.stages.tokenizer import report_tokenizer

_ENOUGH = 50_000  # words, from which on the learning rate is that of a new model
_LEAST = 0.02  # share of that learning rate
_MOST_EPOCHS = 20


class InitFrom(Start):
    """The model keeps its shape and its tasks. New characters, and the run's other tasks, are added to it."""

    def __init__(self, config: RunConfig) -> None:
        super().__init__(config)
        assert config.init_from
        self.folder = find_model(config.init_from)
        self._network, self._featurizer = read_model(self.folder)
        self.inputs = {config.init_from: file_hash(self.folder / WEIGHTS)}
        self.tasks, self.max_features = self._network.tasks, self._network.options.max_features
        if staged := [name for name, task in config.enabled_tasks.items() if task.stage and name not in self.tasks]:
            raise InputError(f"init_from cannot add a {staged[0]}, which is trained from a pretrained encoder.")

    def __call__(self, run: Run) -> None:
        old, texts = self._featurizer, [passage.text for passage in run.splits["train"].paragraphs]
        can_grow = not any(task.stage for task in self.tasks.values())  # such a task has an encoder of its own

        def write() -> None:
            with replacing(run.folder.tokenizer) as folder:
                write_grown(old.tokenizer, normalized_lines(texts if can_grow else [], old.normalize), folder)

        ranks.on_first(write)
        report_tokenizer(run)

    def _featurizer_with(self, tokenizer: PieceTokenizer) -> Featurizer:
        return replace(self._featurizer, tokenizer=tokenizer)

    def network(self, run: Run) -> Network:
        (featurizer, tasks), old = run.learnt, self._network
        old.encoder.add_pieces(self._featurizer.tokenizer, featurizer.tokenizer.size)
        network = Network(old.encoder, old.options, tasks, featurizer.vocabulary, self.folder)
        network.take_over(old)
        if styles := list(self._featurizer.vocabulary.styles.values()):  # a new one begins as the default
            rows = network.parts["style"].weight.data
            rows[len(styles) :] = rows[styles[0].number].clone()
        return network

    def tuning(self) -> EncoderOptions:
        """A large encoder stays frozen unless an option says how to tune it. All of it would need a GPU."""
        options = self._config.encoder
        is_chosen = options.lr or options.adapter_rank or options.frozen or options.frozen_layers is not None
        return options if is_chosen or not self._network.encoder.is_large else replace(options, frozen=True, cache=True)

    def schedule(self, run: Run) -> FinetuneOptions:
        """The less new data there is, the less it may move what the model knows."""
        options, words = run.config.finetune, sum(map(len, run.splits["train"].sentences))
        share = min(1.0, max(_LEAST, words / _ENOUGH))
        epochs = options.epochs or min(_MOST_EPOCHS, default_epochs(words, options.reference_epochs))
        return replace(options, lr=options.lr or share * DEFAULT_LR, epochs=epochs)
