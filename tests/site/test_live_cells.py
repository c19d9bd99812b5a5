"""The cells on the book's own pages. Running them needs a site built with PYODIDE=folder."""

import json
import os
import re

import nbformat
import pytest
from inspection import SITE, page_faults, parsed
from playwright.sync_api import expect

BOOK = SITE.parents[1] / "book"
PAGES = [BOOK / "index.ipynb", *(p for p in sorted(BOOK.glob("*/*.ipynb")) if p.stem != "appendix")]
CHAPTER = "book/paper/03-gaussian.html"
needs_pyodide = pytest.mark.skipif(not os.environ.get("PYODIDE"), reason="PYODIDE is not set")


@pytest.fixture
def page(tab, site_address):
    tab.goto(f"{site_address}/{CHAPTER}")
    return tab


def own_cell(page):
    return page.locator(".cell.tag_your-turn")


def button(cell, name):
    return cell.get_by_role("button", name=name, exact=True)


def code(cell):
    return cell.locator(".CodeMirror").evaluate("node => node.CodeMirror.getValue()")


def type_in(cell, text):
    cell.locator(".CodeMirror-code").click()
    cell.page.keyboard.press("ControlOrMeta+a")
    cell.page.keyboard.insert_text(text)
    cell.page.wait_for_function(
        "([node, text]) => node.CodeMirror.getValue() === text",
        arg=[cell.locator(".CodeMirror").element_handle(), text],
    )


def run(cell, text=None):
    if text is not None:
        type_in(cell, text)
    button(cell, "Run").click()
    expect(button(cell, "Run")).to_be_visible(timeout=240_000)
    return cell.locator(".live-output")


def letters(output):
    """Without what the theme adds to a saved output: a button, and curly quotes."""
    text = "".join(output.all_text_contents()).replace("Copy to clipboard", "")
    return "".join(text.replace("\N{RIGHT SINGLE QUOTATION MARK}", "'").split())


def test_every_visible_cell_is_live_and_no_check_shows_its_answer():
    for notebook in [*PAGES, BOOK / "beyond/appendix.ipynb"]:
        page = parsed(SITE / notebook.relative_to(BOOK.parent).with_suffix(".html"))
        shown = page.select("article section > .cell:not(.tag_solution) > .cell_input pre")
        cells = json.loads(page.select_one("#live-cells").string)
        assert [cell["source"] for cell in cells] == [pre.get_text().strip() for pre in shown]
        assert sum("check" in cell for cell in cells) == len(page.select(".tag_starter"))
        assert "mistakes={" not in page.get_text() + json.dumps(cells)


def test_reading_and_editing_fetch_no_python(tab, site_address):
    asked = []
    tab.on("request", lambda request: asked.append(request.url))
    tab.goto(f"{site_address}/{CHAPTER}")
    type_in(own_cell(tab), "1 + 1")
    assert asked and not [url for url in asked if re.search(r"pyodide|\.whl|worker|places", url)]


def test_an_edit_survives_a_reload_and_can_be_reset(page):
    cell = page.locator(".cell.live").nth(2)
    cell.locator(".cell_input pre").click()
    before = code(cell)
    type_in(cell, "mine = '<b>'")
    page.keyboard.press("ArrowLeft")  # elsewhere it turns the page
    page.reload()
    assert code(cell) == "mine = '<b>'" and page.url.endswith(CHAPTER)
    expect(cell.locator(".live-notice")).to_be_hidden()
    button(cell, "Reset").click()
    assert (
        code(cell) == before
        and page.evaluate("Object.keys(localStorage).join()").count("cell") == 0
    )


def test_a_new_edition_leaves_the_reader_their_text(page):
    type_in(own_cell(page), "my idea")
    html = (SITE / CHAPTER).read_text("utf-8")
    page.route(f"**/{CHAPTER}", lambda route: route.fulfill(body=html, content_type="text/html"))
    html = html.replace("T=10, over", "T=11, over")
    page.reload()
    expect(own_cell(page)).to_contain_text("A new edition of the book has changed this cell")
    assert code(own_cell(page)) == "my idea"

    kept, cell_id = html, re.search(r"tag_your-turn [^>]*tag_live-([\w-]+)", html)[1]
    html = html.replace(cell_id, "another")
    page.reload()
    expect(page.locator("div.live-notice")).to_contain_text("my idea")
    html = kept
    page.reload()
    button(own_cell(page), "Reset").click()
    assert "T=11" in code(own_cell(page))


