"""The parser in spaCy, pandas, process pools and datasets."""

import multiprocessing
import pickle
import shutil
import sys
from concurrent.futures import ProcessPoolExecutor

import datasets
import helpers
import pytest
import spacy
import toy
from spacy.matcher import DependencyMatcher
from spacy.tokens import DocBin

import ud_research
from ud_research.inference.document import Document
from ud_research.spacy_pipeline import Component

TEXT = "Le chat rêve du marché.  Les ponts sortent parci.\n\nLe port doute 10 000 fois."


@pytest.fixture(scope="module")
def nlp(run):
    return ud_research.load_spacy(run)


def test_a_doc_has_the_model_s_analysis(nlp):
    doc = nlp(TEXT)
    assert [s.text for s in doc.sents] == ["Le chat rêve du marché.  ", "Les ponts sortent parci.\n\n", TEXT[-26:]]
    assert [(t.text, t.lemma_, t.pos_, t.tag_, str(t.morph), t.dep_, t.head.i) for t in doc[1:8]] == [
        ("chat", "chat", "NOUN", "N", "Number=Sing", "nsubj", 2),
        ("rêve", "rêver", "VERB", "V", "Number=Sing", "ROOT", 2),
        ("du", "de", "ADP", "A", "", "case", 4),
        ("marché", "marché", "NOUN", "N", "Number=Sing", "obl:arg", 2),
        (".", ".", "PUNCT", "P", "", "punct", 2),
        (" ", " ", "SPACE", "_SP", "", "dep", 5),
        ("Les", "le", "DET", "D", "Number=Plur", "det", 8),
    ]
    assert [(t.text, t.dep_) for t in doc[10:12]] == [("par", "case"), ("ci", "advmod")]
    (stored,) = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes()).get_docs(nlp.vocab)
    for same in (doc, stored):
        assert [(w["form"], w["deprel"]) for w in same[3]._.ud_words] == [("de", "case"), ("le", "det")]
        assert same[4]._.ud_words is None


def test_displacy_and_the_dependency_matcher_work(nlp):
    doc, matcher = nlp(TEXT), DependencyMatcher(nlp.vocab)
    subject = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "subject", "RIGHT_ATTRS": {"DEP": "nsubj"}}
    matcher.add("subject", [[{"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}, subject]])
    assert [doc[tokens[1]].lemma_ for _, tokens in matcher(doc)] == ["chat", "pont", "port"]
    assert spacy.displacy.render(doc, jupyter=False).count(">nsubj<") == 3


def test_any_text_is_kept_with_the_parser_s_sentences(featurizer):
    parser = helpers.random_parser(featurizer)
    odd = [
        "",
        " ",
        "\n\n",
        "\ufeff",
        "\ufeff a",
        "  du\tdu\u00a0du \r\n",
        "e\u0301 10\n000 \u200b_ 😀",
        "道可道，\n非常道。 ",
    ]
    texts = [*odd, *(" \n".join(s.text for s in toy.sentences(9, seed)) for seed in range(5))]
    for text, doc in zip(texts, Component(parser, "text").pipe(map(spacy.blank("xx"), texts)), strict=True):
        assert doc.text == text
        if sentences := parser(text).sentences:
            assert [s.start_char for s in doc.sents] == [0, *(s.words[0].start for s in sentences[1:])]
            assert all(sum(token.dep_ == "ROOT" for token in sentence) == 1 for sentence in doc.sents)


def test_a_model_without_trees_still_gives_sentences(run):
    class Treeless:
        def pipe(self, texts, input):
            for document in ud_research.load(run).pipe(texts):
                for word in document.words:
                    word.head, word.deprel, word.upos = None, "_", "名詞"
                yield document

    doc = Component(Treeless(), "text")(spacy.blank("xx")(" " + TEXT))
    assert len(list(doc.sents)) == 3 and not doc.has_annotation("DEP") and doc[2].lemma_ == "chat"


def test_the_component_takes_its_place_in_a_pipeline(run, nlp):
    own = spacy.blank("xx")
    own.add_pipe("ud_research", config={"model": str(run)})
    own.add_pipe("entity_ruler").add_patterns([{"label": "PLACE", "pattern": [{"LEMMA": "pont"}]}])
    pairs = list(own.pipe([(TEXT, 1), ("Le pont sort parci.", 2)], as_tuples=True))
    assert [([entity.text for entity in doc.ents], context) for doc, context in pairs] == [
        (["ponts"], 1),
        (["pont"], 2),
    ]
    with pytest.raises(ValueError, match="Add it first"):
        own(pairs[0][0])
    nlp.to_disk("saved")
    assert spacy.load("saved")(TEXT).to_json() == nlp(TEXT).to_json()


def test_a_missing_spacy_is_named(run, monkeypatch):
    monkeypatch.delitem(sys.modules, "ud_research.spacy_pipeline")
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(ud_research.InputError, match=r"needs spacy.*\[spacy\]"):
        ud_research.load_spacy(run)


def test_a_frame_has_a_row_for_each_word(run):
    document = ud_research.load(run, confidence=True)(TEXT)
    frame = document.to_pandas()
    for column in ("form", "lemma", "upos", "head", "deprel", "start"):
        assert frame[column].tolist() == [getattr(word, column) for word in document.words]
    assert frame[frame.token == "du"].form.tolist() == ["de", "le"]
    assert frame.groupby(["sentence", "sent_id"]).size().to_dict() == {(0, "1"): 7, (1, "2"): 6, (2, "3"): 6}
    assert frame.head_confidence.between(0, 1).all()
    read = Document(toy.sentences(2)).to_pandas()
    assert read.start.isna().all() and list(read) == list(Document([]).to_pandas())


def test_a_pickled_parser_works_in_other_processes_and_folders(run, monkeypatch):
    shutil.copytree(run / "model", "mine")
    parser = ud_research.load("mine", words=["chat rêve"], confidence=True)
    expected = parser(TEXT)
    assert expected.words[1].form == "chat rêve"
    monkeypatch.chdir(run)
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert list(pool.map(parser, [TEXT] * 2)) == [expected] * 2
    assert pickle.loads(pickle.dumps(parser)) is pickle.loads(pickle.dumps(parser))


def test_datasets_reuses_its_cache_for_the_same_model_alone(run):
    def mapped():
        parser = ud_research.load("mine", confidence=True)
        texts = datasets.load_from_disk("texts")
        return texts.map(lambda row: {"conllu": str(parser(row["text"]))}), pickle.dumps(parser)

    datasets.Dataset.from_dict({"text": [TEXT]}).save_to_disk("texts")
    shutil.copytree(run / "model", "mine")
    first, pickled = mapped()
    assert mapped()[0].cache_files == first.cache_files
    shutil.rmtree("mine")
    shutil.copytree(helpers.ROOT / "tests/formats/1-upos/model", "mine")
    assert mapped()[0][0]["conllu"] == str(ud_research.load("mine", confidence=True)(TEXT)) != first[0]["conllu"]
    with pytest.raises(ud_research.InputError, match="has changed"):
        pickle.loads(pickled)
