"""Markup is not read, and comes back."""

import random
from pathlib import Path

import pytest
from helpers import assert_valid, random_parser
from test_parsing import PARTS, analysis, random_text

import ud_research
from ud_research.inference import source_markup

KANRIPO = """# -*- mode: mandoku-view -*-
#+TITLE: 老子
<pb:KR5c0057_tls_001-1a>¶
道可道(非常/道)名可名非常¶
<pb:KR5c0057_tls_001-1b>¶
名無&KR0001;天地之始¶
"""
CASES = [
    ("tags", "<p>山<lb/>高</p>", "山高"),
    ("tags", "<h1>Port</h1><p>Le <b>c</b>hat<lb/>parle &amp; sort<br>peu.</p>", "Port\n\nLe chat parle & sort\npeu."),
    ("tags", '<?xml v="1"?>\n<!-- a\n\nb -->\n<style>p {}</style>\nvil<lb break="no"/>lage', "village"),
    ("tags", '1 < 2\n<pb n="2"/>\nchat', "1 < 2\nchat"),
    ("kanripo", KANRIPO, "道可道(非常道)名可名非常\n名無〓天地之始\n"),
    (r"\[\d+\]|_", "Le _chat_ parle[12] du port.[3]", "Le chat parle du port."),
]


def without_markup(document):
    return [word.form for word in document.words], analysis(document)


@pytest.mark.parametrize(("markup", "text", "plain"), CASES, ids=range(len(CASES)))
def test_the_analysis_is_that_of_the_plain_text(featurizer, markup, text, plain, tmp_path):
    document = random_parser(featurizer, markup=markup)(text + "\n")
    assert without_markup(document) == without_markup(random_parser(featurizer)(plain))
    assert document.text == text + "\n"
    assert_valid(str(document), tmp_path)
    for token, words in (pair for sentence in document for pair in sentence.tokens()):
        assert "InToken" in token.misc or text[words[0].start : words[0].end] == token.form


@pytest.mark.parametrize("kind", ["text", "sentences", "tokens"])
def test_any_marked_text_comes_back_in_chunks_of_any_size(french, kind, monkeypatch):
    monkeypatch.setattr(source_markup, "LONGEST", 60)
    parse = random_parser(french, markup="tags")
    texts = [
        random_text(seed, PARTS + ["<p>", "</p>", "<lb/>", "<br>", "<i>", "&lt;", "&nbsp;"] * 3, 200)
        for seed in range(12)
    ]
    for text, document in zip(texts, parse.pipe(texts, kind), strict=True):
        assert document.text == text
        size = random.Random(text).randint(1, 50)
        assert list(parse.stream((text[i : i + size] for i in range(0, len(text), size)), kind)) == document.sentences


def test_the_command_counts_lines_of_markup_too(run, command):
    Path("a.html").write_text("<html>\n<!--\n-->\n<p>Le chat parle.</p>\n\n<p>Le port rêve.</p>\n</html>\n")
    output = command("parse", run, "a.html", "--markup", "tags", "--source")
    assert [line for line in output.splitlines() if "# source" in line] == [f"# source = a.html:{n}" for n in (4, 6)]
    document = ud_research.load(run, markup="tags")(Path("a.html").read_text())
    assert command("parse", run, "a.html", "--markup", "tags") == str(document)
    assert [sentence.text for sentence in document] == ["Le chat parle.", "Le port rêve."]


@pytest.mark.parametrize(("markup", "message"), [("xml", "give tags, kanripo or"), ("(", "not a regular expression")])
def test_unknown_markup_is_refused(french, markup, message):
    with pytest.raises(ud_research.InputError, match=message):
        random_parser(french, markup=markup)
