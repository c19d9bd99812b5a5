"""The lines of the chapters' derivations, which a slide shows with reasons of its own."""

import json
import re
from collections.abc import Iterable
from pathlib import Path

_MARKED = re.compile(
    r"(?s)<!-- (lines-[\w-]+) -->\s*\$\$\s*\\begin\{aligned\}(.*?)\\end\{aligned\}"
)
_PULL = re.compile(r"\{\{ *(lines-[\w-]+) +(\d+) *\}\}")


def marked(notebooks: Iterable[Path]) -> dict[str, list[str]]:
    """The rows of each display that follows `<!-- lines-name -->`, without their reasons."""
    found = {}
    for path in notebooks:
        for cell in json.loads(path.read_text("utf-8"))["cells"]:
            for label, display in _MARKED.findall("".join(cell["source"])):
                rows = [row.partition("&&")[0] for row in display.split("\\\\")]
                found[label] = [" ".join(row.split()).rstrip(" .,") for row in rows]
    return found


def filled(text: str, lines: dict[str, list[str]]) -> str:
    def row(match: re.Match[str]) -> str:
        label, number = match[1], int(match[2])
        if not 1 <= number <= len(lines.get(label, [])):
            raise ValueError(f"the book has no row {number} under the label {label!r}")
        line = lines[label][number - 1]
        # A slide has no height to spare for tall sums.
        return line.replace("&", r"& \textstyle {}") if r"\sum" in line else line

    return _PULL.sub(row, text)
