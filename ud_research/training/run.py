"""One run, from treebank to scores. Each stage is skipped if the run folder shows that it is done."""

import logging
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from ud_research.corpus.reading import read_file
from ud_research.corpus.splits import Split, read_splits
from ud_research.errors import InputError
from ud_research.evaluation.predictions import score_split
from ud_research.files import copy_folder, file_hash, read_json, write_json
from ud_research.inference.conditions import predict_split
from ud_research.inference.pipeline import check_given
from ud_research.inference.saved import model_folder
from ud_research.inputs.featurizer import Featurizer, Settings
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.loading import load_parser
from ud_research.model.network import Network
from ud_research.model.storage import WEIGHTS, read_model
from ud_research.training.config import RunConfig, flattened
from ud_research.training.data.piece_report import piece_report
from ud_research.training.encoder_stages import EncoderStages
from ud_research.training.engine import ranks
from ud_research.training.engine.console import configure_console
from ud_research.training.engine.hardware import configure_cpu
from ud_research.training.engine.launching import launch
from ud_research.training.engine.loggers import Tracker, tracking
from ud_research.training.model_stages import ModelStages
from ud_research.training.run_folder import RunFolder, job_folder, new_folder
from ud_research.training.speed import words_per_second

log = logging.getLogger(__name__)


@dataclass
class Result:
    folder: Path
    best_dev: float | None  # raw dev LAS in percent, of the weights that were kept
    metrics: dict[str, Any]  # by split, condition and metric


def train(config: RunConfig) -> Result:
    config.check()
    if config.run_dir:
        folder = Path(config.run_dir).expanduser()
    elif config.sweep:
        folder = job_folder(config, Path("runs") / config.sweep)
    elif config.trainer.nodes > 1:
        raise InputError("Several nodes must agree on a folder that all can reach: pass run_dir=FOLDER.")
    else:
        folder = new_folder(config.name)
    config = replace(config, run_dir=str(folder), trainer=config.trainer.resolved())
    return launch(partial(_run, config, folder), config.trainer)


def _run(config: RunConfig, path: Path) -> Result:
    configure_console()
    with configure_cpu(config.trainer.threads):
        run = _Run(config, RunFolder(path))
        with run.folder.claimed(config, run.data_record):
            log.info("Run folder: %s", path)
            options = flattened(asdict(config))
            with tracking(path, config.logger, run.folder.record["id"], config.sweep, options) as tracker:
                return run.all_stages(tracker)


class _Run:
    def __init__(self, config: RunConfig, folder: RunFolder) -> None:
        self.config, self.folder = config, folder
        self.splits: dict[str, Split] = read_splits(config.data)
        if config.pretrain.lemmas:
            self.splits = {name: split.as_lemmas() for name, split in self.splits.items()}
        for split in self.splits.values():
            check_given(split.sentences)
        self.data_record: dict[str, Any] = {name: split.records for name, split in self.splits.items()}
        self.start: tuple[Network, Featurizer] | EncoderStages
        if config.init_from:
            start = model_folder(config.init_from)
            self.start = read_model(start)
            self.data_record["other"] = {config.init_from: file_hash(start / WEIGHTS)}
        else:
            self.start = EncoderStages(config, self.splits)
            self.data_record["other"] = self.start.fingerprints

    def all_stages(self, tracker: Tracker) -> Result:
        """A stage that is asked for brings in the earlier ones that it needs."""
        folder, stages = self.folder, set(self.config.stages)
        if not ranks.on_first(folder.model.is_dir):
            with folder.timed("tokenizer"):
                featurizer = self._tokenize()
            if stages - {"tokenizer"} and isinstance(self.start, EncoderStages) and self.start.pretrains:
                self._pretrain(self.start, tracker)
            if stages - {"tokenizer", "pretrain"}:
                models = ModelStages(self.config, folder, self.splits, self.start, featurizer, tracker)
                models.train_labellers()
                if stages & {"finetune", "evaluate"}:
                    with folder.timed("finetune"):
                        models.finetune()
        metrics = ranks.on_first(partial(self._evaluate, tracker)) if "evaluate" in stages else {}
        best = folder.record.get("best_dev", {}).get("score")
        tracker.summarise({"best_dev": best} | {f"tokenizer/{k}": v for k, v in folder.record["tokenizer"].items()})
        return Result(folder.path, best, metrics)

    def _tokenize(self) -> Featurizer:
        config = self.config
        if isinstance(self.start, EncoderStages):
            self.folder.note("corpora", self.start.corpus_report())
            settings = Settings(
                self.start.window,
                config.words.window,
                config.segmenter.uncertain if config.parser.is_joint else 0.0,
                config.segmenter.start_weight,
                config.parser.kind,
                config.encoder.attention_layer is not None,
                config.splitter.enabled,
            )
            featurizer = Featurizer(self.start.tokenizer, Vocabulary(self.start.character_map), settings)
        else:
            featurizer = self.start[1]
        ranks.on_first(lambda: copy_folder(featurizer.tokenizer.folder, self.folder.path / "tokenizer"))
        report = piece_report(featurizer, self.splits["dev"].paragraphs)
        self.folder.note("tokenizer", {"size": featurizer.tokenizer.size, **report})
        log.info(
            "Tokenizer of %d pieces. On dev: %.2f pieces a word, %.2f%% unknown, "
            "%.2f%% of word boundaries inside a piece.",
            featurizer.tokenizer.size,
            report["pieces_per_word"],
            100 * report["unknown_rate"],
            100 * report["boundaries_inside_pieces"],
        )
        return featurizer

    def _pretrain(self, stages: EncoderStages, tracker: Tracker) -> None:
        folder = self.folder
        if not ranks.on_first(folder.encoder.is_dir):
            with folder.timed("pretrain"):
                cached = stages.pretrain(folder.encoder, folder.checkpoint("pretrain"), tracker.loggers("pretrain"))
            if cached is not None:
                folder.note("cached_pretraining_seconds", cached)

    def _evaluate(self, tracker: Tracker) -> dict[str, Any]:
        """Score the saved model, as a user would load it, on whatever has not been scored yet."""
        folder, options = self.folder, self.config.evaluate
        metrics: dict[str, Any] = read_json(folder.metrics) if folder.metrics.is_file() else {}
        names = [name for name in options.splits if self.splits[name].files]
        if missing := {
            n: todo for n in names if (todo := [c for c in options.conditions if c not in metrics.get(n, {})])
        }:
            with folder.timed("evaluate"):
                parser = load_parser(folder.model, str(self.config.trainer.device), self.config.trainer.threads)
                for name, conditions in missing.items():
                    predicted = predict_split(parser, self.splits[name], conditions)
                    scores = score_split(name, self.splits[name], predicted, folder.path / "predictions")
                    metrics[name] = metrics.get(name, {}) | scores
                folder.note("words_per_second", words_per_second(parser, self.splits["dev"]))
                write_json(folder.metrics, metrics)
            if (sample := folder.path / "predictions" / "dev-raw.conllu").is_file() and self.config.logger.wandb:
                tracker.show_trees(read_file(sample))
        asked = {name: {condition: metrics[name][condition] for condition in options.conditions} for name in names}
        f1 = {key.removesuffix(".f1"): value for key, value in flattened(asked).items() if key.endswith(".f1")}
        tracker.summarise({"final/" + key.replace(".", "/"): 100 * value for key, value in f1.items()})
        return asked
