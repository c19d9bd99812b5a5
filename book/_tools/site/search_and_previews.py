"""Finding a result: the index by name, and the data for the search page and the previews."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from bs4 import BeautifulSoup, Tag
from sphinx.application import Sphinx

from ..copies import markdown_cells
from ..slides import book_pieces
from . import rebuilding

_INDEX_PAGE = "book/reference/results"
_APPENDICES = {"book/paper/06c-pseudoinverse": "A", "book/paper/07-lower-bounds": "B"}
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


def _index_follows_chapters(app: Sphinx, env: Any, *changes: set[str]) -> list[str]:
    return [_INDEX_PAGE] if any(changes) else []


def _write_index_download(site: Path) -> None:
    """The page's source has no rows, so its download is made from the page."""
    page = BeautifulSoup((site / f"{_INDEX_PAGE}.html").read_text("utf-8"), "html.parser")
    for link in page.select("a.headerlink"):
        link.decompose()
    text = markdown_cells.markdown(list(page.select("article > section")), "", [])
    (site / f"_sources/{_INDEX_PAGE}.md").write_text(f"{text}\n", "utf-8")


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


def _figures(article: Tag) -> Iterator[tuple[str, dict[str, str]]]:
    for figure in article.select("figure:has(.caption-number)"):
        _, number = figure.select(".caption-number")[0].get_text().split()
        name = figure.select(".caption-text")[0].get_text()
        yield str(figure["id"]), {"kind": "Figure", "number": number, "name": name}


def _sections(article: Tag) -> Iterator[tuple[str, dict[str, str]]]:
    for section in article.select("section:has(> h1, > h2)"):
        heading = section.select("h1, h2")[0].get_text()
        if parts := re.fullmatch(r"(Primer )?([\d.]+)\. (.+)", heading):
            kind = "Primer" if parts[1] else "Section" if "." in parts[2] else "Chapter"
            yield str(section["id"]), {"kind": kind, "number": parts[2], "name": parts[3]}


def _passages(article: Tag) -> Iterator[tuple[str, str]]:
    """Each paragraph's text and then each table row's, after the anchor of its section."""
    paragraphs = article.select("p:not(.admonition-title, .run-first, table p)")
    for passage in [*paragraphs, *article.select("tbody tr")]:
        if not passage.find_parent(class_=["solution", "hint", "toctree-wrapper"]):
            section = passage.css.closest("section:not([id$=-content])")
            text = " · ".join(part.get_text() for part in passage.select("td") or [passage])
            yield str(section["id"]) if section else "", " ".join(text.split())


def _findable(article: Tag) -> tuple[dict[str, dict[str, str]], list[tuple[str, str]]]:
    for link in article.select("a.headerlink"):
        link.decompose()
    numbered = dict([*_numbered(article), *_figures(article), *_sections(article)])
    return numbered, list(_passages(article))


def _write_script(path: Path, name: str, data: Any) -> None:
    """A script, and not JSON, since a page that was opened from a folder cannot fetch."""
    path.write_text(f"const {name} = {json.dumps(data, ensure_ascii=False)};\n", "utf-8")


def _write_data(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.name != "html":
        return
    site, passages = Path(app.outdir), {}
    numbered: dict[str, dict[str, str]] = {}
    for docname in sorted(app.env.found_docs):
        items, passages[docname] = rebuilding.from_page(app, docname, "search", _findable)
        numbered |= {f"{docname}.html#{anchor}": item for anchor, item in items.items()}
        if letter := _APPENDICES.get(docname):
            name = f"The paper's appendix is in {app.env.titles[docname].astext()!r}."
            numbered[f"{docname}.html"] = {"kind": "Appendix", "number": letter, "name": name}
    _write_index_download(site)
    _write_script(site / "_static/numbered.js", "NUMBERED", numbered)
    _write_script(site / "_static/passages.js", "PASSAGES", passages)


def _add_scripts(app: Sphinx, pagename: str, *_: Any) -> None:
    for name in ("passages.js", "search.js") if pagename == "search" else ("previews.js",):
        app.add_js_file(name, loading_method="defer")


def setup(app: Sphinx) -> dict[str, bool]:
    app.set_html_assets_policy("always")  # any page may have to typeset a preview
    app.add_js_file("numbered.js", loading_method="defer")
    app.connect("env-get-outdated", _index_follows_chapters)
    app.connect("source-read", _fill_index)
    app.connect("html-page-context", _add_scripts)
    app.connect("build-finished", _write_data)
    return {"parallel_read_safe": True}
