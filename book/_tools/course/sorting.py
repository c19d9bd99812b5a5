"""Decides, before any code runs, whose work each submission is and which set it answers."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from . import notebooks, sets
from .collecting import PICTURES, Submission
from .records import Record, digest, file_digest


@dataclass
class Job:
    """One student's work on one set. `notebooks` are the files that can be marked."""

    record: Record
    files: dict[str, Path]
    notebooks: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_partial: bool = False  # some of the work cannot be read


def _candidates(submission: Submission, year: int) -> dict[str, list[str]]:
    """The sets that each notebook may answer. A file that cannot be read becomes a fault."""
    found = {}
    for name, file in list(submission.files.items()):
        try:
            if not name.lower().endswith((".pdf", *PICTURES)):
                found[name] = notebooks.likeliest_sets(notebooks.read(file), year)
        except notebooks.Unreadable as error:
            if ".ipynb" in (short := PurePosixPath(name).name).lower():
                submission.faults.append(f"{short} cannot be read: {error}")
    return found


def _student_names(submissions: list[Submission], earlier: list[Record]) -> Iterator[str]:
    """Namesakes get their numbers. A name, once given, stays: the hand marks hang on it."""
    given = {
        (record.account[0].casefold(), record.account[1]): record.student for record in earlier
    }
    accounts = [(submission.name.casefold(), submission.account) for submission in submissions]
    bearers = Counter(name for name, number in {*given, *accounts} if number)
    spelling = {record.student.casefold(): record.student for record in earlier}
    for submission, (name, number) in zip(submissions, accounts, strict=True):
        if (name, number) in given:
            yield given[name, number]
        elif number and (bearers[name] > 1 or (name, "") in accounts):
            yield f"{submission.name} ({number})"
        else:
            yield spelling.get(name, submission.name)


def jobs(submissions: list[Submission], earlier: list[Record], year: int) -> list[Job]:
    candidates = [_candidates(submission, year) for submission in submissions]
    certain = [names[0] for found in candidates for names in found.values() if len(names) == 1]
    paths = " ".join(name.lower() for submission in submissions for name in submission.files)
    named = [name for name in sets.SOURCES if name in paths]
    known = certain or named or [record.homework for record in earlier]
    usual = Counter(known).most_common(1)[0][0] if known else ""

    result = []
    students = _student_names(submissions, earlier)
    for student, submission, found in zip(students, submissions, candidates, strict=True):
        by_set: dict[str, list[str]] = {}
        for name, likely in found.items():
            if likely:
                by_set.setdefault(usual if usual in likely else likely[0], []).append(name)
        notes = [*submission.faults]
        if not by_set and not notes:
            notes.append(
                "the notebook is not one of the sets" if found else "no notebook was handed in"
            )
        if submission.late:
            notes.append("Canvas marked it late")
        content = digest(sorted(map(file_digest, submission.files.values())))
        instead = [] if usual in by_set else list(by_set)
        by_set.setdefault(usual, [])
        for homework, names in by_set.items():
            account, files = [submission.name, submission.account], submission.files
            record = Record(student, account, homework, year, list(files), content)
            record.stray = homework != usual or bool(instead)
            missing = [f"it is {name} that was handed in" for name in instead if not names]
            result.append(Job(record, files, names, notes + missing, bool(submission.faults)))
    return result
