"""Learning rules, features and each task's labels from the training data."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ud_research.corpus.columns import values_of
from ud_research.corpus.dictionary import Entry
from ud_research.corpus.sentence import TAG_COLUMNS
from ud_research.decoding.expansions import Expansion
from ud_research.inference.constraints.learning import Annotated, learn_conventions
from ud_research.inference.punctuation import MARK
from ud_research.inference.task import Task, in_prediction_order
from ud_research.inputs.features import WORD_FEATURES, count_hashes
from ud_research.inputs.featurizer import Featurizer, all_word_hashes
from ud_research.inputs.gold import Example, GoldBatches
from ud_research.inputs.vocabulary import MAX_EXPANSIONS

NEGLIGIBLE = 0.001  # for each word: too few to learn from
_MAX_TAG_FEATURES = 5_000


def learn(
    featurizer: Featurizer,
    tasks: Iterable[Task],
    data: Sequence[Example],
    max_features: int,
    dictionary: Sequence[Entry] = (),
) -> Featurizer:
    """A featurizer whose vocabulary is extended by what `data` holds. The tasks learn from it too."""
    vocabulary = replace(featurizer.vocabulary)
    expansions: Counter[Expansion] = Counter()
    counts = tag_counts = count_hashes(np.zeros(0, np.int64))
    spaces = marks = total = 0
    roots: Counter[str] = Counter()
    for gold in GoldBatches(featurizer, data):
        normalized, words = gold.text.normalized, gold.words
        roots.update(word.deprel for word in gold.annotated if word.head == 0 and word.deprel != "_")
        expansions.update(words.rules.values())
        vocabulary.cut_tokens |= words.cuts > 0
        vocabulary.spaced_words |= any(" " in form for form in words.forms)
        spaces, marks = spaces + normalized.text.count(" "), marks + len(MARK.findall(normalized.text))
        total += len(words.forms)
        words.given = {column: values_of(gold.annotated, column) for column in TAG_COLUMNS}
        hashes = all_word_hashes(words)
        counts, tag_counts = counts + count_hashes(hashes), tag_counts + count_hashes(hashes[:, WORD_FEATURES + 1 :])
    vocabulary.add_expansions([rule for rule, _ in expansions.most_common(MAX_EXPANSIONS)])
    vocabulary.has_spaces |= spaces > NEGLIGIBLE * total
    vocabulary.has_marks |= marks > NEGLIGIBLE * total
    vocabulary.conventions = learn_conventions(
        lambda: (Annotated(gold.normalized, gold.words, gold.annotated) for gold in GoldBatches(featurizer, data)),
        vocabulary.conventions,
    )
    vocabulary.root = max(roots, key=roots.__getitem__, default=vocabulary.root)
    # Given tags reach the network as features, so those past the limit are kept too. Lemmas count as forms.
    features = vocabulary.word_features.extended(counts, 2, max_features)
    vocabulary.word_features = features.extended(tag_counts, 2, _MAX_TAG_FEATURES)
    featurizer = replace(featurizer, vocabulary=vocabulary)
    for task in in_prediction_order(tasks):
        task.learn(GoldBatches(featurizer, data, dictionary=dictionary))
    return featurizer
