"""One row for each person, or a question to the lecturer; and the way back to the platform."""

import csv
import io
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from lecturer import grade, mark_all, rows, save, totals
from made_up_class import answered, hand_in, saved

from book._tools.course import CourseError

pytestmark = pytest.mark.usefixtures("marked")


def proof(text, name="hw2"):
    return answered(name, changes={f"{name}-2-proof": text})


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file/hw.ipynb"


def worksheet(*students):
    """In German, as Moodle writes it for a German lecturer."""
    header = "ID,Vollständiger Name,E-Mail-Adresse,Status,Bewertung,Bestwertung,Zuletzt geändert"
    lines = [f'Teilnehmer/in{k},{name},{mail},Abgegeben,,"100,00",-' for k, name, mail in students]
    return "\n".join([header, *lines]).encode("utf-8-sig")


def set_marks(tmp_path, name, files, mark="5", sheet=None, **options):
    if sheet:
        options["class_list"] = hand_in(tmp_path, {f"{name}.csv": sheet}) / f"{name}.csv"
    folder = grade(hand_in(tmp_path / name, files), tmp_path / "grades", **options)
    mark_all(folder, mark)
    return folder


def cells(path, encoding="utf-8-sig", separator=","):
    return list(csv.reader(io.StringIO(path.read_text(encoding)), delimiter=separator))


def test_canvass_namesakes_stay_apart_across_weeks(tmp_path):
    set_marks(tmp_path, "a", {"smithjohn_11_1_hw.ipynb": answered(), "bo_5_2_hw.ipynb": answered()})
    files = {"smithjohn_22_3_hw.ipynb": answered("hw3"), "bo_5_4_hw.ipynb": answered("hw3")}
    set_marks(tmp_path, "b", files, "1")
    shown = {name: row["total"] for name, row in totals(tmp_path / "grades").items()}
    assert shown == {"bo": "38", "smithjohn (11)": "25", "smithjohn (22)": "13"}


@pytest.mark.parametrize("with_lists", [True, False])
def test_moodles_namesakes_are_joined_by_the_class_list_alone(with_lists, tmp_path, capsys):
    for week, name, mark, numbers in (("a", "hw2", "5", (1, 2)), ("b", "hw3", "1", (9, 8))):
        listed = [
            (k, "Bo Li", f"{mail}@example.org") for k, mail in zip(numbers, "xy", strict=True)
        ]
        files = {moodle("Bo Li", k): answered(name) for k in numbers}
        set_marks(tmp_path, week, files, mark, with_lists and worksheet(*listed))
    shown = {name: row["total"] for name, row in totals(tmp_path / "grades").items()}
    if with_lists:
        assert shown == {"Bo Li (x@example.org)": "38", "Bo Li (y@example.org)": "38"}
    else:
        assert len(shown) == 4 and "Several students are called Bo Li" in capsys.readouterr().out


def test_moodle_gets_its_worksheet_and_its_feedback(tmp_path):
    sheet = worksheet(
        (1, "Ada L", "a@example.org"), (2, "Bo", "b@example.org"), (3, "Cy", "c@x.org")
    )
    folder = set_marks(
        tmp_path, "a", {moodle("Ada L", 1): answered(), moodle("Di", 4): answered()}, sheet=sheet
    )
    late = hand_in(tmp_path / "Downloads", {"hw2.ipynb": proof("Late.")}) / "hw2.ipynb"
    mark_all(grade(late, folder.parent, student="Cy"), "2")
    assert [name[:8] for name in totals(folder.parent)] == ["Ada L", "Bo", "Cy", "whose is"]
    assert cells(folder / "upload/a.csv") == [
        ["ID", "Vollständiger Name", "Bewertung", "Zuletzt geändert"],
        ["Teilnehmer/in1", "Ada L", "40,00", "-"],  # 16 of 40, where the assignment has 100
        ["Teilnehmer/in3", "Cy", "40,00", "-"],
    ]
    assert zipfile.ZipFile(folder / "upload/feedback.zip").namelist() == [
        "Ada L_1_assignsubmission_file/feedback.html",
        "Cy_3_assignsubmission_file/feedback.html",
    ]


