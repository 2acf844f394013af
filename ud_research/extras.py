"""The plain error for a feature whose libraries are not installed."""

from collections.abc import Iterator
from contextlib import contextmanager

from ud_research.errors import InputError


@contextmanager
def needing_extra(extra: str, feature: str = "This") -> Iterator[None]:
    """To be put around the import."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(
            f"{feature} needs {error.name}, which comes with the extra `{extra}`. "
            f"In the project's folder, run: pip install '.[{extra}]'"
        ) from error
