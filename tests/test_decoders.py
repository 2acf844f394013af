from functools import cache
from itertools import pairwise, product

import networkx
import numpy as np
import pytest
from helpers import DATA

from ud_research.corpus.reading import read_file
from ud_research.corpus.sentence import Sentence, Word
from ud_research.decoding.edits import edit_between
from ud_research.decoding.expansions import expansion_between
from ud_research.decoding.joint import MAX_SENTENCE, best_segmentation, span_offsets
from ud_research.decoding.trees import best_tree
from ud_research.drawing.terminal import terminal_text
from ud_research.drawing.tree import Tree
from ud_research.inputs.windows import plan_windows, stitch
from ud_research.tasks.tagger.spans import BEGIN, INSIDE, WHOLE, best_spans
from ud_research.tasks.transition import system as transitions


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
    edges = span_offsets(starts, np.ones(1000, bool), 6.0)
    assert edges[1] == 10
    assert np.diff(edges).max() <= MAX_SENTENCE
    assert list(span_offsets(starts, np.zeros(1000, bool), 6.0)) == [0, 10, 1000]  # a given sentence is never cut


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


def assert_the_oracle_rebuilds(edges, heads):
    slots, actions = transitions.oracle(edges, heads)
    assert transitions.Configurations.allowed(slots)[np.arange(len(actions)), actions].all()
    state, done = transitions.Configurations(edges), 0
    while len(active := state.unfinished()):
        state.apply(active, state.slots(active), actions[done : done + len(active)])
        done += len(active)
    assert list(state.heads) == list(heads)
    return (actions == transitions.SWAP).sum()


@pytest.mark.parametrize("n", range(1, 6))
def test_the_transition_oracle_rebuilds_every_small_tree(n):
    trees = all_trees(n)
    edges = n * np.arange(len(trees) + 1)
    assert_the_oracle_rebuilds(edges, np.where(trees > 0, trees - 1 + edges[:-1, None], -1).ravel())


@pytest.mark.parametrize("path", sorted(DATA.glob("UD_*/*-train.conllu")), ids=lambda path: path.name)
def test_the_transition_oracle_rebuilds_every_training_tree(path):
    sentences = read_file(path)
    edges = np.cumsum([0, *map(len, sentences)])
    heads = np.array(
        [w.head - 1 + edge if w.head else -1 for s, edge in zip(sentences, edges, strict=False) for w in s]
    )
    swaps = assert_the_oracle_rebuilds(edges, heads)
    assert (swaps == 0) == all(is_projective([word.head for word in sentence]) for sentence in sentences)


def test_every_small_tree_can_be_shown_in_a_terminal():
    for heads in all_trees(5).tolist():
        words = [
            Word(i, "abcde"[i - 1], head=head, deprel="dep" if head else "root") for i, head in enumerate(heads, 1)
        ]
        assert "".join(terminal_text([Tree(Sentence(words))])).count("dep") == 4


def test_any_scores_give_a_tree_by_transitions():
    random = np.random.default_rng(0)
    edges = np.cumsum([0, *random.integers(1, 30, 50)])
    heads, _ = transitions.parse(edges, lambda slots: random.normal(size=(len(slots), 4)) + np.array([0, 0, 0, 2]))
    assert all(is_tree(np.where(heads[a:b] < 0, 0, heads[a:b] - a + 1)) for a, b in pairwise(edges))


@pytest.mark.parametrize("n", range(1, 5))
def test_viterbi_equals_brute_force(n):
    def is_well_formed(states):
        for piece, ((tag, role), (next_tag, next_role)) in enumerate(pairwise([(0, WHOLE), *states, (0, WHOLE)])):
            if next_role != INSIDE and (role == BEGIN or (piece < n and not may_start[piece])):
                return False
            if next_role == INSIDE and (role == WHOLE or tag != next_tag or must_start[piece]):
                return False
        return True

    random = np.random.default_rng(n)
    for _ in range(20):
        scores = random.normal(size=(n, 2, 3)).astype(np.float32)
        must_start = np.append(True, random.random(n - 1) < 0.2)
        may_start = must_start | (random.random(n) < 0.7)
        candidates = filter(is_well_formed, product(product(range(2), range(3)), repeat=n))
        best = max(candidates, key=lambda states: sum(scores[i][state] for i, state in enumerate(states)))
        assert tuple(zip(*best_spans(scores, may_start, must_start), strict=True)) == best
