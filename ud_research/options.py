"""Dataclass fields that know their limits, and whether they can change a run's result."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import Field, field, fields, is_dataclass
from typing import Any, NamedTuple

from ud_research.errors import InputError

TARGET = "_target_"


class Limit(NamedTuple):
    holds: Callable[[Any], bool]
    demand: str  # ends the sentence "It must be ..."


POSITIVE = Limit(lambda value: value > 0, "above 0")
NOT_NEGATIVE = Limit(lambda value: value >= 0, "at least 0")
SHARE = Limit(lambda value: 0 <= value < 1, "at least 0 and below 1")
PROBABILITY = Limit(lambda value: 0 <= value <= 1, "from 0 to 1")
WINDOW = Limit(lambda value: value >= 16, "at least 16")


def one_of(*choices: str) -> Limit:
    return Limit(choices.__contains__, f"one of {', '.join(choices)}")


def option(default: Any, limit: Limit | None = None, affects_result: bool = True) -> Any:
    """`limit` holds for the value, unless that is None, or for each item of a list or dict."""
    metadata = {"limit": limit, "affects_result": affects_result}
    if default.__hash__:
        return field(default=default, metadata=metadata)
    return field(default_factory=lambda: deepcopy(default), metadata=metadata)


def target(path: str, **arguments: Any) -> Any:
    """An option that names a class by `_target_`. It starts as None, or Hydra would give these arguments to any."""
    return field(default=None, metadata={"default": {TARGET: path, **arguments}})


def fill_in_targets(options: Any) -> None:
    """Give each `target` option that names no class its default, with the arguments that it has."""
    for _, owner, own in _fields(options):
        if (
            "default" in own.metadata
            and isinstance(given := getattr(owner, own.name) or {}, dict)
            and TARGET not in given
        ):
            setattr(owner, own.name, deepcopy(own.metadata["default"]) | given)


def _fields(options: Any, prefix: str = "") -> Iterator[tuple[str, Any, Field[Any]]]:
    """Each field at any depth, with its dotted name and its owner."""
    if isinstance(options, dict):
        for key, value in options.items():
            yield from _fields(value, f"{prefix}{key}.")
    for own in fields(options) if is_dataclass(options) else ():
        yield prefix + own.name, options, own
        yield from _fields(getattr(options, own.name), f"{prefix}{own.name}.")


def check_limits(options: Any, prefix: str = "") -> None:
    for name, owner, own in _fields(options, prefix):
        value, limit = getattr(owner, own.name), own.metadata.get("limit")
        for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]:
            if limit and item is not None and not limit.holds(item):
                raise InputError(f"{name} must be {limit.demand}, not {item}.")


def without_effect(options: Any) -> list[str]:
    """The dotted names of the options, or groups, that cannot change a result."""
    return [name for name, _, own in _fields(options) if not own.metadata.get("affects_result", True)]


def flattened(options: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in options.items():
        result |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return result
