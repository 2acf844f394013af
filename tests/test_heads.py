"""The contract that every parser and labeller keeps."""

from copy import deepcopy
from dataclasses import astuple, replace

import pytest
import toy
from helpers import assert_valid, configure, torch_parser, train
from oracles import Oracle
from test_parsing import ODD_PARTS, PARTS, assert_whole, random_text
from transformers import pipeline

import ud_research
from ud_research.corpus.running_text import paragraphs
from ud_research.inference.parser import Parser
from ud_research.inference.registry import shipped_tasks
from ud_research.model import storage
from ud_research.training.stages import finetune

KINDS = [kind for kind, task in shipped_tasks().items() if "head" in task().writes]
LEARN = (
    "finetune.max_steps=200",
    "finetune.epochs=200",
    "finetune.lr=2e-2",
    "words.dropout=0.1",
    "pretrain.enabled=false",
)
WIDER = "encoder.width=32", "encoder.layers=2", "encoder.lr=1e-2", "encoder.dropout=0", "finetune.mask_rate=0"
LABELLERS = [
    f"{name}.{option}" for name in ("tagger", "splitter") for option in ("epochs=120", "lr=1e-2", "mask_rate=0")
]
HEADS = {
    **{kind: [f"parser={kind}"] for kind in KINDS},
    "goeswith": ["parser=goeswith", "parser.mask_rate=0", *WIDER, "finetune.max_steps=300"],
    "diaparser": ["parser=diaparser", "parser.arc_width=32", "encoder.attention_layer=-1", "words.max_features=99"],
    "labellers": ["segmenter=labels", "tagger.enabled=true", *LABELLERS, *WIDER],
}
GOLD = toy.sentences(12)
TEXTS = [paragraph.text for paragraph in paragraphs(GOLD)]


def columns(sentences):
    return [([astuple(word)[:8] for word in s], [astuple(token)[:3] for token in s.multiwords]) for s in sentences]


@pytest.fixture(scope="module", params=HEADS)
def trained(request, tmp_path_factory):
    """The run's folder, and its network and featurizer as they were when it was saved."""
    folder, saved = tmp_path_factory.mktemp(request.param), []
    (folder / "train.conllu").write_text(toy.conllu(GOLD), encoding="utf-8")
    (folder / "dev.conllu").write_text(toy.conllu(GOLD[:8]), encoding="utf-8")

    def keep_and_write(path, *model):
        saved.extend(model)
        storage.write_model(path, *model)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(finetune, "write_model", keep_and_write)
        train(
            folder,
            f"run_dir={folder / 'run'}",
            f"cache_dir={folder / 'cache'}",
            *LEARN,
            "data.allow_overlap=true",
            *HEADS[request.param],
        )
    return folder / "run", *saved


def test_gold_survives_encoding_and_decoding(trained):
    _, network, featurizer = trained
    featurizer = replace(featurizer, settings=replace(featurizer.settings, piece_window=99))
    unseen = toy.sentences(24, seed=4)
    unseen[1].words[0].head, unseen[2].words[-1].head = 4, 2  # crossing arcs
    if (
        network.tasks["parser"].kind == "goeswith"
    ):  # its labels are whole triples, so it needs the forms that it has seen
        unseen = GOLD
    for paragraph in paragraphs(unseen):
        parser = Parser(featurizer, network.tasks.values(), Oracle(featurizer, network.tasks, paragraph))
        assert (
            columns(parser(paragraph.text))
            == columns(parser.annotate(paragraph.sentences))
            == columns(paragraph.sentences)
        )


def test_it_overfits_a_few_sentences(trained):
    parser = ud_research.load(trained[0])
    assert columns(parser("\n\n".join(TEXTS))) == columns(parser.annotate(GOLD)) == columns(GOLD)


def test_given_arcs_stay_and_the_rest_of_the_tree_is_predicted_around_them(trained, tmp_path):
    parser, given = ud_research.load(trained[0]), deepcopy(GOLD)
    for word in (word for sentence in given for word in sentence):
        word.head, word.deprel = None, "_"
    for sentence in given[::2]:  # against all that it has learnt
        sentence.words[1].head, sentence.words[1].deprel = 1, "appos"
    given[1].words[0].head = 0
    given[3].words[0].deprel = "vocative"
    found = list(parser.annotate(given, keep=["head", "deprel"]))
    assert_valid(toy.conllu(found), tmp_path)
    assert all((s.words[1].head, s.words[1].deprel) == (1, "appos") for s in found[::2])
    assert (found[1].words[0].head, found[1].words[0].deprel) == (0, "root")
    assert (found[3].words[0].head, found[3].words[0].deprel) == (GOLD[3].words[0].head, "vocative")
    assert [s.words[-1].head for s in found[::2]] == [s.words[-1].head for s in GOLD[::2]]
    assert columns(found[5::2]) == columns(GOLD[5::2])


