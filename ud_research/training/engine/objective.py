"""What is trained in a stage."""

from collections.abc import Callable
from typing import Any, NamedTuple

from torch import Tensor, nn

from ud_research.training.engine.steps import Steps


class Validation(NamedTuple):
    scores: dict[str, float]  # by the names under which they are logged, such as dev/raw/LAS
    chosen_by: str  # the weights with the highest of this score are kept


class Objective(nn.Module):
    """Holds the networks to train. Its `name` is that of its stage's options, logs and checkpoint."""

    validations = 0  # spread evenly over the steps
    validates_first = False  # also before the first step, so that the weights it starts with can win
    average = 0.0  # validate a moving average of the weights over about this share of the steps
    log: Callable[..., None]  # in training, the LightningModule's

    def __init__(self, name: str, steps: Steps, lr: float) -> None:
        super().__init__()
        self.name, self.steps, self.lr = name, steps, lr

    def losses(self, batch: Any) -> dict[str, Tensor]:
        """Each is a sum over the batch. They are logged apart, and their total is minimised."""
        raise NotImplementedError

    def parameter_groups(self) -> list[tuple[list[nn.Parameter], float]]:
        """With their peak learning rates."""
        return [(list(self.parameters()), self.lr)]

    def validate(self) -> Validation:
        """Called on every rank in evaluation mode. All must give the same scores."""
        raise NotImplementedError

    def describe(self, scores: dict[str, float]) -> str:
        """For the console."""
        return ", ".join(f"{name} {score:.2f}" for name, score in scores.items())
