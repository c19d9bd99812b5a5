"""What depends most on the browser, tried in Firefox. Playwright cannot drive a stock one."""

import base64
import io
import shutil
import socket

import pytest
from inspection import SITE, fonts
from marionette_driver import By, Wait
from marionette_driver.errors import NoSuchElementException
from marionette_driver.marionette import Marionette
from pypdf import PdfReader

CHAPTER = (SITE / "book/paper/03-gaussian.html").as_uri()


@pytest.fixture(scope="module")
def downloads(tmp_path_factory):
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="module")
def firefox(downloads, tmp_path_factory):
    program = shutil.which("firefox-esr") or shutil.which("firefox")
    if not program:
        pytest.fail("These tests need firefox-esr or firefox on the PATH.")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    settings = {
        "browser.download.folderList": 2,
        "browser.download.dir": str(downloads),
        "browser.download.alwaysOpenPanel": False,
    }
    log = str(tmp_path_factory.mktemp("firefox") / "log")
    driver = Marionette(bin=program, headless=True, port=port, prefs=settings, gecko_log=log)
    driver.start_session()
    driver.set_window_rect(width=1280, height=800)
    yield driver
    driver.cleanup()


def until(firefox, condition):
    return Wait(firefox, timeout=60, ignored_exceptions=NoSuchElementException).until(condition)


def find(firefox, selector):
    return until(firefox, lambda _: firefox.find_element(By.CSS_SELECTOR, selector))


def run(firefox, script):
    return firefox.execute_script(script, sandbox=None)


def open_chapter(firefox):
    firefox.navigate(CHAPTER)
    find(firefox, "article mjx-container")
    run(firefox, "document.documentElement.style.scrollBehavior = 'auto'")


def test_search(firefox):
    firefox.navigate(f"{(SITE / 'search.html').as_uri()}?q=Theorem+6.2")
    find(firefox, ".context mjx-container")
    find(firefox, "ul.search a").click()
    top = "return document.getElementById('theorem-6-2')?.getBoundingClientRect().top ?? -1"
    find(firefox, "#theorem-6-2 mjx-container")
    assert until(firefox, lambda _: 0 <= run(firefox, top) < 400)


def test_a_solution_unfolds(firefox):
    open_chapter(firefox)
    solution = find(firefox, ".solution")
    assert "toggle-hidden" in solution.get_attribute("class")
    find(firefox, ".solution > .admonition-title").click()
    assert "toggle-hidden" not in solution.get_attribute("class")


def test_both_notebooks_download(firefox, downloads):
    open_chapter(firefox)
    find(firefox, ".materials a[download]").click()
    find(firefox, ".dropdown-download-buttons > button").click()
    find(firefox, ".btn-download-source-button").click()
    for original in (SITE / "student/03-gaussian.ipynb", SITE / "full/03-gaussian-full.ipynb"):

        def saved(_, original=original):
            copy = downloads / original.name
            return copy.exists() and copy.read_bytes() == original.read_bytes()

        assert until(firefox, saved)


def test_the_speakers_window_follows_the_deck(firefox):
    firefox.navigate((SITE / "slides/lecture-1.html").as_uri())
    until(firefox, lambda _: run(firefox, "return Reveal.isReady()"))
    audience = firefox.current_window_handle
    firefox.actions.sequence("key", "keyboard").send_keys("s").perform()
    (speaker,) = until(firefox, lambda _: set(firefox.window_handles) - {audience})
    run(firefox, "Reveal.slide(1)")
    firefox.switch_to_window(speaker)
    notes = "return document.querySelector('.speaker-controls-notes .value')?.textContent ?? ''"
    assert until(firefox, lambda _: "minute 4." in run(firefox, notes))
    firefox.close()
    firefox.switch_to_window(audience)


def test_the_first_print_of_a_deck_has_its_underbraces(firefox):
    firefox.navigate((SITE / "slides/lecture-4.html").as_uri())
    until(firefox, lambda _: run(firefox, "return Reveal.isReady()"))
    pdf = firefox._send_message("WebDriver:Print", {"orientation": "landscape"}, key="value")
    printed = PdfReader(io.BytesIO(base64.b64decode(pdf))).pages
    braced = run(firefox, "return Reveal.getSlides().map(s => !!s.querySelector('.mjx-c23DF'))")
    sheets = [sheet for sheet, has_brace in zip(printed, braced, strict=True) if has_brace]
    assert sheets and all("MathJax_Size4" in fonts(sheet) for sheet in sheets)
