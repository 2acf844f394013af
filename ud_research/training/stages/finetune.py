"""Training the network on the treebank, and saving its best weights as the run's model."""

import logging
from collections.abc import Sequence
from copy import deepcopy

import torch

from ud_research.corpus.styles import by_style
from ud_research.inference.parser import Parser
from ud_research.model.encoders import EncoderOptions
from ud_research.model.network import Network
from ud_research.model.storage import write_model
from ud_research.training.data.finetuning_data import FinetuningSteps
from ud_research.training.data.frozen_vectors import FrozenVectors
from ud_research.training.data.styles import StyledSteps
from ud_research.training.engine import ranks
from ud_research.training.finetuning import FinetuningSetup
from ud_research.training.stages.stage import Run, Stage
from ud_research.training.targets import build

log = logging.getLogger(__name__)


class Finetune(Stage):
    name = "finetune"

    def __init__(self, task_stages: Sequence[str]) -> None:
        self.needs = ("pretrain", *task_stages)

    def is_done(self, run: Run) -> bool:
        return run.folder.model.is_dir()

    def __call__(self, run: Run) -> None:
        config, folder, trainer = run.config, run.folder, run.config.trainer
        ranks.on_first(folder.forget_scores)
        (featurizer, tasks), options = run.learnt, run.start.schedule(run)
        torch.manual_seed(config.seed)
        network, on_device = run.start.network(run), featurizer.on(trainer.accelerator)
        vectors = folder.checkpoint(self.name).with_name(f"frozen-vectors-{run.origin}.bin")
        frozen = (
            FrozenVectors(vectors, network.encoder, on_device, run.data, trainer.device)
            if config.encoder.cache
            else None
        )
        _freeze(network, config.encoder)
        if trainer.compile:
            network.encoder.compile(dynamic=True)
        shared = featurizer, tasks, options, config.seed, trainer, frozen
        steps = StyledSteps(run.treebanks, *shared) if run.styles else FinetuningSteps(run.data, *shared)
        if run.styles:
            _report_styles(run)
        parser = Parser(on_device, tasks.values(), network.score)
        known = run.start.tasks
        is_trained = all(name in known and known[name].has_data for name in network.task_modules)
        setup = FinetuningSetup(network, steps, parser, run.splits["dev"], options, config.encoder, is_trained)
        objective = build(config.finetune.objective, "finetune.objective", setup)
        trained = sum(parameter.numel() for parameter in objective.parameters() if parameter.requires_grad)
        log.info(
            "Fine-tuning %.1fM parameters for %s, learning rate %.2g.", trained / 1e6, objective.steps, objective.lr
        )
        folder.note("best_dev", best := run.fit(objective))
        if best and "before" in best:
            outcome = "" if best["step"] else " Training did not help there, so the weights stay as they were."
            log.info("Raw dev %s: %.2f before, %.2f after.%s", best["metric"], best["before"], best["score"], outcome)
        if trainer.compile:  # a copy is not compiled, and so can be exported
            network = deepcopy(network)
        ranks.on_first(lambda: write_model(folder.model, network.cpu().eval(), featurizer))
        for file in () if ranks.rank() else vectors.parent.glob("frozen-vectors*"):
            file.unlink()
        run.tracker.save_model(folder.model)


def _report_styles(run: Run) -> None:
    validated = by_style(run.splits["dev"], run.styles)
    for name, part in by_style(run.splits["train"], run.styles).items():
        remark = "" if name in validated else " It has no dev data: data.dev=[] holds some out of every file."
        log.info("The style %s is learnt from %s.%s", name, ", ".join(used["file"] for used in part.records), remark)


def _freeze(network: Network, options: EncoderOptions) -> None:
    network.encoder.model.requires_grad_(not options.frozen)
    if options.frozen_layers is not None:
        network.encoder.freeze(options.frozen_layers)
    network.train().encoder.train(not options.frozen)
