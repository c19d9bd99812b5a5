"""Turns part of a built page into Markdown cells that stock Jupyter and VS Code can show."""

import re
from collections.abc import Collection, Iterator
from typing import Any

import nbformat
from bs4 import Tag
from markdownify import MarkdownConverter

from ..slides import book_pieces

_CONVERTER = MarkdownConverter(heading_style="ATX", bullets="-")


def _hide_formulas(element: Tag, formulas: list[str]) -> None:
    """Put a placeholder for each formula, to keep it from the converter's escaping."""
    for math in [element] if element.css.match(".math") else element.select(".math"):
        number = math.select_one(".eqno")
        tag = rf" \tag{{{number.extract().get_text().strip('()')}}}" if number else ""
        tex = " ".join(
            book_pieces.tex(math).split()
        )  # one line, so that it can stand in a quotation
        formulas.append(f"$${tex}{tag}$$" if math.name == "div" else f"${tex}$")
        math.string = f"FORMULA{len(formulas) - 1}X"


def _convert(element: Tag) -> str:
    title = element.select_one(".admonition-title")
    heading = f"#### {' '.join(title.extract().get_text().split())}\n\n" if title else ""
    body = _CONVERTER.convert(str(element)).strip()
    if element.css.match(".proof"):  # the quotation's bar shows where a theorem ends
        body = "\n".join(f"> {line}".rstrip() for line in body.splitlines())
    return heading + body


def markdown(elements: list[Tag], page: str, notebooks: Collection[str]) -> str:
    """A link into one of `notebooks` becomes `name.html#anchor`. Other local links become text."""
    formulas: list[str] = []
    for element in elements:
        _hide_formulas(element, formulas)
        for link in element.select("a[href]:not([href^=http])"):
            path, _, anchor = str(link["href"]).partition("#")
            name = re.sub(r".*/|\.html$", "", path) or page
            if name in notebooks:
                link.attrs = {"href": f"{name}.html#{anchor}"}
            else:
                link.unwrap()
    text = "\n\n".join(map(_convert, elements))
    return re.sub(r"FORMULA(\d+)X", lambda match: formulas[int(match[1])], text).strip()


def _blocks(elements: list[Tag]) -> Iterator[list[Tag]]:
    """Jupyter can only link to a cell. So a new one starts at whatever a link may lead to."""
    block: list[Tag] = []
    for outer in elements:
        for element in outer.find_all(recursive=False) if outer.get("id") == "proof" else [outer]:
            if block and (element.get("id") or block[-1].css.match(".proof")):
                yield block
                block = []
            block.append(element)
    if block:
        yield block


def cells(elements: list[Tag], name: str, page: str, notebooks: Collection[str]) -> Iterator[Any]:
    """Markdown cells, whose ids start with `name`. The metadata lists each one's anchors."""
    for k, block in enumerate(_blocks(elements)):
        anchors = [tag["id"] for top in block for tag in [top, *top.find_all()] if tag.get("id")]
        text = markdown(block, page, notebooks)
        yield nbformat.v4.new_markdown_cell(text, id=f"{name}-{k}", metadata={"anchors": anchors})
