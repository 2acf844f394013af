"""Making the objects that options name by `_target_`."""

import inspect
from collections.abc import Iterator, Mapping
from typing import Any

from hydra.errors import InstantiationException
from hydra.utils import get_object, instantiate

from ud_research.errors import InputError
from ud_research.options import TARGET


def target_of(entry: Any, option: str) -> Any:
    """The class or function."""
    if not isinstance(entry, Mapping) or TARGET not in entry:
        raise InputError(f"{option} takes a map with a {TARGET}, unlike {entry}.")
    try:
        return get_object(entry[TARGET])
    except (ImportError, ValueError) as error:
        raise InputError(f"{option}: {error}") from error


def build(entry: Any, option: str, *arguments: Any, usual: Mapping[str, Any] | None = None) -> Any:
    """Call the target with `arguments`, the entry's values, and those of `usual` that it takes and the entry lacks."""
    signature = inspect.signature(target_of(entry, option))
    added = {key: value for key, value in (usual or {}).items() if key in signature.parameters and key not in entry}
    try:  # in two steps, or Hydra would turn the arguments into configs
        make = instantiate(entry, _partial_=True, _convert_="all")
        signature.bind(*make.args, *arguments, **make.keywords, **added)
    except (InstantiationException, TypeError) as error:
        raise InputError(f"{option}: cannot make {entry[TARGET]}: {error}") from error
    return make(*arguments, **added)


def targets_in(value: Any, option: str) -> Iterator[Any]:
    """Every class and function that is named, at any depth."""
    if isinstance(value, Mapping) and TARGET in value:
        yield target_of(value, option)
    for key, inner in (
        value.items() if isinstance(value, Mapping) else enumerate(value) if isinstance(value, list) else ()
    ):
        yield from targets_in(inner, f"{option}.{key}")
