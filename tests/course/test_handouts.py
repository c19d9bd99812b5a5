"""`make course`."""

import contextlib
import io
import json
import re
import shutil
from pathlib import Path

import lecturer
import nbformat
import pytest
from made_up_class import YEAR, hand_in
from quick_kernels import quick_kernels

from book._tools.course import CourseError, handouts
from book._tools.course.material import bank, exam, papers, private, sets, syllabus, workload
from book._tools.course.material.papers import Choice

TEMPLATES = Path(__file__).parents[2] / "book/course/templates"
# What the data cells printed in handouts that may already have been given out.
GIVEN_OUT = {
    ("hw1", 2026): "mu = 0.6, N = 49",
    ("hw2", 2026): "x = [1 3 2 7], y = [-1  1  1 -1]",
    ("hw3", 2026): "U = 5, X_bound = 4, target = 0.1",
    ("hw4", 2026): "U = 1, X_bound = 1.5, delta = 0.1, target = 0.1",
    ("hw1", 2031): "mu = 0.4, N = 64",
    ("hw2", 2031): "x = [4 3 2 6], y = [ 1 -1  1 -1]",
    ("hw3", 2031): "U = 5, X_bound = 5, target = 0.1",
    ("hw4", 2031): "U = 3, X_bound = 0.8, delta = 0.05, target = 0.4",
}


DESCRIPTION = f"""\
title: "Learning <b>& guarantees"
lecturer: A. Lecturer
year: {YEAR}
lectures: {{1: 2031-01-07, 2: , 3: , 4: , 6: , 8: , 9: }}
sets:
  hw2: {{due: 2031-02-28, drop: [4, 7]}}
  lab3:
"""


def described(folder, text=DESCRIPTION):
    (path := folder / "course.yml").write_text(text, "utf-8")
    return syllabus.read(path)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    """Seven lectures, with a problem and a question of the lecturer's own."""
    folder = tmp_path_factory.mktemp("course")
    private.prepare(folder / "private")
    shutil.copy(TEMPLATES / "problem.md", folder / "private/problems/hw2-8.md")
    shutil.copy(TEMPLATES / "question.md", folder / "private/questions/zero.md")
    with quick_kernels(), contextlib.redirect_stdout(io.StringIO()) as said:
        handouts.build(folder, described(folder), folder / "private")
    (folder / "said").write_text(said.getvalue(), "utf-8")
    return folder


@pytest.mark.parametrize("name", sets.SOURCES)
def test_students_get_no_solutions_and_no_hidden_tests(name):
    text = nbformat.writes(sets.load(name, YEAR).handout)
    assert "YOUR CODE HERE" in text and "YOUR ANSWER HERE" in text and f"YEAR = {YEAR}" in text
    assert not re.search("BEGIN|Marking|wanted|<!--", text)
    is_lab = name.startswith("lab")
    assert ("import lossbounds" in text) == ('identifier = \\"\\"' in text) == is_lab


def test_a_handout_follows_the_courses_file(course):
    assert sorted(path.stem for path in (course / "students").iterdir()) == ["hw2", "lab3"]
    opening, *cells = (c.source for c in nbformat.read(course / "students/hw2.ipynb", 4).cells)
    assert "A. Lecturer" in opening and "Due Friday 28 February 2031" in opening
    assert "It has 33 points, of which a program marks 17" in opening
    headings = re.findall(r"(?m)^## (\d)\. .*\((\w+)", "\n".join(cells))
    assert dict(headings) == {
        "1": "6",
        "2": "8",
        "3": "3",
        "4": "not",
        "5": "6",
        "6": "5",
        "8": "5",
    }
    assert not re.search("BEGIN|Marking|y.sum", "".join(cells))


def test_nothing_that_is_given_out_holds_the_secret_or_the_hidden_seeds(course):
    secret = (course / "private/secret.txt").read_text().strip()
    seeds = re.findall(
        r"YEAR, \d+, \d+, (\d+)", (course / "solutions/hw2.ipynb").read_text("utf-8")
    )
    assert len(seeds) == 3
    for path in [*course.glob("students/*"), *course.glob("exam/*.html")]:
        assert not re.search("|".join([secret[:16], *seeds]), path.read_text("utf-8"))


def test_the_secret_changes_the_exams_and_the_hidden_inputs(course):
    with quick_kernels():
        questions = exam.this_years_bank(described(course), "another secret", {})
        other = exam.papers(described(course), "another secret", questions, Choice())["bank.html"]
    pages = other, (course / "exam/bank.html").read_text("utf-8")
    theirs, ours = (re.findall('<p class="data">.*', page)[:20] for page in pages)
    assert sum(map(str.__ne__, theirs, ours)) > 10
    tests = (sets.load("hw2", YEAR, private.Edition("0" * 16, secret=s)).tests[1] for s in "ab")
    assert len({test.source for test in tests}) == 2


