"""`make lab`, in a real JupyterLab."""

import os
import shutil
import socket
import subprocess
import sys
import time

import nbformat
import psutil
import pytest
from inspection import SITE
from playwright.sync_api import expect

EDITED, DOWNLOADED = "17-open-problems-full.ipynb", "15-best-constant-full.ipynb"
PATIENCE = 60_000  # milliseconds; JupyterLab is slow to start on a busy machine


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    """The reader's folder and its address. Two notebooks were there before."""
    folder, home = tmp_path_factory.mktemp("notebooks"), tmp_path_factory.mktemp("jupyter")
    (folder / EDITED).write_text("the reader's work")
    shutil.copy(SITE / "full" / DOWNLOADED, folder)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    options = f"--no-browser --allow-root --ip 127.0.0.1 --port {port} --IdentityProvider.token=t"
    options += " --LabApp.news_url=None --LabApp.extension_manager=readonly"
    environment = {**os.environ, "JUPYTER_CONFIG_DIR": str(home), "JUPYTER_DATA_DIR": str(home)}
    command = [sys.executable, "-m", "book._tools.copies.lab", folder, *options.split()]
    server = subprocess.Popen(command, env=environment, cwd=SITE.parents[1])
    while server.poll() is None and not list(home.glob("runtime/jpserver-*.json")):
        time.sleep(0.2)
    yield folder, f"http://127.0.0.1:{port}/lab/tree/{{}}?token=t&reset"
    for process in [*psutil.Process(server.pid).children(recursive=True), server]:
        process.kill()


@pytest.fixture
def open_notebook(lab, browser):
    page = browser.new_page(viewport={"width": 1280, "height": 900})

    def open_one(name, at=""):
        page.goto(lab[1].format(name) + at)
        page.locator(".jp-Notebook:visible .jp-RenderedMarkdown").first.wait_for(
            state="attached", timeout=PATIENCE
        )
        return page

    yield open_one
    page.close()


def scroll_to(page, selector):
    """JupyterLab only draws the cells near the window."""
    target = page.locator(f".jp-Notebook:visible {selector}").first
    page.mouse.move(800, 500)
    for step in range(400):
        if target.is_visible():
            return target
        page.mouse.wheel(0, -400 if step // 100 % 2 else 400)  # a busy machine may overshoot
        page.wait_for_timeout(100)
    raise AssertionError(f"{selector} never came into view")


def test_a_readers_edits_are_kept(lab):
    assert (lab[0] / EDITED).read_text() == "the reader's work"
    assert len(list(lab[0].glob("*.ipynb"))) == len(list(SITE.glob("full/*.ipynb")))


def test_links_land_on_their_targets(open_notebook):
    cells = nbformat.read(SITE / "full" / (name := "03-gaussian-full.ipynb"), 4).cells
    start = next(cell for cell in cells if "Divide by $(c + T - 1)^2$" in cell.source)
    page = open_notebook(name, at=f"#cell-id={start.id}")
    scroll_to(page, "a:text-is('(3.1)')").click()
    equation = page.locator(".jp-Notebook:visible .jp-Cell.jp-mod-active mjx-labels")
    expect(equation).to_be_in_viewport(timeout=PATIENCE)
    scroll_to(page, "a:text-is('Proposition 2.1')").click()
    title = page.locator(".jp-Notebook:visible h4", has_text="Proposition 2.1")
    expect(title).to_be_in_viewport(timeout=PATIENCE)


def test_a_slider_works_at_once(open_notebook):
    page = open_notebook("convexity-full.ipynb")
    slider = scroll_to(page, ".slider")
    before = slider.locator("img:visible").get_attribute("src")
    slider.locator("input").press("ArrowRight")
    assert slider.locator("img:visible").get_attribute("src") != before
    assert page.locator(".run-first:visible").count() == 0


def test_a_dead_slider_says_to_run_the_notebook(open_notebook):
    assert "Run the notebook" in scroll_to(open_notebook(DOWNLOADED), ".run-first").text_content()
