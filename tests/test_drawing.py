import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
import toy
from helpers import conllu

import ud_research
from ud_research.cli.main import main
from ud_research.drawing.plotting import plotting
from ud_research.drawing.tree import LABEL_SIZE, places, text_width

FORMS = ["<script>", "a_b&c", "\\input{x}", "50%", "$x^$", "]", "~#"]
AWKWARD = conllu(
    "# sent_id = </svg>_1\n"
    + "\n".join(f"{i} {form} _ X _ _ {i - 1} {'a_<b>' if i > 1 else 'root'} _ _" for i, form in enumerate(FORMS, 1))
)


def draw(text, *arguments):
    Path("a.conllu").write_text(text, encoding="utf-8")
    main(["draw", "a.conllu", *arguments])


def test_forms_stay_text_in_svg_and_html():
    draw(AWKWARD * 2, "-o", "a.svg")
    texts = [element.text for element in ElementTree.parse("a.svg").iter() if element.tag.endswith("text")]
    assert [text for text in texts if text in FORMS] == FORMS * 2
    draw(AWKWARD, "-o", "a.html")
    page = Path("a.html").read_text()
    assert "<script" not in page and page.count("</svg>") == 1 and not re.search("src=|href=|url\\(", page)


def test_the_tikz_compiles():
    if (
        not shutil.which("pdflatex")
        or subprocess.run(["kpsewhich", "tikz-dependency.sty", "standalone.cls"]).returncode
    ):
        pytest.skip("needs pdflatex with tikz-dependency and standalone")
    draw(AWKWARD + toy.conllu(toy.sentences(2)), "-o", "a.tex")
    subprocess.run(["pdflatex", "-halt-on-error", "a.tex"], check=True, stdin=subprocess.DEVNULL)
    assert "(3 pages" in Path("a.log").read_text(errors="replace")


def test_arcs_that_share_a_stretch_have_different_heights_and_room_for_their_labels():
    for sentence in toy.sentences(20):
        centres, _, levels, _ = places(sentence)
        arcs = [(*sorted((word.id, word.head)), word) for word in sentence if word.head]
        for left, right, word in arcs:
            assert centres[right - 1] - centres[left - 1] > text_width(word.deprel, LABEL_SIZE)
            assert all(levels[word.id] != levels[w.id] for a, b, w in arcs if w is not word and a < right and left < b)


def test_only_differences_are_drawn_and_marked(capsys):
    gold = toy.conllu(toy.sentences(3))
    Path("b.conllu").write_text(gold.replace("\tDET\t", "\tPRON\t", 1).replace("2\tdet", "3\tdet", 1), encoding="utf-8")
    draw(gold, "b.conllu")
    lines = capsys.readouterr().out.splitlines()
    assert [line for line in lines if line.startswith("#")] == ["# gold 1", "# predicted"]
    assert [line.partition("≠ ")[2] for line in lines if "≠" in line] == ["head, upos"] * 2
    page = ud_research.compare(ud_research.read("a.conllu"), {"b": ud_research.read("b.conllu")}).differences("b")
    assert page._repr_html_().count("stroke-dasharray") == 2


def test_other_words_and_sentences_are_shown_together(capsys):
    Path("b.conllu").write_text(conllu("1 ab _ X _ _ 0 root _ _") + conllu("1 c _ X _ _ 0 root _ _"))
    draw(conllu("1 a _ X _ _ 3 dep _ _\n2 b _ X _ _ 3 dep _ _\n3 c _ X _ _ 0 root _ _"), "b.conllu")
    output = capsys.readouterr().out
    assert (output.count("# predicted"), output.count("≠ form")) == (2, 3)


def test_a_missing_font_is_named(capsys, monkeypatch):
    monkeypatch.setattr("matplotlib.font_manager.findSystemFonts", list)
    draw(conllu("1 น้ำ _ X _ _ 0 root _ _"), "-o", "a.svg")
    assert "No installed font has น (U+0E19)" in capsys.readouterr().err
    with pytest.raises(ud_research.InputError, match="No installed font has 學"), plotting(1, 1, ["學"]):
        pass


@pytest.mark.parametrize("kind", ["svg", "html", "tikz", "lemmas"])
def test_parse_writes_each_format(run, kind, capsys):
    Path("a.txt").write_text("Les chats parlent du port.")
    main(["parse", str(run), "a.txt", "--format", kind])
    assert ("le chat parler de le port ." if kind == "lemmas" else "parlent") in capsys.readouterr().out