CANVAS = b"""Student,ID,SIS Login ID,Section,Homework 1 (71),Homework 2 (72),Current Score
    Points Possible,,,,40.00,40.00,(read only)
"Lovelace, Ada",11,al,A,33.00,,82.50
"Li, Bo",12,bl,A,,,
"""


def test_canvas_gets_its_gradebook_and_its_feedback(tmp_path):
    files = {"lovelaceada_LATE_11_901_hw2.ipynb": answered(), "libo_12_902_hw2.ipynb": answered()}
    folder = set_marks(tmp_path, "a", files, sheet=CANVAS)
    grade(hand_in(tmp_path / "a", {"libo_12_902_hw2.ipynb": proof("New.")}), folder.parent)
    totals(folder.parent)
    assert cells(folder / "upload/a.csv") == [
        ["Student", "ID", "SIS Login ID", "Section", "Homework 2 (72)"],
        ["Lovelace, Ada", "11", "al", "A", "25.00"],
    ]
    archive = zipfile.ZipFile(folder / "upload/feedback.zip")
    assert archive.namelist() == ["lovelaceada_LATE_11_901_feedback.ipynb"]
    notebook = nbformat.reads(archive.read(archive.namelist()[0]).decode(), 4)
    nbformat.validate(notebook)
    assert "Total: 25 of 40" in notebook.cells[0].outputs[0].data["text/html"]


def test_blackboard_gets_its_export_back_in_the_column_that_is_named(tmp_path):
    header = [
        "Last Name",
        "First Name",
        "Username",
        "Student ID",
        "Blatt B [Total Pts: 40 Score] |7",
    ]
    lines = [header, ["Núñez", "José", "j_n", "1", ""], ["Li", "Bo", "n", "2", ""]]
    sheet = "\n".join(map("\t".join, lines)).encode("utf-16")
    attempt = "_attempt_2026-10-01-12-30-05"
    files = {f"B_j_n{attempt}_hw2.ipynb": answered(), f"B_j_n{attempt}.txt": b"Name: J (j_n)"}
    with pytest.raises(CourseError, match="COLUMN=.*Blatt B"):
        set_marks(tmp_path, "a", files, sheet=sheet)
    folder = set_marks(tmp_path, "a", files, sheet=sheet, column="Blatt B")
    assert list(totals(folder.parent)) == ["Bo Li", "José Núñez"]
    _, only = (folder / "upload/a.csv").read_text("utf-16").splitlines()
    assert only == '"Núñez"\t"José"\t"j_n"\t"25.00"'


def test_another_assignments_list_is_refused_and_not_remembered(tmp_path):
    files = {moodle("Ada", 1): answered(), moodle("Bo", 2): answered()}
    with pytest.raises(CourseError, match="nobody in the download is on the class list"):
        set_marks(tmp_path, "a", files, sheet=worksheet((7, "Ada", "a@example.org")))
    assert len(rows(set_marks(tmp_path, "a", files) / "marks.csv")) == 2


def test_a_late_file_joins_its_student_and_keeps_their_hand_marks(tmp_path):
    files = {moodle("First Last", 1): answered(), moodle("Bo", 2): answered()}
    folder = set_marks(tmp_path, "week", files)
    mended = answered(changes={"hw2-3-answer": "answer_3 = 1"})
    late = hand_in(tmp_path, {"First_Last_hw2.ipynb": mended}) / "First_Last_hw2.ipynb"
    assert grade(late, folder.parent) == folder
    grade(tmp_path / "week", folder.parent)  # the download does not bring the old version back
    assert {name: row["total"] for name, row in totals(folder.parent).items()} == {
        "Bo": "25",
        "First Last": "25",
    }
    assert "First_Last" in rows(folder / "marks.csv")[1]["file"]


