"""Working together with the other processes of a distributed run. Alone, these are plain calls."""

from collections.abc import Callable
from typing import Any

from torch import distributed

from ud_research.errors import InputError


def rank() -> int:
    return distributed.get_rank() if distributed.is_initialized() else 0


def world_size() -> int:
    return distributed.get_world_size() if distributed.is_initialized() else 1


def gather[T](value: T) -> list[T]:
    """Every rank's value, in rank order."""
    if world_size() == 1:
        return [value]
    values: list[Any] = [None] * world_size()
    distributed.all_gather_object(values, value)
    return values


def on_first[T](work: Callable[[], T]) -> T:
    """Rank 0 does the work while the others wait. All get its result, or its `InputError`."""
    outcome: Any = None
    if rank() == 0:
        try:
            outcome = work()
        except InputError as error:
            outcome = error
    outcome = gather(outcome)[0]
    if isinstance(outcome, InputError):
        raise outcome
    return outcome
