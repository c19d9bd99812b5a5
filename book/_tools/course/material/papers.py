"""Which questions a year's exams have. Once made, a paper stays until the lecturer changes it."""

import json
import re
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path

from markdown_it import MarkdownIt

from .. import CourseError
from . import bank
from .bank import Question

DRAW = "draw"
_ADDED_IN_0_4 = {"baseline", "factor", "unequal", "batches"}


@dataclass(frozen=True)
class Choice:
    """The questions' names. An empty paper is yet to be drawn."""

    main: list[str] = field(default_factory=list)
    resit: list[str] = field(default_factory=list)


def _file(folder: Path, year: int) -> Path:
    return folder / f"set/{year}-papers.json"


def remember(folder: Path, year: int, choice: Choice) -> None:
    _file(folder, year).write_text(json.dumps(asdict(choice), indent=1), "utf-8")


def _printed(page: Path, year: int, questions: dict[str, Question]) -> list[str]:
    text = page.read_text("utf-8") if page.exists() else ""
    if f", {year}</title>" not in text:
        return []
    titles = {
        MarkdownIt().renderInline(each.cells[0].source.splitlines()[0].removeprefix("## ")): name
        for name, each in questions.items()
    }
    found = [titles.get(title, "") for title in re.findall(r"<h2>\d+\. (.*)</h2>", text)]
    return found if all(found) else []


def as_made(
    folder: Path,
    pages: Path,
    year: int,
    questions: dict[str, Question],
    taught: Collection[str],
    seed: int,
) -> Choice:
    """The year's papers so far. `folder` is the private one, and `pages` has the last exams."""
    if (path := _file(folder, year)).exists():
        return Choice(**json.loads(path.read_bytes()))
    if not (folder / f"set/{year}.json").exists():
        return Choice()
    # Version 0.3 kept no list. Its pages tell, or else the same draw from the bank that it had.
    main, resit = (_printed(pages / f"{name}.html", year, questions) for name in ("main", "resit"))
    earlier = {name: each for name, each in questions.items() if name not in _ADDED_IN_0_4}
    if main and resit:
        return Choice(main, resit)
    return Choice(*bank.draw(earlier, taught, seed, main, resit))


def choose(
    asked: Choice, made: Choice, questions: dict[str, Question], taught: Collection[str], seed: int
) -> Choice:
    main = [] if asked.main == [DRAW] else asked.main or made.main
    resit = [] if asked.resit == [DRAW] else asked.resit or made.resit
    if not asked.resit and (shared := sorted({*main} & {*resit})):
        print(f"The resit had {', '.join(shared)}, so it is drawn again.")
        resit = []
    try:
        return Choice(*bank.draw(questions, taught, seed, main, resit))
    except CourseError as error:
        kept = [
            name for name in ("main", "resit") if getattr(made, name) and not getattr(asked, name)
        ]
        advice = "".join(
            f". The {name} paper stays as it was made, unless you add {name.upper()}={DRAW}"
            for name in kept
        )
        raise CourseError(f"{error}{advice}") from None
