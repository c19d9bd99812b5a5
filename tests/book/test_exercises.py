"""Every exercise has a level and a hint, and every check tells right from wrong."""

import re
from pathlib import Path

import nbformat
import numpy as np
import pytest

import lossbounds as lb
from lossbounds.notebook import check

BOOK = Path(__file__).parents[2] / "book"
CELLS = {path.stem: nbformat.read(path, 4).cells for path in sorted(BOOK.glob("*/*.ipynb"))}
del CELLS["17-open-problems"], CELLS["appendix"]  # neither is for practice


def tagged(cells, tag):
    return [cell for cell in cells if tag in cell.metadata.get("tags", [])]


CHECKS = {
    f"{name}-{k}": pair
    for name, cells in CELLS.items()
    for k, pair in enumerate(zip(tagged(cells, "starter"), tagged(cells, "check"), strict=True))
    if "check_counterexample" not in pair[1].source
}


@pytest.mark.parametrize("name", CELLS)
def test_levels_hints_and_places_to_answer(name):
    cells = CELLS[name]
    places = [i for i, cell in enumerate(cells) if cell.source.startswith(":::{exercise}")]
    for i in places:
        assert re.match(r".* · (easy|medium|hard)\n", cells[i].source)
        assert tagged([cells[i + 1]], "hint")
        assert tagged([cells[i]], "written") or tagged([cells[i + 2]], "starter")


@pytest.mark.parametrize("name", CELLS)
def test_a_chapter_needs_nothing_from_its_solutions(name):
    """So that a student's notebook, which lacks them, runs from top to bottom."""
    cells = [cell for cell in CELLS[name] if cell.cell_type == "code"]
    first = cells.index(tagged(cells, "starter")[0])
    assert not tagged(cells[:first], "solution")
    for cell in cells[first:]:
        assert {"starter", "solution", "check"} & set(cell.metadata.get("tags", []))


@pytest.mark.parametrize("name", CHECKS)
def test_a_check_accepts_the_solution_and_names_each_mistake(name, capsys):
    starter, checker = CHECKS[name]
    assert checker.outputs[0].text == "Right.\n"  # after the solution; nbval holds this to be true

    calls = []
    scope = {"np": np, "lb": lb, "check": lambda *a, **k: calls.append((a, k))}
    code = checker.source.removeprefix("from lossbounds.notebook import check\n")
    exec(f"{starter.source}\n{code}", scope)
    [((blank, right), options)] = calls
    check(blank, right, **options)
    assert capsys.readouterr().out == "Not answered yet.\n"
    assert not any(isinstance(part, list) for case in options.get("cases", []) for part in case)
    assert options["mistakes"] and len(options.get("cases", "ab")) >= 2
    for advice, mistake in options["mistakes"].items():
        check(mistake, right, **options)
        assert capsys.readouterr().out == f"Not right yet. {advice}\n"


@pytest.mark.parametrize(
    ("answer", "options", "words"),
    [
        (2.37, {}, "Right"),
        (2.4, {}, "three significant digits"),
        (7, {}, "yet. Try the hint."),
        ([2.37, 1], {}, "shape"),
        ("two", {}, "must be a number"),
        (lambda x: 1 / 0, {"cases": [(1,)]}, "raised ZeroDivisionError"),
        (lambda x: 2.369, {"cases": [(1,), (2,)]}, "fails 1 of 2 cases, such as (2)"),
    ],
)
def test_feedback_never_shows_the_answer(answer, options, words, capsys):
    check(answer, (lambda x: 2.369 * x) if options else 2.369, **options)
    printed = capsys.readouterr().out
    assert words in printed and "2.369" not in printed and "4.738" not in printed


@pytest.mark.parametrize("right", [216, 216.0, 216 * (1 + 1e-14), [0.5, 216]])
def test_a_whole_number_must_be_exact(right, capsys):
    for answer in (215, 216, 216.4):
        check([0.501, answer] if isinstance(right, list) else answer, right)
    assert [line[:5] for line in capsys.readouterr().out.splitlines()] == [
        "Not r",
        "Right",
        "Not r",
    ]
