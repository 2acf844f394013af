"""From what Hydra has composed to dataclasses. Hydra lets `+key=value` add any key; here it must be a field."""

import json
from typing import Any, cast

from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import ConfigKeyError, OmegaConfBaseException

from ud_research.errors import InputError


def plain(config: DictConfig, resolve: bool = True) -> dict[str, Any]:
    return cast(dict[str, Any], OmegaConf.to_container(config, resolve=resolve, throw_on_missing=True))


def typed[T](schema: type[T], values: dict[str, Any], prefix: str = "") -> T:
    """`values` are resolved, so a `${` in them is text."""
    literal = json.loads(json.dumps(values).replace("${", r"\\${"))
    try:
        return cast(T, OmegaConf.to_object(OmegaConf.merge(OmegaConf.structured(schema), literal)))
    except OmegaConfBaseException as error:
        cause = str(error).partition("\n")[0]
        lead = "There is no option " if isinstance(error, ConfigKeyError) else ""
        raise InputError(f"{lead}{prefix}{error.full_key}: {cause}") from error
