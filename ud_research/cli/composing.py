"""Running a function under Hydra, with typed configs and plain errors."""

import os
import re
import shlex
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import hydra
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.errors import HydraException
from omegaconf import DictConfig
from omegaconf.errors import OmegaConfBaseException

from ud_research.errors import InputError

_PLAIN_VALUE = re.compile(r"[\w./+-]*", re.ASCII)
_ITEM = re.compile(r"""'[^']*'|"[^"]*"|[^\[\],]+""")


def config_folder() -> Path:
    """Inside the package once it is installed, and beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "conf" if (package / "conf" / "train.yaml").is_file() else package.parent / "conf"


def run_hydra(task: Callable[[DictConfig], Any], name: str, argv: Sequence[str]) -> None:
    sys.argv = [sys.argv[0], *ordered(argv)]
    with config_errors():
        hydra.main(str(config_folder()), name, version_base="1.3")(task)()


def compose(name: str, overrides: Sequence[str]) -> DictConfig:
    with config_errors(), hydra.initialize_config_dir(str(config_folder()), version_base="1.3"):
        return hydra.compose(name, [quoted(override) for override in overrides])


@contextmanager
def config_errors() -> Iterator[None]:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # makes Hydra raise, where it would print and exit
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        lines = f"{error}\n{error.__cause__ or ''}".partition("Config search path")[0].splitlines()
        # Hydra's advice to put + before a misspelt option would only lead to another error.
        noise = ("To append to your config", "object_type", "reference_type")
        kept = [line for line in lines if line.strip() and not line.strip().startswith(noise)]
        raise InputError("\n".join(dict.fromkeys(kept))) from error


def ordered(argv: Sequence[str]) -> list[str]:
    """Overrides first and flags after them: Hydra wants the overrides in one run."""
    is_override = [("=" in word and not word.startswith("-")) or word.startswith("~") for word in argv]
    overrides = [quoted(word) for word, chosen in zip(argv, is_override, strict=True) if chosen]
    return overrides + [word for word, chosen in zip(argv, is_override, strict=True) if not chosen]


def quoted(override: str) -> str:
    """Hydra's grammar refuses paths such as `語料/卷一` and `~/data` unless they are quoted."""
    key, _, value = override.partition("=")
    opening, inner, closing = ("[", value[1:-1], "]") if re.fullmatch(r"\[.*\]", value) else ("", value, "")
    if re.search(r"[,\[\]{}]", inner) and os.path.exists(os.path.expanduser(inner)):  # so no sweep or list is meant
        return f"{key}={opening}{_in_quotes(inner)}{closing}"
    if _parses(override):
        return override

    def quote(item: re.Match[str]) -> str:
        return item[0] if _PLAIN_VALUE.fullmatch(item[0]) or item[0][0] in "'\"" else _in_quotes(item[0])

    if not re.search(r"[{}]", value) and _parses(fixed := f"{key}={_ITEM.sub(quote, value)}"):
        return fixed
    whole = shlex.quote(f'{key}={opening}"{inner}"{closing}')
    raise InputError(
        f"Hydra cannot read {override}. Inside [...] and {{...}}, put quotes around each value that is not plain "
        f"ASCII letters and digits. If all of it is one value, write: {whole}"
    )


def _in_quotes(text: str) -> str:
    return "'" + text.replace("'", r"\'") + "'"


def _parses(override: str) -> bool:
    try:
        OverridesParser.create().parse_overrides([override])
    except HydraException:
        return False
    return True
