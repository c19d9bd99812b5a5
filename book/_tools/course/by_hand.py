"""by-hand.csv, where the markers type. It is the only copy of their marks, so no row is lost."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path

import chardet

from . import CourseError, sets, sheets
from .records import Record, digest

_COLUMNS = ["student", "problem", "mark", "out of", "comment"]
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252"]
_CHANGED = "this answer has changed; mark the new one, and then empty this cell"

Row = dict[str, str]


@dataclass(frozen=True)
class HandMark:
    mark: float | None = None
    comment: str = ""
    in_doubt: bool = False

    @property
    def counts(self) -> bool:
        return self.mark is not None and not self.in_doubt


def _spellings(name: str) -> re.Pattern[str]:
    """Saving as cp1252 puts a question mark, or a plain letter, for each letter that it lacks."""
    letters = (re.escape(c) if c.encode("cp1252", "ignore") else ".{1,2}" for c in name)
    return re.compile("".join(letters))


def labels(records: list[Record]) -> dict[str, str]:
    """How the sheet names each student. Names that cp1252 would confuse get a tag."""
    names = {record.student for record in records}
    result = {}
    for name in names:
        damaged = name.encode("cp1252", "replace").decode("cp1252")
        is_clear = damaged == name or not any(
            _spellings(other).fullmatch(damaged) for other in names - {name}
        )
        result[name] = sheets.as_text(name if is_clear else f"{name} #{digest(name)[:4]}")
    return result


def _table(path: Path) -> tuple[str, list[str], list[tuple[int, Row]]]:
    """The separator, the columns, and each row that is not empty, with its number."""
    data = path.read_bytes()
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    try:
        text = data.decode(found["encoding"] or "utf-8")
        for separator in ",;\t":
            lines = io.StringIO(text, newline="")
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
            for place, cells in enumerate(rows, start=1):
                header = [cell.strip().lower() for cell in cells]
                if {"student", "problem", "mark"} <= set(header):
                    return separator, *_body(path, header, rows[place:], first=place + 1)
    except (UnicodeError, csv.Error) as error:
        raise CourseError(f"{path} cannot be read as CSV: {error}") from error
    raise CourseError(f"{path} has no row that names the columns {', '.join(_COLUMNS)}")


def _body(
    path: Path, header: list[str], rows: list[list[str]], first: int
) -> tuple[list[str], list[tuple[int, Row]]]:
    columns = [name for name in header if name]
    if len(set(columns)) < len(columns):
        raise CourseError(f"{path}, row {first - 1}: two columns have the same name")
    body = []
    for number, cells in enumerate(rows, start=first):
        row = {name: cell for name, cell in zip(header, cells, strict=False) if name}
        if sum(bool(cell.strip()) for cell in cells) > sum(bool(c.strip()) for c in row.values()):
            raise CourseError(f"{path}, row {number}: a cell stands under no column's name")
        is_pasted_header = row.get("problem", "").strip().lower() == "problem"
        if any(cell.strip() for cell in cells) and not is_pasted_header:
            body.append((number, row))
    return columns, body


class Sheet:
    """The file as it stands now. `marks` holds each row's entry, by student and problem."""

    def __init__(self, folder: Path, records: list[Record]) -> None:
        self.path, self.records = folder / "by-hand.csv", records
        self.separator, self.columns, numbered = (
            _table(self.path) if self.path.exists() else (",", [*_COLUMNS], [])
        )
        self.rows: list[tuple[tuple[str, str], Row]] = []
        self.marks: dict[tuple[str, str], HandMark] = {}
        for number, row in numbered:
            try:
                self._take(row)
            except ValueError as error:
                whose = f"{row.get('student', '')}, {row.get('problem', '')}"
                raise CourseError(f"{self.path}, row {number} ({whose}): {error}") from None

    def _student(self, label: str) -> str:
        names = {record.student for record in self.records}
        label = unicodedata.normalize("NFC", label).strip().removeprefix("'")
        if label in names:
            return label
        plain, _, tag = label.partition(" #")
        like = [n for n in names if _spellings(n).fullmatch(plain) and digest(n).startswith(tag)]
        if len(like) != 1:
            raise ValueError("that is not the name of one student in marks.csv")
        return like[0]

    def _points(self, student: str) -> dict[str, float]:
        """A row for `hw2-automatic` is the lecturer's own, and overrules the automatic mark."""
        points: dict[str, float] = {}
        for record in self.records:
            if record.student == student and record.homework:
                problem_set = sets.load(record.homework, record.year)
                points |= {proof.id: proof.by_hand for proof in problem_set.proofs}
                points[f"{record.homework}-automatic"] = problem_set.automatic_points
        return points

    def _take(self, row: Row) -> None:
        student, problem = self._student(row.get("student", "")), row.get("problem", "").strip()
        if problem not in (points := self._points(student)):
            raise ValueError(f"the problem must be one of {', '.join(points)}")
        typed, out_of = row.get("mark", "").strip(), row.get("out of", "").strip()
        if typed and not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)", typed):
            raise ValueError(f"the mark {typed!r} is not a number")
        mark = float(typed.replace(",", ".")) if typed else None
        if mark is not None and not 0 <= mark <= points[problem]:
            raise ValueError(f"the mark {typed} is not between 0 and {points[problem]:g}")
        # This also catches 6,5 typed without quotes in a file with commas.
        if out_of and not re.fullmatch(rf"{points[problem]:g}([.,]0*)?", out_of):
            raise ValueError(f"'out of' says {out_of}, but the problem has {points[problem]:g}")
        comment, doubt = row.get("comment", "").strip(), row.get("check", "").strip()
        earlier = self.marks.get((student, problem), HandMark())
        if mark is None and not comment:
            mark, comment = earlier.mark, earlier.comment
        elif (earlier.mark, earlier.comment) not in [(None, ""), (mark, comment)]:
            raise ValueError("an earlier row says otherwise about the same answer")
        self.marks[student, problem] = HandMark(mark, comment, earlier.in_doubt or bool(doubt))
        self.rows.append(((student, problem), row))

    def unexplained(self) -> int:
        """How many rows take marks away without a comment."""
        return sum(
            entry.mark is not None and entry.mark < self._points(student)[problem]
            for (student, problem), entry in self.marks.items()
            if not entry.comment
        )

    def _save(self) -> None:
        label = labels(self.records)
        rows = [row | {"student": label[student]} for (student, _), row in self.rows]
        sheets.write(self.path, self.columns, rows, self.separator)

    def add_missing_rows(self) -> None:
        """They are ordered as the pages of proofs are: by problem, and then by student."""
        missing = [
            (proof.id, record.student, proof.by_hand)
            for record in self.records
            if record.homework
            for proof in sets.load(record.homework, record.year).proofs
            if (record.student, proof.id) not in self.marks
        ]
        for problem, student, points in sorted(missing, key=lambda row: row[0]):
            self.rows.append(((student, problem), {"problem": problem, "out of": f"{points:g}"}))
        if missing or not self.path.exists():
            self.columns += [name for name in _COLUMNS if name not in self.columns]
            self._save()

    def flag(self, student: str, problems: list[str]) -> None:
        """Unmarked rows too, since an assistant may be marking the old answer in a copy."""
        changed = [
            row for (name, problem), row in self.rows if name == student and problem in problems
        ]
        for row in changed:
            row["check"] = _CHANGED
        if changed:
            self.columns += [] if "check" in self.columns else ["check"]
            self._save()
