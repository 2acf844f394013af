import numpy as np
import pytest
import torch
import toy
from helpers import assert_valid, configure, real

from ud_research.corpus.columns import values_of, with_value
from ud_research.corpus.reading import read_file
from ud_research.corpus.running_text import Paragraph
from ud_research.inputs.gold import examples
from ud_research.training.engine.averaging import WeightAverage


def augmented(sentences, *overrides, others=()):
    config, random = configure(["finetune.swaps=0.5", *overrides]), np.random.default_rng(0)
    passage = Paragraph(sentences, [sentence.text + " " for sentence in sentences])
    for augmentation in config.finetune.built_augmentations().values():
        augmentation.prepare(examples([sentences, *others]), list(config.enabled_tasks.values()))
        passage = augmentation(passage, random)
    return passage


@pytest.mark.parametrize("source", [None, "UD_French-Sequoia/fr_sequoia-ud-dev.conllu"])
def test_sentences_with_swapped_phrases_are_new_and_valid(source, tmp_path):
    sentences = read_file(real(source))[:80] if source else toy.sentences(80)
    before, new = toy.conllu(sentences), augmented(sentences)
    assert toy.conllu(sentences) == before
    assert new.texts[:-1] == [sentence.text + " " for sentence in new.sentences[:-1]]
    assert sum(a.text != b.text for a, b in zip(new.sentences, sentences, strict=True)) > 50
    for number, sentence in enumerate(new.sentences):
        sentence.comments = [f"# sent_id = {number}", f"# text = {sentence.text}"]
    assert_valid(toy.conllu(new.sentences), tmp_path)


def test_the_average_follows_the_weights_and_leaves_them_as_they_were():
    layer = torch.nn.Linear(1, 1, bias=False)
    average = WeightAverage(layer, 0.15)
    for step in range(1, 1001):
        torch.nn.init.constant_(layer.weight, step)
        average.after_step(step)
    average.swap_in(1000)
    assert 850 < layer.weight.item() < 900
    average.swap_out()
    assert layer.weight.item() == 1000


def test_a_label_in_misc_stays_with_its_word():
    sentences = toy.sentences(80)
    for word in (word for sentence in sentences for word in sentence):
        word.misc = with_value(word.misc, "misc:Gloss", word.lemma)
    new = augmented(sentences, "+tasks.gloss={kind:tags,column:misc:Gloss}", others=[toy.sentences(80, seed=1)])
    words = [word for sentence in new.sentences for word in sentence]
    assert sum(a.text != b.text for a, b in zip(new.sentences, sentences, strict=True)) > 50
    assert values_of(words, "misc:Gloss") == [word.lemma for word in words]


def test_a_labelled_span_is_not_cut_by_a_swap():
    sentences = toy.sentences(80)
    for sentence in sentences[::2]:  # the span runs out of the subject, into the verb
        for word, label in zip(sentence.words, ("B-X", "I-X", "I-X"), strict=False):
            word.misc = with_value(word.misc, "misc:NER", label)
    new = augmented(sentences, "+tasks.ner={kind:tags,column:misc:NER}")
    assert sum(a.text != b.text for a, b in zip(new.sentences, sentences, strict=True)) > 40
    assert [values_of(s, "misc:NER")[:3] for s in new.sentences] == [values_of(s, "misc:NER")[:3] for s in sentences]


def test_each_rate_is_an_option():
    sentences = toy.sentences(3)
    new = augmented(
        sentences, "finetune.swaps=0", *(f"finetune.augmentations.{n}.rate=1" for n in ("capitals", "no_final_stop"))
    )
    assert new.text.split() == " ".join(s.text for s in sentences).upper().removesuffix(".").split()