def test_the_batch_does_not_matter(trained):
    parser, texts = ud_research.load(trained[0]), [*TEXTS, *map(random_text, range(8))]
    assert list(parser.pipe(texts)) == [parser(text) for text in texts]


def test_it_is_the_same_after_saving_and_loading(trained):
    run, network, featurizer = trained
    text = "\n\n".join([*TEXTS, *map(random_text, range(8))])
    assert ud_research.load(run)(text) == torch_parser(network, featurizer)(text)


def test_any_text_gives_valid_trees_with_confidence_and_listed_words(trained, tmp_path):
    parser = ud_research.load(trained[0], words=["chat été", "du", "可名"], confidence=True)
    for seed in range(30):
        text = random_text(seed, PARTS + ODD_PARTS, 30)
        assert_whole(parser(text, input=["text", "text", "sentences", "tokens"][seed % 4]), text)
    document = parser("Le chat été parle du 道可名非.\n\n" + "\n\n".join(map(random_text, range(10))))
    assert_valid(str(document), tmp_path)
    assert {"chat été", "du", "可名"} <= {word.form for word in document.words[:15]}
    sure = [min(word.confidence.values()) for word in parser(TEXTS[0]).words]
    unsure = [min(word.confidence.values()) for word in document.words]
    assert all(set(word.confidence) == {"upos", "head", "deprel"} for word in document.words)
    assert 0 <= min(unsure) < 0.7 < sum(sure) / len(sure) <= 1
    assert_whole(parser("chat " * 150 + "a" * 300, input="tokens"), "chat " * 150 + "a" * 300)


@pytest.mark.parametrize("trained", ["labellers"], indirect=True)
def test_the_labellers_run_in_the_transformers_pipeline(trained):
    def labels(name, text):
        return [piece["entity"] for piece in pipeline("token-classification", str(trained[0] / name))(text)]

    sentence = next(sentence for sentence in GOLD if " du " in sentence.text)
    starting = [label.removeprefix("B-") for label in labels("tagger", sentence.text) if not label.startswith("I-")]
    assert starting == ["DET", "NOUN", "VERB", "ADP+DET", "NOUN", "PUNCT"]
    countdown = labels("splitter", sentence.text)
    assert countdown == ["B", *["M"] * (len(countdown) - 4), "E3", "E2", "E"]


@pytest.mark.parametrize("trained", ["upos"], indirect=True)
def test_the_upos_parser_sees_no_forms(trained):
    parser = ud_research.load(trained[0])
    masked = [replace(s, words=[replace(word, form="x") for word in s], multiwords=[]) for s in GOLD]
    trees = ([[(w.head, w.deprel) for w in s] for s in parser.annotate(side, keep=["upos"])] for side in (GOLD, masked))
    assert next(trees) == next(trees)


@pytest.mark.parametrize("parser", KINDS)
def test_each_parser_takes_partial_trees_and_continues_training(parser, tmp_path):
    sentences = toy.sentences(20)
    for word in (word for sentence in sentences[:16] for word in sentence.words[1:]):
        word.head, word.deprel = None, "_"
    (tmp_path / "a.conllu").write_text(toy.conllu(sentences), encoding="utf-8")
    first = train("a.conllu", f"parser={parser}", "finetune.batch_pieces=16", "pretrain.enabled=false")
    sentences[-1].words[0].upos, sentences[-1].words[0].deprel = "X", "dep"
    (tmp_path / "b.conllu").write_text(toy.conllu(sentences[::-1]), encoding="utf-8")
    assert train("b.conllu", f"init_from={first.folder}").best_dev >= 0


@pytest.mark.parametrize(
    ("name", "size"), [("lzh", 8000), ("ja", 8000), ("en", 8000), ("fr", 30000), ("de", 30000), ("th", 3000)]
)
def test_the_book_s_recipe_has_the_book_s_sizes(name, size):
    config = configure([f"+experiment={name}_mini", "recipe=book"])
    encoder = config.encoder
    assert (encoder.kind, encoder.layers, encoder.width, encoder.heads, encoder.window) == ("roberta", 12, 256, 4, 128)
    assert (config.tokenizer.vocab_size, config.pretrain.epochs, config.pretrain.batch_sentences) == (size, 3, 64)


def test_groups_on_the_command_line_win_over_the_recipe():
    config = configure(["+experiment=fr_mini", "recipe=book", "encoder=bert", "segmenter=joint"])
    assert (config.encoder.kind, config.encoder.layers, config.tasks["splitter"].enabled) == ("bert", 12, False)


def test_the_book_s_recipe_runs(treebank):
    folder = train(treebank, "recipe=book").folder
    assert all((folder / name / "model.safetensors").is_file() for name in ("encoder", "tagger", "splitter"))