@pytest.mark.parametrize(
    ("name", "answers", "count"),
    [("exam", "answers", 5), ("main", "main-answers", 4), ("resit", "resit-answers", 4)],
)
def test_a_paper_states_its_size_and_has_no_answers(course, name, answers, count):
    paper, answers = ((course / f"exam/{n}.html").read_text("utf-8") for n in (name, answers))
    assert sum(map(int, re.findall(r"\[(\d+) marks\]", paper))) == 20 * count
    assert f"{count} questions, for {20 * count} marks" in paper and "End of the paper" in paper
    assert "Learning &lt;b&gt;&amp; guarantees" in paper
    for sign in ('<div class="solution">', "<th>ANSWERS", "Unseen" * (name != "exam") or "ANSWERS"):
        assert sign in answers and sign not in paper


def test_the_lecturer_learns_which_questions_are_public(course):
    paper, public = re.search(
        r"main paper: (.*)\n.*Public(.*)", (course / "said").read_text()
    ).groups()
    assert "zero" in paper and "zero" not in public and public.count("(") == 3


def test_the_work_is_marked_as_it_was_set_and_only_with_its_secret(course, tmp_path):
    cells = json.loads((course / "solutions/hw2.ipynb").read_bytes())["cells"]
    source, grades = hand_in(tmp_path / "week", {"ada.ipynb": cells}), tmp_path / "grades"
    private.prepare(tmp_path / "other")
    for folder in ("other", "none"):
        with pytest.raises(CourseError, match="set with a secret that is not in"):
            lecturer.grade(source, grades, private_folder=tmp_path / folder)
    with quick_kernels():
        marks = lecturer.grade(source, grades, private_folder=course / "private")
    assert [row["problem"] for row in lecturer.rows(marks / "by-hand.csv")] == [
        "hw2-2",
        "hw2-5",
        "hw2-8",
    ]
    lecturer.mark_all(marks, "2")
    assert lecturer.totals(grades)["ada"]["hw2"] == "23"  # the gradebook needs no secret


def test_a_problem_can_be_dropped_and_restored_after_marking(course, tmp_path, marked):
    own = shutil.copytree(course / "private", tmp_path / "private")
    cells = json.loads((course / "students/hw2.ipynb").read_bytes())["cells"]
    source, grades = hand_in(tmp_path / "week", {"ada.ipynb": cells}), tmp_path / "grades"
    lecturer.mark_all(lecturer.grade(source, grades, private_folder=own), "2")
    for drop, total in (("[4, 5, 7]", "14"), ("[4]", "incomplete"), ("[4, 7]", "16")):
        changed = described(tmp_path, DESCRIPTION.replace("[4, 7]", drop))
        private.remember(own, YEAR, private.edition(own, changed))
        lecturer.grade(source, grades, private_folder=own)
        assert lecturer.totals(grades)["ada"]["hw2"] == total


@pytest.mark.parametrize("typed", ["", "15"])
def test_an_automatic_mark_out_of_an_earlier_total_is_asked_for_again(
    typed, course, tmp_path, marked
):
    own = shutil.copytree(course / "private", tmp_path / "private")
    cells = json.loads((course / "students/hw2.ipynb").read_bytes())["cells"]
    source = hand_in(tmp_path / "week", {"ada.ipynb": cells, "bo.ipynb": b"{"})
    sheet = (
        lecturer.grade(source, grades := tmp_path / "grades", private_folder=own) / "by-hand.csv"
    )
    *proofs, old = [row | {"mark": "2"} for row in lecturer.rows(sheet)]
    lecturer.save(sheet, [*proofs, old | {"mark": typed}])
    lecturer.totals(grades)
    changed = described(tmp_path, DESCRIPTION.replace("[4, 7]", "[4, 6, 7]"))
    private.remember(own, YEAR, private.edition(own, changed))
    lecturer.grade(source, grades, private_folder=own)
    assert lecturer.totals(grades)["bo"]["hw2"] == "incomplete"
    *rest, new = lecturer.rows(sheet)
    assert (new["problem"], old["out of"], new["out of"]) == ("hw2-automatic", "17", "12")
    lecturer.save(sheet, [*rest, new | {"mark": "11"}])
    assert lecturer.totals(grades)["bo"]["hw2"] == "17"


