"""A lecturer's week: marking, marks by hand, late work, the gradebook and the feedback."""

import os
import re
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from lecturer import grade, mark_all, rows, save, totals, words
from made_up_class import YEAR, answered, blank, hand_in, photo, with_photo

from book._tools.course import CourseError, gradebook
from book._tools.course.autograde import confinement, scoring

ROOT = Path(__file__).parents[2]
NAMES = ["José Núñez", "李明", "王芳", "=1+1", "007", "Łukasz &lt;"]


@pytest.fixture
def week(tmp_path, marked):
    source = hand_in(tmp_path / "week", {"ada.ipynb": answered(), "bo.ipynb": answered()})
    return source, grade(source, tmp_path / "grades")


def test_from_the_download_to_the_feedback(tmp_path):
    western = os.environ | {"PYTHONIOENCODING": "cp1252"}

    def command(name, *arguments):
        words = [f"book._tools.course.{name}", *arguments, "--grades", tmp_path / "grades"]
        subprocess.run([sys.executable, "-m", *map(str, words)], cwd=ROOT, check=True, env=western)

    ada = answered(changes={"hw2-3-answer": "answer_3 = 7"})
    ada = [with_photo(cell, photo()) if cell["id"] == "hw2-5-proof" else cell for cell in ada]
    files = {
        "Łucja L_1_assignsubmission_file/hw2.ipynb": ada,
        "Bo_2_assignsubmission_file/hw2.ipynb": b'{"cells": [',
        "Bo_2_assignsubmission_file/proofs.pdf": b"%PDF",
    }
    archive = shutil.make_archive(tmp_path / "set 2", "zip", hand_in(tmp_path / "in", files))
    command("grade", archive, *["--unconfined"] * (not confinement.is_available()))
    folder = tmp_path / "grades/set 2"
    second, first = rows(folder / "marks.csv")
    assert (first["student"], first["automatic"], first["note"]) == ("Łucja L", "16", "")
    assert (second["student"], second["automatic"]) == ("Bo", "") and "cut short" in second["note"]
    feedback = words(folder / first["feedback"])
    assert "answer_3 is 7. The test expected" in feedback and "of 40" not in feedback
    assert feedback.count("Problem 5: not yet marked") == 1 and "**Marking" not in feedback

    page = BeautifulSoup((folder / "proofs/hw2-5.html").read_text("utf-8"), "html.parser")
    top, his, hers = page.select("section")
    assert "Marking." in top.text and hers.select_one("img[src^='data:image/png']")
    assert "No answer was found" in his.text and his.select_one("a[href$='proofs.pdf']")

    table = [row | {"mark": "5.5", "comment": "Why <i>?"} for row in rows(folder / "by-hand.csv")]
    table = [row for row in table if row["problem"] != "hw2-automatic"]
    save(folder / "by-hand.csv", table)
    command("gradebook")
    assert rows(tmp_path / "grades/gradebook.csv") == [
        {"student": "Bo", "hw2": "incomplete", "total": "incomplete"},
        {"student": "Łucja L", "hw2": "32.5", "total": "32.5"},
    ]
    feedback = words(folder / first["feedback"])
    assert "Total: 32.5 of 40" in feedback and "Why <i>?" in feedback
    save(folder / "by-hand.csv", [*table, {"student": "Bo", "problem": "hw2-automatic", "mark": 0}])
    assert totals(tmp_path / "grades")["Bo"]["total"] == "16.5"


