"""The sheet that Moodle, Canvas or Blackboard exports. It names the class, and takes the marks.

Its headings are in the lecturer's language, so columns are known by their place and their contents.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path

from .. import CourseError
from ..material.sets import ProblemSet
from ..submissions.names import Student, letters
from . import sheets
from .sheets import Table

_NUMBER = r"\d+(?:[.,]\d+)?"
_DATE_OR_DASH = r"-|.*\d{4}.*\d[:.h]\d\d.*"
# Canvas reads these headings in English only. Any other column before the marks holds notes.
_CANVAS_IDENTITY = r"Student|(Last|First)Name|(SIS \w+ |Integration )?ID|Root Account|Section"


@dataclass
class ClassList:
    table: Table
    students: dict[Student, int] = field(default_factory=dict)  # each one's row
    maxima: dict[int, str] = field(default_factory=dict)  # of each column that can take marks
    identity: list[int] = field(default_factory=list)  # the columns that an upload needs besides
    groups: dict[str, list[Student]] = field(default_factory=dict)  # by the letters of the name
    no_name: str = ""  # Moodle's word for a participant, which blind marking uses as a name

    @property
    def platform(self) -> str:
        return next(iter(self.students)).platform

    def column(self, problem_set: ProblemSet, chosen: str) -> int:
        """The one column for this set's marks. `chosen` is part of its heading."""
        kind, number = re.fullmatch(r"(\D*)(\d*)", problem_set.name).groups()  # type: ignore[union-attr]
        kind = "hw|homework|set" if kind == "hw" else re.escape(kind)
        pattern = re.escape(chosen) if chosen else rf"\b({kind})[ _-]?0?{number}\b"
        headings = {place: self.table.columns[place] for place in self.maxima}
        fitting = [place for place, text in headings.items() if re.search(pattern, text, re.I)]
        if self.platform == "Moodle":  # a worksheet is one assignment's
            fitting = list(headings)
        if len(fitting) != 1:
            raise CourseError(
                f"which column of the class list takes {problem_set.name}? Add COLUMN= with a "
                f"part of one of these headings: {', '.join(map(repr, headings.values()))}"
            )
        return fitting[0]

    def maximum(self, column: int) -> float:
        return float(self.maxima[column].replace(",", "."))

    def excused(self, column: int) -> set[Student]:
        """Canvas writes EX in place of their mark."""
        rows = _body(self.table)
        return {
            student
            for student, place in self.students.items()
            if re.fullmatch(r"(?i)ex|excused|exempt(ed)?", rows[place][column])
        }

    def upload(self, column: int, marks: dict[Student, float]) -> bytes:
        """Only these marks, since the platform would also apply any other cell that it is sent."""
        kept, body = sorted({*self.identity, column}), _body(self.table)
        rows = [self.table.columns]
        for student in sorted(marks, key=self.students.__getitem__):
            text = f"{marks[student]:.2f}"
            rows.append(row := body[self.students[student]])
            row[column] = text.replace(".", ",") if "," in self.maxima[column] else text
        cells = [[row[place] for place in kept] for row in rows]
        sheet = sheets.as_csv(cells, self.table.separator, quote_all=self.platform == "Blackboard")
        return sheet.encode(self.table.encoding)


def _body(table: Table) -> dict[int, list[str]]:
    width = len(table.columns)
    rows = enumerate(table.rows[table.header + 1 :], start=table.header + 1)
    return {place: [*map(str.strip, row), *[""] * width][:width] for place, row in rows if any(row)}


def _all_are(pattern: str, column: tuple[str, ...]) -> bool:
    return all(re.fullmatch(pattern, cell) for cell in column)


def _has_names(before_grade: list[tuple[str, ...]]) -> bool:
    """Blind marking leaves out the names. The status is then second, and few of those differ."""
    texts = [column for column in before_grade if not _all_are(f"|{_DATE_OR_DASH}", column)]
    has_addresses = any(_all_are(r"\S+@\S+", column) for column in texts)
    return len(texts) > 2 and (has_addresses or 2 * len({*texts[1]}) >= len(texts[1]))


def _moodle(table: Table) -> ClassList | None:
    """Rows start "Participant 4711". The grade stands before the maximum, the same in every row."""
    rows = _body(table)
    columns = list(zip(*rows.values(), strict=True))
    grades = [
        place
        for place in range(2, len(columns) - 1)
        if _all_are(f"|{_NUMBER}", columns[place])
        and _all_are(_NUMBER, columns[place + 1])
        and len({*columns[place + 1]}) == 1
    ]
    if not grades or not _all_are(r"\D+\d+", columns[0]):
        return None
    grade = grades[-1]
    has_names = _has_names(columns[:grade])
    # Moodle refuses a sheet without the grade's date, whose heading we cannot read.
    dates = [k for k in range(grade, len(columns)) if _all_are(_DATE_OR_DASH, columns[k])]
    found = ClassList(table, maxima={grade: columns[grade + 1][0]})
    found.identity = [0, 1, *dates] if has_names else [0, *dates]
    found.no_name = columns[0][0].rstrip("0123456789")
    for place, row in rows.items():
        address = next((cell for cell in row[1:5] if re.fullmatch(r"\S+@\S+", cell)), "")
        number = re.sub(r"\D", "", row[0])
        student = Student(row[1] if has_names else row[0], "Moodle", number, address.lower())
        found.students[student] = place
        # The group follows the status. A folder's name will tell which of these cells it is.
        for cell in {*filter(None, map(letters, row[3 if has_names else 2 : grade]))}:
            found.groups.setdefault(cell, []).append(student)
    return found


def _canvas(table: Table) -> ClassList | None:
    """Headings are "Student", "ID", ... and "hw2 (4711)". A row with no ID has the points."""
    found, is_split = ClassList(table), table.columns[:2] == ["LastName", "FirstName"]
    found.identity = [
        column
        for column, heading in enumerate(table.columns)
        if column < 2 or re.fullmatch(_CANVAS_IDENTITY, heading)
    ]
    for place, row in _body(table).items():
        name, number = (f"{row[0]}, {row[1]}", row[2]) if is_split else row[:2]
        if number.isdigit():
            found.students[Student(name, "Canvas", number, number)] = place
        elif not number:
            for column, heading in enumerate(table.columns):
                if re.search(r" \(\d+\)$", heading) and re.fullmatch(r"[\d.,]+", row[column]):
                    found.maxima[column] = row[column]
    return found if found.students and found.maxima else None


def _blackboard(table: Table) -> ClassList | None:
    """Last name, first name, username, ... and "hw2 [Total Pts: 40 Score] |4711"."""
    found = ClassList(table, identity=[0, 1, 2])
    for column, heading in enumerate(table.columns):
        if points := re.search(r"\[\D*(\d+(?:[.,]\d+)?)[^\]]*\] *\|\d+$", heading):
            found.maxima[column] = points[1]
    for place, row in _body(table).items():
        found.students[Student(f"{row[1]} {row[0]}", "Blackboard", row[2], row[2])] = place
    return found if found.students and found.maxima else None


def read(path: Path) -> ClassList:
    table = sheets.read(path, lambda cells: len(cells) > 3)
    if found := table and (_blackboard(table) or _canvas(table) or _moodle(table)):
        return found
    raise CourseError(
        f"{path} is not Moodle's grading worksheet, or the gradebook export of Canvas or "
        "Blackboard, with a column that is marked in points"
    )
