"""The ranking of a sweep's jobs, printed when it ends."""

from pathlib import Path
from typing import Any

from hydra.experimental.callback import Callback
from omegaconf import DictConfig

from ud_research.files import read_json
from ud_research.training.config import identity
from ud_research.training.run_folder import saved_options


class SweepSummary(Callback):
    def on_multirun_end(self, config: DictConfig, **_: Any) -> None:
        print(summary(Path(config.hydra.sweep.dir)), end="")


def summary(sweep: Path) -> str:
    """Each job that has a dev score, best first, with the options in which the jobs differ."""
    records = {file.parent: read_json(file) for file in sorted(sweep.glob("*/run.json"))}
    best = {job: record["best_dev"] for job, record in records.items() if record.get("best_dev")}
    options = {job: identity(saved_options(job)) | {"code": records[job].get("code", [None])[0]} for job in best}
    keys = dict.fromkeys(key for each in options.values() for key in each)
    differing = [key for key in keys if len({str(each[key]) for each in options.values() if key in each}) > 1]
    lines = [
        f"{best[job]['score']:6.2f} {best[job]['metric']}  {job}  "
        + " ".join(f"{key}={options[job][key]}" for key in differing if key in options[job])
        for job in sorted(best, key=lambda job: -best[job]["score"])
    ]
    return "\n".join(["", f"Best raw dev scores in {sweep}:", *map(str.rstrip, lines), ""]) if lines else ""
