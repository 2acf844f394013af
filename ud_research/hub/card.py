"""The model card: how to load a model, its scores, its data and the command that made it."""

import io
import re
import shlex
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from ud_research.corpus.treebanks import SPLITS
from ud_research.evaluation.report import f1_cell, metric_names
from ud_research.files import display_name, open_text, read_json, write_text
from ud_research.hub.privacy import last_part
from ud_research.hub.provenance import Credit, Provenance, read_provenance, run_of
from ud_research.markup import markdown_text

CARD = "README.md"
_NOTES = "<!-- All above is written anew each time. What you add below this line is kept, and uploaded. -->\n"
_CONDITIONS = {
    "raw": "the model is given running text, and finds sentences and words itself",
    "gold": "it is given the treebank's sentences and words",
    "gold+tags": "it is also given their lemmas, tags and features",
}


@dataclass
class Facts:
    """What is known of a model. Of one without its run, that is little."""

    provenance: Provenance
    record: dict[str, Any] | None = None  # run.json
    metrics: dict[str, Any] | None = None
    notes: str | None = ""  # what the user added to the card; None if the README is all their own


def read_facts(model: Path) -> Facts:
    if not (run := run_of(model)):
        return Facts(read_provenance(model))
    record, metrics = read_json(run / "run.json"), run / "metrics.json"
    with open_text(run / CARD) if (run / CARD).is_file() else io.StringIO(_NOTES) as card:
        _, marker, notes = card.read().partition(_NOTES.strip())
    return Facts(
        read_provenance(model),
        record,
        read_json(metrics) if metrics.is_file() else None,
        notes.removeprefix("\n") if marker else None,
    )


def write_card(run: Path) -> None:
    if (run / "model").is_dir() and (facts := read_facts(run / "model")).notes is not None:
        write_text(run / CARD, model_card(display_name(run.name if run.is_absolute() else run), facts))


def model_card(name: str, facts: Facts) -> str:
    """`name` is what `load` takes."""
    files = [(split, used) for split in SPLITS for used in facts.record["data"][split]] if facts.record else []
    named = (re.match(r"([a-z]{2,3})_\w+-ud-", used["file"]) for split, used in files if split == "train")
    languages = sorted({found[1] for found in named if found})
    header = {"pipeline_tag": "token-classification", "library_name": "ud-research"} | {
        "tags": ["universal-dependencies", "dependency-parsing"],
        **({"language": languages} if languages else {}),
    }
    parts = [
        f"---\n{yaml.safe_dump(header, sort_keys=False)}---",
        f"# {markdown_text(name)}",
        "A Universal Dependencies parser for sentences, words, tags, lemmas and trees, made with ud_research.",
        _code("python", f'import ud_research\n\nnlp = ud_research.load({name!r})\nprint(nlp("Your text."))  # CoNLL-U'),
        _code("sh", f"ud-research parse {shlex.quote(name)} text.txt"),
        *_scores(facts.metrics or {}),
        *_data(files, facts),
        *_training(facts),
    ]
    return "\n\n".join([*parts, _NOTES]) + (facts.notes or "")


def _scores(metrics: dict[str, Any]) -> Iterator[str]:
    yield "## Scores"
    columns = {(split, condition): scores for split, by in metrics.items() for condition, scores in by.items()}
    if not columns:
        yield "None were recorded."
        return
    used = {condition for _, condition in columns}
    meanings = " ".join(f"With `{name}`, {meaning}." for name, meaning in _CONDITIONS.items() if name in used)
    yield f"F1 by the CoNLL 2018 metrics, from one run, on the files below. {meanings} Dev chose the weights."
    rows = [[name, *(f1_cell(own.get(name)) for own in columns.values())] for name in metric_names(columns.values())]
    yield _table(["Metric", *(" ".join(column) for column in columns)], rows)


def _data(files: list[tuple[str, dict[str, Any]]], facts: Facts) -> Iterator[str]:
    def described(used: dict[str, Any]) -> str:
        remarks = [key.replace("_", " ") for key in ("selected", "cleaned", "held_out", "sample") if key in used]
        remarks += ["fold {fold} of {folds}".format(**used["fold"])] if "fold" in used else []
        return last_part(used["file"]) + f" ({', '.join(remarks)})" * bool(remarks)

    yield "## Data"
    if files:
        rows = [[split, described(u), u["release"] or "-", f"{u['words']:,}", u["sha256"][:16]] for split, u in files]
        yield _table(["Split", "File", "Release", "Words", "SHA-256"], rows)
    if words := (facts.record or {}).get("model_labelled_words"):
        yield f"It has also learnt from {words:,} words of model-labelled text."
    yield "The model holds every word form of its training data, and is subject to that data's licence."
    yield "\n".join(map(_credit, facts.provenance.treebanks)) or "Its treebanks were not recorded."
    if sources := ", ".join(facts.provenance.sources):
        yield f"It is also built on these, which keep their own terms: {markdown_text(sources)}."


def _credit(credit: Credit) -> str:
    said = {
        "By {}.": credit["contributors"],
        "Licence: {}.": credit["licence"],
        "Its LICENSE file opens: “{}”": credit["licence_file"],
    }
    text = " ".join(form.format(markdown_text(value).rstrip(".")) for form, value in said.items() if value)
    name = markdown_text(credit["treebank"])
    return f"- **{name}**. {text or 'No credit or licence was found with this file.'}"


def _training(facts: Facts) -> Iterator[str]:
    if not facts.record:
        return
    # Each override is one unbreakable word while the lines are filled.
    words = ["ud-research train", *map(shlex.quote, facts.provenance.overrides)]
    lines = textwrap.wrap(
        " ".join(word.replace(" ", "\0") for word in words), 110, break_long_words=False, break_on_hyphens=False
    )
    yield "## Training"
    command = _code("sh", " \\\n  ".join(lines).replace("\0", " "))
    yield f"{command}\n\nPaths are cut to their last part." if words[1:] else "Its command was not recorded."
    versions, hardware = facts.record["versions"], facts.record["hardware"]
    commits = ", ".join(filter(None, facts.record.get("commits", [facts.record["commit"]])))
    commit = f" (commit {commits})" if commits else ""
    yield markdown_text(
        f"It ran with ud_research {versions['ud_research']}{commit}, torch {versions['torch']} and transformers "
        f"{versions['transformers']}, on {hardware['gpu'] or hardware['cpu'] or 'a CPU'}, "
        f"in {sum(facts.record['seconds'].values()) / 60:.1f} minutes."
    )


def _code(language: str, text: str) -> str:
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}{language}\n{text}\n{fence}"


def _table(titles: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(map(markdown_text, row))} |" for row in [titles, ["---"] * len(titles), *rows])
