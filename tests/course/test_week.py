"""A lecturer's week: marking, marks by hand, late work, the gradebook and the feedback."""

import csv
import io
import shutil
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest
from bs4 import BeautifulSoup
from made_up_class import YEAR, answered, blank, hand_in, photo, with_photo

from book._tools.course import CourseError, gradebook, marking
from book._tools.course.grade import grade

ROOT = Path(__file__).parents[2]
NAMES = ["José Núñez", "李明", "王芳", "=1+1", "007", "Łukasz &lt;"]


def rows(path):
    text = path.read_text("utf-8-sig")
    separator = ";" if ";" in text.splitlines()[0] else ","
    return list(csv.DictReader(io.StringIO(text), delimiter=separator))


def save(path, table, encoding="utf-8", separator=","):
    with path.open("w", encoding=encoding, errors="replace", newline="") as file:
        writer = csv.DictWriter(file, list(table[0]), delimiter=separator)
        writer.writeheader()
        writer.writerows(table)


def mark_all(folder, mark="5"):
    save(folder / "by-hand.csv", [row | {"mark": mark} for row in rows(folder / "by-hand.csv")])


def totals(grades):
    gradebook.write(grades)
    return {row.pop("student"): row for row in rows(grades / "gradebook.csv")}


def words(path):
    page = BeautifulSoup(path.read_text("utf-8").partition("<script>")[0], "html.parser")
    return page.body.get_text(" ")


@pytest.fixture
def marked(monkeypatch):
    """The notebooks that were marked. test_marking.py runs the kernels; here each earns 10."""
    seen = []

    def mark(cells, *_):
        seen.append(cells)
        return marking.Result(10, {"hw2-1-hidden": "It is wrong."})

    monkeypatch.setattr(marking, "mark", mark)
    monkeypatch.setattr(marking, "fault_in_marker", lambda _: None)
    return seen


@pytest.fixture
def week(tmp_path, marked):
    source = hand_in(tmp_path / "week", {"ada.ipynb": answered(), "bo.ipynb": answered()})
    grade(source, folder := tmp_path / "grades/week", YEAR)
    return source, folder


def test_from_the_download_to_the_feedback(tmp_path):
    def command(name, *arguments):
        words = [f"book._tools.course.{name}", *arguments, "--grades", tmp_path / "grades"]
        subprocess.run([sys.executable, "-m", *map(str, words)], cwd=ROOT, check=True)

    ada = answered(changes={"hw2-3-answer": "answer_3 = 7"})
    ada = [with_photo(cell, photo()) if cell["id"] == "hw2-5-proof" else cell for cell in ada]
    files = {
        "Ada L_1_assignsubmission_file/hw2.ipynb": ada,
        "Bo_2_assignsubmission_file/hw2.ipynb": b'{"cells": [',
        "Bo_2_assignsubmission_file/proofs.pdf": b"%PDF",
    }
    archive = shutil.make_archive(tmp_path / "set 2", "zip", hand_in(tmp_path / "in", files))
    command("grade", archive, "--year", YEAR)
    folder = tmp_path / "grades/set 2"
    first, second = rows(folder / "marks.csv")
    assert (first["student"], first["automatic"], first["note"]) == ("Ada L", "16", "")
    assert (second["student"], second["automatic"]) == ("Bo", "") and "cut short" in second["note"]
    feedback = words(folder / first["feedback"])
    assert "answer_3 is 7. The test expected" in feedback and "of 40" not in feedback
    assert feedback.count("Problem 5: not yet marked") == 1 and "**Marking" not in feedback

    page = BeautifulSoup((folder / "proofs/hw2-5.html").read_text("utf-8"), "html.parser")
    top, hers, his = page.select("section")
    assert "Marking." in top.text and hers.select_one("img[src^='data:image/png']")
    assert "No answer was found" in his.text and his.select_one("a[href$='proofs.pdf']")

    table = [row | {"mark": "5.5", "comment": "Why <i>?"} for row in rows(folder / "by-hand.csv")]
    save(folder / "by-hand.csv", table)
    command("gradebook")
    assert rows(tmp_path / "grades/gradebook.csv") == [
        {"student": "Ada L", "hw2": "32.5", "total": "32.5"},
        {"student": "Bo", "hw2": "incomplete", "total": "incomplete"},
    ]
    feedback = words(folder / first["feedback"])
    assert "Total: 32.5 of 40" in feedback and "Why <i>?" in feedback
    save(folder / "by-hand.csv", [*table, {"student": "Bo", "problem": "hw2-automatic", "mark": 0}])
    assert totals(tmp_path / "grades")["Bo"]["total"] == "16.5"


