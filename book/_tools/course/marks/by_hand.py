"""by-hand.csv, where the markers type. It is read into the records, and only ever gains rows."""

import re
import unicodedata
from pathlib import Path

from .. import CourseError
from . import earlier_formats, sheets
from .folder import Folder
from .records import HandMark, Record, digest, file_digest, first_of_group, versioned
from .sheets import Row, Table

_COLUMNS = ["student", "problem", "mark", "out of", "comment"]
Typed = dict[tuple[str, str], HandMark]  # by the student and the answer's label


def _spellings(name: str) -> re.Pattern[str]:
    """A code page puts a question mark, or another letter, for each letter that it lacks."""
    return re.compile("".join(re.escape(c) if c.isascii() else ".{1,2}" for c in name))


def labels(records: list[Record]) -> dict[str, str]:
    """How the sheet names each student. Names that a code page could confuse get a tag."""
    names = {record.student for record in records}
    result = {}
    for name in names:
        damaged = name.encode("ascii", "replace").decode()
        is_clear = damaged == name or not any(
            _spellings(other).fullmatch(damaged) for other in names - {name}
        )
        result[name] = sheets.as_text(name if is_clear else f"{name} #{digest(name)[:4]}")
    return result


def _table(path: Path) -> Table:
    table = sheets.read(path, lambda cells: {*_COLUMNS[:3]} <= {*map(str.lower, cells)})
    if table is None:
        raise CourseError(f"{path} has no row that names the columns {', '.join(_COLUMNS)}")
    return table


def _rows(path: Path, table: Table) -> dict[int, Row]:
    """Each row below the header that is not empty, by its number."""
    header = [name.lower() for name in table.columns]
    if len({*filter(None, header)}) < len([*filter(None, header)]):
        raise CourseError(f"{path}, row {table.header + 1}: two columns have the same name")
    body = {}
    for number, cells in enumerate(table.rows[table.header + 1 :], start=table.header + 2):
        row = {name: cell.strip() for name, cell in zip(header, cells, strict=False) if name}
        if sum(bool(cell.strip()) for cell in cells) > sum(map(bool, row.values())):
            raise CourseError(f"{path}, row {number}: a cell stands under no column's name")
        if any(row.values()) and row.get("problem", "").lower() != "problem":  # a pasted header
            body[number] = dict.fromkeys([*_COLUMNS, "check"], "") | row
    return body


def _student(label: str, names: set[str]) -> str:
    label = unicodedata.normalize("NFC", label).removeprefix("'")
    if label in names:
        return label
    plain, _, tag = label.partition(" #")
    like = [n for n in names if _spellings(n).fullmatch(plain) and digest(n).startswith(tag)]
    if len(like) != 1:
        raise ValueError("that is not the name of one student in marks.csv")
    return like[0]


def _mark(row: Row, points: float) -> float | None:
    typed, out_of = row["mark"], row["out of"]
    if typed and not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)", typed):
        raise ValueError(f"the mark {typed!r} is not a number")
    mark = float(typed.replace(",", ".")) if typed else None
    if mark is not None and not 0 <= mark <= points:
        raise ValueError(f"the mark {typed} is not between 0 and {points:g}")
    # This also catches 6,5 typed without quotes in a file with commas.
    is_dropped = points == float("inf")
    if out_of and not is_dropped and not re.fullmatch(rf"{points:g}([.,]0*)?", out_of):
        raise ValueError(f"'out of' says {out_of}, but the problem has {points:g}")
    return mark


def _answers(record: Record) -> dict[str, float]:
    """Every version of each answer, with its points."""
    return {
        versioned(problem, version): record.points.get(problem, float("inf"))
        for problem, digests in record.versions.items()
        for version in range(1, len(digests) + 1)
    }


def _take(row: Row, records: list[Record], typed: Typed) -> None:
    student = _student(row["student"], {record.student for record in records})
    points: dict[str, float] = {}
    for record in records:
        if record.student == student and record.homework:
            if row["check"]:
                earlier_formats.note_a_changed_answer(record, row["problem"])
            points |= _answers(record)
    if row["problem"] not in points:
        raise ValueError(f"the problem must be one of {', '.join(points)}")
    label, full = row["problem"], points[row["problem"]]
    if "-automatic" in label and re.fullmatch(r"\d+([.,]\d*)?", row["out of"]):
        # Dropping a problem changes this total. A mark out of the old one must be given again.
        if (then := float(row["out of"].replace(",", "."))) != full:
            label, full = f"{label} out of {then:g}", then
    entry = HandMark(_mark(row, full), row["comment"])
    earlier = typed.get((student, label), HandMark())
    if HandMark() not in (earlier, entry) and earlier != entry:
        raise ValueError("an earlier row says otherwise about the same answer")
    typed[student, label] = earlier if entry == HandMark() else entry


