"""Derive the readers' notebooks, and the pieces that the lectures use, from the built pages.

Before Sphinx reads a notebook, a comment is put before each cell. After the build, the page is cut
at those comments. So both products get the site's own numbers, references and citations.
"""

import json
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from bs4 import Comment, Tag
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.util import logging

from ..copies import downloads, in_browser, notebooks, wheel
from ..course import as_command
from ..course.material import syllabus
from ..slides import book_pieces, decks, parser, proof_lines
from . import publishing, rebuilding

Cell = dict[str, Any]
_MATERIALS = '<p class="materials"></p>'
_YOUR_TURN = '<p class="materials turn" id="your-cell"></p>'
_SITE_ONLY = (
    "\n\nThe teaching page and the other reference pages are on the book's site. "
    "`make book` writes it to `_build/html`."
)
_EVIDENCE_PROMPTS = {"code_prompt_show": "Show the check", "code_prompt_hide": "Hide the check"}
_TOOLS_COMMENT = re.compile(r"<!--(=.*?| given) -->|<!-- lines-\S+ -->\n", re.DOTALL)


def _markdown(text: str, name: str) -> Cell:
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": text}


def _lecture_sources() -> list[Path]:
    return [syllabus.LECTURES[number] for number in syllabus.read().lectures]


def _add_links(app: Sphinx, pagename: str, template: str, context: dict[str, Any], _: Any) -> None:
    if _MATERIALS in context.get("body", ""):
        name = Path(pagename).name
        is_taught = name in app.config.taught_chapters
        deck = f'<a href="../../slides/{name}.html">Slides</a> ' if is_taught else ""
        handout = f'<a href="../../student/{name}.ipynb" download>Student notebook</a>'
        address = f"../../lite/lab/index.html?path={name}.ipynb"
        run = f'<a class="run" href="{address}">Open as a notebook</a>'
        links = _MATERIALS.replace("><", f">{run} {deck}{handout}<")
        own_cell = re.search(r"tag_your-turn [^>]*tag_live-([\w-]+)", context["body"])
        at_the_cell = run.replace(".ipynb", f".ipynb&amp;cell={own_cell[1] if own_cell else ''}")
        turn = _YOUR_TURN.replace("><", f">{at_the_cell}<")
        context["body"] = context["body"].replace(_MATERIALS, links).replace(_YOUR_TURN, turn)


def _note_the_lectures(app: Sphinx, config: Any) -> None:
    names = (name for path in _lecture_sources() for name in parser.listed(path, "Chapters"))
    config.taught_chapters = sorted(names)


def _prepare(app: Sphinx, docname: str, source: list[str]) -> None:
    """Mark the cells, leave room for links to what is derived, and attach the captions."""
    if not str(app.env.doc2path(docname)).endswith(".ipynb"):
        return
    notebook = json.loads(source[0])
    for cell in notebook["cells"]:
        cell["source"] = _TOOLS_COMMENT.sub("", "".join(cell["source"]))
    first, *rest = notebook["cells"]
    if docname != app.config.root_doc:
        title, _, introduction = first["source"].partition("\n")
        first["source"] = f"{title}\n\n{_MATERIALS}\n\n{introduction}"
    cells = [first]
    for index, cell in enumerate(rest, start=1):
        tags = cell["metadata"].get("tags", [])
        if "caption" in tags:
            caption = "".join(cell["source"]).removeprefix("**Figure.** ")
            cells[-1]["metadata"].setdefault("mystnb", {})["figure"] = {"caption": caption}
            continue
        if "check" in tags:  # only the student's notebook has it
            continue
        if "evidence" in tags:
            cell["metadata"]["mystnb"] = _EVIDENCE_PROMPTS
        if "solution" not in tags or "solution" not in cells[-1]["metadata"].get("tags", []):
            cells.append(_markdown(f"<!-- cell {index} -->", f"marker-{index}"))
        if "your-turn" in tags:
            cells.append(_markdown(_YOUR_TURN, "run-your-turn"))
        cells.append(cell)
    source[0] = json.dumps({**notebook, "cells": cells})


def _rendered_cells(article: Tag) -> dict[int, list[Tag]]:
    """The page's top-level elements, by the index of the cell that they came from."""
    for extra in article.select("a.headerlink, script"):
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


@dataclass
class _Chapter:
    full: NotebookNode
    student: NotebookNode
    pieces: dict[str, str]


def _chapter(path: Path, docname: str, names: list[str], article: Tag) -> _Chapter:
    source, cells = json.loads(path.read_text("utf-8")), _rendered_cells(article)
    return _Chapter(
        full=notebooks.converted(path.stem, source, cells, names, solutions=True),
        student=notebooks.converted(path.stem, source, cells, set(names) - {"index"}, False),
        pieces=book_pieces.labelled([tag for cell in cells.values() for tag in cell], docname),
    )


def _write_copies(app: Sphinx, chapters: dict[str, _Chapter]) -> None:
    full = notebooks.linked({name: each.full for name, each in chapters.items()}, "-full.ipynb")
    full["index-full.ipynb"].cells[-1].source += _SITE_ONLY
    exercises = {name: each.student for name, each in chapters.items() if name != "index"}
    student = notebooks.linked(exercises, ".ipynb")
    if address := publishing.place(app.config).site:
        for notebook in [*full.values(), *student.values()]:
            wheel.add_installer(notebook, address)
    site = Path(app.outdir)
    downloads.write_notebooks(site / "full", full)
    downloads.write_notebooks(site / "student", student)
    downloads.write_zip(site / "student", Path(app.srcdir))
    wheel.write(site, Path(app.doctreedir, "wheel-digest"))
    with as_command():
        in_browser.write(site, Path(app.doctreedir, "lite-digest"))


def _derive(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    root, chapters = Path(app.srcdir), {}
    paths = [root / "book/index.ipynb", *sorted(root.glob("book/*/*.ipynb"))]
    names = [path.stem for path in paths]
    for path in paths:
        docname = path.relative_to(root).with_suffix("").as_posix()
        convert = partial(_chapter, path, docname, names)
        also = path.read_bytes(), names  # the page lacks the checks
        chapters[path.stem] = rebuilding.from_page(app, docname, "chapters", convert, also)
    _write_copies(app, chapters)
    book = {label: piece for each in chapters.values() for label, piece in each.pieces.items()}
    pages = {path.stem: path.relative_to(root).with_suffix(".html").as_posix() for path in paths}
    lines, course = proof_lines.marked(paths), syllabus.read()
    try:
        lectures = [
            parser.read(path, course, book, lines, set(pages)) for path in _lecture_sources()
        ]
    except parser.LectureError as fault:
        logging.getLogger(__name__).error(str(fault))
        app.statuscode = 1
    else:
        decks.write(Path(app.outdir, "slides"), course, lectures, pages)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_config_value("taught_chapters", [], "html")
    app.connect("config-inited", _note_the_lectures)
    app.connect("source-read", _prepare)
    app.connect("html-page-context", _add_links, priority=400)
    app.connect("build-finished", _derive)
    return {"parallel_read_safe": True}
