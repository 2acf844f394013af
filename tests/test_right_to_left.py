"""Hebrew and Uyghur read from right to left in every picture."""

import re
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import pytest
from helpers import conllu
from matplotlib.textpath import TextPath

HEBREW = ["Lea", "הולכת", "ב-2010", "."]
UYGHUR = ["Ali", "بولسا", "قوشنا", "."]


@pytest.fixture(params=[HEBREW, UYGHUR], ids=["Hebrew", "Uyghur"])
def forms(request):
    """Of a.conllu. In b.conllu the first word has another head."""
    for name, first in (("a", 2), ("b", 3)):
        columns = zip(request.param, (first, 0, 2, 2), ("nsubj", "root", "obl", "punct"), strict=True)
        rows = (f"{i} {form} _ X _ _ {head} {deprel} _ _" for i, (form, head, deprel) in enumerate(columns, 1))
        Path(f"{name}.conllu").write_text(conllu("\n".join(rows)), encoding="utf-8")
    return request.param


@pytest.mark.parametrize("kind", ["svg", "html"])
@pytest.mark.parametrize("files", [["a.conllu"], ["a.conllu", "b.conllu"]], ids=["tree", "differences"])
def test_the_first_word_is_on_the_right(forms, kind, files, command):
    page = command("draw", *files, "--format", kind)
    pictures = map(ElementTree.fromstring, re.findall("(?s)<svg.*?</svg>", page))
    words = [element for picture in pictures for element in picture.iter() if element.get("direction") == "rtl"]
    assert [word.text for word in words] == forms * len(files)
    for start in range(0, len(words), len(forms)):
        places = [int(word.get("x")) for word in words[start : start + len(forms)]]
        assert places == sorted(set(places), reverse=True)
    assert kind == "svg" or page.count('<div dir="rtl"') == len(files)


def test_tikz_turns_cells_arcs_and_letters_round(forms, command):
    source = command("draw", "a.conllu", "b.conllu", "--format", "tikz")
    first_row = next(line for line in source.splitlines() if line.startswith(r"\makebox"))
    assert re.sub(r"\\makebox\[.*?\]|\\&\[.*?\]|\\mbox|\\textdir T.T |[{}\\]", "", first_row).split() == forms[::-1]
    assert rf"\textdir TRT {forms[1]}" in source
    assert forms != HEBREW or r"\textdir TRT ב-\mbox{\textdir TLT 2010}" in source
    assert re.findall(r"dashed}.*?\]{(\d)}{(\d)}{nsubj}", source) == [("3", "4"), ("2", "4")]
    assert re.findall(r"deproot\[.*?\]{(\d)}", source) == ["3", "3"]


def test_the_tikz_compiles_with_its_words_in_reading_order(forms, command):
    programs = all(map(shutil.which, ("lualatex", "pdftotext")))
    if not programs or subprocess.run(["kpsewhich", "tikz-dependency.sty", "standalone.cls"]).returncode:
        pytest.skip("needs lualatex with tikz-dependency and standalone, and pdftotext")
    command("draw", "a.conllu", "-o", "a.tex")
    assert f"script={'hebr' if forms == HEBREW else 'arab'};" in Path("a.tex").read_text(encoding="utf-8")
    subprocess.run(["lualatex", "-halt-on-error", "a.tex"], check=True, stdin=subprocess.DEVNULL)
    boxes = subprocess.check_output(["pdftotext", "-bbox", "a.pdf", "-"], encoding="utf-8")
    placed = sorted((float(x), text) for x, text in re.findall(r'<word xMin="([\d.]+)".*?>(.*?)</word>', boxes))
    from_the_right = "".join(text for _, text in placed[::-1] if text in (forms[0], ".") or not text.isascii())
    assert from_the_right == "".join(forms).replace("-2010", "")  # each of their letters has a box of its own


def test_in_a_terminal_no_line_starts_with_a_right_to_left_word(forms, command):
    drawn = command("draw", "a.conllu").strip().splitlines()
    assert [(line.split()[0], line.split()[-1]) for line in drawn] == list(
        zip(("nsubj", "root", "obl", "punct"), forms, strict=True)
    )
    listed = command("draw", "b.conllu").strip().splitlines()  # its arcs cross
    assert [line.split("\t")[1::2] for line in listed] == [["X", form] for form in forms]


def test_a_plot_s_letters_run_from_the_right():
    """Lamed is the tallest letter."""
    outline = TextPath((0, 0), "לבן", size=10).vertices
    assert outline[outline[:, 1].argmax(), 0] > outline[:, 0].max() / 2
