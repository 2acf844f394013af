"""Training the network on the treebank, and saving its best weights as the run's model."""

import logging
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace

import torch

from ud_research.corpus.styles import by_style
from ud_research.inference.doc import Scorer
from ud_research.inference.parser import Parser
from ud_research.model.network import Network
from ud_research.model.storage import write_model
from ud_research.training.cache import Cache
from ud_research.training.data.finetuning_data import FinetuneOptions, FinetuningSteps
from ud_research.training.data.frozen_vectors import FrozenHalf, FrozenScorer, FrozenVectors
from ud_research.training.data.styles import StyledSteps, Treebanks
from ud_research.training.distillation import DistilledSteps
from ud_research.training.engine import ranks
from ud_research.training.engine.batch_growth import for_hardware
from ud_research.training.engine.steps import Steps
from ud_research.training.finetuning import FinetuningSetup
from ud_research.training.stages.stage import Run, Stage
from ud_research.training.targets import build
from ud_research.training.tuning import tuning

log = logging.getLogger(__name__)


class Finetune(Stage):
    name = "finetune"

    def __init__(self, task_stages: Sequence[str]) -> None:
        self.needs = ("pretrain", "distill", *task_stages)

    def is_done(self, run: Run) -> bool:
        return run.folder.model.is_dir()

    def __call__(self, run: Run) -> None:
        ranks.on_first(run.folder.forget_scores)
        featurizer = run.learnt[0]
        torch.manual_seed(run.config.seed)
        network = run.start.network(run).train()
        with tuning(network.encoder, run.start.tuning()):
            _train(run, network)
        if run.config.trainer.compile:  # a copy is not compiled, and so can be exported
            network = deepcopy(network)
        ranks.on_first(lambda: write_model(run.folder.model, network.cpu().eval(), featurizer))
        run.tracker.save_model(run.folder.model)


def _train(run: Run, network: Network) -> None:
    config, trainer, dev = run.config, run.config.trainer, run.splits["dev"]
    (featurizer, tasks), options, encoder = run.learnt, run.start.schedule(run), run.start.tuning()
    on_device, frozen = featurizer.on(trainer.accelerator), None
    score: Scorer = network.score
    if encoder.cache and network.encoder.lower_is_frozen:
        half = FrozenHalf(network.encoder, Cache(config.cache_dir), trainer)
        frozen = FrozenVectors(half, on_device, run.data)
        score = FrozenScorer(half, score, room=3 * sum(len(paragraph.text) for paragraph in dev.paragraphs))
        network.encoder.train(not encoder.frozen)
    elif encoder.cache:
        log.info("This encoder can only be cached if all of it is frozen, so it runs in every step.")
    if trainer.compile:
        network.encoder.compile(dynamic=True)
    steps = _steps(run, options, frozen)
    grown, faster = for_hardware(options, steps.total, trainer)
    if grown is not options:
        options = replace(grown, lr=grown.lr and grown.lr * faster)
        steps = _steps(run, options, frozen)
    if run.styles:
        _report_styles(run)
    known = run.start.tasks
    is_trained = all(name in known and known[name].has_data for name in network.task_modules)
    parser = Parser(on_device, tasks.values(), score)
    setup = FinetuningSetup(network, steps, parser, dev, options, encoder, is_trained)
    objective = build(config.finetune.objective, "finetune.objective", setup)
    trained = sum(parameter.numel() for parameter in objective.parameters() if parameter.requires_grad)
    log.info("Fine-tuning %.1fM parameters for %s, learning rate %.2g.", trained / 1e6, objective.steps, objective.lr)
    run.folder.note("best_dev", best := run.fit(objective))
    if best and "before" in best:
        outcome = "" if best["step"] else " Training did not help there, so the weights stay as they were."
        log.info("Raw dev %s: %.2f before, %.2f after.%s", best["metric"], best["before"], best["score"], outcome)


def _steps(run: Run, options: FinetuneOptions, frozen: FrozenVectors | None) -> Steps:
    def over(data: Treebanks, options: FinetuneOptions, frozen: FrozenVectors | None) -> Steps:
        shared = *run.learnt, options, run.config.seed, run.config.trainer, frozen
        return StyledSteps(data, *shared) if run.styles else FinetuningSteps(data[""], *shared)

    treebank = over(run.treebanks, options, frozen)
    if not run.labelled:
        return treebank
    labelled = over({next(iter(run.treebanks)): run.labelled}, replace(options, augmentations={}), None)
    return DistilledSteps(treebank, labelled, run.config.distill)


def _report_styles(run: Run) -> None:
    validated = by_style(run.splits["dev"], run.styles)
    for name, part in by_style(run.splits["train"], run.styles).items():
        remark = "" if name in validated else " It has no dev data: data.dev=[] holds some out of every file."
        log.info("The style %s is learnt from %s.%s", name, ", ".join(used["file"] for used in part.records), remark)
