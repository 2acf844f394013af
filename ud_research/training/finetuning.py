"""Training all tasks together, validated on raw dev text."""

from statistics import fmean
from typing import NamedTuple

from torch import Tensor, nn

from ud_research.corpus.splits import Split
from ud_research.corpus.styles import by_style
from ud_research.evaluation.metrics import evaluate, unannotated_metrics
from ud_research.inference.conditions import predict
from ud_research.inference.parser import Parser
from ud_research.model.encoders import EncoderOptions, fine_tuning_lr
from ud_research.model.network import Batch, Network
from ud_research.training.data.finetuning_data import FinetuneOptions
from ud_research.training.engine import ranks
from ud_research.training.engine.objective import Objective, Validation
from ud_research.training.engine.steps import Steps

_RAW = "dev/raw/"
_CHOOSE_BY = ("LAS", "UAS", "UPOS", "Words")  # the first that the data has
_SHOWN = ("Words", "Sentences", "UPOS", "LAS")


def raw_scores(parser: Parser, split: Split) -> dict[str, float]:
    """F1 in percent from raw text. The ranks share the paragraphs, so each is parsed exactly once."""
    gold, misc = split.paragraphs, parser.misc_columns
    first, end = (len(gold) * (ranks.rank() + k) // ranks.world_size() for k in (0, 1))
    system = [sentence for part in ranks.gather(predict(parser, gold[first:end], "raw")) for sentence in part]
    empty = unannotated_metrics(split.sentences) | unannotated_metrics(system)
    return {name: 100 * own.f1 for name, own in evaluate(split.sentences, system, misc).items() if name not in empty}


class FinetuningSetup(NamedTuple):
    """What a fine-tuning objective is made from. It trains `network`, which is then saved."""

    network: Network
    steps: Steps  # of `Batch`es
    parser: Parser  # on that network
    dev: Split
    options: FinetuneOptions
    encoder: EncoderOptions
    is_trained: bool  # whether every task has learnt before, as in continued training


class JointTraining(Objective):
    """The weighted sum of all tasks' losses."""

    def __init__(self, setup: FinetuningSetup) -> None:
        assert setup.options.lr
        super().__init__("finetune", setup.steps, setup.options.lr)
        self.setup, self.network = setup, setup.network
        self.validations, self.average = setup.options.checks, setup.options.average
        self.validates_first = setup.is_trained

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        weights, by_task = self.setup.options.loss_weights, self.network(batch)
        return {name: loss * weights.get(task, 1) for task, own in by_task.items() for name, loss in own.items()}

    def parameter_groups(self) -> list[tuple[list[nn.Parameter], float]]:
        body = self.network.encoder.model
        own, lr = set(body.parameters()), self.setup.encoder.lr or fine_tuning_lr(body, self.lr)
        return [(list(body.parameters()), lr), ([p for p in self.parameters() if p not in own], self.lr)]

    def validate(self) -> Validation:
        """With several treebanks, each has its own scores, and their unweighted means choose the weights."""
        parser, dev = self.setup.parser, self.setup.dev
        parts = by_style(dev, parser.styles) if parser.styles else {}
        each = {style: raw_scores(parser.in_style(style), part) for style, part in parts.items()}
        found = list(each.values()) or [raw_scores(parser, dev)]
        scores = {name: fmean(own[name] for own in found if name in own) for some in found for name in some}
        chosen_by = next(metric for metric in _CHOOSE_BY if metric in scores)
        apart = {f"dev-{style}/raw/{name}": score for style, own in each.items() for name, score in own.items()}
        return Validation({_RAW + name: score for name, score in scores.items()} | apart, _RAW + chosen_by)

    def describe(self, scores: dict[str, float]) -> str:
        parser, lines = self.setup.parser, []
        for part in ("dev", *(f"dev-{style}" for style in parser.styles)):
            found = {name: scores.get(f"{part}/raw/{name}") for name in (*_SHOWN, *parser.misc_columns)}
            if shown := [f"{name} {score:.2f}" for name, score in found.items() if score is not None]:
                lines.append(f"raw {part} {', '.join(shown)}")
        return "\n  ".join(lines)
