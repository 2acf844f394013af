import numpy as np
import pytest
import torch
import toy
from helpers import assert_valid, real

from ud_research.corpus.reading import read_file
from ud_research.corpus.running_text import Paragraph
from ud_research.training.data.augmentation import varied
from ud_research.training.data.substitution import Substitutes
from ud_research.training.engine.averaging import EVERY, WeightAverage


@pytest.mark.parametrize("source", [None, "UD_French-Sequoia/fr_sequoia-ud-dev.conllu"])
def test_sentences_with_swapped_phrases_are_new_and_valid(source, tmp_path):
    sentences = read_file(real(source))[:80] if source else toy.sentences(80)
    before, random = toy.conllu(sentences), np.random.default_rng(0)
    passage = Paragraph(sentences, [sentence.text + " " for sentence in sentences])
    new = varied(Substitutes(sentences, 0.5)(passage, 0, random), random)
    assert toy.conllu(sentences) == before
    assert new.texts[:-1] == [sentence.text + " " for sentence in new.sentences[:-1]]
    assert sum(a != b for a, b in zip(new.texts, passage.texts, strict=True)) > 50
    for number, sentence in enumerate(new.sentences):
        sentence.comments = [f"# sent_id = {number}", f"# text = {sentence.text}"]
    assert_valid(toy.conllu(new.sentences), tmp_path)


def test_the_average_follows_the_weights_and_leaves_them_as_they_were():
    layer = torch.nn.Linear(1, 1, bias=False)
    average = WeightAverage(layer, 0.15)
    for step in range(EVERY, 1001, EVERY):
        torch.nn.init.constant_(layer.weight, step)
        average.update(step)
    with average.applied():
        assert 850 < layer.weight.item() < 900
    assert layer.weight.item() == 1000
