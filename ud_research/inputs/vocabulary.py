"""What a model knows of its training data for all its tasks, weights aside."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any, NamedTuple

from ud_research.decoding.expansions import Expansion
from ud_research.inputs.conventions import Conventions
from ud_research.inputs.features import FeatureTable

ROOT = "root"
MAX_EXPANSIONS = 500


class Style(NamedTuple):
    """One of several treebanks in a model."""

    number: int  # its row in the treebank embedding
    codes: list[str]  # that start the names of its files
    vocabulary: "Vocabulary"  # from it alone, without characters and features


@dataclass
class Vocabulary:
    """Lists only ever grow at their end, so the weights of a model still fit in continued training."""

    character_map: dict[str, str] = field(default_factory=dict)
    expansions: list[Expansion] = field(default_factory=list)
    cut_tokens: bool = False  # some token is cut into words, as *didn't* is
    segmented_rules: bool = True  # rules apply to the segments of a cut token, and not only to whole tokens
    spaced_words: bool = False  # some word holds a space
    has_spaces: bool = False  # the training text has spaces
    has_marks: bool = False  # and punctuation
    word_features: FeatureTable = field(default_factory=FeatureTable)
    root: str = ROOT  # the treebank's relation for HEAD 0, which is written wherever a task says ROOT
    conventions: Conventions | None = None  # a model of format 1 has none, and so no constraints on its boundaries
    styles: dict[str, Style] = field(default_factory=dict)  # the default first; none in a model of one treebank

    @property
    def style_codes(self) -> dict[str, list[str]]:
        return {name: style.codes for name, style in self.styles.items()}

    def add_expansions(self, rules: Sequence[Expansion]) -> list[int]:
        """Their numbers."""
        self.expansions = list(dict.fromkeys([*self.expansions, *rules]))
        return list(map(self.expansions.index, rules))

    def to_json(self) -> dict[str, Any]:
        saved = vars(self) | {"word_features": self.word_features.hashes}
        saved["conventions"] = self.conventions and asdict(self.conventions)
        saved["styles"] = {name: [number, codes, own.to_json()] for name, (number, codes, own) in self.styles.items()}
        if not self.styles:
            del saved["styles"]
        return {"folds": saved.pop("character_map"), **saved}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Vocabulary":
        """Keys that belong to tasks are passed over."""
        vocabulary = cls(saved["folds"], **{own.name: saved[own.name] for own in fields(cls) if own.name in saved})
        vocabulary.expansions = [Expansion(*expansion) for expansion in saved["expansions"]]
        vocabulary.segmented_rules = saved.get("segmented_rules", False)
        vocabulary.word_features = FeatureTable(saved["word_features"])
        vocabulary.conventions = saved.get("conventions") and Conventions(**saved["conventions"])
        styles = saved.get("styles", {}).items()
        vocabulary.styles = {name: Style(number, codes, cls.from_json(own)) for name, (number, codes, own) in styles}
        return vocabulary
