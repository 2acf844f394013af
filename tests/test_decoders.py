from functools import cache
from itertools import pairwise, product

import networkx
import numpy as np
import pytest

from ud_research.decoding.edits import edit_between
from ud_research.decoding.expansions import expansion_between
from ud_research.decoding.joint import MAX_SENTENCE, best_segmentation, span_edges
from ud_research.decoding.trees import best_tree
from ud_research.pipeline.windows import plan_windows, stitch


def is_tree(heads):
    graph = networkx.DiGraph((head, word) for word, head in enumerate(heads, 1))
    return list(heads).count(0) == 1 and networkx.is_arborescence(graph)


def is_projective(heads):
    arcs = [sorted(arc) for arc in enumerate(heads, 1)]
    return not any(a < c < b < d for a, b in arcs for c, d in arcs)


@cache
def all_trees(n, projective=False):
    trees = [heads for heads in product(range(n + 1), repeat=n) if heads.count(0) == 1 and is_tree(heads)]
    return np.array([heads for heads in trees if not projective or is_projective(heads)])


def total(scores, heads):
    return scores[np.arange(len(scores)), heads].sum(axis=-1)


@pytest.mark.parametrize("n", range(1, 6))
def test_best_tree_equals_brute_force(n):
    random = np.random.default_rng(n)
    for trial in range(300):
        scores = random.normal(size=(n, n + 1)).astype(np.float32)
        scores[:, 0] += trial % 3  # tempts several roots
        scores = scores.round() if trial % 2 else scores  # ties
        heads = best_tree(scores)
        assert is_tree(heads)
        assert total(scores, heads) == pytest.approx(total(scores, all_trees(n)).max(), abs=1e-4)


def test_best_tree_equals_networkx():
    random = np.random.default_rng(0)
    for n in random.integers(6, 25, 25):
        scores = random.normal(size=(n, n + 1)).astype(np.float32)
        graph = networkx.DiGraph()
        for word, head in product(range(1, n + 1), range(n + 1)):
            if word != head:  # the penalty leaves one root
                graph.add_edge(head, word, weight=float(scores[word - 1, head]) + (100 if head else 10))
        expected = sorted((word, head) for head, word in networkx.maximum_spanning_arborescence(graph).edges)
        assert list(enumerate(best_tree(scores), 1)) == expected


@pytest.mark.parametrize("n", range(1, 6))
def test_joint_decoding_equals_brute_force(n):
    random = np.random.default_rng(n)

    def value(chosen):
        edges = [*np.flatnonzero(chosen), n]
        trees = (
            total(arcs[a:b][:, [0, *range(a + 1, b + 1)]], all_trees(b - a, True)).max() for a, b in pairwise(edges)
        )
        return sum(trees) + starts[edges[1:-1]].sum()

    for _ in range(100):
        arcs = random.normal(size=(n, n + 1)).astype(np.float32)
        starts = np.where(random.random(n) < 0.3, -np.inf, random.normal(size=n)).astype(np.float32)
        best = max(value([True, *rest]) for rest in product([False, True], repeat=n - 1))
        assert value(best_segmentation(arcs, starts)) == pytest.approx(best, abs=1e-4)


def test_spans_end_at_certain_starts_and_stay_bounded():
    starts = np.full(1000, -9, np.float32)
    starts[10] = 9
    edges = span_edges(starts, np.ones(1000, bool), 6.0)
    assert edges[1] == 10
    assert np.diff(edges).max() <= MAX_SENTENCE
    assert list(span_edges(starts, np.zeros(1000, bool), 6.0)) == [0, 10, 1000]  # a given sentence is never cut


def test_stitched_windows_give_each_item_once_with_context():
    random = np.random.default_rng(0)
    for _ in range(200):
        edges = np.cumsum([0, *random.integers(1, 150, random.integers(1, 6))])
        windows = plan_windows(edges, 200, 32, 4, before=1, after=1)
        outputs = [np.stack(np.broadcast_arrays(g.items, g.items[:, :1], g.items[:, -1:]), -1) for g in windows.groups]
        item, first, last = stitch(outputs, windows.keep).T
        assert list(item) == list(range(edges[-1]))
        assert (last - first < 32).all()
        assert ((item - first >= 3) | np.isin(first, edges)).all()
        assert ((last - item >= 3) | np.isin(last + 1, edges)).all()


@pytest.mark.parametrize(
    ("form", "lemma", "unseen", "expected"),
    [
        ("Parlent", "parler", "Þórent", "þórer"),
        ("gesagt", "sagen", "gefragt", "fragen"),
        ("Paris", "Paris", "Þórshöfn", "Þórshöfn"),
        ("went", "go", "sent", None),
    ],
)
def test_edits_carry_over_to_unseen_forms(form, lemma, unseen, expected):
    edit = edit_between(form, lemma)
    assert (edit.apply(form), edit.apply(unseen)) == (lemma, expected)


def test_expansions_keep_case_and_fit_only_their_tokens():
    rule = expansion_between("zum", ["zu", "dem"])
    assert [rule.apply(t) for t in ("zum", "Zum", "ZUM", "dazum")] == [
        ["zu", "dem"],
        ["Zu", "dem"],
        ["ZU", "DEM"],
        None,
    ]
    assert expansion_between("haciéndolo", ["haciendo", "lo"]).apply("Diciéndolo") == ["Diciendo", "lo"]
