"""Finding a result: the index by name, and the data for the search page and the previews."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from sphinx.application import Sphinx

from ..slides import book_pieces

_INDEX_PAGE = "book/reference/results"
_STATEMENT = re.compile(r"\{prf:\w+\} (.+)\n:label: (\S+)")


def _index_rows(root: Path) -> Iterator[tuple[str, str]]:
    for path in root.glob("book/*/*.ipynb"):
        cells = json.loads(path.read_text("utf-8"))["cells"]
        for title, label in _STATEMENT.findall("\n".join("".join(c["source"]) for c in cells)):
            name = re.sub(r"^(?:The|A) (.)", lambda match: match[1].upper(), title.split(";")[0])
            yield name, f"{{prf:ref}}`{label}` | [](../{path.parent.name}/{path.name})"


def _fill_index(app: Sphinx, docname: str, source: list[str]) -> None:
    if docname == _INDEX_PAGE:
        rows = sorted(_index_rows(Path(app.srcdir)), key=lambda row: row[0].casefold())
        source[0] += "".join(f"| {name} | {links} |\n" for name, links in rows)


def _numbered(article: Tag) -> Iterator[tuple[str, dict[str, str]]]:
    """Each numbered statement, exercise and equation, by its anchor."""
    for piece in article.select(":is(.proof, .exercise):has(.caption-number), .math:has(.eqno)"):
        if "math" in piece.get_attribute_list("class"):
            kind, number, name = "Equation", piece.select(".eqno")[0].get_text().strip("()"), ""
        else:
            kind, number, *words = piece.select(".admonition-title")[0].get_text().split()
            name = " ".join(words)[1:-1]
        shown = str(book_pieces.detached(piece))
        yield str(piece["id"]), {"kind": kind, "number": number, "name": name, "html": shown}


def _sections(article: Tag) -> Iterator[tuple[str, dict[str, str]]]:
    for heading in article.select(":is(h1, h2):has(.section-number)"):
        number, _, name = heading.get_text().partition(". ")
        kind = "Section" if "." in number else "Chapter"
        yield str(heading.parent["id"]), {"kind": kind, "number": number, "name": name}


def _passages(article: Tag) -> Iterator[tuple[str, str]]:
    """Each paragraph's text, after the anchor of its section. Formulas stay whole."""
    for paragraph in article.select("p:not(.admonition-title, .materials, .run-first, table p)"):
        if not paragraph.find_parent(class_=["solution", "hint", "toctree-wrapper"]):
            section = paragraph.css.closest("section:not([id$=-content])")
            yield str(section["id"]) if section else "", " ".join(paragraph.get_text().split())


def _write_script(path: Path, name: str, data: Any) -> None:
    """A script, and not JSON, since a page that was opened from a folder cannot fetch."""
    path.write_text(f"const {name} = {json.dumps(data, ensure_ascii=False)};\n", "utf-8")


def _write_data(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    site, numbered, passages = Path(app.outdir), {}, {}
    for docname in sorted(app.env.found_docs):
        page = BeautifulSoup((site / f"{docname}.html").read_text("utf-8"), "html.parser")
        article = page.select("article")[0]
        for link in article.select("a.headerlink"):
            link.decompose()
        for anchor, item in [*_numbered(article), *_sections(article)]:
            numbered[f"{docname}.html#{anchor}"] = item
        passages[docname] = list(_passages(article))
    _write_script(site / "_static/numbered.js", "NUMBERED", numbered)
    _write_script(site / "_static/passages.js", "PASSAGES", passages)


def _add_scripts(app: Sphinx, pagename: str, *_: Any) -> None:
    for name in ("passages.js", "search.js") if pagename == "search" else ("previews.js",):
        app.add_js_file(name, loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.set_html_assets_policy("always")  # any page may have to typeset a preview
    app.add_js_file("numbered.js", loading_method="defer")
    app.connect("source-read", _fill_index)
    app.connect("html-page-context", _add_scripts)
    app.connect("build-finished", _write_data)
    return {"parallel_read_safe": True}
