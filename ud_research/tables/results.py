"""A table's `results/` folder: for each row, seed and fold, a JSON record and the counts for each sentence."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from ud_research.errors import InputError
from ud_research.evaluation.predictions import read_array, write_arrays
from ud_research.files import read_json, replacing, value_hash
from ud_research.tables.plan import Job, Row, TablePlan

Key = tuple[str, str, str]  # test set, condition, metric
Result = dict[str, Any]


def write_result(plan: TablePlan, row: Row, job: Job, result: Result, counts: Mapping[Key, np.ndarray]) -> None:
    path, result = plan.result_file(row, job), {"overrides": row.overrides, "extras": plan.extras} | result
    with replacing(path) as partial:  # so that a full disk replaces neither file
        partial.write_text(json.dumps(result, ensure_ascii=False) + "\n", encoding="utf-8", newline="\n")
        arrays = {"-".join(key): own[:, :3].astype(np.int32) for key, own in counts.items()}
        write_arrays(path.with_suffix(".npz"), arrays)


def stored_result(plan: TablePlan, row: Row, job: Job) -> Result | None:
    """If there is one that is what table.yaml now asks for."""
    result = read_json(path) if (path := plan.result_file(row, job)).is_file() else {}
    fits = (
        result.get("overrides") == row.overrides
        and result.get("extras", {}) == plan.extras
        and (not row.unit or "training_sentences" in result)
        and ("speed" not in plan.columns or "words_per_second" in result["run"])
        and all(set(row.conditions) <= set(result["metrics"].get(name, ())) for name in plan.tested)
        and all(row.conditions[0] in result["mistakes"][name] for name in plan.errors)
    )
    return result if fits else None


@dataclass
class Runs:
    """Those of a row's seeds and folds that ran with the same options, data and code, and so may be averaged."""

    plan: TablePlan
    row: Row
    seeds: list[int]
    folds: list[int | None]  # each of the seeds has all of these
    results: list[Result]  # by seed, then by fold

    @property
    def name(self) -> str:
        own = (("seed", self.seeds, self.row.seeds), ("fold", self.folds, self.row.folds))
        some = "; ".join(listed(noun, items) for noun, items, every in own if items != every)
        return f"{self.row.name} ({some})" if some else self.row.name

    @property
    def parts(self) -> list[Result]:
        """The first results that together score each sentence once: a split is shared out among folds, unlike a set."""
        return self.results[: 1 if self.plan.sets else len(self.folds)]

    def gold(self, tested: str) -> list[dict[str, Any]]:
        """A record of each file of a test set."""
        return [file for part in self.parts for file in (part.get("sets") or part["run"]["data"])[tested]]

    def counts(self, key: Key) -> np.ndarray:
        """`[run, sentence, 3]`. The folds of a split make one run, with the sentences of all."""
        paths = [self.plan.result_file(self.row, Job(*job)) for job in product(self.seeds, self.folds)]
        counts = np.concatenate([read_array(path.with_suffix(".npz"), "-".join(key)) for path in paths])
        return counts.reshape(len(paths) // len(self.parts), -1, 3).astype(np.int64)

    def is_comparable(self, other: "Runs", tested: str) -> bool:
        keys = ("sha256", "held_out", "fold", "sample", "selected", "cleaned")
        gold = [[list(map(file.get, keys)) for file in side.gold(tested)] for side in (self, other)]
        return gold[0] == gold[1] and self.is_same_version(other)

    def is_same_version(self, other: "Runs") -> bool:
        """Two rows may use different files and methods, but not two versions of one."""
        own, others = _versions(self.results[0]), _versions(other.results[0])
        return all(own[name] == others[name] for name in own.keys() & others)


def read_runs(plan: TablePlan) -> list[Runs]:
    groups: dict[str, Runs] = {}
    for row in plan.rows:
        for seed in row.seeds:
            for made_from, by_fold in _by_origin(plan, row, seed).items():
                key = value_hash([row.name, made_from, list(by_fold)])
                runs = groups.setdefault(key, Runs(plan, row, [], list(by_fold), []))
                runs.seeds.append(seed)
                runs.results += by_fold.values()
    return list(groups.values())


def _by_origin(plan: TablePlan, row: Row, seed: int) -> dict[str, dict[int | None, Result]]:
    """A seed's results by a hash of what they were made from, then by fold. All folds have one fingerprint."""
    found: dict[str, dict[int | None, Result]] = {}
    for job in (Job(seed, fold) for fold in row.folds):
        if not (result := stored_result(plan, row, job)):
            raise InputError(f"The row {row.name} has no result for {job} as table.yaml now stands. Run it first.")
        files = None if row.fold_count else [_versions(result), result["run"]["data"]]
        found.setdefault(value_hash([files, result.get("fingerprint")]), {})[job.fold] = result
    return found


def _versions(result: Result) -> dict[str, Any]:
    """The hash of each thing that went into a result, by a name that it has in other rows too."""
    config, run = result["config"], result["run"]
    data, encoder = config["data"], config["encoder"]
    other = run["data"]["other"]  # in version 0.1.0, a test set of that name took its place
    sources = [data["train"] or data["treebank"], data["release"]]
    if data.get("folds") or "sample" in run["data"]["train"][0]:  # which may leave a file out
        sources.append(value_hash(data))
    return {
        f"options {result['overrides']}": result["options_hash"],
        f"train {sources}": [file["sha256"] for file in run["data"]["train"]],
        **{
            f"file {name} {encoder['revision'] if name == encoder['name'] else None}": own
            for name, own in (other.items() if isinstance(other, dict) else ())
        },
        **result.get("versions", {"code": run["commit"]}),  # which is all that version 0.1.0 knew of its code
    }


def commits(result: Result) -> list[str]:
    """Short names. Outside a checkout, the package's version stands in."""
    run = result["run"]
    known = [commit for commit in run.get("commits", [run["commit"]]) if commit]
    return [commit[:7] + commit[40:] for commit in known] or [f"version {run['versions']['ud_research']}"]


def listed(noun: str, items: list[Any]) -> str:
    return f"{noun}{'s' * (len(items) > 1)} {', '.join(map(str, items))}"
