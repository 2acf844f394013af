"""The parsers that we compare with, trained once on the same files and kept in a cache folder."""

import json
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import yaml
from platformdirs import user_cache_path

from ud_research.corpus.treebanks import DataOptions, split_files

CACHE = user_cache_path("ud_research") / "peers"
Parse = Callable[[str], object]


def treebank_of(run: Path) -> str:
    return str(yaml.safe_load((run / "config.yaml").read_bytes())["data"]["treebank"])


def split_file(treebank: str, split: str) -> Path:
    return split_files(DataOptions(treebank), split, required=True)[0].path


def udpipe(treebank: str, briefly: bool = False) -> tuple[Parse, float]:
    """UDPipe 1 with its default tagger and parser and 20 tokenizer epochs, and its training CPU seconds.

    Where only its speed counts, it can be trained `briefly`: the same networks, for fewer passes.
    """
    from ufal import udpipe

    def read(split: str) -> Any:
        reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText(split_file(treebank, split).read_text(encoding="utf-8"))
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.push_back(sentence)
        return sentences

    path = CACHE / f"{treebank}{'-brief' * briefly}.udpipe"
    options = ("epochs=2", "iterations=2", "iterations=1") if briefly else ("epochs=20", "", "")
    if not path.with_suffix(".json").exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        start = time.process_time()
        path.write_bytes(udpipe.Trainer.train("morphodita_parsito", read("train"), read("dev"), *options))
        path.with_suffix(".json").write_text(json.dumps(time.process_time() - start))
    model = udpipe.Model.load(str(path))

    def parse(text: str) -> object:
        return udpipe.Pipeline(model, "tokenize", udpipe.Pipeline.DEFAULT, udpipe.Pipeline.DEFAULT, "conllu").process(
            text
        )

    return parse, json.loads(path.with_suffix(".json").read_text())


def spacy(treebank: str, language: str) -> Parse:
    """spaCy's efficiency config with morphologizer, parser and lemmatizer, trained briefly: only its speed counts."""
    import spacy

    folder = CACHE / f"{treebank}.spacy"
    if not (folder / "model-last").exists():
        folder.mkdir(parents=True, exist_ok=True)
        train = split_file(treebank, "train")
        data = str(folder / train.with_suffix(".spacy").name)
        components = "morphologizer,parser,trainable_lemmatizer"
        for arguments in (
            f"init config config.cfg -F -l {language} -o efficiency -p {components}".split(),
            ["convert", str(train.resolve()), ".", "-n", "10", "--merge-subtokens"],
            [*"train config.cfg -o . --training.max_steps 200".split(), "--paths.train", data, "--paths.dev", data],
        ):
            subprocess.run([sys.executable, "-m", "spacy", *arguments], cwd=folder, check=True, stdout=sys.stderr)
    pipeline = spacy.load(folder / "model-last")
    return lambda text: list(pipeline.pipe(text.split("\n\n")))
