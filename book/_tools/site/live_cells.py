"""Gives each page the sources of its visible cells, which `book.js` then has made live."""

import json
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from ..course import as_command
from ..live import assets
from ..live.exercises import exercises

Cell = dict[str, Any]
_OUT_OF_VIEW = {"hide-input", "remove-input", "remove-cell", "solution", "check"}


def _is_live(cell: Cell) -> bool:
    return cell["cell_type"] == "code" and not _OUT_OF_VIEW & {*cell["metadata"].get("tags", [])}


def live_cells(cells: list[Cell]) -> list[Cell]:
    """What the page's script needs to know about each."""
    checks = {exercise.starter: exercise for exercise in exercises(cells)}
    described = []
    for cell in filter(_is_live, cells):
        is_prominent = bool({"your-turn", "starter"} & {*cell["metadata"].get("tags", [])})
        data = {"id": cell["id"], "source": "".join(cell["source"]), "isProminent": is_prominent}
        if exercise := checks.get(cell["id"]):
            data |= {"check": exercise.sealed, "answer": exercise.answer}
        described.append(data)
    return described


def _tag_the_cells(app: Sphinx, docname: str, source: list[str]) -> None:
    """A cell's tags become its classes on the page."""
    if str(app.env.doc2path(docname)).endswith(".ipynb"):
        notebook = json.loads(source[0])
        for cell in filter(_is_live, notebook["cells"]):
            cell["metadata"].setdefault("tags", []).append(f"live-{cell['id']}")
        source[0] = json.dumps(notebook)


def _add_the_sources(
    app: Sphinx, page: str, template: str, context: dict[str, Any], _: Any
) -> None:
    if "tag_live-" in context.get("body", ""):
        notebook = json.loads(Path(app.env.doc2path(page)).read_text("utf-8"))
        data = json.dumps(live_cells(notebook["cells"])).replace("<", "\\u003c")
        context["body"] += f'<script type="application/json" id="live-cells">{data}</script>'


def _write_the_assets(app: Sphinx, error: Exception | None) -> None:
    if not error and app.builder.name == "html":
        with as_command():
            assets.write(Path(app.outdir))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", _tag_the_cells)
    app.connect("html-page-context", _add_the_sources, priority=950)
    app.connect("build-finished", _write_the_assets)
    return {"parallel_read_safe": True}
