"""The notebooks in JupyterLite. Running them needs a site that was built with PYODIDE=folder."""

import hashlib
import json
import os
import time

import nbformat
import pandas as pd
import pytest
from inspection import SITE, parsed
from made_up_class import answered, hand_in, saved
from playwright.sync_api import expect

from book._tools.course.grade import Options, grade

NOTEBOOKS = sorted(path.name for path in SITE.glob("student/*.ipynb"))
CHAPTER = SITE / "book/paper/03-gaussian.html"
OPEN = "jupyterapp.shell.currentWidget"
SELECTED = ".jp-NotebookPanel:visible .jp-Cell.jp-mod-active"
needs_pyodide = pytest.mark.skipif(not os.environ.get("PYODIDE"), reason="PYODIDE is not set")


def load(tab, site_address, name):
    tab.goto(f"{site_address}/lite/lab/index.html?path={name}")
    expect(tab.locator("#book-strip")).to_contain_text("Python is ready", timeout=180_000)
    tab.wait_for_function(
        f"{OPEN}.sessionContext.session?.kernel?.status == 'idle'", timeout=90_000
    )


def run_all(tab):
    tab.set_default_timeout(300_000)
    tab.evaluate("async () => { await jupyterapp.commands.execute('notebook:run-all-cells') }")
    return nbformat.reads(tab.evaluate(f"{OPEN}.model.toString()"), 4).cells


def stored(tab, name):
    return tab.evaluate(
        "name => jupyterapp.serviceManager.contents.get(name, {content: true})", name
    )


def wait_until_stored(tab, name, text):
    for _ in range(300):
        if text in json.dumps(stored(tab, name)["content"]):
            return
        tab.wait_for_timeout(200)
    raise AssertionError(f"{text!r} was never saved")


def words(cell):
    outputs = [out for out in cell.outputs if out.get("name") != "stderr" or "Warning" in out.text]
    return "".join(
        out.get("text") or out.get("data", {}).get("text/markdown", "") for out in outputs
    )


def pictures(cell):
    return sum("image/png" in output.get("data", {}) for output in cell.outputs)


def test_each_chapter_and_each_cell_to_change_has_its_link():
    for page in SITE.glob("book/*/*.html"):
        if (name := f"{page.stem}.ipynb") in NOTEBOOKS:
            served, student = (nbformat.read(SITE / f / name, 4) for f in ("lite/files", "student"))
            assert served.cells == student.cells
            whole, *own = (a["href"].partition("?path=")[2] for a in parsed(page).select("a.run"))
            assert whole == name and len(own) == (page.stem != "appendix")
            for link in own:
                [cell] = [cell for cell in served.cells if link == f"{name}&cell={cell.id}"]
                assert cell.source == parsed(page).select_one(".tag_your-turn pre").text.strip()


def test_from_a_disk_the_link_says_how_to_serve_the_site(visit):
    page = visit(CHAPTER)
    page.locator("a.run").first.click()
    expect(page.locator("article")).to_contain_text(
        f'python3 -m http.server --bind 127.0.0.1 -d "{SITE}"'
    )
    assert page.url == CHAPTER.as_uri()


def test_a_failure_to_load_says_why(tab, site_address):
    tab.context.route("**/pyodide.js", lambda route: route.abort())
    tab.add_init_script("delete Navigator.prototype.serviceWorker")  # whose requests we cannot stop
    tab.goto(f"{site_address}/{CHAPTER.relative_to(SITE).as_posix()}")
    tab.goto(tab.locator("a.run").last.evaluate("link => link.href"))
    expect(tab.locator("#book-strip")).to_contain_text("Could not load Python from", timeout=60_000)
    expect(tab.locator(SELECTED)).to_contain_text("change this", timeout=30_000)
    expect(tab.locator(SELECTED)).to_be_in_viewport()


