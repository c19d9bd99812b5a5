"""Gives each submission its record, or a question for the lecturer, before any is marked."""

import shutil
import time
from dataclasses import replace
from pathlib import Path, PurePosixPath

from .. import CourseError
from ..submissions import matching, names, notebooks, unpacking
from ..submissions.layouts import Submission
from ..submissions.matching import Roll
from . import class_list
from .folder import Folder
from .records import Record, content_of, digest, file_digest


def roll_of(folder: Folder) -> Roll:
    """The folder's students so far. A class list completes it, and their records learn from it."""
    roll = Roll({record.student: record.account for record in folder.records})
    if not folder.settings.class_list:
        return roll
    sheet = class_list.read(folder.own_files / folder.settings.class_list)
    listed, roll.groups, roll.no_name = list(sheet.students), sheet.groups, sheet.no_name
    for student in listed:
        known = [
            label
            for label, account in roll.students.items()
            if account == student
            or Roll({label: student}, no_name=roll.no_name).with_number(account)
            or (
                not account.number and [s for s in listed if names.is_called(s, label)] == [student]
            )
        ]
        roll.students[known[0] if known else roll.add(student, listed)] = student
    for record in folder.records:
        record.account = roll.students[record.student]
    roll.is_closed = True
    return roll


def without_work(folder: Folder, homework: str) -> list[Record]:
    """An empty record for everyone on the class list who has none for this set."""
    return [
        Record(label, account, homework, folder.settings.year, [], "")
        for label, account in roll_of(folder).students.items()
        if folder.settings.class_list and not folder.record(label, homework)
    ]


def _answers(record: Record, files: dict[str, Path]) -> dict[str, str]:
    """What a hand mark rests on: the answer, or else the whole notebook, and the other files."""
    cells = notebooks.read(files[record.notebook]) if record.notebook else []
    beside = sorted(file_digest(file) for name, file in files.items() if name != record.notebook)
    answers = {
        proof: digest([(cell.source, cell.attachments) for cell in found or cells], beside)
        for proof, found in notebooks.added(cells, record.problem_set).items()
    }
    return answers | {record.automatic: record.content}


def _note_answers(record: Record, files: dict[str, Path]) -> None:
    record.answers = (_answers(record, files) if record.homework else {}) | record.answers
    for problem, answer in record.answers.items():
        if answer not in record.versions.setdefault(problem, []):
            record.versions[problem].append(answer)


def _with_earlier_files(late: Submission, before: Record, folder: Folder) -> Submission:
    """A late notebook replaces the notebooks, and any other late file the one with its name."""
    own = names.own_paths(before.files)
    new = {path.name for path in names.own_paths(list(late.files)).values()}
    has_notebook = any(names.is_notebook(PurePosixPath(name)) for name in late.files)
    kept = {
        name: file
        for name, file in folder.files_of(before).items()
        if own[name].name not in new and not (has_notebook and names.is_notebook(own[name]))
    }
    home = own[before.notebook].parent if before.notebook else PurePosixPath()
    files = {own[name].as_posix(): file for name, file in kept.items()}
    for name, path in names.own_paths(list(late.files)).items():
        files[(home / path).as_posix()] = late.files[name]
    return replace(late, files=files)


def _record(student: str, roll: Roll, work: Submission, usual: str, year: int) -> Record:
    """A notebook for another set earns nothing here. It is kept for the lecturer to decide."""
    contents = matching.contents_of(work, year)
    by_set, notes = contents.by_set(usual), [*contents.faults]
    if not by_set and not notes:
        is_other = contents.likely_sets
        notes.append(
            "the notebook is not one of the sets" if is_other else "no notebook was handed in"
        )
    if work.is_late:
        notes.append("Canvas marked it late")
    usual = usual or next(iter(by_set), "")
    files = by_set.pop(usual, [])
    content = content_of(work.files)
    record = Record(student, roll.students[student], usual, year, list(work.files), content)
    record.notebook, *record.rivals = files or [""]
    record.stray, record.prefix = bool(by_set) and not files, work.prefix
    record.is_partial, record.notes = bool(contents.faults), notes
    record.other_sets = {other: found[0] for other, found in by_set.items()}
    for other in by_set:
        notes.append(f"{other} was handed in too" if files else f"it is {other} that was handed in")
    return record


