"""The first stage of a run that continues training a finished model."""

from ud_research.errors import InputError
from ud_research.files import file_hash
from ud_research.hub.names import find_model
from ud_research.model.network import Network
from ud_research.model.storage import WEIGHTS, read_model
from ud_research.training.config import RunConfig
from ud_research.training.stages.stage import Run, Start
from ud_research.training.stages.tokenizer import keep_tokenizer


class InitFrom(Start):
    """The model keeps its tokenizer, its shape and its tasks. The run's other tasks are added to it."""

    def __init__(self, config: RunConfig) -> None:
        assert config.init_from
        self.folder = find_model(config.init_from)
        self._network, self.featurizer = read_model(self.folder)
        self.inputs = {config.init_from: file_hash(self.folder / WEIGHTS)}
        self.tasks, self.max_features = self._network.tasks, self._network.options.max_features
        if staged := [name for name, task in config.enabled_tasks.items() if task.stage and name not in self.tasks]:
            raise InputError(f"init_from cannot add a {staged[0]}, which is trained from a pretrained encoder.")

    def __call__(self, run: Run) -> None:
        keep_tokenizer(run, self.featurizer.tokenizer)

    def network(self, run: Run) -> Network:
        (featurizer, tasks), old = run.learnt, self._network
        network = Network(old.encoder, old.options, tasks, featurizer.vocabulary, self.folder)
        network.take_over(old)
        return network
