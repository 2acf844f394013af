"""Which code made a result: hashes of source, and the commit."""

import ast
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from importlib.machinery import ModuleSpec
from importlib.util import find_spec, resolve_name
from pathlib import Path
from typing import Any

from ud_research.files import value_hash

_OWN = __name__.partition(".")[0]
_LIBRARIES = ("torch", "pytorch_lightning", "lightning_fabric", "transformers")  # known by their versions
_MAIN = ("__main__", "__mp_main__")  # a script or notebook, and that script in a process that it starts
_DOCUMENTED = (ast.Module, ast.ClassDef, ast.FunctionDef)


def code_hash(*things: Any, alone: str | None = None) -> str:
    """Of the modules of these classes, functions or module names, and of all that they import, libraries aside.

    The module `alone` counts without its imports. Comments, docstrings and layout do not count.
    """
    waiting = [thing if isinstance(thing, str) else thing.__module__ for thing in things]
    packages = {name.partition(".")[0] for name in waiting}
    hashes = {alone: _read(alone)[0]} if alone else {}
    while waiting:
        if (name := waiting.pop()) not in hashes and _is_followed(name, packages):
            hashes[name], imported = _read(name)
            waiting += imported
    typed_in = [thing for thing in things if getattr(thing, "__module__", None) in _MAIN]
    return value_hash([hashes, *map(_by_value, typed_in)])


def is_users(thing: Any) -> bool:
    return thing.__module__.partition(".")[0] not in (_OWN, *_LIBRARIES, *sys.stdlib_module_names)


def _is_followed(name: str, packages: set[str]) -> bool:
    """The packages that were asked about, and the user's loose modules."""
    package = name.partition(".")[0]
    if package in (*_MAIN, *_LIBRARIES, *sys.stdlib_module_names) or not (found := find_spec(package)):
        return False
    is_installed = package == _OWN or not {"site-packages", "dist-packages"}.isdisjoint(Path(found.origin or "").parts)
    return package in packages or not is_installed


def _read(name: str) -> tuple[str | None, list[str]]:
    """A module's hash and imports. Once it is loaded, edits to its file do not run, and so do not count."""
    spec = _spec(name)
    if not (spec and spec.origin and spec.origin.endswith(".py")):
        return None, []
    if "first_read" not in vars(spec):
        vars(spec)["first_read"] = Path(spec.origin).read_bytes()
    return _parsed(vars(spec)["first_read"], spec.parent)


def _spec(name: str) -> ModuleSpec | None:
    """None unless `name` is a module: in `from a import b`, it need not be."""
    parent = name.rpartition(".")[0]
    is_in_package = not parent or ((above := _spec(parent)) and above.submodule_search_locations)
    return find_spec(name) if is_in_package else None


@cache
def _parsed(source: bytes, package: str) -> tuple[str, list[str]]:
    tree = ast.parse(source)
    imported = []
    for node in _statements(tree):
        if isinstance(node, _DOCUMENTED) and ast.get_docstring(node, clean=False) is not None:
            del node.body[0]
        elif isinstance(node, ast.Import):
            imported += [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = resolve_name("." * node.level + (node.module or ""), package)
            imported += [module, *(f"{module}.{alias.name}" for alias in node.names)]
    return value_hash(ast.unparse(tree)), imported


def _statements(node: ast.AST) -> Iterator[ast.AST]:
    if not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        yield node
        for child in ast.iter_child_nodes(node):
            yield from () if isinstance(child, ast.expr) else _statements(child)


def _by_value(thing: Any) -> str:
    """What is defined in a notebook has no file."""
    from datasets.fingerprint import Hasher

    return Hasher.hash(thing)


def commit() -> str | None:
    """Of this package's checkout, if it runs from one."""
    root = Path(__file__).parents[2]
    if not (root / ".git").exists():
        return None
    command = ["git", "describe", "--always", "--dirty", "--abbrev=40", "--exclude=*"]
    try:
        return subprocess.run(command, cwd=root, capture_output=True, text=True).stdout.strip() or None
    except FileNotFoundError:
        return None
