import copy
import io
import random

import numpy as np
import pytest
import toy
from helpers import real
from udtools import udeval

from ud_research.corpus.reading import read_file
from ud_research.corpus.sentence import Multiword, Origin, Sentence, Word
from ud_research.errors import InputError
from ud_research.evaluation import streaming
from ud_research.evaluation.metrics import METRICS, evaluate
from ud_research.evaluation.report import verbose_report
from ud_research.evaluation.significance import compare


def assert_as_official(gold, system):
    official = udeval.evaluate(*(udeval.load_conllu(io.StringIO(toy.conllu(side)), "f", {}) for side in (gold, system)))
    for metric, score in evaluate(gold, system).items():
        ours, theirs = score.summary(), official[metric]
        assert (ours["correct"], ours["gold"], ours["system"]) == (
            theirs.correct,
            theirs.gold_total,
            theirs.system_total,
        )
        assert ours["aligned"] == (None if metric == "Words" else theirs.aligned_total), metric
        assert score.counts.shape == (len(gold), 4)


def corrupted(sentences, seed, rate):
    """Tokens and sentences split and merged, multiword tokens changed, and labels and heads swapped."""
    rng = random.Random(seed)
    pool = [word for sentence in sentences for word in sentence]
    tokens, head_of = [], {}  # each token: starts a sentence, form, words
    for sentence in copy.deepcopy(sentences):
        head_of |= {id(word): sentence.words[word.head - 1] for word in sentence if word.head}
        for index, (token, words) in enumerate(sentence.tokens()):
            opens, form, draw = (index == 0) != (rng.random() < rate / 3), token.form, rng.random() / rate
            cut = rng.randrange(len(form))
            can_cut = form[:cut].strip() and form[cut:].strip()
            if draw < 1 and can_cut:
                tokens += [[opens, form[:cut], words[:1]], [False, form[cut:], [copy.copy(rng.choice(pool))]]]
            elif draw < 2 and tokens:
                tokens[-1][1] += form
                tokens[-1][2] += words * (rng.random() < 0.5)
            elif draw < 3:
                tokens.append(
                    [opens, form, rng.choice([words[:1], words[::-1], [copy.copy(rng.choice(pool)), *words]])]
                )
            else:
                tokens.append([opens, form, words])
    result = []
    for opens, form, words in tokens:
        if opens or not result:
            result.append(Sentence([]))
        sentence = result[-1]
        if len(words) > 1:
            sentence.multiwords.append(Multiword(len(sentence) + 1, len(sentence) + len(words), form))
        else:
            words[0].form = form
        sentence.words += words
    for sentence in result:
        number = {id(word): i for i, word in enumerate(sentence, 1)}
        root = next(word for word in sentence if id(head_of.get(id(word))) not in number)
        for word in sentence:
            word.id, word.deps = number[id(word)], "_"
            head = number.get(id(head_of.get(id(word)))) if rng.random() > rate else None
            word.head = 0 if word is root else head or number[id(root)]
            for column in ("lemma", "upos", "xpos", "feats", "deprel"):
                if rng.random() < rate:
                    setattr(word, column, getattr(rng.choice(pool), column))
    return result


@pytest.mark.parametrize("seed", range(12))
def test_counts_equal_the_official_ones_on_toy_data(seed):
    gold = toy.sentences(60, seed)
    system = corrupted(gold, seed, rate=0.03 + 0.02 * seed)
    assert_as_official(gold, system)
    assert_as_official(system, corrupted(gold, seed + 100, rate=0.1))


@pytest.mark.parametrize("seed", range(6))
def test_streams_get_the_counts_of_whole_files(seed, monkeypatch):
    monkeypatch.setattr(streaming, "_STRETCH", 10)
    gold = toy.sentences(80, seed)
    systems = [corrupted(gold, seed + k, rate=0.03 + 0.04 * seed) for k in (0, 50)]
    assert len(list(streaming.stretches([gold, *systems]))) > 10
    for system, found in zip(systems, streaming.evaluate_streams(gold, systems, {}, None), strict=True):
        (alone,) = streaming.evaluate_streams(iter(gold), [iter(system)], {}, None)
        for metric, score in evaluate(gold, system).items():
            assert np.array_equal(found[metric].counts, score.counts) and alone[metric].summary() == score.summary()


