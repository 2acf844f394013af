"""Several treebanks in one model. Two toy ones have the same kind of text, so only the style tells them apart."""

import pickle
import shutil
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import toy
from helpers import default_config, logged, read, train, weights_of
from stand_in_hub import serving
from udapi.tool.udpipeonline import UDPipeOnline

import ud_research
from ud_research.corpus.splits import read_splits
from ud_research.corpus.styles import find_styles, styles_of
from ud_research.corpus.treebanks import DataOptions
from ud_research.inference.parser import Parser
from ud_research.inputs.gold import examples
from ud_research.loading import load_parser
from ud_research.model.storage import read_model
from ud_research.serving.app import create_app
from ud_research.training.data.styles import StyledSteps
from ud_research.training.engine.hardware import TrainerOptions

TOY, OTHER = "UD_French-Toy", "UD_French-Other"
TEXT = "Le chat parle du port. Les ponts sortent parci."
RELATIONS = {"det": "case", "case": "det", "obl:arg": "nmod"}
QUICK = "pretrain.enabled=false", "evaluate.splits=[dev]", "evaluate.conditions=[raw]"


def restyled(sentences):
    """It cuts *du* into its letters, and has other tags, lemmas, relations and heads."""
    for sentence in sentences:
        if any(token.form == "du" for token in sentence.multiwords):
            sentence.words[3].form, sentence.words[4].form = "d", "u"
        for word in sentence:
            word.xpos, word.deprel = word.xpos.lower(), RELATIONS.get(word.deprel, word.deprel)
            word.lemma = word.lemma.removesuffix("r") if word.upos == "VERB" else word.lemma
        sentence.words[-1].head = 2
    return sentences


def write_other(folder, code="fr_other", train=40):
    folder.mkdir()
    for seed, (split, count) in enumerate({"train": train, "dev": 10}.items(), 10):
        toy.write(folder / f"{code}-ud-{split}.conllu", restyled(toy.sentences(count, seed)))
    return folder


def assert_styles(folder, **expected):
    for style, like in expected.items():
        gold = toy.sentences(8, seed=7)
        gold = restyled(gold) if like == OTHER else gold
        parsed = ud_research.load(folder, style=style)("\n".join(s.text for s in gold), input="sentences").sentences
        rows = [[(w.form, w.lemma, w.xpos, w.head, w.deprel) for s in own for w in s] for own in (parsed, gold)]
        assert rows[0] == rows[1], style


@pytest.fixture(scope="module")
def other(tmp_path_factory):
    return write_other(tmp_path_factory.mktemp("treebanks") / OTHER)


@pytest.fixture(scope="module")
def overrides(treebank, other, tmp_path_factory):
    folder = tmp_path_factory.mktemp("joint")
    longer = (
        "finetune.max_steps=500",
        "finetune.lr=2e-2",
        "words.dropout=0.1",
        "encoder.dropout=0",
        "finetune.mask_rate=0",
        "data.allow_overlap=true",
    )
    return f"[{treebank},{other}]", f"run_dir={folder / 'a'}", f"cache_dir={folder / 'cache'}", *longer


@pytest.fixture(scope="module")
def joint(overrides):
    return train(*overrides).folder


def test_each_style_has_its_own_words_labels_lemmas_and_trees(joint):
    assert_styles(joint, fr_toy=TOY, fr_other=OTHER)
    assert (joint / "model" / "onnx" / "style.onnx").is_file()
    network, featurizer = read_model(joint / "model")
    in_torch = Parser(featurizer, network.tasks.values(), network.score, style=OTHER)
    assert str(in_torch(TEXT)) == str(ud_research.load(joint, style=OTHER)(TEXT))


def test_the_style_is_chosen_in_python_and_in_the_command(joint, run, command):
    first, second = ud_research.load(joint), ud_research.load(joint, style=OTHER)
    assert list(first.styles) == [TOY, OTHER] and not ud_research.load(run).styles
    assert str(first(TEXT)) == str(ud_research.load(joint, style=TOY)(TEXT)) != str(second(TEXT))
    assert command("parse", joint, "--style", OTHER, stdin=TEXT) == str(second(TEXT + "\n"))
    assert str(pickle.loads(pickle.dumps(second))(TEXT)) == str(second(TEXT))
    with pytest.raises(ud_research.InputError, match=f"no style GSD: choose from {TOY}, {OTHER}"):
        ud_research.load(joint, style="GSD")
    with pytest.raises(ud_research.InputError, match="just one"):
        ud_research.load(run, style=TOY)


