"""Scoring the saved model, as a user would load it."""

from typing import Any

from ud_research.corpus.reading import read_file
from ud_research.evaluation.predictions import prediction_file, score_split
from ud_research.files import folder_hash, read_json, value_hash, write_json
from ud_research.inference.conditions import predict_parts
from ud_research.loading import load_parser
from ud_research.options import flattened
from ud_research.training.engine import ranks
from ud_research.training.speed import words_per_second
from ud_research.training.stages.stage import Run, Stage


class Evaluate(Stage):
    name = "evaluate"
    needs = ("finetune",)

    def is_done(self, run: Run) -> bool:
        """It always reports, and scores only what it lacks."""
        return False

    def __call__(self, run: Run) -> None:
        run.metrics = ranks.on_first(lambda: _asked_scores(run))
        f1 = {key.removesuffix(".f1"): value for key, value in flattened(run.metrics).items() if key.endswith(".f1")}
        run.tracker.summarise({"final/" + key.replace(".", "/"): 100 * value for key, value in f1.items()})


def _asked_scores(run: Run) -> dict[str, Any]:
    """Stored scores hold only for the model and the code that gave them. Otherwise they are all made again."""
    folder, options = run.folder, run.config.evaluate
    asked = {name: options.conditions for name in options.splits if run.splits[name].files}
    stored: dict[str, Any] = read_json(folder.metrics) if folder.metrics.is_file() else {}
    key = value_hash([folder_hash(folder.model), folder.code])
    metrics = stored if folder.record.get("scored") == key else {}
    wanted = {
        name: dict.fromkeys([*stored.get(name, ()), *asked.get(name, ())])
        for name in stored | asked
        if name in run.splits
    }
    if missing := {n: todo for n in wanted if (todo := [c for c in wanted[n] if c not in metrics.get(n, ())])}:
        parser = load_parser(folder.model, str(run.config.trainer.device), run.config.trainer.threads)
        for name, conditions in missing.items():
            for part, (gold, predicted) in predict_parts(parser, name, run.splits[name], conditions).items():
                scores = score_split(part, gold, predicted, folder.predictions, misc=parser.misc_columns)
                metrics[part] = metrics.get(part, {}) | scores
        folder.note("words_per_second", words_per_second(parser, run.splits["dev"]))
        write_json(folder.metrics, metrics)
        folder.note("scored", key)
        if (sample := prediction_file(folder.predictions, "dev", "raw")).is_file() and run.config.logger.wandb:
            run.tracker.show_trees(read_file(sample))
    parts = [part for name in asked for part in metrics if part.partition("-")[0] == name]
    return {part: {condition: metrics[part][condition] for condition in options.conditions} for part in parts}
