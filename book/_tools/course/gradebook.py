"""`make gradebook`: every student's marks in one sheet, and the hand marks in the feedback."""

import argparse
import csv
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath

from .. import ROOT
from . import CourseError, collecting, pages, records, sets, sheets
from .by_hand import Sheet
from .grade import report_shared_identifiers, write_reports
from .marking import Result
from .records import Record

_INCOMPLETE = "incomplete"


@dataclass(frozen=True)
class _Entry:
    folder: str
    record: Record
    total: float | None


def _first_format(folder: Path) -> Iterator[Record]:
    """A folder with a row for each file, and no records. It is only ever read."""
    with (folder / "marks.csv").open(encoding="utf-8-sig", newline="") as file:
        try:
            rows = {PurePosixPath(row["file"]): row for row in csv.DictReader(file)}
            marks = {path: float(row["automatic"]) for path, row in rows.items()}
        except (KeyError, ValueError) as error:
            raise CourseError(f"{file.name} is not as `make grade` wrote it: {error}") from error
    for owner in collecting.by_student({path: Path() for path in rows}, folder.name):
        marked = [path for path in map(PurePosixPath, owner.files) if rows[path]["homework"]]
        if not marked:
            print(f"{folder.name}: {owner.name} has no mark, since no file could be marked.")
        for path in sorted(marked, key=marks.__getitem__, reverse=True):
            account, homework = [owner.name, owner.account], rows[path]["homework"]
            yield Record(owner.name, account, homework, 0, [], "", result=Result(marks[path]))


def _entries(grades: Path) -> Iterator[_Entry]:
    for folder in sorted(filter(Path.is_dir, grades.glob("*"))):
        if records.is_ours(folder):
            sheet = write_reports(folder)
        elif (folder / "marks.csv").exists():
            print(f"{folder.name} is from an earlier version. Its files are left as they are.")
            sheet = Sheet(folder, list(_first_format(folder)))
        else:
            continue
        if unexplained := sheet.unexplained():
            print(f"{folder.name}: {unexplained} hand marks are below full, and have no comment.")
        for record in sheet.records:
            total = pages.total(record, sheet.marks) if record.homework else None
            yield _Entry(folder.name, record, total)


def _by_student(entries: list[_Entry]) -> dict[str, dict[str, list[_Entry]]]:
    """Each student's work, by set. Two accounts that hand in one set are two students."""
    spellings: dict[str, str] = {}
    accounts: dict[tuple[str, str], str] = {}
    students: dict[str, dict[str, list[_Entry]]] = {}
    for entry in sorted(entries, key=lambda entry: entry.record.received):
        record, number = entry.record, entry.record.account[1]
        name = collecting.without_set_name(record.student)
        name = spellings.setdefault(name.casefold(), name)
        has_account = number and not record.stray
        if has_account and accounts.setdefault((name, record.homework), number) != number:
            print(f"{name} has {record.homework} from two accounts, and so has two rows.")
            name = f"{name} ({number})"
        work = students.setdefault(name, {})
        work.pop("", None)  # later work replaces a file that named no set
        work.setdefault(record.homework, []).append(entry)
    return students


def _counted(entries: list[_Entry]) -> _Entry:
    """The version that was first marked last, in whichever folder it is marked to the end."""

    def copies(entry: _Entry) -> list[_Entry]:
        return [other for other in entries if other.record.content == entry.record.content]

    def standing(entry: _Entry) -> tuple[bool, bool, float]:
        record = entry.record
        first_seen = min(copy.record.received for copy in copies(entry))
        return not record.stray, bool(record.notebook) or not record.stray, first_seen

    same = copies(last := max(entries, key=standing))
    finished = [entry for entry in same if entry.total is not None]
    chosen = max(finished or [last], key=lambda entry: entry.record.received)
    record = chosen.record
    if len(same) < len(entries) or len({entry.total for entry in finished}) > 1:
        places = " and ".join(entry.folder for entry in entries)
        print(f"{record.student} has {record.homework} in {places}; {chosen.folder} counts.")
    if not record.homework:
        print(f"{record.student} has a file of no set in {chosen.folder}, and so has no total.")
    return chosen


def _shown(mark: float | None) -> str:
    return _INCOMPLETE if mark is None else f"{mark:g}"


def write(grades: Path) -> None:
    students = _by_student(list(_entries(grades)))
    if not students:
        raise CourseError(f"{grades} holds no marks; run `make grade` first")
    columns = [name for name in sets.SOURCES if any(name in work for work in students.values())]
    rows, counted = [], []
    for name in sorted(students, key=str.casefold):
        chosen = {homework: _counted(entries) for homework, entries in students[name].items()}
        counted += [replace(entry.record, student=name) for entry in chosen.values()]
        marks = {homework: entry.total for homework, entry in chosen.items()}
        total = None if None in marks.values() else sum(filter(None, marks.values()))
        row = {homework: _shown(mark) for homework, mark in marks.items() if homework}
        rows.append(row | {"student": sheets.as_text(name), "total": _shown(total)})
    report_shared_identifiers(counted)  # late work may be in another folder than its twin
    sheets.write(grades / "gradebook.csv", ["student", *columns, "total"], rows)
    unfinished = sum(row["total"] == _INCOMPLETE for row in rows)
    print(f"Wrote {grades / 'gradebook.csv'}: {len(rows)} students, {unfinished} incomplete.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grades", type=Path, default=ROOT / "grades")
    try:
        write(parser.parse_args().grades)
    except (CourseError, OSError) as error:
        sys.exit(f"Stopped: {error}.")