@pytest.mark.parametrize(("encoding", "separator"), [("cp1252", ";"), ("utf-16", "\t")])
def test_names_and_marks_survive_a_spreadsheet(encoding, separator, tmp_path, marked):
    source = hand_in(tmp_path / "week", {f"{name}.ipynb": answered() for name in NAMES})
    grade(source, folder := tmp_path / "grades/week", YEAR)
    table = rows(folder / "by-hand.csv")
    assert list(table[0]) == ["student", "problem", "mark", "out of", "comment"]
    assert {"'=1+1", "'007", "José Núñez"} < {row["student"] for row in table}
    given = {}
    for row in table:
        place = next(i for i, name in enumerate(NAMES) if name in row["student"])
        row.update(mark=f"{place},5", comment="très bien; oui")
        given[row["student"].partition(" #")[0]] = str(10 + 3 * (place + 0.5))
        if encoding == "utf-16":  # as some programs on a Mac spell an accent
            row["student"] = unicodedata.normalize("NFD", row["student"])
    save(folder / "by-hand.csv", table[::-1], encoding, separator)
    grade(hand_in(source, {"late.ipynb": answered()}), folder, YEAR)
    shown = {name: row["total"] for name, row in totals(folder.parent).items()}
    assert shown == given | {"late": "incomplete"}
    [page] = folder.glob("feedback/Łukasz*")
    assert "très bien; oui" in words(page) and "Łukasz &lt;" in words(page)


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
        ({"student": "ada", "mark": "1"}, "an earlier row"),
    ],
)
def test_a_faulty_row_is_named_and_nothing_is_lost(change, cause, week):
    source, folder = week
    mark_all(folder)
    table = rows(folder / "by-hand.csv")
    table[1].update(change)
    save(folder / "by-hand.csv", table)
    for command in (lambda: gradebook.write(folder.parent), lambda: grade(source, folder, YEAR)):
        with pytest.raises(CourseError, match=f"row 3 .*{cause}"):
            command()
    assert rows(folder / "by-hand.csv") == table


def test_only_new_work_is_marked_and_a_changed_answer_is_flagged(week, marked):
    source, folder = week
    mark_all(folder)
    changed = answered(changes={"hw2-5-proof": "A new proof."})
    grade(hand_in(source, {"bo.ipynb": changed, "cy.ipynb": answered()}), folder, YEAR)
    grade(source, folder, YEAR)
    assert len(marked) == 4
    table = rows(folder / "by-hand.csv")
    assert [row["mark"] for row in table] == ["5"] * 6 + [""] * 3
    assert [(row["student"], row["problem"]) for row in table if row["check"]] == [("bo", "hw2-5")]
    assert "hw2-5 changed" in rows(folder / "marks.csv")[1]["note"]
    assert totals(folder.parent)["bo"]["hw2"] == "incomplete"
    save(folder / "by-hand.csv", [row | {"check": ""} for row in table])
    assert totals(folder.parent)["bo"]["hw2"] == "25"


