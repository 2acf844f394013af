"""Bunsetsu dependencies for Graphviz."""

from ud_research.corpus.bunsetsu import bunsetsu
from ud_research.corpus.sentence import Sentence


def _quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'


def bunsetsu_dot(sentence: Sentence) -> str:
    """As is the custom for bunsetsu, an arrow runs from the dependent to its head."""
    units = bunsetsu(sentence)
    nodes = [f"  b{unit.id} [label={_quoted(unit.text)}];" for unit in units]
    arrows = [f"  b{unit.id} -> b{unit.head} [label={_quoted(unit.deprel)}];" for unit in units if unit.head]
    return "\n".join(["digraph {", *nodes, *arrows, "}\n"])
