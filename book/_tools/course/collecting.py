"""Finds the students, and each one's files, in a folder, a zip or one file."""

import re
import unicodedata
import zipfile
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath, PureWindowsPath

from . import CourseError

MAX_FILE_BYTES = 100_000_000
PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp")
_MAX_FILES = 20_000
_MAX_UNPACKED_BYTES = 4_000_000_000
_MAX_GROWTH = 20  # notebooks and photos pack to far more than a twentieth of their size
_LITTER = re.compile(r"\..*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini")
# Moodle: a folder, or a file's prefix, "Ada Lovelace_4711_assignsubmission_file".
_MOODLE = re.compile(r"(?P<name>.+)_(?P<id>\d+)_assignsubmission_")
# Canvas: "lovelaceada_LATE_4711_90210_hw2.ipynb", where the second number is the upload's.
_CANVAS = re.compile(r"(?P<name>[^\W_]+)(?P<late>_LATE|_late)?_(?P<id>\d+)_(\d+_|text\.|link\.)")
_SET_NAME = r"(?:hw|homework|lab)[ _-]?\d+"
_NOT_A_NAME = r"submissions?|untitled|copy( of)?|draft|final|fixed|solutions?|answers|v\d"


@dataclass
class Submission:
    name: str
    account: str = ""  # the platform's number, which tells namesakes apart
    late: bool = False
    files: dict[str, Path] = field(default_factory=dict)  # by their paths in what was handed in
    faults: list[str] = field(default_factory=list)


def without_set_name(name: str) -> str:
    """`ada_hw2` and `hw3-ada` are both `ada`."""
    return re.sub(rf"(?i)^{_SET_NAME}[ _-]+|[ _-]+{_SET_NAME}$", "", name) or name


def _names_nobody(name: str) -> bool:
    return bool(re.fullmatch(rf"(?i)(({_SET_NAME}|{_NOT_A_NAME})[\W\d_]*+)+", name))


def _is_notebook(path: PurePosixPath) -> bool:
    return ".ipynb" in path.name.lower()


def _stem(path: PurePosixPath) -> str:
    return re.sub(r"(?i)\.ipynb.*", "", path.name) if _is_notebook(path) else path.stem


def _unpack(path: Path, folder: Path) -> None:
    """The sizes that a zip declares are binding: `zipfile` reads no further."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            size = sum(member.file_size for member in members)
            limit = min(_MAX_UNPACKED_BYTES, MAX_FILE_BYTES + _MAX_GROWTH * path.stat().st_size)
            if size > limit or len(members) > _MAX_FILES:
                raise CourseError(
                    f"{path.name} is too large: it unpacks to {size / 1e6:,.0f} MB in "
                    f"{len(members):,} files, and its limit is {limit / 1e6:,.0f} MB in "
                    f"{_MAX_FILES:,}. If you trust it, unpack it yourself"
                )
            for member in members:
                place = PureWindowsPath(member.filename)  # which splits at both kinds of slash
                if place.anchor or ".." in place.parts:
                    raise CourseError(
                        f"{path.name} would unpack {member.filename!r} outside its folder"
                    )
                member.filename = member.filename.replace("\\", "/")
            archive.extractall(folder, members)
    except CourseError:
        raise
    except Exception as error:  # a damaged or locked archive can fail in many ways
        raise CourseError(f"{path.name} cannot be unpacked: {error}") from error


def _files_in(folder: Path) -> dict[PurePosixPath, Path]:
    found = {}
    for file in sorted(filter(Path.is_file, folder.rglob("*"))):
        # A Mac writes an accent apart from its letter.
        path = PurePosixPath(unicodedata.normalize("NFC", file.relative_to(folder).as_posix()))
        if not any(map(_LITTER.fullmatch, path.parts)):
            found[path] = file
    return found


def _wrapping_folders(paths: list[PurePosixPath], own_name: str) -> int:
    """How many folders hold the whole class, and so are no student's."""
    depth = 0
    while all(len(path.parts) > depth + 1 for path in paths):
        top, *others = {path.parts[depth] for path in paths}
        inside = {PurePosixPath(path.parts[depth + 1]) for path in paths if _is_notebook(path)}
        people = [entry for entry in inside if not _names_nobody(_stem(entry))]
        if others or not (len(people) > 1 or top == own_name or _names_nobody(top)):
            break
        depth += 1
    return depth