def test_an_interrupted_run_resumes_and_a_failed_marker_tries_again(tmp_path, marked, monkeypatch):
    def interrupt_after_one(line, **_):
        if line.startswith("[1/"):
            raise KeyboardInterrupt

    source = hand_in(tmp_path / "week", {f"{name}.ipynb": answered() for name in "abc"})
    folder = tmp_path / "grades/week"
    with monkeypatch.context() as patch:
        patch.setattr(marking, "fault_in_marker", lambda _: "the marker failed: no disk")
        grade(source, folder, YEAR)
    assert {(row["automatic"], row["note"]) for row in rows(folder / "marks.csv")} == {
        ("", "the marker failed: no disk")
    }
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("builtins.print", interrupt_after_one)
        grade(source, folder, YEAR)
    marked.clear()
    grade(source, folder, YEAR)
    assert (
        len(marked) == 2 and [row["automatic"] for row in rows(folder / "marks.csv")] == ["10"] * 3
    )


def test_sets_and_late_work_meet_in_the_gradebook(week, tmp_path, capsys):
    source, folder = week
    mark_all(folder)
    files = {f"{name}.ipynb": answered("hw3") for name in ("ADA_hw3", "cy", "bo (1)")}
    files["bo.ipynb"] = answered()
    grade(hand_in(tmp_path / "next", files), folder.parent / "next", YEAR)
    mark_all(folder.parent / "next", "1")
    grade(source, folder.parent / "downloaded again", YEAR)
    assert totals(folder.parent) == {
        "ada": {"hw2": "25", "hw3": "13", "total": "38"},
        "bo": {"hw2": "25", "hw3": "13", "total": "38"},
        "cy": {"hw2": "", "hw3": "13", "total": "13"},
    }
    printed = capsys.readouterr().out
    assert "week: 6 hand marks are below full" in printed and "week counts" in printed
    late = hand_in(tmp_path, {"ada.ipynb": answered(changes={"hw2-2-proof": "Better."})})
    grade(late / "ada.ipynb", folder.parent / "ada.ipynb", YEAR)
    grade(source, folder.parent / "downloaded once more", YEAR)
    assert totals(folder.parent)["ada"]["hw2"] == "incomplete"


def test_a_new_version_puts_an_overruling_and_a_pasted_mark_in_doubt(week):
    source, folder = week
    table = rows(folder / "by-hand.csv")
    assistants_copy = [row | {"mark": "5", "check": ""} for row in table]
    save(
        folder / "by-hand.csv", [*table, {"student": "ada", "problem": "hw2-automatic", "mark": 3}]
    )
    ada = answered(changes={"hw2-3-answer": "answer_3 = 1"})
    bo = answered(changes={"hw2-5-proof": "A new proof."})
    grade(hand_in(source, {"ada.ipynb": ada, "bo.ipynb": bo}), folder, YEAR)
    table = rows(folder / "by-hand.csv")
    save(folder / "by-hand.csv", [*table, {name: name for name in table[0]}, *assistants_copy])
    assert [row["total"] for row in totals(folder.parent).values()] == ["incomplete"] * 2
    save(folder / "by-hand.csv", [row | {"check": ""} for row in table] + assistants_copy)
    assert [row["total"] for row in totals(folder.parent).values()] == ["18", "25"]


def test_work_that_went_astray_never_reads_as_a_low_total(week, tmp_path):
    _, folder = week
    mark_all(folder)
    files = {
        "ada.ipynb": blank(),
        "bo.ipynb": blank("hw3"),
        "bo (1).ipynb": b'{"cells": [',
        "cy.ipynb": answered("hw3"),
    }
    grade(hand_in(tmp_path / "again/week", files), folder, YEAR)  # a download with the same name
    assert "check" not in rows(folder / "by-hand.csv")[0]
    mark_all(folder, "4")
    late = hand_in(tmp_path / "late", {"cy.ipynb": b""})
    grade(late, folder.parent / "late", YEAR)
    assert totals(folder.parent) == {
        "ada": {"hw2": "22", "hw3": "incomplete", "total": "incomplete"},
        "bo": {"hw2": "22", "hw3": "incomplete", "total": "incomplete"},
        "cy": {"hw2": "", "hw3": "22", "total": "incomplete"},
    }
    assert rows(folder / "marks.csv")[1]["note"] == "it is hw2 that was handed in"
    grade(hand_in(tmp_path / "mended", {"cy.ipynb": answered()}), folder.parent / "mended", YEAR)
    mark_all(folder.parent / "mended")
    assert totals(folder.parent)["cy"]["total"] == "47"


