"""Brings a folder's sheets and pages up to date with its records, and says what is left to do."""

from collections.abc import Iterator

from .. import CourseError
from ..feedback import pages
from . import by_hand, intake, records, sheets
from .folder import Folder
from .records import Record

_COLUMNS = [
    "file",
    "homework",
    "automatic",
    "automatic out of",
    "by hand out of",
    "feedback",
    "note",
]


def _changed(record: Record) -> list[str]:
    """The answers that have a new version, which is not yet marked."""
    problems = [p for p in record.points if p != record.automatic or record.needs_a_look]
    unmarked = [p for p in problems if record.hand_mark(p).mark is None]
    return [record.label(problem) for problem in unmarked if record.label(problem) != problem]


def _notes(record: Record, everyone: list[Record]) -> Iterator[str]:
    yield from record.result.notes + record.notes
    if record.notebook and not record.marker:
        yield "it is not yet marked; run `make grade` again"
    if record.result.in_doubt:
        yield f"our run earns {record.result.mark:g}; give the mark in by-hand.csv"
    if (first := records.first_of_group(record, everyone)) is not record:
        yield f"the group's hand marks are under {first.student}"
    if record.student.endswith(f"({record.account.number})"):
        yield "another student has the same name"
    if twins := records.same_identifier(record, everyone):
        yield f"the same identifier as {', '.join(twins)}"
    for label in _changed(record):
        yield f"an answer changed, so mark {label} in by-hand.csv"


def _row(record: Record, everyone: list[Record]) -> sheets.Row:
    result, note = record.result, "; ".join(_notes(record, everyone))
    row = {
        "student": sheets.as_text(record.student),
        "file": f"./{record.notebook or record.files[0]}",  # a spreadsheet leaves a path alone
        "homework": record.homework,
        "automatic": "" if result.mark is None or result.in_doubt else f"{result.mark:g}",
        "feedback": f"feedback/{record.file_name}.html",
        "note": sheets.as_text(note) if note else "",
    }
    if record.homework:
        row["automatic out of"] = f"{record.problem_set.automatic_points:g}"
        row["by hand out of"] = f"{record.problem_set.hand_points:g}"
    return row


def tell_shared_identifiers(marked: list[Record]) -> None:
    for record in marked:
        twins = records.same_identifier(record, marked)
        if twins and record.student < twins[0]:
            print(f"{record.homework}: {record.student} has the identifier of {', '.join(twins)}.")


def _tell_what_waits(folder: Folder) -> None:
    unmarked = sum(bool(record.notebook and not record.marker) for record in folder.records)
    if unmarked or folder.settings.is_taking_in:
        count = "some" if folder.settings.is_taking_in else unmarked
        print(f"{folder.path.name} is unfinished: {count} unmarked. Run `make grade` on it again.")
    for record in folder.records:
        for label in _changed(record):
            print(f"Look again at {record.student}, {label}: the answer has changed.")
        if record.homework and record.needs_a_look:
            if record.hand_mark(record.automatic).mark is None:
                print(f"Look at {record.student}, {record.label(record.automatic)}: see marks.csv.")
        for other, file in record.other_sets.items():
            print(
                f"{record.student} handed in {other} for {record.homework}, so it does not count."
            )
            print(f"To make it their {other}, in place of any earlier one, run:")
            copy = folder.path / record.copy_of(file)
            print(f'  make grade SUBMISSIONS="{copy}" STUDENT="{record.student}"')
    for homework in sorted(folder.sets):
        if absent := [record.student for record in intake.without_work(folder, homework)]:
            print(f"{homework}: there is no work from {'; '.join(absent)}.")
    for entry in folder.waiting:
        question = entry / ".question"
        reason = f" We ask because {question.read_text('utf-8')}." if question.exists() else ""
        print(f"Whose is {entry.name}?{reason} Delete it if it is nobody's, or run:")
        print(f'  make grade SUBMISSIONS="{entry}" STUDENT="their name"')


def write(folder: Folder) -> None:
    for record in folder.records:
        if not folder.is_whole(record):
            raise CourseError(
                f"{folder.path / 'handed-in'} has lost the files of {record.student}; "
                "run `make grade` on them again, which keeps the hand marks"
            )
    folder.save_settings()
    by_hand.exchange(folder)
    everyone = folder.records
    rows = [_row(record, everyone) for record in everyone]
    sheets.write(folder.path / "marks.csv", [*_COLUMNS, "student"], rows, ["student", "homework"])
    pages.write(folder)
    _tell_what_waits(folder)