def _owner_of_loose_file(path: PurePosixPath, notebooks: list[str]) -> str:
    """`ada-page2.jpg` goes with `ada.ipynb`, and with `ada_hw2.ipynb`."""
    stem = _stem(path)
    if _is_notebook(path):
        return re.sub(r" ?\(\d\)$", "", stem)  # a browser's name for a second copy
    owners = [
        name
        for name in notebooks
        if re.match(rf"(?i){re.escape(without_set_name(name))}(?![^\W_])", without_set_name(stem))
    ]
    return max(owners, key=len, default=stem)


def by_student(files: dict[PurePosixPath, Path], own_name: str) -> list[Submission]:
    depth = _wrapping_folders(list(files), own_name)
    loose = [path for path in files if len(path.parts) == depth + 1 and _is_notebook(path)]
    notebooks = [_owner_of_loose_file(path, []) for path in loose]
    # Names like hw2_2026_10_ada only look like Canvas's, which never repeats an upload's number.
    prefixes = Counter(match[0] for path in files if (match := _CANVAS.match(path.name)))
    students: dict[tuple[str, str], Submission] = {}
    for path, file in files.items():
        moodle = next(filter(None, map(_MOODLE.match, path.parts)), None)
        canvas = _CANVAS.match(path.name)
        if moodle:
            owner = Submission(moodle["name"], moodle["id"])
        elif canvas and prefixes[canvas[0]] == 1 and not _names_nobody(canvas["name"]):
            owner = Submission(canvas["name"], canvas["id"], late=bool(canvas["late"]))
        elif len(path.parts) > depth + 1:
            owner = Submission(path.parts[depth].strip())
        else:
            owner = Submission(_owner_of_loose_file(path, notebooks))
        student = students.setdefault((owner.name.casefold(), owner.account), owner)
        student.files[path.as_posix()] = file
    return list(students.values())


def _open_own_zips(submission: Submission, scratch: Path) -> None:
    """A student's own zip stands for its files. A bad one holds up nobody else."""
    for k, (name, file) in enumerate(list(submission.files.items())):
        if name.lower().endswith(".zip"):
            try:
                _unpack(file, scratch / str(k))
            except CourseError as error:
                submission.faults.append(str(error))
            else:
                del submission.files[name]
                inside = _files_in(scratch / str(k))
                submission.files |= {f"{name}/{path}": inner for path, inner in inside.items()}


def folder_name(source: Path) -> str:
    return re.sub(r"(?i)\.zip$", "", source.name)


def _with_its_scans(file: Path) -> dict[PurePosixPath, Path]:
    """One file, with the PDFs and photos beside it that are the same student's."""
    beside = {PurePosixPath(other.name): other for other in sorted(file.parent.iterdir())}
    if _MOODLE.match(file.parent.name):
        beside = {file.parent.name / path: other for path, other in beside.items()}
    [owner] = [one for one in by_student(beside, own_name="") if file in one.files.values()]
    return {
        PurePosixPath(name): other
        for name, other in owner.files.items()
        if other == file or other.suffix.lower() in (".pdf", *PICTURES)
    }


def collect(source: Path, scratch: Path) -> list[Submission]:
    """Zips are unpacked into `scratch`. What was handed in is never changed."""
    if source.is_dir():
        files = _files_in(source)
    elif source.suffix.lower() == ".zip":
        _unpack(source, scratch / "class")
        files = _files_in(scratch / "class")
    else:
        files = _with_its_scans(source)
    if not files:
        raise CourseError(f"{source} holds no files")
    notebooks = [path for path in files if _is_notebook(path)]
    if notebooks and all(len(p.parts) == 1 and _names_nobody(_stem(p)) for p in notebooks):
        # This is one student's work, and only the folder or the zip says whose.
        home = folder_name(source.parent if source in files.values() else source)
        files = {home / path: file for path, file in files.items()}
        submissions = by_student(files, own_name="")
    else:
        submissions = by_student(files, folder_name(source))
    for k, submission in enumerate(submissions):
        _open_own_zips(submission, scratch / f"student-{k}")
    return submissions
