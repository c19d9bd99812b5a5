"""The two files that go back to the platform: a sheet with the marks, and the feedback."""

import io
import zipfile
from pathlib import Path, PurePosixPath

from .. import CourseError
from ..feedback import rendering
from . import class_list, sheets
from .folder import Folder
from .records import Record, digest, file_digest

_FOR_MOODLE = """\
In Moodle, the assignment needs "Offline grading worksheet" and "Feedback files" switched on.
Upload the sheet first, and then feedback.zip. With the sheet, tick "Allow updating records that
have been modified more recently in Moodle than in the spreadsheet", or marks may be skipped."""


def _write_marks(folder: Folder, finished: list[Record], path: Path) -> None:
    sheet = class_list.read(folder.own_files / folder.settings.class_list)
    problem_set = finished[0].problem_set
    # In a folder of several sets, nothing tells which of them COLUMN was meant for.
    column = sheet.column(problem_set, folder.settings.column if len(folder.sets) == 1 else "")
    scale = sheet.maximum(column) / (problem_set.automatic_points + problem_set.hand_points)
    marks, excused = {}, sheet.excused(column)
    for record in finished:
        if record.account not in sheet.students:
            print(f"{record.student} is not on the class list, so the sheet lacks their mark.")
        elif record.account in excused:
            print(f"{record.student} is excused from {record.homework}, and stays so.")
        else:
            marks[record.account] = scale * (record.total or 0)
    sheets.replace(path, sheet.upload(column, marks))
    scaled = "" if scale == 1 else f", scaled to its {sheet.maximum(column):g} points"
    print(f"Upload {path}: marks for {len(marks)} of {len(sheet.students)} students{scaled}.")


def _name_in_zip(record: Record) -> str:
    """Empty if the platform takes no feedback for this work.

    Canvas shows our file under the name of one of the student's, so it must be of the same kind.
    """
    account, prefix = record.account, record.prefix
    if account.platform == "Moodle":
        own = f"{account.name.replace('_', '')}_{account.number}_assignsubmission_file/"
        return f"{prefix if '_assignsubmission_file' in prefix else own}feedback.html"
    if account.platform != "Canvas" or not prefix.endswith("_"):
        return ""
    parts = (part for file in record.files for part in PurePosixPath(file).parts)
    # If a late file has replaced it, the student's upload was a notebook.
    theirs = next((part for part in parts if part.startswith(prefix)), "replaced.ipynb")
    kind = PurePosixPath(theirs).suffix.lower()
    return f"{prefix}feedback{kind}" if kind in (".ipynb", ".zip", ".html") else ""


def _zipped(files: dict[str, bytes], comment: bytes = b"") -> bytes:
    with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        archive.comment = comment
        for name, data in files.items():
            archive.writestr(name, data)
    return packed.getvalue()


def _contents(name: str, page: Path) -> bytes:
    if name.endswith(".ipynb"):
        return rendering.as_notebook(page.read_text("utf-8")).encode()
    if name.endswith(".zip"):
        return _zipped({"feedback.html": page.read_bytes()})
    return page.read_bytes()


def _write_feedback(folder: Folder, finished: list[Record], path: Path) -> None:
    reached = [record for record in finished if _name_in_zip(record)]
    pages = {_name_in_zip(r): folder.path / "feedback" / f"{r.file_name}.html" for r in reached}
    if not pages:
        _withdraw(path)
        return
    seal = digest({name: file_digest(page) for name, page in pages.items()}).encode()
    if not path.is_file() or not path.read_bytes().endswith(seal):  # packing is slow
        files = {name: _contents(name, page) for name, page in pages.items()}
        sheets.write_whole(path, _zipped(files, seal))
    print(f"Upload {path}: feedback for {len(reached)} students.")
    for record in finished:
        if not _name_in_zip(record):
            print(f"Send {record.student} their feedback yourself: the platform has no upload.")


def _withdraw(path: Path) -> None:
    if path.is_file():
        path.replace(path.with_name(f"outdated {path.name}"))


def _write_set(folder: Folder, homework: str, place: Path) -> None:
    finished = [r for r in folder.records if r.homework == homework and r.total is not None]
    platforms, sheet = {record.account.platform for record in finished}, folder.settings.class_list
    if sheet and finished:
        try:
            _write_marks(folder, finished, place / sheet)
        except CourseError as error:  # one set's trouble must not hold up the others
            print(f"{folder.path.name} has no sheet to upload for {homework}: {error}.")
            _withdraw(place / sheet)
    elif sheet:
        _withdraw(place / sheet)
    elif platforms & {"Moodle", "Canvas", "Blackboard"}:
        print(f"{folder.path.name} has no sheet to upload. Run `make grade` on it with CLASS=.")
    _write_feedback(folder, finished, place / "feedback.zip")
    if "Moodle" in platforms:
        print(_FOR_MOODLE)


def write(folder: Folder) -> None:
    """Only finished marks go out."""
    for homework in sorted(folder.sets):
        own = "" if homework == folder.usual_set else homework
        _write_set(folder, homework, folder.path / "upload" / own)
