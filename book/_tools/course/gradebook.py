"""`make gradebook`: every student's marks in one sheet, and what goes back to the platform."""

import argparse
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from .. import ROOT
from . import CourseError, as_command
from .marks import by_hand, earlier_formats, intake, reports, sheets, uploads
from .marks.folder import Folder
from .marks.records import Record
from .material import sets
from .submissions import names

_INCOMPLETE = "incomplete"


@dataclass(frozen=True, eq=False)
class _Entry:
    folder: str
    record: Record
    has_work: bool = True


def _entries(grades: Path, open_questions: list[str]) -> Iterator[_Entry]:
    for path in sorted(filter(Path.is_dir, grades.glob("*"))):
        if Folder.is_at(path):
            reports.write(folder := Folder(path))
            uploads.write(folder)
            records = folder.records
            for homework in sorted(folder.sets):
                absent = intake.without_work(folder, homework)
                yield from (_Entry(path.name, record, has_work=False) for record in absent)
            open_questions += [f"whose is {path.name}/{entry.name}?" for entry in folder.waiting]
            open_questions += [f"the rest of {path.name}"] * folder.settings.is_taking_in
        elif (path / "marks.csv").exists():
            print(f"{path.name} is from an earlier version. Its files are left as they are.")
            records = list(earlier_formats.without_records(path))
            by_hand.read(path / "by-hand.csv", records, western="cp1252")
        else:
            continue
        if unexplained := by_hand.unexplained(records):
            print(f"{path.name}: {unexplained} hand marks are below full, and have no comment.")
        yield from (_Entry(path.name, record) for record in records)


def _people(entries: list[_Entry]) -> list[list[_Entry]]:
    """A lasting identifier joins work across sets. A name does so only if one person bears it."""
    groups: dict[tuple[str, ...], list[_Entry]] = {}
    by_name: dict[str, list[_Entry]] = {}
    for entry in entries:
        account = entry.record.account
        if account.person:
            groups.setdefault((account.platform, account.person), []).append(entry)
        else:
            by_name.setdefault(names.spelling(account.name), []).append(entry)
    identified = list(groups.values())
    for spelling, named in by_name.items():
        name = named[0].record.account.name
        fitting = [g for g in identified if any(names.is_called(e.record.account, name) for e in g)]
        numbered = [e.record for e in named + sum(fitting, []) if e.record.account.number]
        accounts = Counter(
            homework for homework, _ in {(r.homework, r.account.number) for r in numbered}
        )
        if len(fitting) <= 1 and max(accounts.values(), default=0) <= 1:
            (fitting[0] if fitting else groups.setdefault((spelling,), [])).extend(named)
            continue
        print(f"Several students are called {name}. To join their sets, mark each with CLASS=.")
        for entry in named:
            groups.setdefault((entry.folder, entry.record.student), []).append(entry)
    return list(groups.values())


def _by_name(people: list[list[_Entry]]) -> dict[str, list[_Entry]]:
    def plain(entries: list[_Entry]) -> str:
        best = max(
            entries, key=lambda e: (bool(e.record.account.person), " " in e.record.account.name)
        )
        return names.without_set_name(best.record.account.name)

    bearers, rows = Counter(map(plain, people)), {}
    for entries in people:
        name, first = plain(entries), entries[0]
        tag = first.record.account.person or f"{first.folder} {first.record.account.number}".strip()
        rows[name if bearers[name] == 1 else f"{name} ({tag})"] = entries
    return rows


def _counted(entries: list[_Entry]) -> _Entry:
    """The version that was first marked last, in whichever folder it is marked to the end."""

    def copies(entry: _Entry) -> list[_Entry]:
        return [other for other in entries if other.record.content == entry.record.content]

    def standing(entry: _Entry) -> tuple[bool, bool, float]:
        record = entry.record
        first_seen = min(copy.record.received for copy in copies(entry))
        return not record.stray, bool(record.notebook) or not record.stray, first_seen

    same = copies(last := max(entries, key=standing))
    finished = [entry for entry in same if entry.record.total is not None]
    chosen = max(finished or [last], key=lambda entry: entry.record.received)
    record = chosen.record
    if len(same) < len(entries) or len({entry.record.total for entry in finished}) > 1:
        places = " and ".join(entry.folder for entry in entries)
        print(f"{record.student} has {record.homework} in {places}; {chosen.folder} counts.")
    if not record.homework:
        print(f"{record.student} has a file of no set in {chosen.folder}, and so has no total.")
    return chosen


def _by_set(entries: list[_Entry]) -> dict[str, Record]:
    work: dict[str, list[_Entry]] = {}
    for entry in sorted(entries, key=lambda entry: entry.record.received):
        work.pop("", None)  # later work replaces a file that named no set
        work.setdefault(entry.record.homework, []).append(entry)
    return {homework: _counted(versions).record for homework, versions in work.items()}


def _shown(mark: float | None) -> str:
    return _INCOMPLETE if mark is None else f"{mark:g}"


def write(grades: Path) -> None:
    open_questions: list[str] = []
    people = _by_name(_people(list(_entries(grades, open_questions))))
    if not people and not open_questions:
        raise CourseError(f"{grades} holds no marks; run `make grade` first")
    rows, counted = [], []
    for name in sorted(people, key=str.casefold):
        work = _by_set([entry for entry in people[name] if entry.has_work])
        counted += [replace(record, student=name) for record in work.values()]
        marks = {homework: record.total for homework, record in work.items()}
        total = None if None in marks.values() else sum(filter(None, marks.values()))
        row = {homework: _shown(mark) for homework, mark in marks.items() if homework}
        rows.append(row | {"student": sheets.as_text(name), "total": _shown(total)})
    rows += [{"student": question, "total": _INCOMPLETE} for question in open_questions]
    reports.tell_shared_identifiers(counted)  # late work may be in another folder than its twin
    columns = ["student", *(name for name in sets.SOURCES if any(name in row for row in rows))]
    sheets.write(grades / "gradebook.csv", [*columns, "total"], rows, ["student"], sets.SOURCES)
    unfinished = sum(row["total"] == _INCOMPLETE for row in rows)
    print(f"Wrote {grades / 'gradebook.csv'}: {len(people)} students, {unfinished} incomplete.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--grades", type=Path, default=ROOT / "grades")
    with as_command():
        write(parser.parse_args().grades)
