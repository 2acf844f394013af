"""The user's Lightning callbacks."""

from collections.abc import Sequence
from typing import Any

from pytorch_lightning import Callback

from ud_research.errors import InputError
from ud_research.training.targets import build


def callbacks_of(stage: str, entries: Sequence[Any]) -> list[dict[str, Any]]:
    """An entry joins the `stages` that it lists, else the one that logs what it monitors, else all."""
    chosen = []
    for entry in entries:
        owner, slash, _ = str(entry.get("monitor")).partition("/")
        if stage in entry.get("stages", ["finetune" if owner == "dev" else owner if slash else stage]):
            chosen.append(entry)
    return chosen


def built_callbacks(entries: Sequence[Any]) -> list[Callback]:
    callbacks = []
    for entry in entries:
        own = {key: value for key, value in entry.items() if key != "stages"} if isinstance(entry, dict) else entry
        callbacks.append(build(own, "trainer.callbacks"))
        if not isinstance(callbacks[-1], Callback):
            raise InputError(f"trainer.callbacks: {entry['_target_']} is not a Callback of pytorch_lightning.")
    return callbacks
