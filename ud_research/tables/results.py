"""A table's `results/` folder: for each row and seed, a JSON record and the counts for each sentence."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ud_research.errors import InputError
from ud_research.evaluation.predictions import read_array, write_arrays
from ud_research.files import read_json, replacing, value_hash
from ud_research.tables.plan import Row, TablePlan

Key = tuple[str, str, str]  # test set, condition, metric
Result = dict[str, Any]


def write_result(plan: TablePlan, row: Row, seed: int, result: Result, counts: Mapping[Key, np.ndarray]) -> None:
    path, result = plan.result_file(row, seed), {"overrides": row.overrides, "extras": plan.extras} | result
    with replacing(path) as partial:  # so that a full disk replaces neither file
        partial.write_text(json.dumps(result, ensure_ascii=False) + "\n", encoding="utf-8", newline="\n")
        arrays = {"-".join(key): own[:, :3].astype(np.int32) for key, own in counts.items()}
        write_arrays(path.with_suffix(".npz"), arrays)


def stored_result(plan: TablePlan, row: Row, seed: int) -> Result | None:
    """If there is one that is what table.yaml now asks for."""
    result = read_json(path) if (path := plan.result_file(row, seed)).is_file() else {}
    fits = (
        result.get("overrides") == row.overrides
        and result.get("extras", {}) == plan.extras
        and ("speed" not in plan.columns or "words_per_second" in result["run"])
        and all(set(row.conditions) <= set(result["metrics"].get(name, ())) for name in plan.tested)
        and all(row.conditions[0] in result["mistakes"][name] for name in plan.errors)
    )
    return result if fits else None


@dataclass
class Runs:
    """Those of a row's seeds that ran with the same options, data and code, and so may be averaged."""

    plan: TablePlan
    row: Row
    seeds: list[int] = field(default_factory=list)
    results: list[Result] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.row.name if self.seeds == self.row.seeds else f"{self.row.name} ({listed('seed', self.seeds)})"

    def gold(self, tested: str) -> list[dict[str, Any]]:
        """A record of each file of a test set."""
        return list((self.results[0].get("sets") or self.results[0]["run"]["data"])[tested])

    def counts(self, key: Key) -> np.ndarray:
        """`[seed, sentence, 3]`"""
        paths = [self.plan.result_file(self.row, seed).with_suffix(".npz") for seed in self.seeds]
        return np.stack([read_array(path, "-".join(key)) for path in paths]).astype(np.int64)

    def is_comparable(self, other: "Runs", tested: str) -> bool:
        """Two rows may use different files and methods, but not two versions of one."""
        keys = ("sha256", "held_out", "selected", "cleaned")
        gold = [[list(map(file.get, keys)) for file in side.gold(tested)] for side in (self, other)]
        own, others = _versions(self.results[0]), _versions(other.results[0])
        return gold[0] == gold[1] and all(own[name] == others[name] for name in own.keys() & others)


def read_runs(plan: TablePlan) -> list[Runs]:
    groups: dict[tuple[str, str], Runs] = {}
    for row in plan.rows:
        for seed in row.seeds:
            if not (result := stored_result(plan, row, seed)):
                raise InputError(
                    f"The row {row.name} has no result for seed {seed} as table.yaml now stands. Run it first."
                )
            made_from = value_hash([_versions(result), result["run"]["data"], result.get("fingerprint")])
            runs = groups.setdefault((row.name, made_from), Runs(plan, row))
            runs.seeds.append(seed)
            runs.results.append(result)
    return list(groups.values())


def _versions(result: Result) -> dict[str, Any]:
    """The hash of each thing that went into a result, by a name that it has in other rows too."""
    config, run = result["config"], result["run"]
    data, encoder = config["data"], config["encoder"]
    other = run["data"]["other"]  # in version 0.1.0, a test set of that name took its place
    sources = [data["train"] or data["treebank"], data["release"]]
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
