"""Ways to run the product in tests: in this process, or as a user's command."""

import csv
import io
import json
import os
import subprocess
import sys
from copy import deepcopy
from functools import cache
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file
from udtools import Validator

import ud_research
from ud_research.cli.main import main
from ud_research.cli.train import configure as configure
from ud_research.inference.parser import Parser
from ud_research.inputs.featurizer import Featurizer, Settings
from ud_research.inputs.gold import examples
from ud_research.inputs.vocabulary import Vocabulary
from ud_research.model.encoders import Checkpoint, EncoderOptions, new_config
from ud_research.model.network import Network
from ud_research.model.piece_encoder import Encoder
from ud_research.model.word_layer import WordOptions
from ud_research.tokenization.learning import TokenizerOptions, train_tokenizer
from ud_research.tokenization.pieces import PieceTokenizer
from ud_research.training.data.vocabulary import learn
from ud_research.training.run import train as train_config

ROOT = Path(__file__).parents[1]
SAMPLE = ROOT / "ud_research" / "corpus" / "sample"
DATA = Path(os.environ.get("UD_DATA") or "no data").resolve()
TINY = [
    *["encoder.layers=1", "encoder.width=16", "encoder.heads=2", "encoder.feed_forward=16", "encoder.window=32"],
    *["words.width=16", "words.layers=1", "segmenter.width=16"],
    *["pretrain.max_steps=3", "pretrain.batch_pieces=128", "finetune.max_steps=4", "finetune.batch_pieces=128"],
    *["finetune.passage_words=16", "finetune.checks=1", "tokenizer.vocab_size=30", "trainer.threads=1"],
    "trainer.accelerator=cpu",
]


def real(relative):
    """A path under $UD_DATA. The test is skipped without it."""
    if not (DATA / relative).exists():
        pytest.skip(f"needs {relative} in UD_DATA")
    return DATA / relative


def tiny(treebank, *overrides):
    merged = {item.partition("=")[0]: item for item in [*TINY, f"data.treebank={treebank}", *map(str, overrides)]}
    return ["+experiment=mini", *merged.values()]


def train(treebank, *overrides):
    return train_config(configure(tiny(treebank, *overrides)))


def both_ways(folder):
    """Parses a text in Python, and checks that the command gives the same for a file that holds it."""
    parser = ud_research.load(folder)

    def parse(text, input="text"):
        document = parser(text + "\n", input=input)
        Path("both.txt").write_text(text + "\n", encoding="utf-8")
        main(["parse", str(folder), "both.txt", "--input", input, "-o", "both.conllu"])
        assert Path("both.conllu").read_text(encoding="utf-8") == str(document)
        return document

    return parse


def start(*arguments):
    command = [sys.executable, str(ROOT / "train.py"), *map(str, arguments)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)


def finish(process, status=0):
    try:
        output = process.communicate(timeout=400)[0]
    finally:
        process.kill()
    assert status is None or process.returncode == status, output
    return output


def read(path):
    return json.loads(Path(path).read_text(encoding="utf-8"))


def logged(run, stage, name):
    """By step, from the CSV files of all launches."""
    files = sorted(Path(run).glob(f"logs/{stage}/*/metrics.csv"))
    rows = [row for file in files for row in csv.DictReader(file.read_text().splitlines())]
    return {int(row["step"]): float(row[name]) for row in rows if row.get(name)}


def weights_of(run):
    return load_file(Path(run) / "model" / "weights.safetensors")


def same_weights(first, second):
    a, b = weights_of(first), weights_of(second)
    return a.keys() == b.keys() and all(torch.equal(a[name], b[name]) for name in a)


@cache
def default_config():
    return configure([])


def featurizer_for(sentences, tokenizer_folder, character_map=None):
    """With the default tasks, which have learnt from the same sentences, as its `tasks`."""
    empty = Featurizer(PieceTokenizer(tokenizer_folder), Vocabulary(character_map or {}), Settings(32, 48))
    tasks = deepcopy(default_config().enabled_tasks)
    featurizer = learn(empty, tasks.values(), examples([sentences]), 30_000)
    featurizer.tasks = tasks
    return featurizer


def learn_tokenizer(folder, lines, kind, **options):
    train_tokenizer(TokenizerOptions(kind=kind, **{"vocab_size": 30} | options), lambda: iter(lines), folder)
    return folder


def random_network(featurizer, seed, words=None):
    torch.manual_seed(seed)
    shape = new_config(EncoderOptions(layers=1, width=16, heads=2, feed_forward=16, window=32), featurizer.tokenizer)
    words = words or WordOptions(width=8, layers=1)
    network = Network(Encoder(Checkpoint(shape)), words, featurizer.tasks, featurizer.vocabulary, Path())
    for name, weight in network.named_parameters():
        if not name.startswith("parts.encoder"):
            torch.nn.init.normal_(weight, std=0.1 if "features" in name else 0.5)
    return network.eval()


def random_parser(featurizer, seed=0, **options):
    return torch_parser(random_network(featurizer, seed), featurizer, **options)


def torch_parser(network, featurizer, **options):
    return Parser(featurizer, network.tasks.values(), network.score, **options)


def assert_valid(conllu, folder):
    path = folder / "validated.conllu"
    path.write_text(conllu, encoding="utf-8", newline="")
    messages = io.StringIO()
    assert Validator(lang="ud", level=2, output=messages).validate_files([str(path)]).passed(), messages.getvalue()[
        :2000
    ]


def conllu(text):
    """One sentence, from rows whose columns are lined up with spaces."""
    lines = [line.strip() for line in text.strip().splitlines()]
    return "".join((line if line[0] == "#" else "\t".join(line.split())) + "\n" for line in lines) + "\n"
