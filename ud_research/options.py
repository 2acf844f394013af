"""Dataclass fields that know their limits, and whether they can change a run's result."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from dataclasses import field, fields, is_dataclass
from typing import Any, NamedTuple

from ud_research.errors import InputError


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


def check_limits(options: Any, prefix: str = "") -> None:
    for own in fields(options):
        name, value, limit = prefix + own.name, getattr(options, own.name), own.metadata.get("limit")
        if is_dataclass(value):
            check_limits(value, name + ".")
        elif limit and value is not None:
            for item in value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value]:
                if not limit.holds(item):
                    raise InputError(f"{name} must be {limit.demand}, not {item}.")


def without_effect(options: Any, prefix: str = "") -> Iterator[str]:
    """The dotted names of the options, or groups, that cannot change a result."""
    for own in fields(options):
        if not own.metadata.get("affects_result", True):
            yield prefix + own.name
        elif is_dataclass(value := getattr(options, own.name)):
            yield from without_effect(value, f"{prefix}{own.name}.")


def flattened(options: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in options.items():
        result |= flattened(value, f"{prefix}{key}.") if isinstance(value, dict) else {prefix + key: value}
    return result
