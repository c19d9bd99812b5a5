"""Fills in the syllabus page from book/course/course.yml."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from sphinx.application import Sphinx

from .. import ROOT
from ..course import as_command
from ..course.material import syllabus
from ..course.material.syllabus import Course
from ..slides import parser

_PAGE = "book/reference/syllabus"


def _table(rows: list[dict[str, str]]) -> str:
    """Markdown, without the columns that are empty."""
    headings = [heading for heading in rows[0] if any(row[heading] for row in rows)]
    cells = [[row[heading] for heading in headings] for row in rows]
    lines = [headings, [":--"] * len(headings), *cells]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _opening(notebook: Path) -> str:
    return "".join(json.loads(notebook.read_bytes())["cells"][0]["source"])


def _reading(lecture: Path) -> Iterator[str]:
    pages = {path.stem: path for path in ROOT.glob("book/*/*.ipynb")}
    for name in [*parser.listed(lecture, "Primers"), *parser.listed(lecture, "Chapters")]:
        if page := pages.get(name):
            primer = re.match(r"# (Primer \d+)", _opening(page))
            label = primer[1] if primer else parser.chapter_label(name)
            yield f"[{label}](../{page.parent.name}/{page.name})"


def _lectures(course: Course) -> Iterator[dict[str, str]]:
    for file, date in course.lectures.items():
        path, number = syllabus.LECTURES[file], course.number(file)
        title = re.findall(r"(?m)^# +(.+)|\Z", path.read_text("utf-8-sig"))[0]
        yield {
            "Lecture": f'{number}. <a href="../../slides/lecture-{number}.html">{title}</a>',
            "Reading": ", ".join(_reading(path)),
            "Practice": ", ".join(f"{{ref}}`{label}`" for label in parser.listed(path, "Practice")),
            "Date": date,
        }


def _sets(course: Course) -> Iterator[dict[str, str]]:
    for name, work in course.sets.items():
        opening = _opening(syllabus.SETS[name])
        covered = re.search(r"This (?:set covers|lab goes with) (.+?)\. ", opening)
        yield {
            "Work for marks": opening.splitlines()[0].removeprefix("# "),
            "On": covered[1] if covered else "",
            "Due": work.due,
            "Left out": ", ".join(f"problem {number}" for number in work.dropped),
        }


def _fill_in(app: Sphinx, docname: str, source: list[str]) -> None:
    if docname == _PAGE:
        course = syllabus.read()
        for path in (syllabus.FILE, *syllabus.LECTURES.values()):
            app.env.note_dependency(str(path))
        heading = re.sub(r"[^\w\s·]", lambda mark: f"&#{ord(mark[0])};", course.heading)
        tables = [_table(rows) for rows in ([*_lectures(course)], [*_sets(course)]) if rows]
        text = "\n\n".join([f"**{heading}**", *tables])
        source[0] = source[0].replace("<!-- course.yml -->", text)


def _check_the_file(app: Sphinx, _: Any) -> None:
    """Before anything else reads it, so that a mistake gets one line and no traceback."""
    with as_command():
        syllabus.read()


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("config-inited", _check_the_file, priority=100)
    app.connect("source-read", _fill_in)
    return {"parallel_read_safe": True}
