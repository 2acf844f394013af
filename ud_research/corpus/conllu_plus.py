"""CoNLL-U Plus files, whose `# global.columns` line names their columns."""

import re

from conllu.parser import DEFAULT_FIELDS

from ud_research.corpus.spacing import escape, with_item

_STANDARD = [name.upper() for name in DEFAULT_FIELDS]
_DECLARATION = re.compile(r"#\s*global\.columns\s*=(.*)")


def declared_columns(comment: str) -> list[str] | None:
    """The columns that a comment declares, if it is such a comment."""
    if not (match := _DECLARATION.match(comment)):
        return None
    names = [name.upper() if name.upper() in _STANDARD else name for name in match[1].split()]
    if len(set(names)) < len(names) or not {"ID", "FORM"} <= set(names):
        raise ValueError("global.columns must name ID and FORM, and no column twice")
    return names


def are_standard(names: list[str]) -> bool:
    return names == _STANDARD


def standard_row(line: str, names: list[str]) -> str:
    """The row in CoNLL-U's ten columns. A missing column is `_`, and the values of further ones go into MISC."""
    if len(values := line.split("\t")) != len(names):
        raise ValueError(f"global.columns names {len(names)} columns, and this row has {len(values)}")
    row = dict.fromkeys(_STANDARD, "_") | dict(zip(names, values, strict=True))
    for name in names:
        if name not in _STANDARD and (value := row.pop(name)) not in ("_", "*"):
            row["MISC"] = with_item(row["MISC"], f"{name}={escape(value)}")
    return "\t".join(row.values())