@pytest.mark.parametrize(("encoding", "separator"), [("cp1252", ";"), ("utf-16", "\t")])
def test_names_and_marks_survive_a_spreadsheet(encoding, separator, tmp_path, marked):
    source = hand_in(tmp_path / "week", {f"{name}.ipynb": answered() for name in NAMES})
    folder = grade(source, tmp_path / "grades")
    table = rows(folder / "by-hand.csv")
    assert list(table[0]) == ["student", "problem", "mark", "out of", "comment"]
    assert {"'=1+1", "'007", "José Núñez"} < {row["student"] for row in table}
    given = {}
    for row in table:
        place = next(i for i, name in enumerate(NAMES) if name in row["student"])
        row.update(mark=f"{place},5", comment="sehr schön; ja")
        given[row["student"].partition(" #")[0]] = str(10 + 3 * (place + 0.5))
        if encoding == "utf-16":  # as some programs on a Mac spell an accent
            row["student"] = unicodedata.normalize("NFD", row["student"])
    save(folder / "by-hand.csv", table[::-1], encoding, separator)
    grade(hand_in(source, {"late.ipynb": answered()}), folder.parent)
    shown = {name: row["total"] for name, row in totals(folder.parent).items()}
    assert shown == given | {"late": "incomplete"}
    [page] = folder.glob("feedback/Łukasz*")
    assert "sehr schön; ja" in words(page) and "Łukasz &lt;" in words(page)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"mark": "8.5"}, "the mark 8.5 is not between 0 and 8"),
        ({"mark": "-1"}, "not between"),
        ({"mark": "nan"}, "not a number"),
        ({"mark": "9", "out of": "10"}, "not between"),
        ({"mark": "6", "out of": "5"}, "'out of' says 5"),
        ({"student": "cy"}, "not the name of one student"),
        ({"problem": "hw2-1"}, "must be one of hw2-2"),
        ({"problem": "hw2-2 v2"}, "must be one of hw2-2"),
        ({"student": "ada", "mark": "1"}, "an earlier row"),
    ],
)
def test_a_faulty_row_is_named_and_nothing_is_lost(change, cause, week):
    source, folder = week
    mark_all(folder)
    table = rows(folder / "by-hand.csv")
    table[1].update(change)
    save(folder / "by-hand.csv", table)
    for command in (lambda: gradebook.write(folder.parent), lambda: grade(source, folder.parent)):
        with pytest.raises(CourseError, match=f"row 3 .*{cause}"):
            command()
    assert rows(folder / "by-hand.csv") == table


def test_a_mark_stays_with_the_answer_that_it_was_given_to(week, marked, capsys):
    source, folder = week
    left_open = [row | {"mark": "5"} for row in rows(folder / "by-hand.csv")]
    changed = answered(changes={"hw2-5-proof": "I give up."})
    grade(hand_in(source, {"bo.ipynb": changed}), folder.parent)
    grade(source, folder.parent)
    assert len(marked) == 3
    save(folder / "by-hand.csv", left_open)
    assert [row["total"] for row in totals(folder.parent).values()] == ["25", "incomplete"]
    assert "Look again at bo, hw2-5 v2" in capsys.readouterr().out
    *_, new = rows(folder / "by-hand.csv")
    save(folder / "by-hand.csv", [*left_open, new | {"mark": "0"}])
    assert (new["problem"], totals(folder.parent)["bo"]["hw2"]) == ("hw2-5 v2", "20")
    (folder / "by-hand.csv").unlink()
    assert totals(folder.parent)["bo"]["hw2"] == "20"
    assert sorted(row["mark"] for row in rows(folder / "by-hand.csv")) == ["0"] + ["5"] * 5


def test_an_interrupted_run_is_said_to_be_so_and_resumes(tmp_path, marked, monkeypatch, capsys):
    def interrupt_after_one(line, **_):
        if line.startswith("[1/"):
            raise KeyboardInterrupt

    source = hand_in(tmp_path / "week", {f"{name}.ipynb": answered() for name in "abc"})
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("builtins.print", interrupt_after_one)
        grade(source, tmp_path / "grades")
    assert list(totals(tmp_path / "grades")) == ["a", "b", "c"]
    assert "week is unfinished: 2 unmarked" in capsys.readouterr().out
    marked.clear()
    marks = rows(grade(source, tmp_path / "grades") / "marks.csv")
    assert len(marked) == 2 and [row["automatic"] for row in marks] == ["10"] * 3


def test_a_folder_remembers_its_year_and_time_limit(week, marked):
    source, folder = week
    grade(source, folder.parent, seconds=60)
    others = {f"{name}.ipynb": answered(year=2026) for name in "cde"}
    grade(hand_in(source, others), folder.parent)
    assert [problem_set.year for problem_set in marked] == [YEAR] * 7


def test_a_mark_in_doubt_waits_for_the_lecturer(tmp_path, marked, monkeypatch):
    monkeypatch.setattr(scoring, "mark", lambda *_: scoring.Result(10, {"a": "b"}, in_doubt=True))
    folder = grade(hand_in(tmp_path / "week", {"ada.ipynb": answered()}), tmp_path / "grades")
    table = rows(folder / "by-hand.csv")
    assert (
        table[-1]["problem"] == "hw2-automatic" and rows(folder / "marks.csv")[0]["automatic"] == ""
    )
    save(folder / "by-hand.csv", [row | {"mark": "5"} for row in table[:-1]])
    assert totals(folder.parent)["ada"]["total"] == "incomplete"
    mark_all(folder)
    assert totals(folder.parent)["ada"]["total"] == "20"