def test_the_marker_sees_each_version_of_a_proof(week):
    source, folder = week
    second = answered(changes={"hw2-5-proof": "Shorter, and right."})
    grade(hand_in(source, {"bo (1).ipynb": second}), folder, YEAR)
    assert "in bo (1).ipynb: Shorter, and right." in words(folder / "proofs/hw2-5.html")
    assert "The answer in" not in words(folder / "proofs/hw2-2.html")


def test_lost_copies_are_named_and_come_back(week):
    source, folder = week
    mark_all(folder)
    shutil.rmtree(folder / "handed-in")
    with pytest.raises(CourseError, match="has lost the files of ada"):
        gradebook.write(folder.parent)
    grade(source, folder, YEAR)
    assert totals(folder.parent)["ada"]["total"] == "25"


def test_a_namesake_who_comes_late_takes_nobodys_marks(tmp_path, marked):
    source = hand_in(tmp_path / "week", {"Bo_1_assignsubmission_file/a.ipynb": answered()})
    grade(source, folder := tmp_path / "grades/week", YEAR)
    mark_all(folder)
    grade(hand_in(source, {"Bo_2_assignsubmission_file/a.ipynb": answered()}), folder, YEAR)
    assert {name: row["total"] for name, row in totals(folder.parent).items()} == {
        "Bo": "25",
        "Bo (2)": "incomplete",
    }
    late = hand_in(tmp_path / "late", {"Bo_3_assignsubmission_file/a.ipynb": blank()})
    grade(late, folder.parent / "late", YEAR)
    assert list(totals(folder.parent)) == ["Bo", "Bo (2)", "Bo (3)"]


def test_a_folder_of_the_last_release_is_read_and_never_written(week):
    source, folder = week
    shutil.rmtree(folder)
    folder.mkdir()
    stored = Path(shutil.copy(ROOT / "tests/data/second-release/marks.csv", folder))
    before = stored.read_bytes()
    with pytest.raises(CourseError, match="never overwritten"):
        grade(source, folder, YEAR)
    assert totals(folder.parent) == {"ada": {"hw2": "incomplete", "total": "incomplete"}}
    assert list(folder.iterdir()) == [stored] and stored.read_bytes() == before
    table = [{"student": "ada", "problem": f"hw2-{k}", "mark": 5} for k in (2, 5, 7)]
    save(folder / "by-hand.csv", table)
    assert totals(folder.parent)["ada"]["total"] == "34"


def test_two_labs_with_one_identifier_are_flagged_in_any_folder(
    tmp_path, marked, monkeypatch, capsys
):
    def mark(cells, *_):
        return marking.Result(16, identifier=cells[1].source)

    def lab(identifier):
        return answered("lab1", changes={"lab1-identifier": identifier})

    monkeypatch.setattr(marking, "mark", mark)
    typed = {"ada": "s1", "bo": "s2", "cy": "s1", "di": "", "ed": ""}
    source = hand_in(tmp_path / "lab", {f"{name}.ipynb": lab(text) for name, text in typed.items()})
    grade(source, folder := tmp_path / "grades/lab", YEAR)
    notes = [row["note"] for row in rows(folder / "marks.csv")]
    assert notes == ["the same identifier as cy", "", "the same identifier as ada", "", ""]
    grade(hand_in(tmp_path / "late", {"flo.ipynb": lab("s2")}), tmp_path / "grades/late", YEAR)
    mark_all(folder, "3")
    assert totals(tmp_path / "grades")["bo"] == {"lab1": "19", "total": "19"}
    assert "lab1: bo has the identifier of flo." in capsys.readouterr().out
