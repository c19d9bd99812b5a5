"""How long a reader waits for each page's "Your turn". The site must be built with PYODIDE."""

import shutil
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from typing import Any

from playwright.sync_api import sync_playwright

from .. import ROOT

_SITE = ROOT / "_build/html"


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: Any) -> None:
        pass


def _seconds_to_run(cell: Any) -> float:
    start = time.perf_counter()
    cell.get_by_role("button", name="Run", exact=True).click()
    cell.get_by_role("button", name="Run", exact=True).wait_for(timeout=120_000)
    assert not cell.locator(".live-error").count(), cell.inner_text()
    return time.perf_counter() - start


def waits() -> None:
    """Each page gets a new browser profile, so nothing is cached."""
    pages = [path for path in _SITE.glob("book/**/*.html") if "tag_your-turn" in path.read_text()]
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=str(_SITE)))
    Thread(target=server.serve_forever, daemon=True).start()
    print("\n| Page | First Run, seconds | The next |\n|:--|--:|--:|")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for path in sorted(pages, key=lambda path: path.name):
            page = browser.new_page()
            page.goto(f"http://127.0.0.1:{server.server_port}/{path.relative_to(_SITE).as_posix()}")
            page.evaluate("async () => { await window.MathJax?.startup?.promise }")
            cell = page.locator(".cell.tag_your-turn")
            first, second = _seconds_to_run(cell), _seconds_to_run(cell)
            print(f"| {path.stem} | {first:.1f} | {second:.1f} |", flush=True)
            page.close()
    server.shutdown()