@pytest.mark.parametrize(
    ("dropped", "wanted"),
    [
        (["hw2-6", "hw2-7"], "covers Chapter 6. Allow about 3.5 hours."),
        (["hw2-7"], "covers Primer 3 and Chapters 6 and 7. Allow about 4 hours."),
        (["hw4-5", "hw4-6"], "covers Chapters 10 and 11. Allow about 3 hours."),
        (["lab1-1", "lab1-2", "lab1-4", "lab1-6"], "with Chapter 6. Allow about 0.5 hours."),
    ],
)
def test_the_hours_and_chapters_follow_the_dropped_problems(dropped, wanted):
    left = sets.load(dropped[0].partition("-")[0], YEAR, private.Edition(dropped=tuple(dropped)))
    assert wanted in workload.restated(left.key.cells[0].source, left)


def test_a_paper_stays_until_the_lecturer_asks_for_another(course, tmp_path):
    questions, taught = bank.ours(sets.for_year(bank.SOURCE, YEAR)), list("1234689")
    made = papers.as_made(course / "private", tmp_path, YEAR, questions, taught, 0)
    assert f"main paper: {', '.join(made.main)}." in (course / "said").read_text()

    def choose(made, **asked):
        return papers.choose(Choice(**asked), made, questions, taught, 0)

    chosen = choose(Choice(), main=["sparse", "passes", "hedge", "words"])
    assert choose(chosen) == chosen != choose(chosen, main=["draw"])
    assert choose(chosen, main=["draw"]).resit == chosen.resit
    assert chosen.resit[0] not in choose(chosen, main=chosen.resit[:1]).resit
    with pytest.raises(CourseError, match="main paper stays as it was made"):
        choose(chosen, resit=["sparse"])


def test_the_papers_of_the_fourth_release_stay_too(course, tmp_path):
    own = shutil.copytree(course / "private", tmp_path / "private")
    made = Choice(**json.loads((listed := own / f"set/{YEAR}-papers.json").read_bytes()))
    listed.unlink()
    ours, taught = bank.ours(sets.for_year(bank.SOURCE, YEAR)), list("1234689")
    questions = ours | {"zero": bank.own("zero", (own / "questions/zero.md").read_text("utf-8"))}
    assert papers.as_made(own, course / "exam", YEAR, questions, taught, 0) == made
    drawn_then = json.loads(
        (Path(__file__).parents[1] / "data/fourth-release/draws.json").read_bytes()
    )
    for seed, names in enumerate(drawn_then):
        assert papers.as_made(own, tmp_path, YEAR, ours, taught, seed) == Choice(*names)


def test_a_lost_secret_is_never_replaced_in_silence(course, tmp_path):
    own = shutil.copytree(course / "private", tmp_path / "private")
    (own / "secret.txt").unlink()
    with pytest.raises(CourseError, match="restore it"):
        private.prepare(own)


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("2031-02-28", "28/2/2031", "line 6: '28/2/2031' is no date"),
        ("8: ,", "80: ,", "line 4: there is no lecture '80'"),
        ("8: ,", "6: ,", "line 4: the lecture '6' is there twice"),
        ("drop:", "dropped:", "line 6: there is no setting 'dropped'"),
        ("[4, 7]", "[4, 9]", "line 6: hw2 has no problem 9"),
        ("lab3:", "lab9:", "line 7: there is no set 'lab9'"),
        ("A. Lecturer", "Dr: X", "line 2"),
        (f"year: {YEAR}", "year: soon", "line 3: the course needs a year"),
    ],
)
def test_a_mistake_in_the_courses_file_gets_its_line(old, new, cause, tmp_path):
    with pytest.raises(CourseError, match=f"course.yml.*{cause}"):
        handouts.build(tmp_path, described(tmp_path, DESCRIPTION.replace(old, new)), tmp_path / "p")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("# The mean", "The mean", "must start with"),
        ("## Proof (2 points)", "## Proof", "has points"),
        ("## Proof", "## Hidden test", "once each"),
        ("    ### END SOLUTION\n", "", "END SOLUTION"),
        ("def others(y):", "def others(y)", "expected ':'"),
        ("np.testing.assert_allclose", "print", "asserts nothing"),
        ("of the others\n", "of the others (9 marks)\n", "has 5 points"),
    ],
)
def test_a_malformed_problem_is_named(old, new, cause):
    text = (TEMPLATES / "problem.md").read_text("utf-8").replace(old, new)
    with pytest.raises(CourseError, match=f"hw2-8.*{cause}"):
        sets.load("hw2", YEAR, private.Edition(own=(("hw2-8", text),)))


@pytest.mark.parametrize(("name", "year"), GIVEN_OUT)
def test_a_data_cell_always_prints_the_numbers_that_were_given_out(name, year):
    problem_set, scope = sets.load(name, year), {}
    [data] = problem_set.given("-data")
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        exec("\n".join([problem_set.setup, "rng.random()", data, data]), scope)
    assert printed.getvalue().splitlines() == [GIVEN_OUT[name, year]] * 2
