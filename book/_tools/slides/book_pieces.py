"""The book's labelled theorems, equations, figures, tables and exercises, cut from its pages."""

import copy
import re

from bs4 import Tag

_TAG_CLASS = re.compile(r"tag_((?:fig|tab)-.+)")


def labelled(elements: list[Tag]) -> dict[str, str]:
    """The HTML of every piece among one page's elements, by its label in the notebook."""
    found = {}
    for tag in (tag for element in elements for tag in [element, *element.find_all()]):
        classes = tag.get_attribute_list("class")
        if tag.get("id") and (tag.name == "table" or {"proof", "exercise", "math"} & {*classes}):
            found[str(tag["id"]).removeprefix("equation-")] = tag
        for name in classes:
            if name and (label := _TAG_CLASS.fullmatch(name)):
                found[label[1]] = tag.select(".cell_output :is(.slider, img, table)")[0]
            elif name and name.startswith("solution-ex-"):
                found[name] = tag
    found.pop("proof", None)  # every proof has this id
    return {label: str(tag) for label, tag in found.items()}


def tex(formula: Tag) -> str:
    """The source of a formula on a built page, without its number and delimiters."""
    source = "".join(formula.find_all(string=True, recursive=False)).strip()[2:-2].strip()
    return re.sub(r"(?s)^\\begin\{split\}(.*)\\end\{split\}$", r"\1", source).strip()


def on_one_line(piece: Tag) -> str:
    """An equation, or the last formula that a statement displays, as inline TeX."""
    displays = [piece] if "math" in piece.get_attribute_list("class") else piece.select("div.math")
    if not displays:
        raise ValueError("it displays no formula, so it needs a line to itself")
    flat = re.sub(r"\\(begin|end)\{aligned\}|&(\\q?quad)?|\\\\", " ", tex(displays[-1]))
    return " ".join(flat.split()).rstrip(" .,").replace(r"\frac", r"\dfrac")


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
    for link in piece.select("a"):  # a stray click must not leave the deck
        link.name, link.attrs = "span", {"class": "reference"}
    for tag in [piece, *piece.find_all()]:
        for attribute in ("id", "onkeydown", "width"):
            tag.attrs.pop(attribute, None)
    if piece.name == "img":
        piece.attrs = {"alt": piece["alt"], "src": str(piece["src"]).replace("../../", "../")}
    return piece
