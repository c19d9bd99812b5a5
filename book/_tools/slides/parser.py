"""Reads a lecture's Markdown into slides. book/reference/teaching.md describes the format."""

import html
import re
from dataclasses import dataclass
from pathlib import Path

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin

from ..course.material.syllabus import LECTURES, Course
from . import book_pieces, proof_lines

MINUTES = {"Proof": 4, "Exercise": 6}  # any other slide takes two
_KIND = re.compile(r"(Recap|Proof|Question|Exercise|Solution|Your turn): +")
_PULL = re.compile(r"\{\{ *([\w-]+)(?: +(\d+))? *\}\}")
_MENTION = re.compile(r"\b([Ll]ecture) (\d+)\b")
_PAUSE = ". . ."


class LectureError(Exception):
    def __init__(self, path: Path, line: int, cause: str) -> None:
        super().__init__(f"{path}:{line}: {cause}")


@dataclass
class Slide:
    kind: str
    title: str
    body: str
    notes: str

    @property
    def minutes(self) -> int:
        return MINUTES.get(self.kind, 2)


@dataclass
class Lecture:
    number: int  # in this course, which may differ from its file's
    chapters: list[str]
    date: str
    slides: list[Slide]

    @property
    def page(self) -> str:
        return f"lecture-{self.number}.html"


def _formula(source: str, options: dict[str, bool]) -> str:
    return (r"\[{}\]" if options["display_mode"] else r"\({}\)").format(html.escape(source))


_MARKDOWN = MarkdownIt(options_update={"typographer": True}).enable(["table", "smartquotes"])
_MARKDOWN.use(dollarmath_plugin, renderer=_formula)


def _pull(match: re.Match[str], book: dict[str, str]) -> str:
    """A label alone on its line brings the whole piece, and one within a line its formula."""
    label, frame = match[1], int(match[2]) if match[2] else None
    if label not in book:
        raise ValueError(f"the book has no label {label!r}")
    [piece] = BeautifulSoup(book[label], "html.parser").find_all(recursive=False)
    try:
        if match[0] != match.string.strip():
            return f"${book_pieces.on_one_line(piece)}$"
        # A blank line would end the HTML block.
        return "\n" + " ".join(str(book_pieces.detached(piece, frame)).split()) + "\n"
    except ValueError as error:
        raise ValueError(f"cannot use {label!r}: {error}") from None


def _arrange(page: BeautifulSoup, kind: str) -> None:
    """Group what follows each pause into a step. In a proof, each paragraph starts one."""
    step = None
    for element in page.find_all(recursive=False):
        text = element.get_text().strip()
        if element.name == "img" or "slider" in element.get_attribute_list("class"):
            element = element.wrap(page.new_tag("div", attrs={"class": "picture"}))
            if kind == "Proof":
                continue
        if text.startswith(("Goal:", "Known:")):
            element["class"] = text.partition(":")[0].lower()
            continue
        if text == _PAUSE or (kind in ("Proof", "Solution") and (element.name == "p" or not step)):
            element.insert_before(step := page.new_tag("div", attrs={"class": "fragment"}))
        if text == _PAUSE:
            element.decompose()
        elif step:
            step.append(element)


def _drop_unused_numbers(page: BeautifulSoup) -> None:
    """An equation's number is noise unless the slide refers to it."""
    cited = {reference.get_text() for reference in page.select(".reference")}
    for number in page.select(".eqno"):
        if number.get_text() not in cited:
            number.decompose()


def _slide(heading: str, lines: list[str]) -> Slide:
    kind = match[1] if (match := _KIND.match(heading)) else ""
    page = BeautifulSoup(_MARKDOWN.render("\n".join(lines)), "html.parser")
    notes = "".join(quote.extract().decode_contents() for quote in page.select("blockquote"))
    _drop_unused_numbers(page)
    _arrange(page, kind)
    title = _MARKDOWN.renderInline(heading[match.end() :] if match else heading)
    return Slide(kind, title, str(page), notes)


def listed(path: Path, key: str) -> list[str]:
    """The names on the lecture's line `Chapters:`, `Primers:` or `Practice:`."""
    line = re.search(rf"(?m)^{key}:(.*)", path.read_text("utf-8-sig"))
    return line[1].replace(",", " ").split() if line else []


def chapter_label(name: str) -> str:
    """`06b-new-algorithm` is Section 6.2."""
    if not (numbered := re.match(r"0?(\d+)([a-z]?)-", name)):
        return name.replace("-", " ").capitalize()
    number, letter = numbered.groups()
    return f"Section {number}.{ord(letter) - ord('a') + 1}" if letter else f"Chapter {number}"


def _renumbered(mention: re.Match[str], course: Course) -> str:
    """A lecture is cited by its file's number. If it is left out, its reading stands in for it."""
    word, file = mention.groups()
    if file in course.lectures:
        return f"{word} {course.number(file)}"
    if file not in LECTURES or not (chapters := listed(LECTURES[file], "Chapters")):
        raise ValueError(f"there is no lecture {file}, or it has no chapters")
    first, *others = map(chapter_label, chapters)
    return f"{first} (with {', '.join(others)})" if others else first


def read(
    path: Path,
    course: Course,
    book: dict[str, str],
    lines: dict[str, list[str]],
    chapter_names: set[str],
) -> Lecture:
    """`book` and `lines` have what the lecture may pull, by its labels."""
    chapters = listed(path, "Chapters")
    # Blanking a comment but for its line ends keeps the line numbers.
    text = re.sub(r"(?s)<!--.*?-->", lambda m: "\n" * m[0].count("\n"), path.read_text("utf-8-sig"))
    sections: list[tuple[str, list[str]]] = []
    for number, line in enumerate(text.splitlines(), start=1):
        if heading := re.match(r"##? +(.+)", line):
            sections.append((heading[1], []))
        elif key := re.match("(Chapters|Primers):", line):
            if unknown := sorted(set(listed(path, key[1])) - chapter_names):
                raise LectureError(path, number, f"the book has no chapter {unknown[0]!r}")
        elif line.startswith("Practice:"):
            continue
        elif sections:
            try:
                line = _MENTION.sub(lambda mention: _renumbered(mention, course), line)
                line = proof_lines.filled(line, lines)
                sections[-1][1].append(_PULL.sub(lambda match: _pull(match, book), line))
            except ValueError as error:
                raise LectureError(path, number, str(error)) from None
        elif line.strip():
            raise LectureError(path, number, "a lecture starts with its title, after '# '")
    if not sections:
        raise LectureError(path, 1, "the lecture is empty")
    number = course.number(file := path.stem.removeprefix("lecture-"))
    return Lecture(
        number, chapters, course.lectures[file], [_slide(*section) for section in sections]
    )
