import shutil
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from inspection import SITE
from playwright.sync_api import sync_playwright

SLOWEST = ("test_pages.py", "test_slides.py", "test_shown_code.py", "test_publishing.py")


def pytest_collection_modifyitems(items):
    """The slowest files go first, so that no core waits for one at the end."""
    items.sort(key=lambda item: item.path.name not in SLOWEST)


@pytest.fixture(scope="module")
def browser(request):
    names = ["chromium", "chromium-browser", "google-chrome"]
    # The shell opens a page a third faster, but prints differently from a reader's browser.
    if request.path.name not in ("test_slides.py", "test_printing.py"):
        names.insert(0, "chromium-headless-shell")
    program = next(filter(None, map(shutil.which, names)), None)
    if not program:
        pytest.exit("These tests need chromium on the PATH.", returncode=1)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="session")
def site_address():
    handler = partial(SimpleHTTPRequestHandler, directory=SITE)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def visit(browser):
    """Opens a file with the network blocked. The page's `problems` lists what went wrong."""
    context = browser.new_context()
    context.route(lambda url: not url.startswith(("file:", "data:")), lambda route: route.abort())

    def open_page(path, width=1280, height=720, query="", **media):
        page = context.new_page()
        page.problems = []
        page.on("requestfailed", lambda request: page.problems.append(f"request: {request.url}"))
        page.on("pageerror", lambda error: page.problems.append(f"script: {error}"))
        page.on("console", lambda line: line.type != "error" or page.problems.append(line.text))
        page.set_viewport_size({"width": width, "height": height})
        page.emulate_media(**media)
        page.goto(path.as_uri() + query)
        page.evaluate(
            "async () => { await window.MathJax?.startup?.promise; await document.fonts.ready }"
        )
        return page

    yield open_page
    context.close()


@pytest.fixture
def tab(browser, site_address):
    """It can reach only the site."""
    context = browser.new_context()
    context.route(lambda url: not url.startswith(site_address), lambda route: route.abort())
    yield context.new_page()
    context.close()
