"""FEATS as separate features."""

import numpy as np
import torch

from ud_research.inputs.gold import IGNORE
from ud_research.tasks.tags.bundles import Bundles, values_in
from ud_research.tasks.tags.module import BundleHead

LABELS = ["_", "Case=Acc|Number=Plur", "Case=Nom|Number=Plur", "Case=Nom|Number=Sing", "NumType=Ord", "Tense=Past"]
VALUES = values_in(LABELS)[::-1]  # continued training leaves them in any order


def composed(scores, allowed=LABELS):
    row = np.array([[scores.get(value, -9) for value in VALUES]], np.float32)
    bundles = Bundles(LABELS, VALUES, allowed)
    return dict(bundles.composed(row, (row @ bundles.members.T).argmax(axis=1), 3.0)).get(0)


def test_confident_features_make_a_bundle_that_training_never_had():
    assert composed({"Case=Acc": 6, "Number=Sing": 6}) == "Case=Acc|Number=Sing"
    assert composed({"Case=Acc": 6, "Number=Sing": 6, "Number=Plur": 4}) is None  # a known one is close
    assert composed({"Case=Acc": 6, "Number=Plur": 6, "Tense=Past": 6}) is None  # no word has those three
    assert composed({"Case=Acc": 6, "Number=Sing": 6}, allowed=LABELS[2:]) is None  # this style has no Acc


def test_the_features_learnt_from_known_bundles_give_the_missing_one():
    torch.manual_seed(0)
    *labels, missing = (f"Case={case}|Person={person}" for case in ("Nom", "Acc", "Gen") for person in "123")
    values = values_in(labels)
    bundles = Bundles(labels, values, labels)
    head, words = BundleHead(bundles, len(values)), torch.from_numpy(bundles.members)
    optimizer = torch.optim.Adam(head.parameters(), 0.1)
    for _ in range(200):
        optimizer.zero_grad()
        head.loss(words, torch.arange(len(labels))).backward()
        optimizer.step()
    scores = head(torch.cat([words, torch.tensor([[float(value in missing) for value in values]])])).detach().numpy()
    best = scores[:, : len(labels)].argmax(axis=1)
    assert list(best[:-1]) == list(range(len(labels)))
    assert dict(bundles.composed(scores[:, len(labels) :], best, 1.0)) == {len(labels): missing}
    assert head.loss(words, torch.full((len(labels),), IGNORE)) == 0
