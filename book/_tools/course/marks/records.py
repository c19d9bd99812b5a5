"""A record for each student and set: what was handed in, and what each answer was given."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from ..autograde.scoring import Result
from ..material import sets
from ..material.private import Edition
from ..material.sets import ProblemSet
from ..submissions.names import Student

_HARMLESS = r"(?i).*\.(ipynb|pdf|png|jpe?g|gif|webp|heic|tiff?|txt|md|tex|docx|odt|py|csv|zip)"


@dataclass(frozen=True)
class HandMark:
    mark: float | None = None
    comment: str = ""


@dataclass
class Record:
    student: str  # the name in the sheets
    account: Student
    homework: str  # empty if nothing tells which set it is
    year: int
    files: list[str]  # their paths in what was handed in
    content: str  # a digest of those files
    downloaded: str = ""  # the content in the last download, which a late file may have replaced
    prefix: str = ""  # what the platform put in front of the files' names
    received: float = 0
    stray: bool = False  # the student handed in another set than most of the class
    is_partial: bool = False  # some of the work cannot be read
    notes: list[str] = field(default_factory=list)  # on the files, whatever their mark
    notebook: str = ""  # which of the files counts
    rivals: list[str] = field(default_factory=list)  # the other notebooks for the same set
    marker: str = ""  # a digest of the set and the time limit; empty until it is marked
    result: Result = field(default_factory=Result)
    answers: dict[str, str] = field(default_factory=dict)  # a digest of each, by the problem
    versions: dict[str, list[str]] = field(default_factory=dict)  # every digest so far
    by_hand: dict[str, HandMark] = field(default_factory=dict)  # by `label`
    other_sets: dict[str, str] = field(default_factory=dict)  # files that do not count, by the set
    edition: Edition = Edition()  # its folder's, and stored there

    @property
    def problem_set(self) -> ProblemSet:
        return sets.load(self.homework, self.year, self.edition)

    @property
    def automatic(self) -> str:
        """The problem whose hand mark overrules the automatic mark."""
        return f"{self.homework}-automatic"

    @property
    def points(self) -> dict[str, float]:
        """What can be marked by hand."""
        if not self.homework:
            return {}
        proofs = {proof.id: proof.by_hand for proof in self.problem_set.proofs}
        return proofs | {self.automatic: self.problem_set.automatic_points}

    def label(self, problem: str) -> str:
        """A mark belongs to one version of an answer: `hw2-5`, then `hw2-5 v2`, and so on."""
        return versioned(problem, self.versions[problem].index(self.answers[problem]) + 1)

    def hand_mark(self, problem: str) -> HandMark:
        return self.by_hand.get(self.label(problem), HandMark())

    @property
    def needs_a_look(self) -> bool:
        """Whether the lecturer must give the automatic mark."""
        overruled = any(
            label.startswith(self.automatic) and entry.mark is not None
            for label, entry in self.by_hand.items()
        )
        return overruled or bool(self.marker and (self.result.mark is None or self.result.in_doubt))

    @property
    def total(self) -> float | None:
        """The set's mark, or None while any part of it is unmarked."""
        if not self.homework:
            return None
        marks = {problem: self.hand_mark(problem).mark for problem in self.points}
        if not self.needs_a_look:
            marks[self.automatic] = self.result.mark
        return None if None in marks.values() else sum(filter(None, marks.values()))

    @property
    def file_name(self) -> str:
        """Legal on every system. A name that had to change for that gets a tag, to stay unique."""
        plain = re.sub(r"[^\w .,()'-]", "_", self.student).strip(" .-")[:60]
        tag = "" if plain == self.student else f" {digest(self.student)[:4]}"
        return f"{plain}{tag} {self.homework}".strip()

    def copy_of(self, file: str) -> str:
        """Where the folder keeps one of the files. A web page is kept as text, so cannot run."""
        name = re.sub(r"[^\w .,()-]", "_", PurePosixPath(file).name)[-60:]
        ending = "" if re.fullmatch(_HARMLESS, name) else ".txt"
        version = f"{self.content[:8]}-{self.files.index(file) + 1}"
        return f"handed-in/{self.file_name}/{version} {name}{ending}"


def versioned(problem: str, version: int) -> str:
    return problem if version == 1 else f"{problem} v{version}"


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=vars, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def content_of(files: dict[str, Path]) -> str:
    return digest(sorted(map(file_digest, files.values())))


def first_of_group(record: Record, everyone: list[Record]) -> Record:
    """Members of a group in Moodle share a folder, so its answers are marked by hand only once."""

    def work(each: Record) -> tuple[object, ...]:
        return each.prefix, each.homework, each.content, each.versions

    if "_assignsubmission_" not in record.prefix:
        return record
    group = [other for other in everyone if work(other) == work(record)]
    return min(group, key=lambda member: member.received, default=record)


def same_identifier(record: Record, others: list[Record]) -> list[str]:
    """The other students whose lab has this one's identifier, and so its numbers."""
    lab = record.homework, record.result.identifier
    names = {other.student for other in others if (other.homework, other.result.identifier) == lab}
    group = {other.student for other in others if record.prefix and other.prefix == record.prefix}
    return sorted(names - group - {record.student}) if record.result.identifier else []
