"""Running a function under Hydra, with typed configs and plain errors."""

import os
import re
import shlex
import sys
import threading
from argparse import ArgumentParser
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import Any
from unittest.mock import patch

from hydra import version
from hydra._internal.config_loader_impl import ConfigLoaderImpl
from hydra._internal.utils import _run_hydra, create_config_search_path, get_args_parser
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.utils import setup_globals
from hydra.errors import HydraException
from hydra.types import RunMode
from omegaconf import DictConfig, open_dict
from omegaconf.errors import OmegaConfBaseException

from ud_research.errors import InputError

_VERSION_BASE = "1.3"
_COMPOSING = threading.Lock()
_PLAIN_VALUE = re.compile(r"[\w./+-]*", re.ASCII)
_ITEM = re.compile(r"""'[^']*'|"[^"]*"|[^\[\],]+""")


def config_folder() -> Path:
    """Inside the package once it is installed, and beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    return package / "conf" if (package / "conf" / "train.yaml").is_file() else package.parent / "conf"


def run_hydra(task: Callable[[DictConfig], Any], name: str, argv: Sequence[str]) -> None:
    sys.argv = [sys.argv[0], *ordered(argv)]
    os.environ["HYDRA_FULL_ERROR"] = "1"  # makes Hydra raise, where it would print and exit
    # Python 3.14 checks an option's help as it is added, which one of Hydra 1.3's fails, and with it `hydra.main`.
    with patch.object(ArgumentParser, "_check_help", create=True):
        parser = get_args_parser()
    with config_errors():
        arguments = parser.parse_args()
        _check_own_configs(arguments.overrides, arguments.config_dir)
        version.setbase(_VERSION_BASE)
        _run_hydra(arguments, parser, task, str(config_folder()), name)


def compose(name: str, overrides: Sequence[str]) -> DictConfig:
    """With a loader of its own: `hydra.compose` uses the process's one Hydra, which may be running the caller."""
    overrides = [quoted(override) for override in overrides]
    with config_errors(), _COMPOSING:
        _check_own_configs(overrides)
        setup_globals()
        callers_base: Any = version.getbase()
        version.setbase(_VERSION_BASE)
        try:
            loader = ConfigLoaderImpl(create_config_search_path(str(config_folder())))
            config = loader.load_configuration(name, overrides, RunMode.RUN, from_shell=False)
        finally:
            version.VersionBase.instance().version_base = callers_base  # which may be none yet
    with open_dict(config):
        del config["hydra"]
    return config


def _check_own_configs(overrides: Sequence[str], config_dir: str | None = None) -> None:
    """Of two configs with one name, Hydra takes the shipped one without a word.

    Taking the user's would be no better: their `mini` would change every shipped experiment that builds on ours.
    """
    places = [config_dir] if config_dir else []
    for override in OverridesParser.create().parse_overrides(list(overrides)):
        if override.key_or_group == "hydra.searchpath" and isinstance(listed := override.value(), list):
            places += map(str, listed)
    for place in places:
        try:
            scheme, _, path = place.rpartition("://")
            folder = resources.files(path.replace("/", ".")) if scheme == "pkg" else Path(path)
        except ImportError:  # Hydra reports it
            continue
        for shipped in sorted(config_folder().rglob("*.yaml")):
            own = folder / shipped.relative_to(config_folder()).as_posix()
            if own.is_file() and own.read_bytes() != shipped.read_bytes():
                raise InputError(f"{own} has the name of a shipped config, which Hydra would take instead. Rename it.")


@contextmanager
def config_errors() -> Iterator[None]:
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
