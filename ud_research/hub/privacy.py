"""Taking this computer's paths, its user's name and secrets out of what is uploaded."""

import re
from pathlib import Path, PureWindowsPath
from typing import Any

_ABSOLUTE = re.compile(r"(/|~|\\\\).*[/\\]\S|[A-Za-z]:\\")
_PATH_KEY = re.compile(r".*(_or_path|_file)")
_SECRET_KEY = re.compile(r".*_key|(.*_)?(apikey|secret|password)|((auth|access|api|hf)_)?token", re.IGNORECASE)


def last_part(path: str) -> str:
    """Of a path or URL, without the user's name."""
    path = re.sub(r"\w+://[^/]*([^?#]*).*", r"\1", path)  # a password or token would be in the rest
    name, user = PureWindowsPath(path).name, Path.home().name  # that class splits at both kinds of slash
    return re.sub(rf"(?i)(?<![a-z]){re.escape(user)}(?![a-z])", "USER", name) if user else name


def shareable(value: Any) -> Any:
    """An option's value, with each path cut to its last part."""
    if isinstance(value, dict):
        return {key: shareable(item) for key, item in value.items() if not _SECRET_KEY.fullmatch(str(key))}
    if isinstance(value, list):
        return list(map(shareable, value))
    # `dev/raw/LAS` names a score, as a callback monitors it.
    return last_part(value) if isinstance(value, str) and not re.fullmatch(r"dev/(raw|gold)/\w+", value) else value


def without_paths(settings: Any) -> Any:
    """Transformers notes where it found a model's files. Opening a folder needs none of that."""
    if isinstance(settings, list):
        return [without_paths(item) for item in settings if not _is_path("", item)]
    if isinstance(settings, dict):
        return {key: without_paths(value) for key, value in settings.items() if not _is_path(key, value)}
    return settings


def _is_path(key: str, value: Any) -> bool:
    return isinstance(value, str) and bool(_PATH_KEY.fullmatch(key) or _ABSOLUTE.match(value))