@needs_pyodide
@pytest.mark.parametrize("name", NOTEBOOKS)
def test_a_chapter_runs_to_its_end_with_the_sites_numbers(name, tab, site_address):
    load(tab, site_address, name)
    start, cells = time.monotonic(), run_all(tab)
    print(f"{name}: {time.monotonic() - start:.0f} s")
    faults = []
    for stored, fresh in zip(nbformat.read(SITE / "student" / name, 4).cells, cells, strict=True):
        if stored.cell_type != "code":
            continue
        errors = [f"{out.ename}: {out.evalue}" for out in fresh.outputs if "ename" in out]
        assert fresh.execution_count and not errors, stored.source
        if stored.outputs:
            if (words(fresh), pictures(fresh)) != (words(stored), pictures(stored)):
                faults.append(f"{stored.source}\n{words(stored)}\nis now\n{words(fresh)}")
    assert not faults, "\n\n".join(faults)


@needs_pyodide
def test_edits_survive_a_reload_and_can_be_downloaded_or_dropped(tab, site_address):
    first = f"{OPEN}.model.cells.get(0).sharedModel"
    load(tab, site_address, "03-gaussian.ipynb")
    tab.evaluate(f"{first}.setSource('my words')")
    wait_until_stored(tab, "03-gaussian.ipynb", "my words")
    load(tab, site_address, "03-gaussian.ipynb")
    with tab.expect_download() as download:
        tab.get_by_text("Download my work").click()
    assert nbformat.read(download.value.path(), 4).cells[0].source == "my words"
    tab.on("dialog", lambda question: question.accept())
    tab.get_by_text("Back to the original").click()
    tab.wait_for_function(f"{first}.source.includes('Gaussian')")


@needs_pyodide
def test_an_uploaded_file_is_read_and_goes_nowhere(tab, site_address, tmp_path):
    (file := tmp_path / "mine.csv").write_text("Größe;y\n1,5;2\n2,5;3\n", "cp1252")
    sent = []
    tab.context.on("request", lambda request: request.post_data_buffer and sent.append(request.url))
    load(tab, site_address, "14-certificates.ipynb")
    with tab.expect_file_chooser() as chooser:
        tab.get_by_role("button", name="Upload", exact=True).click()
    chooser.value.set_files(file)
    expect(tab.locator(".jp-DirListing")).to_contain_text("mine.csv")
    code = "import lossbounds as lb\nprint(lb.read_table('mine.csv').to_dict('list'))"
    own = json.dumps(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(code)]))
    tab.evaluate(f"text => {OPEN}.model.fromString(text)", own)
    assert words(run_all(tab)[0]) == "{'Größe': [1.5, 2.5], 'y': [2, 3]}\n"
    assert all(url.endswith("/api/drive") for url in sent)  # the page's own worker answers those

    tab.locator(".jp-DirListing-item", has_text="mine.csv").dblclick()
    tab.wait_for_function(f"{OPEN}.context.model.toString().includes('1,5;2')")
    with tab.expect_download() as download:
        tab.get_by_text("Download my work").click()
    assert download.value.path().read_bytes() == file.read_bytes()


@needs_pyodide
def test_a_slow_machine_loses_no_edit(tab, site_address):
    load(tab, site_address, "06b-new-algorithm.ipynb")
    tab.context.new_cdp_session(tab).send("Emulation.setCPUThrottlingRate", {"rate": 8})
    for k in range(12):
        tab.evaluate(f"{OPEN}.model.cells.get(1).sharedModel.setSource('edit {k}.')")
        tab.evaluate("() => { jupyterapp.commands.execute('docmanager:save') }")
        tab.wait_for_timeout(100 * k)
    wait_until_stored(tab, "06b-new-algorithm.ipynb", "edit 11.")
    assert tab.locator(".jp-Dialog").count() == 0


