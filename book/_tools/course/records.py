"""What a folder of marks remembers: a record for each student and set, and the files marked."""

import dataclasses
import hashlib
import json
import re
import shutil
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from . import CourseError
from .marking import Result
from .running import CellRun

_FORMAT = 1
_HARMLESS = r"(?i).*\.(ipynb|pdf|png|jpe?g|gif|webp|heic|tiff?|txt|md|tex|docx|odt|py|csv|zip)"


@dataclass
class Record:
    student: str
    account: list[str]  # the name and the number that the download gave
    homework: str  # empty if nothing tells which set it is
    year: int
    files: list[str]  # their paths in what was handed in
    content: str  # a digest of those files
    marker: str = ""  # a digest of the set and the time limit; empty if it must be marked again
    received: float = 0
    stray: bool = False  # the student handed in another set than most of the class
    notebook: str = ""  # which of the files was marked
    rivals: list[str] = field(default_factory=list)  # the other notebooks for the same set
    result: Result = field(default_factory=Result)
    answers: dict[str, str] = field(default_factory=dict)  # a digest for each proof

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


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, default=vars, sort_keys=True).encode()).hexdigest()


def file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def write_whole(path: Path, text: str, encoding: str = "utf-8") -> None:
    """An interrupt leaves the old file or the new one, never half. An equal file is left alone."""
    data = text.encode(encoding, "replace")
    if path.is_file() and path.read_bytes() == data:
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.draft")
    draft.write_bytes(data)
    try:
        draft.replace(path)
    except PermissionError as error:
        raise CourseError(f"{path} cannot be written; close it, and run this again") from error


def same_identifier(record: Record, others: list[Record]) -> list[str]:
    """The other students whose lab has this one's identifier, and so its numbers."""
    lab = record.homework, record.result.identifier
    names = {other.student for other in others if (other.homework, other.result.identifier) == lab}
    return sorted(names - {record.student}) if record.result.identifier else []


def is_ours(folder: Path) -> bool:
    return (folder / "records").is_dir()


def load(folder: Path) -> list[Record]:
    records = []
    for path in (folder / "records").glob("*.json"):
        try:
            stored = json.loads(path.read_bytes())
            if stored.pop("format") != _FORMAT:
                raise ValueError("a later version of the book wrote it")
            runs = [CellRun(**run) for run in stored["result"].pop("runs")]
            records.append(Record(**stored | {"result": Result(**stored["result"], runs=runs)}))
        except (ValueError, LookupError, TypeError) as error:
            raise CourseError(f"{path} cannot be read: {error}") from error
    return sorted(records, key=lambda record: (record.student.casefold(), record.homework))


def save(folder: Path, record: Record, files: dict[str, Path]) -> None:
    for name, file in files.items():
        (copy := folder / record.copy_of(name)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)
    stored = json.dumps({"format": _FORMAT} | dataclasses.asdict(record), indent=1)
    write_whole(folder / "records" / f"{record.file_name}.json", stored)


def is_whole(folder: Path, record: Record) -> bool:
    return all((folder / record.copy_of(name)).is_file() for name in record.files)


def forget(folder: Path, record: Record) -> None:
    (folder / "records" / f"{record.file_name}.json").unlink()
    (folder / "feedback" / f"{record.file_name}.html").unlink(missing_ok=True)
