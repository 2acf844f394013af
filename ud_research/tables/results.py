"""A table's `results/` folder: for each row and seed, a JSON record and the counts for each sentence."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ud_research.errors import InputError
from ud_research.evaluation.predictions import read_array, write_arrays
from ud_research.files import read_json, write_json
from ud_research.tables.plan import Row, TablePlan

Key = tuple[str, str, str]  # test set, condition, metric


def write_result(
    plan: TablePlan, row: Row, seed: int, result: dict[str, Any], counts: Mapping[Key, np.ndarray]
) -> None:
    path = plan.result_file(row, seed)
    write_arrays(path.with_suffix(".npz"), {"-".join(key): own[:, :3].astype(np.int32) for key, own in counts.items()})
    write_json(path, {"overrides": row.overrides, "extras": plan.extras} | result, indent=None)


def has_result(plan: TablePlan, row: Row, seed: int) -> bool:
    """Whether there is one that is what the plan now asks for."""
    result = read_json(path) if (path := plan.result_file(row, seed)).is_file() else {}
    return (
        result.get("overrides") == row.overrides
        and result.get("extras", {}) == plan.extras
        and ("speed" not in plan.columns or "words_per_second" in result["run"])
        and all(set(row.conditions) <= set(result["metrics"].get(name, ())) for name in plan.tested)
        and all(row.conditions[0] in result["mistakes"][name] for name in plan.errors)
    )


def read_result(plan: TablePlan, row: Row, seed: int) -> dict[str, Any]:
    if not has_result(plan, row, seed):
        raise InputError(f"The row {row.name} has no result for seed {seed} as table.yaml now stands. Run it first.")
    return dict(read_json(plan.result_file(row, seed)))


def read_counts(plan: TablePlan, row: Row, key: Key) -> np.ndarray:
    """`[seed, sentence, 3]`"""
    paths = [plan.result_file(row, seed).with_suffix(".npz") for seed in row.seeds]
    return np.stack([read_array(path, "-".join(key)) for path in paths]).astype(np.int64)
