"""Keeps the addresses of pages whose contents are now elsewhere."""

import posixpath
from pathlib import Path

from sphinx.application import Sphinx

from .. import redirects

_MOVED = {
    "prf-prf.html": "book/reference/results.html",  # sphinx-proof's own index has only labels
    "_modules/lossbounds/reading.html": "_modules/lossbounds/reading/table.html",
}


def _write_redirects(app: Sphinx, error: Exception | None) -> None:
    if not error and app.builder.name == "html":
        for old, new in _MOVED.items():
            target = posixpath.relpath(new, posixpath.dirname(old) or ".")
            redirects.write(Path(app.outdir, old), target)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("build-finished", _write_redirects)
    return {"parallel_read_safe": True}