@pytest.mark.parametrize("fault", ["longer", "changed", "cut short"])
def test_a_stream_whose_text_differs_is_refused_soon_and_at_its_place(fault, monkeypatch):
    monkeypatch.setattr(streaming, "_STRETCH", 100)
    gold = [Sentence([Word(1, "abcdefg", head=0)]) for _ in range(1000)]
    odd = [Sentence([Word(1, "abX" + "Xdefg"[fault == "changed" :], head=0)])]
    system = gold[:100] if fault == "cut short" else gold[:100] + odd + gold[101:]
    with pytest.raises(InputError, match=f"from character {701 if fault == 'cut short' else 703} on"):
        streaming.evaluate_streams(rest := iter(gold), [gold, system], {}, None)
    assert len(list(rest)) > 800


@pytest.mark.parametrize("name", ["UD_English-EWT/en_ewt", "UD_French-Sequoia/fr_sequoia", "UD_Japanese-GSD/ja_gsd"])
def test_counts_equal_the_official_ones_on_corrupted_treebanks(name):
    sentences = read_file(real(f"{name}-ud-dev.conllu"))
    for seed, rate in enumerate([0.02, 0.08, 0.2]):
        gold = sentences[130 * seed : 130 * (seed + 1)]
        assert_as_official(gold, corrupted(gold, seed, rate))


def test_the_official_example():
    folder = real("formats/ud-tools/eval")
    gold, system = read_file(folder / "cs_pud-gold.conllu"), read_file(next(folder.glob("*udpipe*")))
    assert_as_official(gold, system)
    assert (folder / "eval.txt").read_text().startswith(verbose_report(evaluate(gold, system)))


def test_counts_fall_in_their_own_sentence():
    gold, system = toy.sentences(3), toy.sentences(3)
    system[1].words[0].head = 3
    counts = evaluate(gold, system)["LAS"].counts
    assert list(counts[:, 1] - counts[:, 0]) == [0, 1, 0]


def test_a_deep_tree_and_missing_heads():
    chain = [Sentence([Word(i, "a", head=i - 1, deprel="dep") for i in range(1, 3000)])]
    assert all(evaluate(chain, chain)[metric].f1 == 1 for metric in METRICS)
    headless = [Sentence([Word(1, "a")])]
    assert evaluate(headless, headless)["UAS"].f1 == 0


def test_words_without_a_gold_head_cost_a_right_system_nothing():
    gold = toy.sentences(5)
    gold[0].words[0].head, gold[0].words[0].deprel = None, "_"
    assert all(score.f1 == 1 for score in evaluate(gold, toy.sentences(5)).values())


def test_differing_texts_are_shown():
    gold, system = toy.sentences(3), toy.sentences(3)
    system[1].words[1].form, gold[1].origin = "zèbre", Origin("gold.conllu", 12)
    with pytest.raises(InputError, match=r"(?s)gold: .*gold.conllu:12.*system: .*>>>zèbre"):
        evaluate(gold, system)


def exchangeable(random, accuracies=(0, 0), sentences=400):
    lengths, ease = random.integers(3, 40, sentences), random.beta(8, 3, sentences) * 0.9
    return [np.stack([random.binomial(lengths, ease + gain), lengths, lengths], -1)[None, None] for gain in accuracies]


def test_the_bootstrap_has_its_nominal_false_positive_rate():
    random = np.random.default_rng(0)
    alarms = sum(compare(*exchangeable(random), seed=trial)[0].p_value < 0.05 for trial in range(1000))
    print(f"false positives: {alarms} of 1000")
    assert 30 <= alarms <= 70


def test_the_bootstrap_finds_a_real_gain_and_none_between_equals():
    first, second = exchangeable(np.random.default_rng(0), (0, 0.05))
    better = compare(first, second)[0]
    assert better.p_value < 0.01
    assert 0 < better.difference_interval[0] < better.difference < better.difference_interval[1]
    assert compare(first, first)[0].p_value == 1
    assert compare(np.array([[[[1, 2, 2]]]]), np.array([[[[2, 2, 2]]]]))[0].p_value == 1  # one sentence proves nothing
