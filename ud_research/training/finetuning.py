"""Training all heads together, and keeping the weights that do best on raw dev text."""

import logging
from collections.abc import Callable
from typing import Any

from torch import Tensor, nn

from ud_research.corpus.sentence import TAG_COLUMNS
from ud_research.corpus.splits import Split
from ud_research.evaluation.metrics import evaluate, unannotated_metrics
from ud_research.inference.conditions import predict
from ud_research.inference.parser import Parser
from ud_research.model.encoders import EncoderOptions, fine_tuning_rate
from ud_research.model.network import Batch, Network
from ud_research.training.data.finetuning_data import FinetuneOptions, FinetuningSteps
from ud_research.training.engine import ranks
from ud_research.training.engine.averaging import EVERY, WeightAverage
from ud_research.training.engine.fitting import Stage

log = logging.getLogger(__name__)
_CHOOSE_BY = ("LAS", "UAS", "UPOS", "Words")  # the first that the data has


def check_raw(parser: Parser, split: Split) -> dict[str, float]:
    """F1 in percent from raw text. The ranks share the paragraphs, so each is parsed exactly once."""
    gold = split.paragraphs
    first, end = (len(gold) * (ranks.rank() + k) // ranks.world_size() for k in (0, 1))
    system = [sentence for part in ranks.gather(predict(parser, gold[first:end], "raw")) for sentence in part]
    empty = unannotated_metrics(split.sentences) | unannotated_metrics(system)
    return {name: 100 * score.f1 for name, score in evaluate(split.sentences, system).items() if name not in empty}


class Finetuning(Stage):
    """`check` gives dev F1 by metric for the network as it stands, the same on every rank."""

    def __init__(
        self,
        network: Network,
        options: FinetuneOptions,
        encoder: EncoderOptions,
        steps: FinetuningSteps,
        check: Callable[[], dict[str, float]],
    ) -> None:
        super().__init__("finetune", options, steps, steps.words_per_step, options.lr)
        self.network, self._options, self._encoder, self._check = network, options, encoder, check
        self._checks = {-(-self.total * (i + 1) // options.checks) for i in range(options.checks)}
        self.best: dict[str, Any] = {"metric": None, "score": -1.0, "step": 0}
        self.best_weights: dict[str, Tensor] = {}
        network.encoder.model.requires_grad_(not encoder.frozen)
        if encoder.frozen_layers is not None:
            network.encoder.freeze(encoder.frozen_layers)
        self._average = WeightAverage(network, options.average)
        self._train_mode()

    def _train_mode(self) -> None:
        self.network.train()
        self.network.encoder.train(not self._encoder.frozen)

    def losses(self, batch: Batch) -> dict[str, Tensor]:
        weights = dict.fromkeys(TAG_COLUMNS, self._options.tag_weight)
        return {name: loss * weights.get(name, 1) for name, loss in self.network(batch).items()}

    def rates(self) -> list[tuple[list[nn.Parameter], float]]:
        body = self.network.encoder.model
        own = set(body.parameters())
        rate = self._encoder.lr or fine_tuning_rate(body, self.rate)
        return [(list(body.parameters()), rate), ([p for p in self.parameters() if p not in own], self.rate)]

    def after_step(self) -> None:
        if self.global_step % EVERY == 0 or self.global_step in self._checks:
            self._average.update(self.global_step)
        if self.global_step in self._checks:
            with self._average.applied():
                self._keep_if_best()

    def _keep_if_best(self) -> None:
        self.network.eval()
        scores = self._check()
        self._train_mode()
        metric = next(metric for metric in _CHOOSE_BY if metric in scores)
        if scores[metric] > self.best["score"]:
            self.best = {"metric": metric, "score": scores[metric], "step": self.global_step}
            self.best_weights = {name: value.to("cpu", copy=True) for name, value in self.network.state_dict().items()}
        self.send({f"dev/raw/{name}": score for name, score in scores.items()} | {"dev/best": self.best["score"]})
        shown = ", ".join(
            f"{name} {scores[name]:.2f}" for name in ("Words", "Sentences", "UPOS", "LAS") if name in scores
        )
        log.info("Raw dev at step %d of %d: %s", self.global_step, self.total, shown)

    def on_save_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        checkpoint["best"], checkpoint["best_weights"] = self.best, self.best_weights
        checkpoint["average"] = self._average.values

    def on_load_checkpoint(self, checkpoint: dict[str, Any]) -> None:
        self.best, self.best_weights = checkpoint["best"], checkpoint["best_weights"]
        self._average.values = checkpoint["average"]
