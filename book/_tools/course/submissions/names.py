"""What a file's name says about its owner, on each platform and on none."""

import os
import re
import unicodedata
from dataclasses import dataclass
from pathlib import PurePosixPath

# A folder, or a file's prefix. The number changes with each assignment.
_MOODLE = re.compile(r"(?P<name>.+)_(?P<number>\d+)_assignsubmission_(?:file|onlinetext)_?")
# The first number is the user's, and the second the upload's.
_CANVAS = re.compile(
    r"(?:(?P<late_anon>LATE_)?(?P<anon>anon_[A-Za-z\d]{5})_\d+_"
    r"|(?P<name>.+?)(?P<late>_LATE|_late)?_(?P<number>\d+)_(?:\d+_|(?=text\.|link\.)))"
)
# Both the assignment's name and the username may hold a "_".
_BLACKBOARD = re.compile(r"(?P<number>.+)_attempt_\d{4}(?:-\d\d){5}_?")
_SET_NAME = r"(?:hw|homework|lab|set)[ _-]?\d+"
_NOT_A_NAME = r"submissions?(?!_\d{3})|untitled|copy( of)?|draft|final|fixed|solutions?|answers|v\d"


@dataclass(frozen=True)
class Student:
    name: str
    platform: str = ""
    number: str = ""  # the platform's identifier in this download
    person: str = ""  # an identifier that stays the same from set to set, if one is known


@dataclass(frozen=True)
class Stamp:
    """What a platform put in front of a file's own path."""

    student: Student
    prefix: str
    is_late: bool = False


def stamp_on(path: PurePosixPath) -> Stamp | None:
    for part in path.parts:
        if found := _MOODLE.match(part):
            prefix = f"{part}/" if found.end() == len(part) else found[0]
            return Stamp(Student(found["name"], "Moodle", found["number"]), prefix)
    for part in reversed(path.parts):  # a student's own zip may have been opened
        if found := _BLACKBOARD.match(part):
            return Stamp(Student(found["number"], "Blackboard", found["number"]), found[0])
        if (found := _CANVAS.match(part)) and found["anon"]:
            student = Student(found["anon"], "Canvas", found["anon"])
            return Stamp(student, found[0], bool(found["late_anon"]))
        if found and not names_nobody(found["name"]) and found["name"] == found["name"].lower():
            if part == path.name or part.lower().endswith(".zip"):
                student = Student(found["name"], "Canvas", found["number"], found["number"])
                return Stamp(student, found[0], bool(found["late"]))
    return None


def own_paths(files: list[str]) -> dict[str, PurePosixPath]:
    """Each of one student's files, at the path that it had on their own computer."""
    paths = {}
    for file in files:
        stamp = stamp_on(PurePosixPath(file))
        own = file.partition(stamp.prefix)[2].lstrip(".") if stamp else ""
        paths[file] = PurePosixPath(own or file)
    shared = os.path.commonprefix([path.parent.parts for path in paths.values()])
    return {file: PurePosixPath(*path.parts[len(shared) :]) for file, path in paths.items()}


def before_renaming(path: PurePosixPath) -> PurePosixPath:
    """Canvas calls a second upload of `proof.png` `proof-1.png`."""
    return path.with_name(re.sub(r"(?<=.)-\d+(?=\.\w+$)", "", path.name))


def is_notebook(path: PurePosixPath) -> bool:
    return ".ipynb" in path.name.lower()


def name_in(path: PurePosixPath) -> str:
    """`Ada_hw2 (1).ipynb` and `hw3-Ada.pdf` are both `Ada`."""
    stem = re.sub(r"(?i)\.ipynb.*", "", path.name) if is_notebook(path) else path.stem
    return without_set_name(re.sub(r" ?\(\d\)$", "", stem))


def without_set_name(name: str) -> str:
    return re.sub(rf"(?i)^{_SET_NAME}[ _-]+|[ _-]+{_SET_NAME}$", "", name) or name


def names_nobody(name: str) -> bool:
    return bool(re.fullmatch(rf"(?i)(({_SET_NAME}|{_NOT_A_NAME})[\W\d_]*+)+", name))


def spelling(name: str) -> str:
    """The same for `Ada Lovelace`, `ada_lovelace_hw2` and `Lovelace, Ada`."""
    last, comma, first = without_set_name(name).partition(", ")
    return re.sub(r"[\s_.,-]", "", first + last if comma else last).casefold()


def letters(name: str) -> str:
    """What is left of a name in any file's name: no spaces, punctuation or accents."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name))).casefold()


def agree(in_folder: str, listed: str) -> bool:
    """Moodle may write a name in another order, or with more words, in a folder's name."""
    first, second = ({*map(letters, name.split())} - {""} for name in (in_folder, listed))
    return letters(in_folder) == letters(listed) or first <= second or second <= first


def is_called(student: Student, name: str) -> bool:
    """Canvas's file names run the last name and the first together."""
    *first, last = re.split(r"[\s_]+", without_set_name(name))
    reversed_ = spelling(last + "".join(first)) if student.platform == "Canvas" else None
    own = {spelling(student.name), student.number.casefold(), student.person.casefold()} - {""}
    return bool(own & {spelling(name), name.casefold(), reversed_})
