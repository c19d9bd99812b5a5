"""The LaTeX behind `make pdf`. Writing it needs no TeX."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from inspection import SITE


@pytest.fixture(scope="module")
def latex(tmp_path_factory):
    folder = tmp_path_factory.mktemp("latex")
    # `make pdf` finds the pages already read, too.
    shutil.copytree(SITE.parent / ".doctrees", folder / "_build/.doctrees")
    program = Path(sys.executable).with_name("jupyter-book")
    options = ["--builder", "latex", "--path-output", folder, "-W", "-q"]
    subprocess.run([program, "build", SITE.parents[1], *options], check=True)
    return (folder / "_build/latex/lossbounds.tex").read_text("utf-8")


def test_every_proof_has_a_title(latex):
    pages = [page.read_text("utf-8") for page in SITE.glob("book/*/*.html")]
    assert latex.count("{note}{Proof}") == sum(page.count('id="proof"') for page in pages) > 0
    assert "{note}{}" not in latex and "Proof. " not in latex


def test_hints_and_solutions_end_their_chapter(latex):
    chapters = [text for text in latex.split(r"\chapter{") if "{note}{Exercise " in text]
    assert len(chapters) == 20  # three primers, sixteen chapters and the appendix
    for text in chapters:
        body, hints, solutions = re.split(r"\\section\*\{(?:Hints|Solutions)\}", text)
        exercises = re.findall(r"\{note\}\{Exercise ([\w.]+)", body)
        for answers in (hints, solutions):
            assert re.findall(r"strong\{Exercise ([\w.]+)\. ", answers) == exercises
        assert "Solution to" not in body and "{Hint}" not in body


def test_every_link_has_its_target(latex):
    links = set(re.findall(r"\\hyperref\[(?:\\detokenize\{)?(.+?)\}?\]", latex))
    assert links and links <= set(re.findall(r"\\label\{(?:\\detokenize\{)?(.+?)\}", latex))


def test_the_first_numbered_chapter_is_the_papers_first(latex):
    unnumbered, numbered = latex.split(r"\setcounter{secnumdepth}{2}\gdef")
    assert unnumbered.index(r"\setcounter{secnumdepth}{-1}") < unnumbered.index(r"\chapter{")
    assert re.search(r"\\chapter\{(.+?)\}", numbered)[1] == "Total and instantaneous loss"
