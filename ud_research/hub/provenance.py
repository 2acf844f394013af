"""Where a model comes from, in a form that may be published: its treebanks' credits, its other sources, its command."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import reduce
from pathlib import Path
from typing import Any, TypedDict

import yaml

from ud_research.corpus import treebanks
from ud_research.files import file_hash, read_json, write_json
from ud_research.hub.names import is_hub_name
from ud_research.hub.privacy import last_part, shareable

PROVENANCE = "provenance.json"


class Credit(TypedDict):
    treebank: str
    contributors: str | None
    licence: str | None  # as the README names it
    licence_file: str | None  # how that file opens; the two do not always agree


@dataclass
class Provenance:
    treebanks: list[Credit] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)  # encoders, models and raw text
    overrides: list[str] = field(default_factory=list)  # of `ud-research train`

    def write(self, folder: Path) -> None:
        write_json(folder / PROVENANCE, asdict(self))

    def after(self, earlier: "Provenance") -> "Provenance":
        """A model that is trained from another still owes that one's credits."""
        credits = self.treebanks + [credit for credit in earlier.treebanks if credit not in self.treebanks]
        return Provenance(credits, list(dict.fromkeys(self.sources + earlier.sources)), self.overrides)


def run_of(model: Path) -> Path | None:
    """The run folder that a model folder is in."""
    run = model.resolve().parent
    is_run = model.resolve().name == "model" and all((run / name).is_file() for name in ("run.json", "config.yaml"))
    return run if is_run else None


def read_provenance(model: Path) -> Provenance:
    """A run keeps it beside its model, and a repository among the model's files. A run of version 0.1.0 has none."""
    run = run_of(model)
    if (path := (run or model) / PROVENANCE).is_file():
        saved = read_json(path)
        return Provenance(saved.get("treebanks", []), saved.get("sources", []), saved.get("overrides", []))
    if not run:
        return Provenance()
    return run_provenance(yaml.safe_load((run / "config.yaml").read_bytes()), read_json(run / "run.json"), None)


def run_provenance(options: dict[str, Any], record: dict[str, Any], overrides: Sequence[str] | None) -> Provenance:
    """From a run's `config.yaml` and `run.json`.

    `overrides` is None once the run is over. A hub name can then no longer be told from a path, and is cut like one.
    """
    distill = options.get("distill", {})
    pretrained = [options["encoder"]["name"], *options["pretrain"]["corpora"]]
    named = [options["init_from"]] if options["init_from"] else pretrained
    named += [distill.get("teacher"), *distill.get("corpora", ()), *distill.get("labelled", ())]
    named.append(options["data"].get("dictionary"))
    used = [source["path"] if isinstance(source, dict) else source for source in named if source]
    sources = {name: name if overrides is not None and _is_public(name) else last_part(name) for name in used}
    return Provenance(
        _credits(options["data"], record["data"]),
        list(sources.values()),
        [shared for override in overrides or () if (shared := _override(override, options, sources))],
    )


def _is_public(name: str) -> bool:
    return is_hub_name(name) and not (treebanks.data_folder() / name).exists()


def _override(override: str, options: dict[str, Any], sources: dict[str, str]) -> str | None:
    """With the value that the run resolved, whose paths can be told apart however they were quoted."""
    key, _, typed = override.partition("=")
    path = key.lstrip("+~").split(".")
    value = reduce(lambda group, name: group.get(name, ...) if isinstance(group, dict) else ..., path, options)
    if not shareable({path[-1]: None}):
        return None
    if key.startswith("~"):
        return key
    if value is ... or (isinstance(value, dict) and not typed.startswith("{")):  # it chooses a file of a group
        return f"{key}={last_part(typed)}"
    return f"{key}={_hydra_value(sources[value] if isinstance(value, str) and value in sources else shareable(value))}"


def _hydra_value(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:{_hydra_value(item)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(_hydra_value, value)) + "]"
    is_plain = isinstance(value, str) and re.fullmatch(r"[A-Za-z_][\w./@-]*", value, re.ASCII)
    return value if is_plain else json.dumps(value, ensure_ascii=False)


def _credits(data: dict[str, Any], records: dict[str, Any]) -> list[Credit]:
    """A folder counts if it still holds the very file that was read."""
    folders = list(dict.fromkeys(_folders(data)))
    credits: list[Credit] = []
    for used in (used for split in treebanks.SPLITS for used in records[split]):
        holding = (f for f in folders if (f / used["file"]).is_file() and file_hash(f / used["file"]) == used["sha256"])
        if (credit := _credit(next(holding, None), used["file"])) not in credits:
            credits.append(credit)
    return credits


def _folders(data: dict[str, Any]) -> Iterator[Path]:
    """Where the sources may be. Unlike reading them, this downloads nothing."""
    named = [data[key] for key in ("treebank", *treebanks.SPLITS) if data[key]]
    downloads = treebanks.data_folder()
    roots = Path(), downloads, downloads / f"r{data['release'].removeprefix('r')}", Path(treebanks.__file__).parent
    for source in (str(source) for value in named for source in (value if isinstance(value, list) else [value])):
        for name in (source, source.rpartition("@")[0]):
            for root in roots if name else ():
                path = (root / Path(re.sub(r":(train|dev|test)$", "", name)).expanduser()).absolute()
                if path.exists():
                    yield path if path.is_dir() else path.parent


def _credit(folder: Path | None, file: str) -> Credit:
    if folder == Path(treebanks.__file__).absolute().with_name(treebanks.SAMPLE):
        return Credit(treebank="The model-labelled sample", contributors=None, licence="MIT", licence_file=None)
    metadata = dict(re.findall(r"(?m)^(License|Contributors):[ \t]*(\S.*)", _text(folder, "README")))
    # Any other folder's README and licence may be about other things.
    if not folder or not (folder.name.startswith("UD_") or "Contributors" in metadata):
        return Credit(treebank=last_part(file), contributors=None, licence=None, licence_file=None)
    opening = " ".join(_text(folder, "LICENSE").strip().partition("\n\n")[0].split())
    return Credit(
        treebank=last_part(folder.resolve().name),
        contributors=metadata.get("Contributors"),
        licence=metadata.get("License"),
        licence_file=opening[:300] + "…" * (len(opening) > 300) or None,
    )


def _text(folder: Path | None, stem: str) -> str:
    files = sorted(path for path in folder.glob(stem + "*") if path.is_file()) if folder else []
    return files[0].read_text(encoding="utf-8-sig", errors="replace") if files else ""
