"""Whose file is whose, in the layouts that lecturers really get."""

import io
import zipfile

import pytest
from made_up_class import hand_in

from book._tools.course import CourseError, collecting

LAYOUTS = {
    "Moodle": {
        "Ada Lovelace_11_assignsubmission_file/hw2.ipynb": "Ada Lovelace",
        "Ada Lovelace_11_assignsubmission_file/scans/p1.jpg": "Ada Lovelace",
        "Ada Lovelace_11_assignsubmission_onlinetext/onlinetext.html": "Ada Lovelace",
        "José Núñez_12_assignsubmission_file_/my work.ipynb": "José Núñez",
        "Bo Li_13_assignsubmission_file_hw2.ipynb": "Bo Li",
        "Bo Li_13_assignsubmission_file_proofs.pdf": "Bo Li",
    },
    "Canvas": {
        "lovelaceada_4711_901_hw2-1.ipynb": "lovelaceada",
        "lovelaceada_4711_902_IMG_0042.jpg": "lovelaceada",
        "libo_LATE_4712_903_hw2.ipynb": "libo",
        "núñezjosé_4713_text.html": "núñezjosé",
    },
    "folders in a wrapper": {
        "week 3/ada/hw2.ipynb": "ada",
        "week 3/ada/draft.ipynb": "ada",
        "week 3/bo/hw2.ipynb": "bo",
        "week 3/cy.ipynb": "cy",
    },
    "one folder": {"ada/hw2.ipynb": "ada", "ada/hw2 (1).ipynb": "ada", "ada/scan.pdf": "ada"},
    "one student's versions": {"dan/hw2_draft.ipynb": "dan", "dan/Copy of hw2 v2.ipynb": "dan"},
    "loose": {
        "ada.ipynb": "ada",
        "ada (1).ipynb": "ada",
        "Ada-page2.jpg": "ada",
        "adam_hw2.ipynb.txt": "adam_hw2",
        "adam_proofs.pdf": "adam_hw2",
        "bo.pdf": "bo",
    },
    "like Canvas, but not": {
        "ml_2026_10_ada.ipynb": "ml_2026_10_ada",
        "ml_2026_10_bo.ipynb": "ml_2026_10_bo",
    },
    "named only by the download": {"hw2.ipynb": "class", "scan.pdf": "class"},
}


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return data.getvalue()


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_file_goes_to_its_student(layout, packed, tmp_path):
    litter = dict.fromkeys(["__MACOSX/a/._b", ".ipynb_checkpoints/x.ipynb", "Thumbs.db"], b"")
    files = {name: name.encode() for name in LAYOUTS[layout]} | litter
    if packed:
        source = hand_in(tmp_path, {"class.zip": zipped(files)}) / "class.zip"
    else:
        source = hand_in(tmp_path / "class", files)
    found = collecting.collect(source, tmp_path / "scratch")
    owners = {file.read_text("utf-8"): one.name for one in found for file in one.files.values()}
    assert owners == LAYOUTS[layout] and len(found) == len(set(owners.values()))


def test_one_file_brings_its_scans_and_nothing_else(tmp_path):
    def collected(name):
        [one] = collecting.collect(tmp_path / name, tmp_path)
        return one.name, [file.name for file in one.files.values()]

    moodle = "Di_4_assignsubmission_file"
    names = ["ada.ipynb", "ada.pdf", "ada-2.jpg", "adam.pdf", "bo.ipynb", "cy/Copy of hw2.ipynb"]
    hand_in(tmp_path, dict.fromkeys([*names, f"{moodle}/mine.ipynb", f"{moodle}/p.png"], b""))
    assert collected("ada.ipynb") == ("ada", ["ada-2.jpg", "ada.ipynb", "ada.pdf"])
    assert collected("cy/Copy of hw2.ipynb") == ("cy", ["Copy of hw2.ipynb"])
    assert collected(f"{moodle}/mine.ipynb") == ("Di", ["mine.ipynb", "p.png"])


@pytest.mark.parametrize(
    ("name", "size", "cause"),
    [
        ("../out.ipynb", 1, "outside its folder"),
        ("a\\..\\..\\out.ipynb", 1, "outside its folder"),
        ("/out.ipynb", 1, "outside its folder"),
        ("zeros.ipynb", 110_000_000, "too large: it unpacks to 110 MB"),
    ],
)
def test_a_bad_archive_is_refused_before_anything_is_unpacked(name, size, cause, tmp_path):
    hand_in(tmp_path, {"class.zip": zipped({"ada.ipynb": b"", name: bytes(size)})})
    with pytest.raises(CourseError, match=cause):
        collecting.collect(tmp_path / "class.zip", tmp_path / "scratch")
    assert [path.name for path in tmp_path.iterdir()] == ["class.zip"]


def test_a_students_own_zip_is_opened_and_a_bad_one_is_theirs_alone(tmp_path):
    files = {"ada.zip": zipped({"work/hw2.ipynb": b""}), "bo.zip": b"broken"}
    ada, bo = collecting.collect(hand_in(tmp_path / "class", files), tmp_path / "scratch")
    assert list(ada.files) == ["ada.zip/work/hw2.ipynb"] and not ada.faults
    assert "bo.zip cannot be unpacked" in bo.faults[0]