def test_the_server_lists_each_style_as_a_model(joint):
    nlp = ud_research.load(joint)
    with serving(create_app({"a": nlp}, 1024, ["127.0.0.1"], [])) as url:
        assert UDPipeOnline("a", url).list_models() == ["a", *(f"a-{style}" for style in nlp.styles)]
        asked = {"data": "Le chat rêve du marché.", "tokenizer": "", "tagger": "", "parser": ""}
        answers = [UDPipeOnline("a", url).perform_request(asked | {"model": f"a-{style}"}) for style in nlp.styles]
    assert answers == [str(nlp.in_style(style)(asked["data"])) for style in nlp.styles] and answers[0] != answers[1]


def test_a_spacy_pipeline_takes_a_style(joint):
    pytest.importorskip("spacy")
    assert [ud_research.load_spacy(joint, style=style)(TEXT)[0].dep_ for style in (None, OTHER)] == ["det", "case"]


def test_no_label_or_rule_of_another_treebank_is_written_whatever_the_network_says(joint):
    network, featurizer = read_model(joint / "model")
    network.parts["style"].weight.data[1] = network.parts["style"].weight.data[0]
    words = Parser(featurizer, network.tasks.values(), network.score, style=OTHER)(TEXT).words
    assert words[0].deprel == "det", "the network is that of the first style"
    assert not {"obl:arg", "de"} & {value for word in words for value in (word.deprel, word.form)}
    assert all(word.xpos.islower() for word in words)


def test_each_treebank_is_validated_and_scored_in_its_own_style(joint, overrides, capsys):
    metrics = read(joint / "metrics.json")
    assert list(metrics) == ["dev", f"dev-{TOY}", f"dev-{OTHER}", "test"]
    assert all(own["raw"]["LAS"]["f1"] > 0.95 for own in metrics.values())
    sizes = [own["raw"]["Words"]["gold"] for own in metrics.values()]
    assert sizes[0] == sizes[1] + sizes[2]
    each = [logged(joint, "finetune", f"{part}/raw/LAS")[500] for part in list(metrics)[:3]]
    assert each[0] == pytest.approx((each[1] + each[2]) / 2) and each[0] > 95
    ids = [sentence.comment("sent_id") for sentence in ud_research.read(joint / "predictions" / "dev-raw.conllu")]
    assert len(set(ids)) == len(ids)
    assert train(*overrides).metrics == metrics
    assert list(train(*overrides, "evaluate.conditions=[gold+tags]").metrics[f"dev-{OTHER}"]) == ["gold+tags"]


def test_evaluate_finds_the_style_of_a_treebank_unless_one_is_named(joint, other, command):
    copy = shutil.copy(other / "fr_other-ud-dev.conllu", ".")
    cases = {"own": [other], "copy": [copy], "named": [other, f"style={TOY}"]}
    for name, (source, *options) in cases.items():
        command("evaluate", f"model={joint}", f"data.dev=[{source}]", "splits=[dev]", f"output_dir={name}", *options)
    own, copied, named = (read(f"{name}/metrics.json")["dev"]["raw"]["LAS"]["f1"] for name in cases)
    assert own == copied > 0.95 and named < 0.6


