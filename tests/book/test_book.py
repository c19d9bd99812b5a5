"""What every chapter and reference page must have."""

import base64
import doctest
import inspect
import io
import json
import re
from pathlib import Path

import numpy as np
import prose_numbers
import pytest
from PIL import Image
from text_checks import quoting_pages

import lossbounds as lb

BOOK = Path(__file__).parents[2] / "book"
NOTEBOOKS = {p.stem: json.loads(p.read_text("utf-8"))["cells"] for p in BOOK.glob("*/*.ipynb")}
TEXT = "\n".join("".join(cell["source"]) for cells in NOTEBOOKS.values() for cell in cells)
CLAIMS = (BOOK / "reference" / "claims.md").read_text("utf-8")


def functions_of(module):
    return [f for f in vars(module).values() if getattr(f, "__module__", "") == module.__name__]


def test_every_claim_links_to_a_section():
    rows = [row for row in CLAIMS.splitlines() if re.match(r"\| (?!Claim |:--)", row)]
    labels = set(re.findall(r"^\((.+)\)=$", TEXT, flags=re.MULTILINE))
    assert rows
    for row in rows:
        targets = re.findall(r"\]\(#(.+?)\)", row)
        assert targets and set(targets) <= labels, row


def test_every_numbered_item_is_in_the_book_and_on_the_claims_page():
    items = {f"Equation ({k})": f"$$ (paper-{k})" for k in range(1, 19)}
    items |= {f"Equation (N{k})": f"$$ (note-{k})" for k in (1, 2)}
    for name in [f"Theorem {k}" for k in (3.1, 4.1, 5.1, 6.1, 6.2, 7.1)] + [
        "Lemma A.1",
        "Lemma A.2",
    ]:
        items[name] = ":label: " + re.sub(r"\W", "-", name.lower())
    for name, label in items.items():
        assert f"| {name}" in CLAIMS and TEXT.count(label) == 1, name


@pytest.mark.parametrize("name", sorted(NOTEBOOKS.keys() - {"17-open-problems"}))
def test_exercises_are_solved_and_figures_captioned(name):
    cells = NOTEBOOKS[name]
    text = "\n".join("".join(cell["source"]) for cell in cells)
    exercises = re.findall(r":label: (ex-\S+)", text)
    assert exercises == re.findall(r"\{solution(?:-start)?\} (\S+)", text)
    for cell, following in zip(cells, cells[1:], strict=False):
        if any("image/png" in output.get("data", {}) for output in cell.get("outputs", [])):
            assert "caption" in following["metadata"].get("tags", [])
        if "{solution" in "".join(cell["source"]):
            assert "solution" in cell["metadata"]["tags"]


def test_no_notebook_is_too_large_to_open_quickly():
    assert [path.name for path in BOOK.glob("*/*.ipynb") if path.stat().st_size > 1_200_000] == []


@pytest.mark.parametrize("name", sorted(NOTEBOOKS))
def test_no_figure_is_cut_off_at_its_edge(name):
    for cell in NOTEBOOKS[name]:
        for data in (output.get("data", {}) for output in cell.get("outputs", [])):
            if "image/png" in data:
                image = Image.open(io.BytesIO(base64.b64decode(data["image/png"])))
                grey = np.array(image.convert("L"))
                assert min(grey[[0, -1]].min(), grey[:, [0, -1]].min()) > 200, cell["id"]


def test_no_proof_rests_on_a_later_page():
    order = re.findall(r"file: book/\w+/(\S+)", (BOOK.parent / "_toc.yml").read_text("utf-8"))
    known, checked = set(), 0
    for name in filter(NOTEBOOKS.__contains__, order):
        text = "\n".join("".join(cell["source"]) for cell in NOTEBOOKS[name])
        known.update(re.findall(r"(?m)(?:^:label: |^\$\$ \(|^\()([\w-]+)", text))
        for proof in re.findall(r"(?s):::\{prf:proof\}.*?\n:::", text):
            used = set(re.findall(r"(?:(?:eq|ref)\}`|\]\(#)([\w-]+)", proof))
            assert used <= known, name
            checked += len(used)
    assert checked > 50


@pytest.mark.parametrize("page", ["README.md", "book/index.ipynb"])
def test_headline_figures_come_from_a_chapter(page):
    passages = list(prose_numbers.passages(quoting_pages()[page]))
    *quoted, rest = passages
    assert quoted and {passage.notebook for passage in quoted} <= NOTEBOOKS.keys()
    assert list(prose_numbers.faults(rest, [], given=set())) == []


def test_the_readmes_figure_is_the_chapters():
    [cell] = [
        cell
        for cell in NOTEBOOKS["06b-new-algorithm"]
        if "fig-three-rules" in cell["metadata"].get("tags", [])
    ]
    drawn = base64.b64decode(cell["outputs"][0]["data"]["image/png"])
    assert (BOOK / "_static/three-rules.png").read_bytes() == drawn, "run `make refresh`"


def test_every_public_function_has_an_example_and_a_chapter():
    results = (lb.Certificate, lb.Comparison, lb.Conversions, lb.Descent, lb.Estimate, lb.WorstCase)
    public = [getattr(lb, name) for name in lb.__all__ if name not in ("bounds", "problems")]
    public += functions_of(lb.bounds) + functions_of(lb.problems)
    for item in public:
        if isinstance(item, lb.Loss):
            assert repr(item).replace("_", " ") in item.__doc__
        elif item not in results and not getattr(item, "__name__", "").startswith("_"):
            assert doctest.DocTestParser().get_examples(item.__doc__), item
            assert ":doc:`/book/" in item.__doc__, item
            if inspect.isfunction(item) and item not in functions_of(lb.bounds):
                assert "Returns:" in item.__doc__, item


def test_no_formula_touches_a_letter():
    """VS Code would show its source."""
    for name, cells in NOTEBOOKS.items():
        prose = "\n".join("".join(c["source"]) for c in cells if c["cell_type"] == "markdown")
        inline = re.sub(r"(?s)<!--.*?-->|```.*?```|`.*?`|\$\$.*?\$\$", " ", prose)
        formulas = re.finditer(r"(\w?)\$[^$]+\$(\w?)", inline)
        assert [found[0] for found in formulas if found[1] or found[2]] == [], name


def test_the_claims_page_cites_only_corrections_that_are_listed():
    corrections = (BOOK / "reference" / "corrections.md").read_text("utf-8")
    for row in re.findall(r"(?m)^.*see the corrections.*", CLAIMS):
        assert re.search(r"\(#sec-[\w-]+\)", row)[0] in corrections, row