def test_two_tabs_keep_one_text(page):
    other = page.context.new_page()
    other.goto(page.url)
    expect(own_cell(other).locator(".CodeMirror")).to_be_visible()
    type_in(own_cell(page), "from the first tab")
    expect(own_cell(other)).to_contain_text("from the first tab")


def test_the_keyboard_reaches_the_editor_and_leaves_it(page):
    cell = page.locator(".cell.live").nth(2)
    button(cell, "Edit").press("Enter")
    page.keyboard.type("x")
    expect(button(cell, "Reset")).to_be_visible()
    page.keyboard.press("Tab")
    assert code(cell).startswith("    x")
    page.keyboard.press("Escape")
    expect(button(cell, "Run")).to_be_focused()
    before = code(own_cell(page))
    own_cell(page).locator(".CodeMirror-code").focus()
    page.keyboard.press("Tab")
    expect(button(own_cell(page), "Run")).to_be_focused()
    assert code(own_cell(page)) == before


def test_in_print_and_from_a_disk_there_are_no_controls(page, visit):
    expect(button(own_cell(page), "Run")).to_be_visible()
    page.emulate_media(media="print")
    assert page.locator(".live-bar:visible, .CodeMirror:visible").count() == 0
    expect(own_cell(page).locator(".cell_input .highlight pre")).to_be_visible()
    assert visit(SITE / CHAPTER).locator(".live-bar").count() == 0


def test_a_live_page_fits_a_phone(tab, site_address):
    tab.set_viewport_size({"width": 390, "height": 720})
    tab.goto(f"{site_address}/{CHAPTER}#your-cell")
    expect(button(own_cell(tab), "Run")).to_be_in_viewport()
    tab.problems = []
    assert "sideways scrolling" not in page_faults(tab)


def test_a_failure_to_load_says_why(page):
    page.context.route("**/pyodide.js", lambda route: route.abort())
    expect(run(own_cell(page))).to_contain_text("Could not load Python from")


@needs_pyodide
@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.stem)
def test_the_readers_cell_and_an_exercise(path, tab, site_address):
    tab.goto(f"{site_address}/{path.relative_to(BOOK.parent).with_suffix('.html').as_posix()}")
    cell = own_cell(tab)
    expect(cell).to_have_class(re.compile("live-prominent"))
    saved = cell.locator(".cell_output:not(.live-output)")
    expected, pictures = letters(saved), saved.locator("img").count()
    output = run(cell)
    assert letters(output) == expected
    assert output.locator("img").count() == pictures and saved.is_hidden()

    cells = nbformat.read(path, 4).cells
    checks = [i for i, each in enumerate(cells) if "check" in each.metadata.get("tags", [])]
    if checks:
        answer = next(each.source for each in cells[checks[0] :: -1] if "answer =" in each.source)
        exercise = tab.locator(".cell.tag_starter").first
        expect(run(exercise)).to_have_text("Not answered yet.")
        expect(run(exercise, answer)).to_contain_text("Right.")


@needs_pyodide
def test_errors_endless_loops_and_text(page):
    cell = own_cell(page)
    faulty = "def mine(ys): return ys.maen()\nlb.worst_case(mine, 9, over=lb.problems.coin())"
    lines = run(cell, faulty).inner_text().splitlines()
    assert len(lines) == 2 and lines[0].startswith("Line 1:") and "maen" in lines[1]
    expect(run(cell, "x = (")).to_contain_text("SyntaxError")
    expect(run(cell, "table({'<img src=x>': 1})").locator("td").first).to_have_text("<img src=x>")

    type_in(cell, "while True: print('again')")
    page.keyboard.press("Shift+Enter")
    expect(cell).to_contain_text("The rest is left out", timeout=60_000)
    button(cell, "Stop").click()
    expect(run(cell, "np.add(2, 2).item()")).to_have_text("4")


@needs_pyodide
def test_a_check_judges_its_own_answer(page):
    first, second, *_ = page.locator(".cell.tag_starter").all()
    expect(run(first, "answer = -123")).to_contain_text("Not right yet")
    expect(run(second, "x = 1")).to_contain_text("must define answer")
    expect(run(second, "answer = answer")).to_contain_text("NameError")


@needs_pyodide
def test_a_library_that_fails_to_load_is_tried_again(page):
    page.context.route("**/scipy-*.whl", lambda route: route.abort())
    expect(run(own_cell(page))).to_contain_text("could not load scipy")
    page.context.unroute("**/scipy-*.whl")
    expect(run(own_cell(page))).to_contain_text("Worst ratio found")