@pytest.mark.parametrize(
    ("encoding", "comment"), [("cp1251", "Очень хорошо, но не полностью"), ("utf-16", "świetnie")]
)
def test_nothing_typed_in_the_hand_marks_is_destroyed(encoding, comment, week):
    source, folder = week
    table = [
        row | {"mark": "5", "comment": comment, "by": "TA"} for row in rows(folder / "by-hand.csv")
    ]
    save(sheet := folder / "by-hand.csv", table)
    sheet.write_bytes(typed := ("Due on Friday\r\n" + sheet.read_bytes().decode()).encode(encoding))
    grade(hand_in(source, {"cy.ipynb": answered()}), folder.parent)
    assert sheet.read_bytes().startswith(typed) and sheet.read_bytes() != typed
    assert comment in words(folder / "feedback/ada hw2.html")


def test_a_comment_that_fits_two_code_pages_is_refused_and_kept(week):
    _, folder = week
    table = [row | {"mark": "5", "comment": "část chybí"} for row in rows(folder / "by-hand.csv")]
    save(folder / "by-hand.csv", table, "cp1250")
    with pytest.raises(CourseError, match="část chybí.*CSV UTF-8"):
        gradebook.write(folder.parent)
    assert "část" in (folder / "by-hand.csv").read_text("cp1250")


def test_nothing_typed_in_the_gradebook_is_destroyed(week):
    _, folder = week
    totals(folder.parent)
    path = folder.parent / "gradebook.csv"
    save(
        path,
        [row | {"exam": row["student"], "total": "99"} for row in rows(path)[::-1]],
        "cp1252",
        ";",
    )
    typed = path.read_bytes()
    mark_all(folder)
    assert totals(folder.parent)["bo"] == {"hw2": "25", "total": "25", "exam": "bo"}
    assert [kept.read_bytes() for kept in folder.parent.glob("replaced/*")] == [typed]


def test_sets_and_late_work_meet_in_the_gradebook(week, tmp_path, capsys):
    source, folder = week
    mark_all(folder)
    files = {f"{name}.ipynb": answered("hw3") for name in ("ADA_hw3", "cy", "bo (1)")}
    files["bo.ipynb"] = answered()
    grade(hand_in(tmp_path / "next", files), folder.parent)
    mark_all(folder.parent / "next", "1")
    grade(shutil.copytree(source, tmp_path / "downloaded again"), folder.parent)
    assert totals(folder.parent) == {
        "ada": {"hw2": "25", "hw3": "13", "total": "38"},
        "bo": {"hw2": "25", "hw3": "13", "total": "38"},
        "cy": {"hw2": "", "hw3": "13", "total": "13"},
    }
    printed = capsys.readouterr().out
    assert "week: 6 hand marks are below full" in printed and "bo handed in hw2 for hw3" in printed
    mark_all(folder.parent / "downloaded again", "4")
    assert totals(folder.parent)["bo"]["hw2"] == "22"
    assert "downloaded again counts" in capsys.readouterr().out


def test_a_new_version_puts_an_overruling_in_doubt(week):
    source, folder = week
    table = [row | {"mark": "5"} for row in rows(folder / "by-hand.csv")]
    save(
        folder / "by-hand.csv", [*table, {"student": "ada", "problem": "hw2-automatic", "mark": 3}]
    )
    assert totals(folder.parent)["ada"]["total"] == "18"
    ada = answered(changes={"hw2-3-answer": "answer_3 = 1"})
    grade(hand_in(source, {"ada.ipynb": ada}), folder.parent)
    assert totals(folder.parent)["ada"]["total"] == "incomplete"
    *rest, new = rows(folder / "by-hand.csv")
    save(folder / "by-hand.csv", [*rest, {name: name for name in new}, new | {"mark": "4"}, *table])
    assert totals(folder.parent)["ada"]["total"] == "19"


def test_work_that_went_astray_never_reads_as_a_low_total(week, tmp_path):
    _, folder = week
    mark_all(folder)
    files = {
        "ada.ipynb": blank(),
        "bo.ipynb": blank("hw3"),
        "bo (1).ipynb": b'{"cells": [',
        "cy.ipynb": answered("hw3"),
    }
    again = grade(hand_in(tmp_path / "again/week", files), folder.parent)  # of the same name
    mark_all(again, "4")
    late = hand_in(tmp_path / "late", {"di.ipynb": b"", "ed.ipynb": b""})
    grade(late, folder.parent, year=YEAR)
    shown = totals(folder.parent)
    assert shown["ada"]["hw2"] == shown["bo"]["hw2"] == "25" and shown["cy"]["hw3"] == "22"
    assert shown["di"]["total"] == "incomplete"
    assert rows(again / "marks.csv")[0]["note"] == "it is hw2 that was handed in"


