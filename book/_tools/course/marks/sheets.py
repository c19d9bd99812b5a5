"""CSV files that people open in a spreadsheet. Nothing that they type there is destroyed."""

import codecs
import csv
import hashlib
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Final

import chardet

from .. import CourseError

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "cp1252", "cp1251", "cp1253"]
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_KEPT = re.compile(r"[1-9]\d{0,10}|[^\W\d].*", re.DOTALL)
_CONVERTED = re.compile(rf"(?i)true|false|({_MONTH})[a-z]*\W*\d+")

Row = dict[str, str]


def as_text(name: str) -> str:
    """A spreadsheet would read =1+1 as a formula, 007 as a number and May 5 as a date."""
    return name if _KEPT.fullmatch(name) and not _CONVERTED.fullmatch(name) else f"'{name}"


def write_whole(path: Path, data: bytes) -> None:
    """An interrupt leaves the old file or the new one, never half. An equal file is left alone."""
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(data)
    try:
        draft.replace(path)
    except PermissionError as error:
        raise CourseError(f"{path} cannot be written; close it, and run this again") from error


def as_csv(rows: Iterable[Sequence[str]], separator: str = ",", quote_all: bool = False) -> str:
    quoting: Final = csv.QUOTE_ALL if quote_all else csv.QUOTE_MINIMAL
    csv.writer(text := io.StringIO(), delimiter=separator, quoting=quoting).writerows(rows)
    return text.getvalue()


@dataclass
class Table:
    """A file's cells, and how it was saved. `header` is the place of the row of names."""

    encoding: str
    separator: str
    rows: list[list[str]]
    header: int

    @property
    def columns(self) -> list[str]:
        return [name.strip() for name in self.rows[self.header]]


def read(path: Path, is_header: Callable[[list[str]], bool]) -> Table | None:
    """None if no row is the header."""
    data = path.read_bytes()
    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=_ENCODINGS)
    encoding = codecs.lookup(found["encoding"] or "utf-8").name
    try:
        for separator in ",;\t":
            lines = io.StringIO(data.decode(encoding), newline="")
            rows = list(csv.reader(lines, delimiter=separator, skipinitialspace=True))
            for place, cells in enumerate(rows):
                if is_header([cell.strip() for cell in cells]):
                    return Table(encoding, separator, rows, place)
    except (UnicodeError, csv.Error) as error:
        raise CourseError(f"{path} cannot be read as CSV: {error}") from error
    return None


def append(path: Path, table: Table, rows: list[list[str]]) -> None:
    """The bytes that are there stay as they are, whatever their code page."""
    text = path.read_bytes().decode(table.encoding)
    text += ("" if text.endswith(("\n", "\r")) else "\r\n") + as_csv(rows, table.separator)
    write_whole(path, text.encode(table.encoding, "replace"))


def replace(path: Path, data: bytes) -> None:
    """Write a file that we make. If a person has changed the last one, it is kept."""
    seal = path.with_name(f".{path.name}.written")
    if path.is_file() and (old := path.read_bytes()) != data:
        fingerprint = hashlib.sha256(old).hexdigest()
        if not seal.is_file() or seal.read_text() != fingerprint:
            write_whole(kept := path.parent / "replaced" / f"{fingerprint[:6]} {path.name}", old)
            print(f"{path.name} had been edited. That version is now {kept}.")
    write_whole(path, data)
    write_whole(seal, hashlib.sha256(data).hexdigest().encode())


def write(
    path: Path, columns: list[str], rows: list[Row], key: list[str], ours: Iterable[str] = ()
) -> None:
    """Columns that a person has added go on standing beside the rows with the same `key`."""
    table = read(path, lambda cells: {*key} <= {*cells}) if path.is_file() else None
    if table:
        added = [name for name in table.columns if name and name not in (*columns, *ours)]
        typed = [dict(zip(table.columns, cells, strict=False)) for cells in table.rows]
        by_key = {tuple(row.get(name, "").removeprefix("'") for name in key): row for row in typed}
        for row in rows:
            before = by_key.get(tuple(row[name].removeprefix("'") for name in key), {})
            row |= {name: before.get(name, "") for name in added}
        columns = columns + added
    cells = [[row.get(name, "") for name in columns] for row in rows]
    replace(path, as_csv([columns, *cells]).encode("utf-8-sig"))  # Excel needs the mark for UTF-8