def test_files_that_name_nobody_wait_until_the_lecturer_names_them(tmp_path, capsys):
    folder = set_marks(tmp_path, "week", {"ada.ipynb": answered(), "bo.ipynb": answered()})
    for text in ("Ada's.", "Bo's."):
        late = hand_in(tmp_path / "Downloads", {"hw2.ipynb": proof(text)})
        grade(late / "hw2.ipynb", folder.parent)
    assert len(totals(folder.parent)) == 4 and "2 incomplete" in capsys.readouterr().out
    entries = {"Ada's" in (e / "hw2.ipynb").read_text(): e for e in folder.glob("waiting/*")}
    with pytest.raises(CourseError, match="write one of 'ada'"):
        grade(entries[True], folder.parent, student="adda")
    grade(entries[True], folder.parent, student="Ada")
    grade(late / "hw2.ipynb", folder.parent, student="bo")
    assert list(totals(folder.parent)) == ["ada", "bo"] and not any(folder.glob("waiting/*"))
    new = [
        (row["student"], row["problem"]) for row in rows(folder / "by-hand.csv") if not row["mark"]
    ]
    assert new == [("ada", "hw2-2 v2"), ("bo", "hw2-2 v2")]


def test_a_name_that_fits_two_waits(tmp_path, capsys):
    folder = set_marks(tmp_path, "week", {moodle("Bo Li", k): answered() for k in (1, 2)})
    grade(hand_in(tmp_path, {"bo_li.ipynb": proof("Late.")}) / "bo_li.ipynb", folder.parent)
    assert "it fits Bo Li (1) and Bo Li (2)" in capsys.readouterr().out
    assert [row["total"] for row in totals(folder.parent).values()] == ["25", "25", "incomplete"]


def test_canvas_gets_feedback_of_the_kind_that_was_handed_in(tmp_path):
    with zipfile.ZipFile(own := io.BytesIO(), "w") as archive:
        archive.writestr("hw2.ipynb", saved(answered()))
    files = {"lovelaceada_11_901_all.zip": own.getvalue(), "libo_12_902_hw2.pdf": b"%PDF"}
    totals((folder := set_marks(tmp_path, "a", files, sheet=CANVAS)).parent)
    archive = zipfile.ZipFile(folder / "upload/feedback.zip")
    assert archive.namelist() == ["lovelaceada_11_901_feedback.zip"]
    assert zipfile.ZipFile(archive.open(archive.namelist()[0])).namelist() == ["feedback.html"]


def test_an_excuse_and_the_lecturers_notes_are_never_sent_over(tmp_path, capsys):
    sheet = b"""LastName,FirstName,ID,Section,Notes,hw2 (72)
    Points Possible,,,,,40
Lovelace,Ada,11,A,ill,EX
Li,Bo,12,A,,3
Ng,Cy,13,A,,
"""
    files = {"lovelaceada_11_901_hw2.ipynb": answered(), "libo_12_902_hw2.ipynb": answered()}
    folder = set_marks(tmp_path, "a", files, sheet=sheet)
    assert "no work from Ng, Cy" in capsys.readouterr().out
    assert totals(folder.parent)["Ng, Cy"] == {"hw2": "", "total": "0"}
    assert cells(folder / "upload/a.csv") == [
        ["LastName", "FirstName", "ID", "Section", "hw2 (72)"],
        ["Li", "Bo", "12", "A", "25.00"],
    ]