def _keep(record: Record, files: dict[str, Path], folder: Folder, is_late: bool) -> None:
    before, record.edition = folder.record(record.student, record.homework), folder.edition
    if before and folder.is_whole(before):
        if record.content == before.content or (
            not is_late and record.content == before.downloaded
        ):
            return
        if record.stray and not before.stray and not is_late:
            print(
                f"{record.student} handed in another set than the class, so the earlier "
                f"{record.homework} stands. To replace it, mark the new file alone."
            )
            return
    record.received, record.downloaded = time.time(), "" if is_late else record.content
    if before:
        record.versions, record.by_hand = before.versions, before.by_hand
        record.downloaded = record.downloaded or before.downloaded
        record.prefix = record.prefix or before.prefix
    _note_answers(record, files)
    folder.keep_files(record, files)
    folder.save(record)
    if record.homework and (unknown := folder.record(record.student, "")):
        folder.forget(unknown)


def _entry_name(files: dict[str, Path]) -> str:
    first = PurePosixPath(next(iter(files)))
    return f"{first.name[-60:]} {digest(list(files), content_of(files))[:6]}"


def _ask(submission: Submission, folder: Folder) -> None:
    """Notebooks that name nobody may be from different people, so each waits by itself."""
    parts = [submission.files]
    if not submission.is_sure and sum(map(names.is_notebook, map(PurePosixPath, parts[0]))) > 1:
        parts = [{name: file} for name, file in submission.files.items()]
    for files in parts:
        folder.ask_about(_entry_name(files), files, submission.question)


def _settle(placed: dict[str, Path], folder: Folder, is_named: bool) -> None:
    """A question is answered by the same download, or by its files under a student's name."""
    name, content = _entry_name(placed), content_of(placed)
    holders = [
        entry for entry in folder.waiting if any(entry in f.parents for f in placed.values())
    ]
    for entry in holders or folder.waiting:
        inside = {str(path): file for path, file in unpacking.files_in(entry).items()}
        if entry.name == name or (is_named and content_of(inside) == content):
            shutil.rmtree(entry)
            return
        for file in {*placed.values()} & {*inside.values()}:  # one student's part of it
            file.unlink()
        if not unpacking.files_in(entry):
            shutil.rmtree(entry)


def take(folder: Folder, submissions: list[Submission], usual: str, named: str | None) -> None:
    """`usual` is the set, if known. `named` is the student that the lecturer gave, if any."""
    roll, year = roll_of(folder), folder.settings.year
    company = [submission.student for submission in submissions if submission.student.number]
    is_listed = any(roll.with_number(each) or roll.in_group(each) for each in company)
    if roll.is_closed and len(company) > 1 and not is_listed:
        raise CourseError(
            "nobody in the download is on the class list; is it this assignment's? If so, this "
            "looks like group work, which needs a worksheet that lists the groups"
        )
    usual = usual or folder.usual_set
    if named:
        roll.named(named)
    for record in filter(folder.is_whole, folder.records):
        if record.points.keys() - record.answers.keys():  # a problem is no longer dropped
            _note_answers(record, folder.files_of(record))
            folder.save(record)
    folder.settings.is_taking_in = True
    folder.save_settings()
    by_student: dict[str, Submission] = {}
    for submission in sorted(submissions, key=lambda one: not one.student.number):
        owners = [roll.named(named)] if named else roll.in_group(submission.student)
        if not owners and (student := matching.student_of(submission, roll, company)):
            owners = [student]
        if not owners:
            _ask(submission, folder)
        for student in owners:
            together = by_student.setdefault(student, replace(submission, files={}))
            together.files |= submission.files

    for student, work in by_student.items():
        handed_in, before = work.files, folder.record(student, usual)
        is_late = len(submissions) == 1 and (bool(named) or not work.student.number)
        if is_late and before and folder.is_whole(before):
            work = _with_earlier_files(work, before, folder)
        _keep(_record(student, roll, work, usual, year), work.files, folder, is_late)
        _settle(handed_in, folder, bool(named))
    folder.settings.is_taking_in = False
    folder.save_settings()