def test_another_set_counts_only_when_the_lecturer_says_so(week, tmp_path, capsys):
    _, folder = week
    files = {"ada.ipynb": answered(changes={"hw2-3-answer": "answer_3 = 1"})}
    files |= {f"{name}.ipynb": answered("hw3") for name in ("bo", "cy")}
    following = grade(hand_in(tmp_path / "next", files), folder.parent)
    mark_all(folder)
    assert totals(folder.parent)["ada"] == {"hw2": "25", "hw3": "incomplete", "total": "incomplete"}
    file, student = re.search(
        r'SUBMISSIONS="(.*)" STUDENT="(.*)"', capsys.readouterr().out
    ).groups()
    mark_all(following, "0")
    assert totals(folder.parent)["ada"] == {"hw2": "25", "hw3": "0", "total": "25"}
    assert grade(Path(file), folder.parent, student=student) == folder
    assert "answer_3 = 1" in words(folder / "feedback/ada hw2.html")


def test_the_marker_sees_each_version_of_a_proof(week):
    source, folder = week
    second = answered(changes={"hw2-5-proof": "Shorter, and right."})
    grade(hand_in(source, {"bo (1).ipynb": second}), folder.parent)
    assert "in bo (1).ipynb: Shorter, and right." in words(folder / "proofs/hw2-5.html")
    assert "The answer in" not in words(folder / "proofs/hw2-2.html")


def test_lost_copies_are_named_and_come_back(week):
    source, folder = week
    mark_all(folder)
    shutil.rmtree(folder / "handed-in")
    with pytest.raises(CourseError, match="has lost the files of ada"):
        gradebook.write(folder.parent)
    grade(source, folder.parent)
    assert totals(folder.parent)["ada"]["total"] == "25"


def test_folders_of_the_third_release_open_with_the_same_marks(tmp_path, marked):
    shutil.unpack_archive(
        ROOT / "tests/data/third-release/grades.zip", grades := tmp_path / "grades"
    )
    before = {row.pop("student"): row for row in rows(grades / "gradebook.csv")}
    typed = (grades / "week/by-hand.csv").read_bytes()
    assert totals(grades) == totals(grades) == before and before["Ada Núñez"]["hw2"] == "33.5"
    assert "très bien" in words(grades / "week/feedback/Ada Núñez hw2.html")
    assert (grades / "week/by-hand.csv").read_bytes() == typed + b"Bo Li;hw2-5 v2;;6;;\r\n"
    [lab] = grades.glob("lab/handed-in/*/*")
    grade(hand_in(tmp_path / "lab", {"ada.ipynb": lab.read_bytes()}), grades)
    assert totals(grades) == before


def test_a_folder_of_the_second_release_is_read_and_never_written(week):
    source, folder = week
    shutil.rmtree(folder)
    folder.mkdir()
    stored = Path(shutil.copy(ROOT / "tests/data/second-release/marks.csv", folder))
    before = stored.read_bytes()
    with pytest.raises(CourseError, match="never overwritten"):
        grade(source, folder.parent)
    assert totals(folder.parent) == {"ada": {"hw2": "incomplete", "total": "incomplete"}}
    assert list(folder.iterdir()) == [stored] and stored.read_bytes() == before
    table = [{"student": "ada", "problem": f"hw2-{k}", "mark": 5} for k in (2, 5, 7)]
    save(folder / "by-hand.csv", table)
    assert totals(folder.parent)["ada"]["total"] == "34"


def test_two_labs_with_one_identifier_are_flagged_in_any_folder(
    tmp_path, marked, monkeypatch, capsys
):
    def mark(cells, *_):
        return scoring.Result(16, identifier=cells[1].source)

    def lab(identifier):
        return answered("lab1", changes={"lab1-identifier": identifier})

    monkeypatch.setattr(scoring, "mark", mark)
    typed = {"ada": "s1", "bo": "s2", "cy": "s1", "di": "", "ed": ""}
    source = hand_in(tmp_path / "lab", {f"{name}.ipynb": lab(text) for name, text in typed.items()})
    folder = grade(source, tmp_path / "grades")
    notes = [row["note"] for row in rows(folder / "marks.csv")]
    assert notes == ["the same identifier as cy", "", "the same identifier as ada", "", ""]
    grade(
        hand_in(tmp_path / "late", {"flo.ipynb": lab("s2"), "gus.ipynb": lab("s3")}), folder.parent
    )
    mark_all(folder, "3")
    assert totals(tmp_path / "grades")["bo"] == {"lab1": "19", "total": "19"}
    assert "lab1: bo has the identifier of flo." in capsys.readouterr().out
