"""Decides, before any code runs, which student each submission is from and which set it answers."""

import difflib
from collections import Counter
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from .. import CourseError
from ..material import sets
from . import names, notebooks
from .layouts import Submission
from .names import Student
from .unpacking import SCANS


@dataclass
class Roll:
    """A folder's students, by the names that its sheets give them. A name, once given, stays."""

    students: dict[str, Student] = field(default_factory=dict)
    is_closed: bool = False  # it is the class list
    groups: dict[str, list[Student]] = field(default_factory=dict)  # as the class list has them
    no_name: str = ""  # everyone's name under blind marking

    def _has_the_name(self, student: Student, known: Student) -> bool:
        """Moodle numbers its groups too, so there a number alone identifies nobody."""
        return (
            student.platform != "Moodle"
            or names.agree(student.name, known.name)
            or names.letters(student.name) == names.letters(self.no_name)
        )

    def in_group(self, student: Student) -> list[str]:
        """The members, if this is no student but a group in Moodle."""
        if student.platform != "Moodle" or self.with_number(student):
            return []
        members = self.groups.get(names.letters(student.name), [])
        return [label for label, known in self.students.items() if known in members]

    def with_number(self, student: Student) -> list[str]:
        """Without its receipt, a Blackboard name is known only to end in the username."""
        number, is_vague = student.number.casefold(), not student.person
        return [
            label
            for label, known in self.students.items()
            if known.number and known.platform == student.platform
            if self._has_the_name(student, known)
            if number == known.number.casefold()
            or (is_vague and known.platform == "Blackboard" and number.endswith(f"_{known.number}"))
        ]

    def called(self, name: str) -> list[str]:
        return [label for label, known in self.students.items() if names.is_called(known, name)]

    def add(self, student: Student, company: list[Student]) -> str:
        """Namesakes get their numbers. `company` are those who may be added next."""
        others = {*self.students.values(), *company} - {student}
        has_namesake = any(names.is_called(other, student.name) for other in others)
        label = f"{student.name} ({student.number})" if has_namesake else student.name
        self.students[label if student.number else student.name] = student
        return label if student.number else student.name

    def named(self, name: str) -> str:
        """The student whom the lecturer means."""
        fitting = [name] if name in self.students else self.called(name)
        if len(fitting) == 1:
            return fitting[0]
        near = fitting or difflib.get_close_matches(name, self.students, cutoff=0.5)
        advice = f"write one of {', '.join(map(repr, near))}" if near else "see marks.csv"
        if not self.is_closed:
            advice += ". For a new student, put their name on the file, and leave out STUDENT"
        raise CourseError(f"STUDENT={name!r} is not the name of one student; {advice}")


def student_of(submission: Submission, roll: Roll, company: list[Student]) -> str | None:
    """The student's name on the roll, which may grow. Or None, and `question` says why not."""
    student = submission.student
    namesakes = roll.called(student.name) if student.name else []
    fitting = roll.with_number(student) if student.number else namesakes
    if submission.question:
        return None
    if len(fitting) == 1:
        return fitting[0]
    if fitting:
        submission.question = f"it fits {' and '.join(fitting)}"
    elif not submission.is_sure:
        submission.question = "its name does not say whose it is"
    elif roll.is_closed and student.platform == "Moodle":
        submission.question = (
            "nobody on the class list has both its name and its number. It looks like group work, "
            "which needs a worksheet that lists the groups"
        )
    elif roll.is_closed:
        submission.question = "it fits nobody on the class list"
    elif unnumbered := [label for label in namesakes if not roll.students[label].number]:
        submission.question = f"it may be from {unnumbered[0]}, or from a namesake"
    else:
        return roll.add(student, company)
    return None


@dataclass
class Contents:
    """What one submission's notebooks are."""

    likely_sets: dict[str, list[str]] = field(default_factory=dict)  # by the file
    years: list[int] = field(default_factory=list)
    stamps: list[str] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)

    def by_set(self, usual: str) -> dict[str, list[str]]:
        files: dict[str, list[str]] = {}
        for file, likely in self.likely_sets.items():
            if likely:
                files.setdefault(usual if usual in likely else likely[0], []).append(file)
        return files


def contents_of(submission: Submission, year: int) -> Contents:
    contents = Contents(faults=[*submission.faults])
    for name, file in submission.files.items():
        try:
            if not name.lower().endswith(SCANS):
                cells = notebooks.read(file)
                contents.likely_sets[name] = notebooks.likeliest_sets(cells, year)
                contents.years += notebooks.years(cells)[:1]
                contents.stamps += [notebooks.stamp(cells)] * bool(contents.likely_sets[name])
        except notebooks.Unreadable as error:
            if names.is_notebook(path := PurePosixPath(name)):
                contents.faults.append(f"{path.name} cannot be read: {error}")
    return contents


def usual_set(submissions: list[Submission], contents: list[Contents]) -> str:
    """The set that most of them answer, or failing that, that their names mention."""
    likely = [names for each in contents for names in each.likely_sets.values()]
    paths = " ".join(name.lower() for submission in submissions for name in submission.files)
    named = [name for name in sets.SOURCES if name in paths]
    votes = Counter([names[0] for names in likely if len(names) == 1] or named)
    return max(votes, key=votes.__getitem__, default="")
