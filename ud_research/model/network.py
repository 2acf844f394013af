"""The whole network: one encoder pass, word vectors, and the parts of each task."""

from pathlib import Path
from pkgutil import resolve_name
from typing import Any, NamedTuple

import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from ud_research.errors import InputError
from ud_research.inference.task import Task, finds_words
from ud_research.inputs.featurizer import Array, PieceInputs, WordInputs
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.model.layers import TreebankEmbedding, stitch_tensors
from ud_research.model.piece_encoder import Encoder
from ud_research.model.task_module import Backbone, Hidden, TaskModule
from ud_research.model.word_layer import WordLayer, WordOptions


class Batch(NamedTuple):
    pieces: PieceInputs  # their ids, or what a frozen encoder has made of them
    words: WordInputs
    targets: dict[str, Any]  # by the task's name
    style: Array = None  # [1]: its number, in a model of several treebanks


class Network(nn.Module):
    """`parts` holds what the tasks call by name, in the order in which text passes through them."""

    def __init__(
        self, encoder: Encoder, options: WordOptions, tasks: dict[str, Task], vocabulary: Vocabulary, folder: Path
    ) -> None:
        super().__init__()
        self.options, self.tasks = options, tasks
        words = WordLayer(options, encoder.width, len(vocabulary.word_features))
        backbone = Backbone(encoder.width, words.width, encoder.readout.attention_layer is not None, vocabulary, folder)
        self.task_modules: dict[str, TaskModule[Any]] = {
            name: resolve_name(task.module)(task, backbone) for name, task in tasks.items() if task.has_data
        }
        modules = self.task_modules.values()
        early, late = ([m.parts for m in modules if finds_words(m.task) == is_early] for is_early in (True, False))
        self.parts: Any = nn.ModuleDict()
        style: dict[str, Any] = (
            {"style": TreebankEmbedding(len(vocabulary.styles), encoder.width)} if vocabulary.styles else {}
        )
        for parts in ({"encoder": encoder}, style, *early, {"words": words}, *late):
            if taken := [name for name in parts if name in self.parts]:
                raise InputError(f"Two tasks have a part of the network called {taken[0]}. Leave one of them out.")
            self.parts.update(parts)

    @property
    def encoder(self) -> Encoder:
        return self.parts["encoder"]

    def take_over(self, smaller: "Network") -> None:
        """Copy in the weights of a network that had fewer labels, features or tasks."""
        weights = self.state_dict()
        for name, old in smaller.state_dict().items():
            weights[name][tuple(map(slice, old.shape))] = old

    def hidden(self, batch: Batch) -> Hidden:
        def styled(pieces: Tensor) -> Tensor:
            return pieces if batch.style is None else self.parts["style"](pieces, batch.style)

        pieces = styled(stitch_tensors([self.encoder(*group) for group in batch.pieces.groups], batch.pieces.keep))
        outputs = [
            self.parts["words"](functional.embedding(first, pieces), functional.embedding(last, pieces), *rest)
            for first, last, *rest in batch.words.groups
        ]
        return Hidden(pieces, stitch_tensors(outputs, batch.words.keep), lambda *x: styled(self.encoder(*x)))

    def forward(self, batch: Batch) -> dict[str, dict[str, Tensor]]:
        """Each task's losses, summed over the batch."""
        hidden = self.hidden(batch)
        return {name: module.losses(hidden, batch.targets[name]) for name, module in self.task_modules.items()}

    @torch.inference_mode()
    def score(self, part: str, *inputs: NDArray[Any]) -> NDArray[Any]:
        """The tasks' `Scorer`. The network must be in evaluation mode."""
        device = self.parts["words"].norm.weight.device
        with torch.autocast(device.type, enabled=False):
            return self.parts[part](*(torch.from_numpy(x).to(device) for x in inputs)).cpu().numpy()
