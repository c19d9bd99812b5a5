"""The bank of exam questions, and the papers that are drawn from it."""

import re
from pathlib import Path

import pytest

from book._tools.course import CourseError
from book._tools.course.material import bank, sets

BANK = bank.ours(sets.for_year(bank.SOURCE, 2026))
ALL, SEVEN = [str(k) for k in range(1, 12)], list("1234689")
TEMPLATE = (Path(__file__).parents[2] / "book/course/templates/question.md").read_text("utf-8")
PART = r"(?m)^\((\w)\) "


def parts(question, of_scheme):
    texts = [
        cell.source
        for cell in question.cells
        if cell.cell_type == "markdown"
        and ("solution" in cell.metadata.get("tags", [])) == of_scheme
    ]
    opening, *rest = re.split(PART, "\n".join(texts))
    return opening, dict(zip(rest[::2], rest[1::2], strict=True))


@pytest.mark.parametrize("name", BANK)
def test_the_scheme_gives_out_each_parts_marks(name):
    _, tasks = parts(BANK[name], of_scheme=False)
    _, scheme = parts(BANK[name], of_scheme=True)
    worth = {part: int(re.search(r"(?m)\[(\d+)\]$", text)[1]) for part, text in tasks.items()}
    given = {
        part: sum(map(int, re.findall(r"\*(\d+) marks?\b", text))) for part, text in scheme.items()
    }
    assert given == worth and sum(worth.values()) == BANK[name].marks > 0


@pytest.mark.parametrize(
    "path", [bank.SOURCE, bank.SOURCE.with_name("exam.ipynb")], ids=["bank", "practice"]
)
def test_values_stand_under_the_part_that_mentions_them(path):
    cells = sets.for_year(path, 2026).cells
    for above, cell in zip(cells, cells[1:], strict=False):
        if cell.get("outputs") and "solution" not in cell.metadata.get("tags", []):
            last_part = re.split(PART, above.source)[-1]
            assert re.search(r"(?i)these|this (list|stream)|below|figure", last_part), cell.id


@pytest.mark.parametrize("taught", [ALL, SEVEN])
def test_every_paper_has_both_cores_two_other_topics_and_only_what_was_taught(taught):
    mains = set()
    for seed in range(60):
        main, resit = bank.draw(BANK, taught, seed, [], [])
        for paper in (main, resit):
            topics = [BANK[name].topic for name in paper]
            assert topics[:2] == list(bank.CORES) and len(set(topics)) == len(paper) == 4
            assert all(BANK[name].needs and {*BANK[name].needs} <= {*taught} for name in paper)
        assert not {*main} & {*resit}
        mains.add(tuple(main))
    assert len(mains) > 40


def test_a_course_of_one_lecture_gets_what_there_is():
    [main], [resit] = bank.draw(BANK, ["4"], 0, [], [])
    assert main != resit and BANK[main].topic == BANK[resit].topic == bank.CORES[0]


@pytest.mark.parametrize("topic", ["Scores and gaps", "Its own", "The note’s main theorem"])
def test_the_lecturers_question_comes_first(topic):
    mine = bank.own("mine", TEMPLATE.replace("Scores and gaps", topic))
    assert mine.marks == 20
    for seed in range(20):
        assert "mine" in bank.draw(BANK | {"mine": mine}, ALL, seed, [], [])[0]
    assert "mine" not in sum(bank.draw(BANK | {"mine": mine}, ["4", "9"], 0, [], []), [])


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("## Answers", "Answers", "two headings"),
        ("# A rule", "A rule", "two headings"),
        ("[12]", "(12 marks)", "offers 8 marks, and its answers give 20"),
        ("Needs: 2", "Needs: 2, 40", "lecture 40"),
    ],
)
def test_a_malformed_question_is_named(old, new, cause):
    with pytest.raises(CourseError, match=f"questions/mine.md .*{cause}"):
        bank.own("mine", TEMPLATE.replace(old, new))


def test_a_lecturer_can_name_either_paper():
    main, resit = bank.draw(BANK, ALL, 0, ["kernel", "weighted", "bets"], [])
    assert main == ["kernel", "weighted", "bets"] and BANK[resit[0]].topic == bank.CORES[0]
    assert not {*main} & {*resit}
    assert not {*resit} & {*bank.draw(BANK, ALL, 0, [], resit)[0]}


@pytest.mark.parametrize(
    ("main", "resit", "cause"),
    [
        (["kernels"], [], "no question 'kernels'; it has weighted"),
        (["hedge"], ["hedge"], "'hedge' more than once"),
        (["bets"], [], "'bets' needs lecture 10"),
    ],
)
def test_a_choice_that_cannot_be_met_is_refused(main, resit, cause):
    with pytest.raises(CourseError, match=cause):
        bank.draw(BANK, SEVEN, 0, main, resit)
