"""The decoding side of each parser in `model/parsers`, in a module of the same name.

A module has `parse(state, edges, starts) -> Trees`. One that finds words itself also has
`find_words(state, edges, forced) -> Words`.
"""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from ud_research.errors import InputError


def decoder(kind: str) -> ModuleType:
    if kind not in (kinds := [module.name for module in iter_modules(__path__)]):
        raise InputError(f"Unknown parser {kind}: this version of ud_research has {', '.join(kinds)}.")
    return import_module(f"{__name__}.{kind}")
