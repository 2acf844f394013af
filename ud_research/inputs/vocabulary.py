"""Everything that a model knows from its training data, weights aside."""

from dataclasses import dataclass, field
from typing import Any

from ud_research.decoding.edits import Edit
from ud_research.decoding.expansions import Expansion
from ud_research.inputs.features import FeatureTable

ROOT = "root"  # always relation number 0


@dataclass
class Vocabulary:
    """Lists only ever grow at their end, so the weights of a model still fit when it is trained on."""

    character_map: dict[str, str] = field(default_factory=dict)
    labels: dict[str, list[str]] = field(default_factory=dict)  # upos, xpos, feats, deprel: those with data
    edits: list[Edit] = field(default_factory=list)
    lexicon: dict[str, dict[str, str]] = field(default_factory=dict)  # UPOS, then form, to lemma
    expansions: list[Expansion] = field(default_factory=list)
    cut_tokens: bool = False  # some token is cut into words, as *didn't* is
    spaced_words: bool = False  # some word holds a space
    has_spaces: bool = False  # the training text has spaces
    has_marks: bool = False  # and punctuation
    parser_labels: list[str] = field(default_factory=list)  # for a parser with labels of its own
    token_tags: dict[str, list[int]] = field(default_factory=dict)  # a stand-alone tagger's, with their expansions
    gap_features: FeatureTable = field(default_factory=FeatureTable)
    word_features: FeatureTable = field(default_factory=FeatureTable)

    def to_json(self) -> dict[str, Any]:
        saved = dict(vars(self))
        saved["folds"] = saved.pop("character_map")
        return {**saved, "gap_features": self.gap_features.hashes, "word_features": self.word_features.hashes}

    @classmethod
    def from_json(cls, saved: dict[str, Any]) -> "Vocabulary":
        saved["character_map"] = saved.pop("folds")
        vocabulary = cls(**saved)
        vocabulary.edits = [Edit(*edit) for edit in saved["edits"]]
        vocabulary.expansions = [Expansion(*expansion) for expansion in saved["expansions"]]
        vocabulary.gap_features = FeatureTable(saved["gap_features"])
        vocabulary.word_features = FeatureTable(saved["word_features"])
        return vocabulary
