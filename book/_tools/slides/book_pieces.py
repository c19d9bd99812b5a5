"""The book's labelled theorems, equations, figures, tables and exercises, cut from its pages."""

import copy
import html
import re

from bs4 import Tag

_FITS_ONE_LINE = 175  # characters of TeX
_TO_CHANGE = re.compile(r"# (change|and th)")
_TAG_CLASS = re.compile(r"tag_((?:fig|tab)-.+)")


def _your_turn(cell: Tag, page: str) -> str:
    """The paragraphs to change, a line to a block, since a slide's pieces lose their line ends."""
    paragraphs = re.split(r"\n\n+(?=\S)", cell.select("pre")[0].get_text().strip())
    marked = [k for k, text in enumerate(paragraphs) if _TO_CHANGE.search(text)] or [0]
    blocks = []
    for line in "\n\n".join(paragraphs[marked[0] : marked[-1] + 1]).splitlines():
        line = line if _TO_CHANGE.search(line) else line.partition("#")[0]
        code, mark, comment = map(html.escape, line.partition("#"))
        indent = len(line) - len(line.lstrip())
        blocks.append(f'<div style="padding-left: {indent}ch">{code}<b>{mark}{comment}</b></div>')
    link = f'<a href="../{page}.html#your-cell" target="_blank">Run this cell</a>'
    return f'<div class="code">{"".join(blocks)}{link}</div>'


def labelled(elements: list[Tag], page: str = "") -> dict[str, str]:
    """The HTML of every piece among one page's elements, by its label in the notebook."""
    found: dict[str, Tag | str] = {}
    for tag in (tag for element in elements for tag in [element, *element.find_all()]):
        classes = tag.get_attribute_list("class")
        if tag.get("id") and (tag.name == "table" or {"proof", "exercise", "math"} & {*classes}):
            found[str(tag["id"]).removeprefix("equation-")] = tag
        for name in classes:
            if name and (label := _TAG_CLASS.fullmatch(name)):
                found[label[1]] = tag.select(".cell_output :is(.slider, img, table)")[0]
            elif name == "tag_your-turn":
                found[f"your-turn-{page.rpartition('/')[2]}"] = _your_turn(tag, page)
            elif name and name.startswith("solution-ex-"):
                found[name] = tag
    found.pop("proof", None)  # every proof has this id
    return {label: str(tag) for label, tag in found.items()}


def tex(formula: Tag) -> str:
    """The source of a formula on a built page, without its number and delimiters."""
    source = "".join(formula.find_all(string=True, recursive=False)).strip()[2:-2].strip()
    return re.sub(r"(?s)^\\begin\{split\}(.*)\\end\{split\}$", r"\1", source).strip()


def _flat(formula: str) -> str:
    return " ".join(re.sub(r"\\(begin|end)\{aligned\}|&(\\q?quad)?|\\\\", " ", formula).split())


def on_one_line(piece: Tag) -> str:
    """An equation, or the last formula that a statement displays, as inline TeX."""
    displays = [piece] if "math" in piece.get_attribute_list("class") else piece.select("div.math")
    if not displays:
        raise ValueError("it displays no formula, so it needs a line to itself")
    return _flat(tex(displays[-1])).rstrip(" .,").replace(r"\frac", r"\dfrac")


def detached(piece: Tag, frame: int | None = None) -> Tag:
    """A copy with no links, ids or code. `frame` picks one of a slider's pictures, from 1."""
    if frame is not None:
        frames = piece.select("img")
        if not 1 <= frame <= len(frames):
            raise ValueError(f"it has {len(frames)} frames, so no frame {frame}")
        piece = frames[frame - 1]
    piece = copy.copy(piece)
    for extra in piece.select(".cell, .solution > .admonition-title"):
        extra.decompose()
    for formula in piece.select(":scope.proof div.math"):
        if tex(formula).count(r"\\") == 1 and len(flat := _flat(tex(formula))) < _FITS_ONE_LINE:
            numbers = formula.select(".eqno")  # its two lines were for a phone
            formula.string = rf"\[{flat}\]"
            formula.extend(numbers)
    for link in piece.select("a:not([target])"):  # a stray click must not leave the deck
        link.name, link.attrs = "span", {"class": "reference"}
    for tag in [piece, *piece.find_all()]:
        for attribute in ("id", "onkeydown", "width"):
            tag.attrs.pop(attribute, None)
    if piece.name == "img":
        piece.attrs = {"alt": piece["alt"], "src": str(piece["src"]).replace("../../", "../")}
    return piece