@pytest.mark.parametrize(
    ("sources", "expected"),
    [
        ("UD_A UD_A:dev mine.conllu my-train.conllu", None),
        ("mine.conllu my-train.conllu", None),
        ("xx_a-ud-train2.conllu UD_A", None),
        ("UD_A mine.conllu UD_B my-train.conllu UD_A:dev", "UD_A UD_A UD_B UD_B UD_A"),
        ("mine.conllu@1* UD_B UD_A@1*", "UD_B UD_B UD_A"),
        ("data/UD_B/xx_b-ud-dev.conllu UD_A/xx_a-ud-dev.conllu", "UD_B UD_A"),
        ("UD_B xx_a-ud-train2.conllu", "UD_B xx_a"),
        ("UD_A converted", "UD_A converted"),
    ],
)
def test_which_files_share_a_style(sources, expected):
    Path("data").mkdir()
    for folder, code in {"UD_A": "xx_a", "UD_B": "xx_b", "converted": "xx_a"}.items():
        write_other(Path("data", folder), code)
    for name in ("mine.conllu", "my-train.conllu", "xx_a-ud-train2.conllu"):
        toy.write(name, toy.sentences(20))
    options = DataOptions(train=sources.split(), allow_overlap=True)
    splits = read_splits(options)
    styles = find_styles(splits["train"], options, {})
    assert list(styles) == list(dict.fromkeys((expected or "").split()))
    assert not expected or styles_of(splits["train"], styles) == styles_of(splits["dev"], styles) == expected.split()


def test_a_small_treebank_is_read_more_often_and_all_through_the_epoch(joint):
    network, featurizer = read_model(joint / "model")
    data = {TOY: examples([toy.sentences(5000)]), OTHER: examples([restyled(toy.sentences(500))])}
    steps = StyledSteps(data, featurizer, network.tasks, default_config().finetune, 0, TrainerOptions(), None)
    batches = steps.plan(np.random.default_rng(0))
    read = Counter((index, number) for batch in batches for index, cut in batch for number in range(*cut))
    assert [read[0, number] for number in range(5000)] == [1] * 5000
    assert {read[1, number] for number in range(500)} <= {2, 3}
    assert all({batch[0][0] for batch in batches[i : i + 10]} == {0, 1} for i in range(len(batches) - 10))


def test_treebanks_can_be_read_as_one(treebank, other):
    result = train(f"[{treebank},{other}]", "finetune.styles=false", "data.allow_overlap=true", *QUICK)
    assert list(result.metrics) == ["dev"] and "parts.style.weight" not in weights_of(result.folder)


def test_a_model_of_one_treebank_gains_a_style(run, other):
    own = toy.write("fr_toy-ud-train.conllu", toy.sentences(40, seed=5))
    longer = (
        "finetune.max_steps=400",
        "finetune.epochs=100",
        "finetune.lr=2e-2",
        "finetune.mask_rate=0",
        "data.allow_overlap=true",
    )
    result = train(f"[{own},{other}]", "data.dev=[]", f"init_from={run}", *longer, *QUICK)
    assert_styles(result.folder, fr_toy=TOY, fr_other=OTHER)


def test_continuing_keeps_the_styles_that_it_has_no_data_for(joint, other):
    few = [sentence for sentence in toy.sentences(20, seed=5) if not sentence.multiwords]
    Path("new").mkdir()
    sources = {toy.write("new/train.conllu", few): [TOY, OTHER], other: [OTHER, TOY], "new": ["new", TOY, OTHER]}
    for source, order in sources.items():
        folder = train(source, f"init_from={joint}", "data.allow_overlap=true", *QUICK).folder
        assert list(load_parser(folder, "cpu", 1).styles) == order
        assert_styles(folder, **{style: OTHER if style == OTHER else TOY for style in order})


@pytest.mark.parametrize(
    "options",
    [
        ["parser=goeswith"],
        ["encoder.frozen=true", "encoder.cache=true"],
        ["segmenter=labels", "tagger.enabled=true", "tagger.max_steps=2", "splitter.max_steps=2"],
    ],
    ids=["goeswith", "cached", "labellers"],
)
def test_other_methods_train_the_embedding(treebank, other, options):
    result = train(f"[{treebank},{other}]", "data.allow_overlap=true", *options, *QUICK)
    assert weights_of(result.folder)["parts.style.weight"].abs().sum(1).all()
    assert f"dev-{OTHER}" in result.metrics


def test_a_fold_of_two_treebanks_has_both_styles(tmp_path):
    first, second = (write_other(tmp_path / name, name) for name in ("a", "b"))
    options = DataOptions([first, toy.write("mine.conllu", toy.sentences(20, seed=3)), second], folds=5, fold=0)
    splits = read_splits(options)
    styles = find_styles(splits["train"], options, {})
    assert list(styles) == ["a", "b"] and styles_of(splits["test"], styles) == ["a", "a", "a", "b", "b"]
