"""Tasks by their registered names. A saved model gives only such a name, so opening it runs no code of its choice."""

from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pkgutil import iter_modules

from ud_research.errors import InputError
from ud_research.inference.task import Task

GROUP = "ud_research.tasks"  # of the entry points, and the package of the shipped tasks


@cache
def shipped_tasks() -> dict[str, type[Task]]:
    modules = [import_module(f"{GROUP}.{found.name}.task") for found in iter_modules(import_module(GROUP).__path__)]
    classes = (value for module in modules for value in vars(module).values() if isinstance(value, type))
    return {own.kind: own for own in classes if issubclass(own, Task) and "kind" in vars(own)}


def task_class(kind: str, package: str | None = None) -> type[Task]:
    """`package` is the one that provided it when a model was saved."""
    if kind in shipped_tasks():
        return shipped_tasks()[kind]
    for entry in entry_points(group=GROUP, name=kind):
        found: type[Task] = entry.load()
        return found
    if package:
        raise InputError(f"The model needs the task {kind}. Install the package {package}, which provides it.")
    raise InputError(f"There is no kind of task called {kind}, only {', '.join(registered_kinds())}.")


def registered_kinds() -> list[str]:
    return [*shipped_tasks(), *sorted(entry_points(group=GROUP).names)]


def package_of(kind: str) -> str | None:
    """The plug-in that provides a task."""
    entries = () if kind in shipped_tasks() else entry_points(group=GROUP, name=kind)
    return next((entry.dist.name for entry in entries if entry.dist), None)
