"""What a run records for its model card."""

from pathlib import Path

from ud_research.hub.names import is_hub_name, pinned
from ud_research.hub.provenance import read_provenance, run_provenance
from ud_research.options import without_effect
from ud_research.training.config import RunConfig
from ud_research.training.run_folder import RunFolder

_SHOWN = ("stages", "evaluate")  # they leave the weights alone, but say what was scored


def write_provenance(config: RunConfig, folder: RunFolder, first_model: Path | None, teacher: Path | None) -> None:
    """`first_model` is where `init_from` was found, and `teacher` where `distill.teacher` was."""
    options = config.options()
    if first_model and is_hub_name(options["init_from"]):
        options["init_from"] = pinned(options["init_from"], first_model)
    private = tuple(f"{name}." for name in ("hydra", *without_effect(config)) if name not in _SHOWN)
    overrides = [one for one in config.overrides if not f"{one.partition('=')[0].lstrip('+~')}.".startswith(private)]
    provenance = run_provenance(options, folder.record, overrides)
    for earlier in filter(None, (first_model, teacher)):
        provenance = provenance.after(read_provenance(earlier))
    provenance.write(folder.path)
