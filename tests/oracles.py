"""A scorer that answers with the training targets, to show that gold survives encoding and decoding."""

import numpy as np

from ud_research.inference.boundaries import KINDS
from ud_research.inputs.gold import Example, Gold
from ud_research.inputs.windows import plan_windows
from ud_research.inputs.words import UNKNOWN


def one_hot(labels, size):
    return 40 * np.eye(size, dtype=np.float32)[np.maximum(labels, 0)] - 20


class Oracle:
    """For one short paragraph. Its word vectors are the words' numbers."""

    def __init__(self, featurizer, tasks, paragraph):
        self.vocabulary, self.tasks = featurizer.vocabulary, tasks
        gold = Gold(featurizer, [Example(paragraph, frozenset({"feats"}))])
        words = gold.words
        self.pieces = {name: tasks[name].piece_targets(gold) for name in ("tagger", "splitter") if name in tasks}
        windows = [
            plan_windows(offsets, featurizer.call_size).groups[0] for offsets in (words.offsets, words.known_offsets)
        ]
        self.word_numbers = {group.items.shape: group.items for group in windows}  # from raw text, or with sentences
        words.opens_sentence[1:] = UNKNOWN
        self.targets = {name: task.targets(gold) for name, task in tasks.items()}
        self.kind, self.parser = tasks["parser"].kind, self.targets["parser"]
        if self.kind == "upos":
            self.tag_windows, self.parser = self.parser

    def __call__(self, part, *inputs):
        rows = inputs[0][..., 0].astype(int)
        match part:
            case "tagger" | "splitter":
                return one_hot(np.pad(self.pieces[part], 1), len(self.tasks[part].piece_labels))[None]
            case "encoder":
                return self.row_labels(*inputs)
            case "piece_arcs":
                return one_hot(rows, len(self.tasks["parser"].labels))
            case "gaps":
                kinds, rules = self.targets["words"][1]
                return np.hstack([one_hot(kinds, KINDS), one_hot(rules, 1 + len(self.vocabulary.expansions))])
            case "words":
                return self.word_numbers[rows.shape][..., None].astype(np.float32)
            case "tag_reader":
                assert np.array_equal(inputs[0], self.tag_windows.groups[0].items)
                numbers = np.zeros(inputs[0].size, np.float32)
                numbers[self.tag_windows.keep] = np.arange(len(self.tag_windows.keep))
                return numbers.reshape(*inputs[0].shape, 1)
            case "starts":
                return one_hot(self.targets["sentences"], 2)[:, 1:]
            case "arcs":
                heads = np.zeros(len(self.targets["sentences"]), int)
                for group in self.parser[0]:
                    real = group.heads >= 0
                    heads[group.rows[real]] = np.where(group.heads > 0, group.heads + group.rows[:, :1], 0)[real]
                return one_hot(np.where(heads[rows] > 0, heads[rows] - rows[:, :1], 0), rows.shape[1] + 1)
            case "slot_words":
                return inputs[0]
            case "actions":
                slots, filled, _, actions = self.parser[0]
                path = dict(zip(map(tuple, np.where(filled, slots, -1)), actions, strict=True))
                return one_hot([path[tuple(row)] for row in np.where(inputs[1], rows, -1)], 4)
            case "deprel":
                return one_hot(self.parser[1][1], len(self.tasks["parser"].labels))
        task = self.tasks[part]
        scores = one_hot((self.targets[part][0] if part == "lemma" else self.targets[part])[rows], len(task.labels))
        return np.pad(scores, ((0, 0), (0, len(task.learnt.get("values", ())))))

    def row_labels(self, ids, mask):
        """For goeswith, each position's vector is its label."""
        known = {}
        for row_ids, row_mask, used, labels in self.parser[0] if self.kind == "goeswith" else ():
            spread = np.zeros(row_ids.shape, np.float32)
            spread.flat[used] = labels
            known |= {tuple(i[m > 0]): row[m > 0] for i, m, row in zip(row_ids, row_mask, spread, strict=True)}
        vectors = np.zeros(ids.shape, np.float32)
        for vector, row, real in zip(vectors, ids, mask > 0, strict=True):
            vector[real] = known.get(tuple(row[real]), 0)
        return vectors[..., None]
