"""`make course`: the homework, the labs, their solutions and the exams, for one year's numbers."""

import argparse
import copy
import re
import shutil
from dataclasses import replace
from pathlib import Path

import nbformat
from nbclient.exceptions import CellExecutionError
from nbformat import NotebookNode

from .. import ROOT
from ..executing import executed
from . import CourseError, as_command
from .material import exam, papers, private, sets, syllabus, workload
from .material.sets import ProblemSet
from .material.syllabus import Course


def _check(problem_set: ProblemSet, course: Course) -> None:
    work = course.sets[problem_set.name]
    if unknown := set(work.dropped) - {problem.number for problem in problem_set.dropped}:
        raise CourseError(f"{work.place}: {problem_set.name} has no problem {min(unknown)} to drop")
    if not problem_set.problems:
        raise CourseError(f"{work.place}: every problem is dropped, so delete this line")
    for problem in problem_set.problems:
        if missing := set(problem.needs) - course.lectures.keys():
            print(f"{problem.id} rests on lecture-{min(missing)}.md, which you leave out. Drop it?")


def _headed(notebook: NotebookNode, problem_set: ProblemSet, course: Course) -> NotebookNode:
    notebook, due = copy.deepcopy(notebook), course.sets[problem_set.name].due
    automatic, (title, _, rest) = (
        problem_set.automatic_points,
        notebook.cells[0].source.partition("\n"),
    )
    rest = workload.restated(rest, problem_set)
    heading = re.sub(r"[\\`*_\[\]<>$&#]", r"\\\g<0>", course.heading)
    points = automatic + problem_set.hand_points
    worth = f"It has {points:g} points, of which a program marks {automatic:g}."
    notebook.cells[
        0
    ].source = f"{title}\n\n*{heading}*\n\n{f'**Due {due}.** ' * bool(due)}{worth}\n{rest}"
    return notebook


def _solved(problem_set: ProblemSet, course: Course) -> NotebookNode:
    try:
        return executed(_headed(problem_set.key, problem_set, course))
    except CellExecutionError as error:
        failed = [cell.id for cell in problem_set.key.cells if cell.source in error.traceback]
        raise CourseError(
            f"the solutions of {problem_set.name} fail in {failed[-1]}, with {error.ename}: "
            f"{' '.join(error.evalue.split())}. Mend it, or drop it if it needs a dropped problem"
        ) from None


def build(target: Path, course: Course, folder: Path, main: str = "", resit: str = "") -> None:
    """`folder` is the private one. `main` and `resit` name questions, or ask for a draw."""
    secret = private.prepare(folder)
    edition = private.edition(folder, course)
    for name, _ in edition.own:
        if name.rpartition("-")[0] not in course.sets:
            print(f"problems/{name}.md is not used, since course.yml leaves its set out.")
    work = [sets.load(name, course.year, edition) for name in course.sets]
    for problem_set in work:
        _check(problem_set, course)
    questions = exam.this_years_bank(course, secret, private.texts(folder / "questions"))
    seed = private.derived(secret, "draw", course.year)
    asked = papers.Choice(*(names.replace(",", " ").split() for names in (main, resit)))
    made = papers.as_made(folder, target / "exam", course.year, questions, course.lectures, seed)
    choice = papers.choose(asked, made, questions, course.lectures, seed)
    pages = exam.papers(course, secret, questions, choice)
    if made.main and not asked.main:
        print(f"The main paper is kept from before. For another, add MAIN={papers.DRAW}.")
    keys = [_solved(problem_set, course) for problem_set in work]

    papers.remember(folder, course.year, choice)
    private.remember(folder, course.year, edition)
    for part in ("students", "solutions", "exam"):
        shutil.rmtree(target / part, ignore_errors=True)
        (target / part).mkdir(parents=True)
    for problem_set, key in zip(work, keys, strict=True):
        file = f"{problem_set.name}.ipynb"
        nbformat.write(
            _headed(problem_set.handout, problem_set, course), target / "students" / file
        )
        nbformat.write(key, target / "solutions" / file)
    exam.write(target / "exam", pages)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--year", type=int, help="if not that of course.yml")
    parser.add_argument("--into", type=Path, default=ROOT / "_build/course")
    parser.add_argument("--main", default="", help="the names of the main paper's questions")
    parser.add_argument("--resit", default="", help="the names of the resit's questions")
    options = parser.parse_args()
    with as_command():
        described = syllabus.read()
        described = replace(described, year=options.year or described.year)
        build(options.into, described, private.FOLDER, options.main, options.resit)
    print(f"Wrote {options.into}: give out students/, and keep solutions/ and exam/.")
