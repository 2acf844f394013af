"""A model of several treebanks, as the model of one of them."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ud_research.decoding.expansions import Expansion
from ud_research.errors import InputError
from ud_research.inference.doc import Scorer, Vectors
from ud_research.inference.task import Task
from ud_research.inputs.featurizer import Featurizer

_NEVER = Expansion("", "", False)  # it fits no token


def styled(
    featurizer: Featurizer, tasks: Iterable[Task], score: Scorer, style: str | None
) -> tuple[Featurizer, Iterable[Task], Scorer]:
    """What a pipeline is made from, in one style: by default the first. A style goes by its name or its files' code."""
    styles = featurizer.vocabulary.styles
    if not styles:
        if style is not None:
            raise InputError(f"The model has no style {style}: it has just one, and so needs none to be named.")
        return featurizer, tasks, score
    by_code = (name for name, own in styles.items() if style is None or style in own.codes)
    if not (name := style if style in styles else next(by_code, None)):
        raise InputError(f"The model has no style {style}: choose from {', '.join(styles)}.")
    in_style = partial(_score, score, np.array([styles[name].number]))
    return styled_featurizer(featurizer, name), [task.in_style(name) for task in tasks], in_style


def styled_featurizer(featurizer: Featurizer, name: str) -> Featurizer:
    """It cuts text as that treebank does. What the network numbers is shared, so others' rules keep their places."""
    shared = featurizer.vocabulary
    own = shared.styles[name].vocabulary
    rules = set(own.expansions)
    expansions = [rule if rule in rules else _NEVER for rule in shared.expansions]
    vocabulary = replace(
        own, character_map=shared.character_map, word_features=shared.word_features, expansions=expansions
    )
    return replace(featurizer, vocabulary=vocabulary)


def _score(score: Scorer, number: NDArray[np.int64], part: str, *inputs: NDArray[Any]) -> Vectors:
    output = score(part, *inputs)
    return score("style", output, number) if part == "encoder" else output