def test_each_set_that_was_downloaded_under_one_name_gets_its_upload(tmp_path):
    for name in ("hw1", "hw2", "hw1"):
        files = {f"{who}_9_hw.ipynb": answered(name) for who in ("lovelaceada_11", "libo_12")}
        set_marks(tmp_path, "submissions", files, sheet=CANVAS)
    totals(grades := tmp_path / "grades")
    sheets = {p.parts[-3]: cells(p) for p in grades.glob("*/upload/*.csv")}
    assert {name: (sheet[0][-1], len(sheet)) for name, sheet in sheets.items()} == {
        "submissions": ("Homework 1 (71)", 3),
        "submissions hw2": ("Homework 2 (72)", 3),
    }


def test_folders_of_the_fourth_release_keep_their_marks_and_get_every_upload(tmp_path):
    stored = Path(__file__).parents[1] / "data/fourth-release/grades.zip"
    shutil.unpack_archive(stored, grades := tmp_path / "grades")
    before = {row.pop("student"): row for row in rows(grades / "gradebook.csv")}
    assert totals(grades) == before and before["Li, Bo"]["hw3"] == "22"
    uploads = grades.glob("submissions/upload/**/*.csv")
    assert sorted(cells(path)[0][-1] for path in uploads) == ["Homework 1 (71)", "Homework 2 (72)"]


TEAMS = b"""Identifier,Full name,Status,Group,Grade,Maximum grade,Last modified (grade),Feedback
Participant 201,Ada,Submitted,Team A,,100,-,Well done
Participant 202,Bo,Submitted,Team A,,100,"Monday, 3 March 2031, 9:05 AM",
Participant 203,Cy,Submitted,Team B,,100,-,
"""


def test_each_member_of_a_group_gets_its_mark_which_is_typed_once(tmp_path, capsys):
    files = {moodle("Team A", 203): answered(), moodle("Team B", 201): proof("Ours.")}
    folder = set_marks(tmp_path, "a", files, sheet=TEAMS)
    typed = rows(folder / "by-hand.csv")
    assert {row["student"] for row in typed} == {"Ada", "Cy"}
    save(folder / "by-hand.csv", [r | {"mark": 2 if r["student"] == "Ada" else 4} for r in typed])
    assert [row["total"] for row in totals(folder.parent).values()] == ["16", "16", "22"]
    assert [row[2] for row in cells(folder / "upload/a.csv")] == [
        "Grade",
        "40.00",
        "40.00",
        "55.00",
    ]
    assert cells(folder / "upload/a.csv")[0][3:] == ["Last modified (grade)"]
    assert "Upload the sheet first" in capsys.readouterr().out


@pytest.mark.parametrize("is_listed_late", [False, True])
def test_a_groups_number_is_nobodys(is_listed_late, tmp_path, capsys):
    files = {moodle("Team A", 2): answered(), moodle("Ada", 1): answered()}
    if is_listed_late:
        set_marks(tmp_path, "a", files)
    sheet = worksheet((1, "Ada", "a@example.org"), (2, "Bo", "b@example.org"))
    folder = set_marks(tmp_path, "a", files, sheet=sheet)
    assert totals(folder.parent)["Bo"]["hw2"] == "" and len(cells(folder / "upload/a.csv")) == 2
    assert ("not on the class list" if is_listed_late else "group work") in capsys.readouterr().out


@pytest.mark.parametrize("names", [("", "", ""), ("Full name,", "Ada,", "Bo,")])
def test_blind_marking_with_overrides(names, tmp_path):
    sheet = """Identifier,{}Status,Allow from,Due date,Cut-off date,Grade,Maximum grade,Modified
Participant 1,{}Submitted,,"3 March 2031, 9:05",,,40,-
Participant 2,{}Late,,"4 March 2031, 9:05",,,40,-
""".format(*names)
    files = {moodle("Participant", k): answered() for k in (1, 2)}
    folder = set_marks(tmp_path, "a", files, sheet=sheet.encode())
    wanted = ["Ada", "Bo"] if names[0] else ["Participant 1", "Participant 2"]
    assert list(totals(folder.parent)) == wanted
    assert [row[-2] for row in cells(folder / "upload/a.csv")] == ["Grade", "25.00", "25.00"]