def _refuse_two_readings(comment: str, encoding: str) -> None:
    """Bytes cannot tell the Western code page from the Central European one."""
    saved = comment.encode(encoding)
    western, central = (saved.decode(page, "replace") for page in ("cp1252", "cp1250"))
    if western != central and re.search(rb"[A-Za-z][\x80-\xff]|[\x80-\xff][A-Za-z]", saved):
        raise ValueError(f"the comment may be {western!r} or {central!r}; save it as CSV UTF-8")


def _typed_for(record: Record, typed: Typed) -> dict[str, HandMark]:
    return {
        label: entry
        for (student, label), entry in typed.items()
        if student == record.student and label.startswith(f"{record.homework}-")
    }


def _apply(entries: dict[str, HandMark], record: Record) -> None:
    outdated = {label.partition(" out of ")[0] for label in entries if " out of " in label}
    for label, entry in (dict.fromkeys(outdated, HandMark()) | entries).items():
        before, record.by_hand[label] = record.by_hand.get(label, HandMark()), entry
        if before.mark is not None and entry.mark is None:
            cause = "was out of another total" if label in outdated else "has been emptied"
            print(f"{record.student}, {label}: the mark {before.mark:g} {cause}.")


def read(path: Path, records: list[Record], western: str) -> Typed:
    """Put the sheet's marks into the records. An answer that has no row keeps its mark."""
    typed: Typed = {}
    if not path.exists():
        return typed
    table = _table(path)
    for number, row in _rows(path, table).items():
        try:
            _take(row, records, typed)
            if table.encoding.startswith("cp") and not western:
                _refuse_two_readings(row["comment"], table.encoding)
        except ValueError as error:
            whose = f"{row['student']}, {row['problem']}"
            raise CourseError(f"{path}, row {number} ({whose}): {error}") from None
    for record in records:
        group = _typed_for(first_of_group(record, records), typed)
        _apply(group | _typed_for(record, typed), record)
    return typed


def _missing_rows(records: list[Record], typed: Typed) -> list[Row]:
    """They are ordered as the pages of proofs are: by problem, and then by student."""
    rows, names = [], labels(records)
    for record in records:
        if first_of_group(record, records) is not record:
            continue
        for problem, points in record.points.items():
            label, entry = record.label(problem), record.hand_mark(problem)
            is_wanted = problem != record.automatic or record.needs_a_look
            if is_wanted and (record.student, label) not in typed:
                mark = "" if entry.mark is None else f"{entry.mark:g}"
                cells = names[record.student], label, mark, f"{points:g}", entry.comment
                rows.append(dict(zip(_COLUMNS, cells, strict=True)))
    return sorted(rows, key=lambda row: row["problem"].split()[0])


def exchange(folder: Folder) -> None:
    """Read the sheet into the records, and give it a row for each answer that lacks one."""
    path = folder.path / "by-hand.csv"
    typed = read(path, folder.records, folder.settings.western)
    if not path.exists():
        sheets.write_whole(path, sheets.as_csv([_COLUMNS]).encode("utf-8-sig"))
    # Each version is kept, in case someone saves an older copy over it.
    sheets.write_whole(folder.own_files / f"by-hand {file_digest(path)[:8]}.csv", path.read_bytes())
    for record in folder.records:
        folder.save(record)
    if missing := _missing_rows(folder.records, typed):
        table = _table(path)
        cells = [[row.get(name.lower(), "") for name in table.columns] for row in missing]
        sheets.append(path, table, cells)


def unexplained(records: list[Record]) -> int:
    """How many marks take points away without a comment."""
    entries = [(r.hand_mark(problem), full) for r in records for problem, full in r.points.items()]
    return sum(e.mark is not None and e.mark < full and not e.comment for e, full in entries)
