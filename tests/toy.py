"""A made-up treebank in toy French, with multiword tokens of both kinds and a word that holds a space."""

import random
from dataclasses import replace
from pathlib import Path

from ud_research.corpus.sentence import Multiword, Sentence, Word

NOUNS = ["chat", "port", "livre", "jardin", "marché", "train", "village", "pont", "moulin", "bateau"]
VERBS = ["parl", "rêv", "sort", "profit", "dout"]


def sentence(rng, number=1):
    plural = rng.random() < 0.4
    subject, noun, verb = rng.choice(NOUNS), rng.choice(NOUNS), rng.choice(VERBS)
    feats = "Number=Plur" if plural else "Number=Sing"
    rows = [
        ("Les" if plural else "Le", "le", "DET", feats, 2, "det"),
        (subject + "s" * plural, subject, "NOUN", feats, 3, "nsubj"),
        (verb + ("ent" if plural else "e"), verb + "er", "VERB", feats, 0, "root"),
    ]
    multiwords = []
    kind = rng.randrange(4)
    if kind < 2:
        rows += [("de", "de", "ADP", "_", 6, "case"), ("le", "le", "DET", "Number=Sing", 6, "det")]
        rows.append((noun, noun, "NOUN", "Number=Sing", 3, "obl:arg"))
        multiwords.append(Multiword(4, 5, "du"))
    elif kind == 2:
        rows += [("10 000", "10 000", "NUM", "_", 5, "nummod"), ("fois", "fois", "NOUN", "Number=Plur", 3, "obl")]
    else:
        rows += [("par", "par", "ADP", "_", 5, "case"), ("ci", "ci", "ADV", "_", 3, "advmod")]
        multiwords.append(Multiword(4, 5, "parci"))
    rows.append((".", ".", "PUNCT", "_", 3, "punct"))
    words = [Word(i, form, lemma, upos, upos[0], *rest) for i, (form, lemma, upos, *rest) in enumerate(rows, 1)]
    (multiwords[0] if kind == 3 else words[-2]).misc = "SpaceAfter=No"
    result = Sentence(words, multiwords)
    result.comments = ["# newpar"] * (number % 4 == 1) + [f"# sent_id = {number}", f"# text = {result.text}"]
    return result


def sentences(count, seed=0):
    rng = random.Random(seed)
    return [sentence(rng, number) for number in range(1, count + 1)]


def conllu(sentences):
    return "".join(map(str, sentences))


def write(path, sentences, **columns):
    """Each of `columns` gets its one value in every word."""
    sentences = [replace(s, words=[replace(word, **columns) for word in s]) for s in sentences]
    Path(path).write_text(conllu(sentences), encoding="utf-8")
    return path


def write_treebank(folder, train=60, dev=12, test=8):
    folder.mkdir(parents=True)
    for seed, (split, count) in enumerate({"train": train, "dev": dev, "test": test}.items()):
        if count:
            (folder / f"fr_toy-ud-{split}.conllu").write_text(conllu(sentences(count, seed)), encoding="utf-8")
    return folder
