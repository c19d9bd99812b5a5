"""Keeps the addresses of pages whose contents are now elsewhere."""

import posixpath
from pathlib import Path

from sphinx.application import Sphinx

_MOVED = {
    "prf-prf.html": "book/reference/results.html",  # sphinx-proof's own index has only labels
    "_modules/lossbounds/reading.html": "_modules/lossbounds/reading/table.html",
}
_REDIRECT = """\
<!doctype html><html lang="en"><meta charset="utf-8"><title>This page has moved</title>
<script>location.replace("{target}" + location.hash)</script>
<a href="{target}">This page has moved.</a>
"""


def _write_redirects(app: Sphinx, error: Exception | None) -> None:
    if not error and app.builder.name == "html":
        for old, new in _MOVED.items():
            target = posixpath.relpath(new, posixpath.dirname(old) or ".")
            Path(app.outdir, old).write_text(_REDIRECT.format(target=target), "utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("build-finished", _write_redirects)
    return {"parallel_read_safe": True}
