"""The code that a page shows, and that its text and the claims page promise."""

import json
import re

import matplotlib.pyplot as plt
import nbformat
import pytest
from inspection import SITE, parsed

from book._tools.live.page import Page
from lossbounds.notebook._tables import Table

BOOK = SITE.parents[1] / "book"
CHAPTERS = sorted(path for path in BOOK.glob("*/*.ipynb") if path.stem != "appendix")


def page_of(notebook):
    return parsed(SITE / notebook.relative_to(BOOK.parent).with_suffix(".html"))


def visible_code(page):
    cells = page.select("article section:not(#exercises) > .cell > .cell_input pre")
    return [cell.get_text().strip() for cell in cells]


@pytest.mark.parametrize("chapter", CHAPTERS, ids=lambda path: path.stem)
def test_each_visible_cell_gives_the_pages_result_from_just_the_cells_that_it_needs(chapter):
    saved = {cell.id: cell.get("outputs") for cell in nbformat.read(chapter, 4).cells}
    cells, shown = json.loads(page_of(chapter).select_one("#live-cells").string), []
    page = Page(lambda kind, content: shown.append((kind, content)))
    for place, cell in enumerate(cells):
        shown.clear()
        with plt.rc_context():
            page.run(json.dumps(cells[: place + 1]))
        fresh = "".join(as_saved(*output) for output in shown)
        wanted = "".join(map(essence, saved[cell["id"]])) + "Not answered yet." * ("check" in cell)
        assert fresh.split() == wanted.split(), cell["source"]


def essence(output):
    data = output.get("data", {})
    return "(figure) " if "image/png" in data else output.get("text") or data["text/plain"] + " "


def as_saved(kind, content):
    if kind == "table":
        table = json.loads(content)
        columns = list(zip(*table["rows"], strict=True))
        return Table(columns, table["areText"], table["note"]).data + " "
    return {"figure": "(figure) ", "status": ""}.get(kind, content)


def test_the_settings_for_your_own_data_are_in_view():
    [chapter] = BOOK.glob("*/14-*.ipynb")
    assert any(code.startswith("FILE = ") for code in visible_code(page_of(chapter)))
    copy = nbformat.read(SITE / "student" / chapter.name, 4)
    [settings] = [cell for cell in copy.cells if cell.source.startswith("FILE = ")]
    assert "jupyter" not in settings.metadata


def shows_code(link):
    """Whether the section has a cell with a result or a check. A diagram is no evidence."""
    page, _, anchor = link.partition("#")
    target = parsed((SITE / "book/reference" / page).resolve()).find(id=anchor)
    section = target if target.name == "section" else target.find_parent("section")
    return any(
        re.search(r"\bassert\b|\b(table|print)\(", cell.get_text())
        or cell.select(":scope > .cell_input + .cell_output")
        for cell in section.select(".cell")
    )


def test_a_computed_claim_leads_to_its_code():
    promised = []
    for row in parsed(SITE / "book/reference/claims.html").select("article tbody tr"):
        _, where, how, _ = row.select("td")
        for words in how.find_all(string=re.compile("exact|enumerated|simulated")):
            promised.append((words.find_parent("a") or where.a)["href"])
    assert len(promised) > 70 and [link for link in promised if not shows_code(link)] == []
    assert not shows_code("../paper/07-lower-bounds.html#sec-theorem-7-1")


def test_a_correction_leads_to_its_code():
    links = parsed(SITE / "book/reference/corrections.html").select("article a[href*='.html#sec']")
    assert len(links) > 10 and [a["href"] for a in links if not shows_code(a["href"])] == []