@needs_pyodide
def test_a_phone_a_reload_a_link_and_a_restart(tab, site_address):
    tab.set_viewport_size({"width": 390, "height": 720})
    link = parsed(SITE / "book/paper/06b-new-algorithm.html").select("a.run")[1]["href"]
    load(tab, site_address, link.partition("?path=")[2])
    assert tab.locator(".jp-NotebookPanel:visible").bounding_box()["width"] > 300
    expect(tab.locator(SELECTED)).to_contain_text("change this")
    expect(tab.locator(SELECTED)).to_be_in_viewport()

    tab.locator(".jp-NotebookPanel:visible a:text-is('Theorem 4.1')").first.dispatch_event("click")
    expect(tab.locator(SELECTED)).to_contain_text("Theorem 4.1", timeout=60_000)
    tab.wait_for_timeout(3000)
    expect(tab.locator(SELECTED)).to_be_in_viewport()
    assert "path=04-leave-one-out.ipynb" in tab.url
    tab.reload()
    expect(tab.locator("#book-strip")).to_contain_text("Python is ready", timeout=180_000)
    assert tab.evaluate(f"{OPEN}.context.path") == "04-leave-one-out.ipynb"

    tab.evaluate(f"{OPEN}.model.cells.get(1).sharedModel.setSource('while True: pass')")
    tab.evaluate(f"{OPEN}.content.activeCellIndex = 1")
    tab.get_by_role("button", name="Run down to here").click()
    expect(tab.locator("#book-strip")).to_contain_text("Python is working")
    tab.get_by_role("button", name="Restart Python").click()
    expect(tab.locator("#book-strip")).to_contain_text("Python is ready", timeout=180_000)


@pytest.mark.parametrize("is_marked", [True, False], ids=["a later copy", "a copy from 0.3.0"])
def test_an_unedited_copy_follows_the_site_and_an_edited_one_stays(is_marked, tab, site_address):
    tab.context.route("**/pyodide.js", lambda route: route.abort())
    tab.add_init_script("delete Navigator.prototype.serviceWorker")
    name = "17-open-problems.ipynb"
    earlier = json.loads(
        (SITE.parents[1] / "tests/data/fourth-release/17-as-stored.json").read_bytes()
    )
    if is_marked:
        earlier["cells"].pop()
        sources = "\0".join("".join(cell["source"]) for cell in earlier["cells"])
        earlier["metadata"]["edition"] = hashlib.sha256(sources.encode()).hexdigest()[:16]

    def opened_after_storing(notebook):
        tab.goto(f"{site_address}/lite/lab/index.html?reset")
        tab.wait_for_function("window.jupyterapp?.serviceManager")
        tab.evaluate("async () => { await jupyterapp.restored; jupyterapp.shell.closeAll() }")
        file = {"name": name, "type": "notebook", "format": "json", "content": notebook}
        tab.evaluate("file => jupyterapp.serviceManager.contents.save(file.name, file)", file)
        tab.goto(f"{site_address}/lite/lab/index.html?path={name}")
        return tab.locator(".jp-NotebookPanel:visible")

    expect(opened_after_storing(earlier)).to_contain_text("lb.worst_case(", timeout=60_000)
    wait_until_stored(tab, name, "lb.worst_case(")
    earlier["cells"][1]["source"] = "my own words"
    notebook = opened_after_storing(earlier)
    expect(tab.locator("#book-strip")).to_contain_text("newer edition", timeout=60_000)
    expect(notebook).to_contain_text("my own words")


@needs_pyodide
def test_homework_done_there_is_marked_like_any_other(tab, site_address, tmp_path):
    load(tab, site_address, "03-gaussian.ipynb")
    work = nbformat.reads(saved(answered()).decode(), 4)
    tab.evaluate(f"text => {OPEN}.model.fromString(text)", json.dumps(work))
    outputs = [output for cell in run_all(tab) for output in cell.get("outputs", [])]
    assert outputs and not [output for output in outputs if "ename" in output]
    with tab.expect_download() as download:
        tab.get_by_text("Download my work").click()
    files = {"ada.ipynb": download.value.path().read_bytes(), "bob.ipynb": answered()}
    grade(hand_in(tmp_path / "in", files), tmp_path / "grades", Options())
    marks = pd.read_csv(tmp_path / "grades/in/marks.csv").select_dtypes("number").dropna(axis=1)
    assert marks.iloc[0].sum() > 0 and marks.iloc[0].equals(marks.iloc[1])
