"""The written exams, as pages to print: the practice paper, and two drawn from the bank."""

import html
import re
import shutil
from collections.abc import Iterable
from importlib.resources import files
from pathlib import Path
from string import Template

from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from nbformat import NotebookNode

from ... import punctuation
from ...executing import executed
from . import bank, private
from .bank import Question, text_cell
from .papers import Choice
from .sets import for_year
from .syllabus import Course

_MINUTES_FOR_A_MARK = 1.5
_PAGE = Template(Path(__file__).with_name("exam.html").read_text("utf-8"))
_MARKDOWN = MarkdownIt().use(dollarmath_plugin, renderer=lambda tex, _: rf"\({html.escape(tex)}\)")


def _outputs(cell: NotebookNode) -> Iterable[str]:
    for output in cell.outputs:
        if "text" in output:
            yield f'<p class="data">{html.escape(output.text)}</p>'
        else:
            alt = html.escape(cell.metadata.mystnb.image.alt)
            yield f'<img src="data:image/png;base64,{output.data["image/png"]}" alt="{alt}">'


def _cell(cell: NotebookNode, with_answers: bool) -> str:
    is_text = cell.cell_type == "markdown"
    content = _MARKDOWN.render(cell.source) if is_text else "".join(_outputs(cell))
    if "solution" not in cell.metadata.get("tags", []):
        return re.sub(r"\[(\d+)\]</p>", r'<span class="worth">[\1 marks]</span></p>', content)
    content = re.sub(r"<em>(\d+ mark.*?)</em>", r'<span class="marks">\1</span>', content)
    return f'<div class="solution">{content}</div>' if with_answers else ""


def _page(title: str, course: Course, cells: list[NotebookNode], with_answers: bool) -> str:
    body = "".join(_cell(cell, with_answers) for cell in cells)
    body = body.replace("<h2>", "</section><section><h2>")  # each question stays on one page
    return _PAGE.substitute(
        title=html.escape(f"{course.title}: {title}" + ", ANSWERS" * with_answers),
        byline=html.escape(" · ".join(filter(None, [course.lecturer, course.term]))),
        banner="<tr><th>ANSWERS: not for candidates" * with_answers,
        body=punctuation.tied(body),
    )


def _relabelled(question: Question, label: str) -> list[NotebookNode]:
    first, *rest = question.cells
    return [text_cell(first.source.replace("## ", f"## {label} ", 1)), *rest]


def _paper(questions: list[Question], rubric: str) -> list[NotebookNode]:
    marks = sum(question.marks for question in questions)
    count = f"{len(questions)} questions" if len(questions) != 1 else "1 question"
    minutes = round(_MINUTES_FOR_A_MARK * marks)
    opening = f"This paper has {count}, for {marks} marks. You have {minutes} minutes."
    cells = [text_cell(f"{opening} {rubric}")]
    for number, question in enumerate(questions, start=1):
        cells += _relabelled(question, f"{number}.")
    return cells


def _tell(name: str, questions: list[Question]) -> None:
    print(
        f"The {name} paper: {', '.join(each.name for each in questions) or 'no question is left'}."
    )
    if public := [f"{n} ({each.name})" for n, each in enumerate(questions, 1) if each.is_public]:
        print(f"  Public, with their answers, like a textbook's: {', '.join(public)}.")


def this_years_bank(course: Course, secret: str, own: dict[str, str]) -> dict[str, Question]:
    """The bank with this year's numbers. `own` has the text of each of the lecturer's questions."""
    theirs = {name: bank.own(name, text) for name, text in own.items()}
    source = for_year(bank.SOURCE, private.derived(secret, "exam", course.year))
    return bank.ours(executed(source)) | theirs


def papers(
    course: Course, secret: str, questions: dict[str, Question], choice: Choice
) -> dict[str, str]:
    """Every page, by its file's name."""
    practice_numbers = private.derived(secret, "practice", course.year)
    rubric = for_year(bank.SOURCE, course.year).cells[0].source
    bookwork = bank.ours(executed(for_year(bank.SOURCE.with_name("exam.ipynb"), practice_numbers)))
    practice = [each for each in bookwork.values() if set(each.needs) <= course.lectures.keys()]
    pages = {}
    for name, answers, title, chosen in (
        ("exam", "answers", "practice paper", practice),
        ("main", "main-answers", "examination", [questions[name] for name in choice.main]),
        ("resit", "resit-answers", "resit", [questions[name] for name in choice.resit]),
    ):
        if name != "exam":
            _tell(name, chosen)
        for file, with_answers in ((name, False), (answers, True)) if chosen else ():
            cells = _paper(chosen, rubric)
            pages[f"{file}.html"] = _page(f"{title}, {course.year}", course, cells, with_answers)
    cells = [c for q in questions.values() for c in _relabelled(q, f"{q.topic}, `{q.name}`:")]
    return pages | {"bank.html": _page("the bank", course, cells, with_answers=True)}


def write(folder: Path, pages: dict[str, str]) -> None:
    for name, page in pages.items():
        (folder / name).write_text(page, "utf-8")
    shutil.copytree(str(files("sphinx-mathjax-offline") / "static/mathjax"), folder / "mathjax")
