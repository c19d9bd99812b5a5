"""Writes CSV files in which a student's name stays text, whatever a spreadsheet makes of it."""

import csv
import io
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

from . import sets
from .records import Record, write_whole

_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_KEPT = re.compile(r"[1-9]\d{0,10}|[^\W\d].*", re.DOTALL)
_CONVERTED = re.compile(rf"(?i)true|false|({_MONTH})[a-z]*\W*\d+")
_MARKS = ["file", "homework", "automatic", "automatic out of", "by hand out of", "feedback", "note"]


def as_text(name: str) -> str:
    """A spreadsheet would read =1+1 as a formula, 007 as a number and May 5 as a date."""
    return name if _KEPT.fullmatch(name) and not _CONVERTED.fullmatch(name) else f"'{name}"


def write(
    path: Path, columns: list[str], rows: Iterable[Mapping[str, str]], separator: str = ","
) -> None:
    writer = csv.DictWriter(text := io.StringIO(), columns, delimiter=separator)
    writer.writeheader()
    writer.writerows(rows)
    write_whole(path, text.getvalue(), "utf-8-sig")  # Excel needs the mark to see UTF-8


def _row(record: Record, more_notes: list[str]) -> dict[str, str]:
    row = {
        "student": as_text(record.student),
        "file": f"./{record.notebook or record.files[0]}",  # a spreadsheet leaves a path alone
        "homework": record.homework,
        "automatic": "" if record.result.mark is None else f"{record.result.mark:g}",
        "feedback": f"feedback/{record.file_name}.html",
        "note": "; ".join(record.result.notes + more_notes),
    }
    if record.homework:
        problem_set = sets.load(record.homework, record.year)
        row["automatic out of"] = f"{problem_set.automatic_points:g}"
        row["by hand out of"] = f"{problem_set.hand_points:g}"
    return row | {"note": as_text(row["note"]) if row["note"] else ""}


def write_marks(folder: Path, noted: list[tuple[Record, list[str]]]) -> None:
    write(folder / "marks.csv", [*_MARKS, "student"], [_row(*pair) for pair in noted])
