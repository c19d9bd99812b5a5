"""Derive the readers' notebooks, and the pieces that the lectures use, from the built pages.

Before Sphinx reads a notebook, a comment is put before each cell. After the build, the page is cut
at those comments. So both products get the site's own numbers, references and citations.
"""

import json
import re
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Comment, Tag
from sphinx.application import Sphinx
from sphinx.util import logging

from ..copies import downloads, notebooks
from ..slides import book_pieces, decks, parser

Cell = dict[str, Any]
_SITE_ONLY = (
    "\n\nThe teaching page and the other reference pages are on the book's site. "
    "`make book` writes it to `_build/html`."
)
_NUMBER_CHECK = re.compile(r"<!--(=.*?| given) -->", re.DOTALL)


def _markdown(text: str, name: str) -> Cell:
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": text}


def _lecture_sources(root: Path) -> list[Path]:
    return sorted(root.glob("book/course/lectures/*.md"))


def _links(name: str, root: Path) -> str:
    taught = any(name in parser.chapters(path) for path in _lecture_sources(root))
    deck = f'<a href="../../slides/{name}.html">Slides</a> ' if taught else ""
    handout = f'<a href="../../student/{name}.ipynb" download>Student notebook</a>'
    return f'<p class="materials">{deck}{handout}</p>'


def _prepare(app: Sphinx, docname: str, source: list[str]) -> None:
    """Mark the cells, link to the derived material, and turn caption cells into captions."""
    if not str(app.env.doc2path(docname)).endswith(".ipynb"):
        return
    notebook = json.loads(source[0])
    for cell in notebook["cells"]:
        cell["source"] = _NUMBER_CHECK.sub("", "".join(cell["source"]))
    first, *rest = notebook["cells"]
    if docname != app.config.root_doc:
        title, _, introduction = first["source"].partition("\n")
        links = _links(Path(docname).name, Path(app.srcdir))
        first["source"] = f"{title}\n\n{links}\n\n{introduction}"
    cells = [first]
    for index, cell in enumerate(rest, start=1):
        tags = cell["metadata"].get("tags", [])
        if "caption" in tags:
            caption = "".join(cell["source"]).removeprefix("**Figure.** ")
            cells[-1]["metadata"].setdefault("mystnb", {})["figure"] = {"caption": caption}
            continue
        if "check" in tags:  # only the student's notebook has it
            continue
        if "solution" not in tags or "solution" not in cells[-1]["metadata"].get("tags", []):
            cells.append(_markdown(f"<!-- cell {index} -->", f"marker-{index}"))
        cells.append(cell)
    source[0] = json.dumps({**notebook, "cells": cells})


def _rendered_cells(page: Path) -> dict[int, list[Tag]]:
    """The page's top-level elements, by the index of the cell that they came from."""
    article = BeautifulSoup(page.read_text("utf-8"), "html.parser").select("article")[0]
    for extra in article.select("a.headerlink, p.materials, script"):
        extra.decompose()
    for section in article.select("section"):
        if heading := section.select_one(":scope > :is(h1, h2, h3, h4)"):  # it keeps the anchors
            heading["id"] = section["id"]
            heading.extend(section.select(":scope > span[id]:empty"))
        section.unwrap()
    cells: dict[int, list[Tag]] = {0: (current := [])}
    for node in article.children:
        if isinstance(node, Comment) and (marker := re.fullmatch(r" cell (\d+) ", node)):
            current = cells[int(marker[1])] = []
        elif isinstance(node, Tag):
            current.append(node)
    return cells


def _derive(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    root, site = Path(app.srcdir), Path(app.outdir)
    sources, pages, book = {}, {}, {}
    for path in [root / "book/index.ipynb", *sorted(root.glob("book/*/*.ipynb"))]:
        sources[path.stem] = json.loads(path.read_text("utf-8"))
        pages[path.stem] = _rendered_cells(site / path.relative_to(root).with_suffix(".html"))
        book |= book_pieces.labelled([tag for cell in pages[path.stem].values() for tag in cell])
    full = notebooks.for_readers(sources, pages, solutions=True)
    full["index-full.ipynb"].cells[-1].source += _SITE_ONLY
    downloads.write_notebooks(site / "full", full)
    del sources["index"]
    downloads.write_notebooks(site / "student", notebooks.for_readers(sources, pages, solutions=False))
    downloads.write_zip(site / "student", root)
    try:
        course = [parser.read(path, book, set(sources)) for path in _lecture_sources(root)]
    except parser.LectureError as fault:
        logging.getLogger(__name__).error(str(fault))
        app.statuscode = 1
    else:
        decks.write(site / "slides", course)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", _prepare)
    app.connect("build-finished", _derive)
    return {"parallel_read_safe": True}
