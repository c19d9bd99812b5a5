"""A folder of marks. Its `records` hold all that it knows, and its sheets are made from them."""

import dataclasses
import json
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import CourseError
from ..autograde.cells import CellRun
from ..autograde.scoring import Result
from ..material.private import Edition
from ..submissions.names import Student
from . import earlier_formats
from .records import HandMark, Record
from .sheets import write_whole

_FORMAT = 3


@dataclass
class Settings:
    year: int = 0  # that the set was given out with
    seconds: float = 30
    class_list: str = ""  # the name of the platform's sheet, whose copy is in records/folder
    column: str = ""  # which of its columns takes the marks
    is_taking_in: bool = False  # a run stopped before every file had its record
    asked: list[str] = field(default_factory=list)  # the entries that `waiting` has ever had
    western: str = ""  # the code page of a sheet whose bytes fit two
    edition: dict[str, Any] = field(default_factory=dict)  # how the sets differed from ours


def _read(path: Path) -> dict[str, Any]:
    stored: dict[str, Any] = json.loads(path.read_bytes())
    if stored["format"] > _FORMAT:
        raise ValueError("a later version of the book wrote it")
    return stored


def _record(stored: dict[str, Any]) -> Record:
    if stored.pop("format") == 1:
        stored = earlier_formats.from_first_records(stored)
    runs = [CellRun(**run) for run in stored["result"].pop("runs")]
    stored["result"] = Result(**stored["result"], runs=runs)
    stored["account"] = Student(**stored["account"])
    stored["by_hand"] = {label: HandMark(**entry) for label, entry in stored["by_hand"].items()}
    return Record(**stored)


class Folder:
    def __init__(self, path: Path) -> None:
        self.path, self.own_files = path, path / "records/folder"
        self._records: dict[tuple[str, str], Record] = {}
        file = settings = self.own_files / "settings.json"
        try:
            for file in (path / "records").glob("*.json"):
                record = _record(_read(file))
                self._records[record.student, record.homework] = record
            if (file := settings).exists():
                self.settings = Settings(**_read(settings)["settings"])
            else:
                self.settings = Settings(**earlier_formats.settings_for(self.records))
        except (ValueError, LookupError, TypeError) as error:
            raise CourseError(f"{file} cannot be read: {error}") from error
        self.use(Edition.of(self.settings.edition))

    def use(self, edition: Edition) -> None:
        self.edition, self.settings.edition = edition, edition.stored()
        for record in self.records:
            record.edition = edition

    @staticmethod
    def is_at(path: Path) -> bool:
        return (path / "records").is_dir()

    @property
    def records(self) -> list[Record]:
        return sorted(self._records.values(), key=lambda r: (r.student.casefold(), r.homework))

    @property
    def usual_set(self) -> str:
        votes = Counter(record.homework for record in self.records if not record.stray)
        return max(filter(None, votes), key=votes.__getitem__, default="")

    @property
    def sets(self) -> set[str]:
        """One, except in a folder where two downloads of the same name were once marked."""
        return {record.homework for record in self.records if not record.stray} - {""}

    @property
    def waiting(self) -> list[Path]:
        """Work whose owner the lecturer has yet to name."""
        return sorted(filter(Path.is_dir, (self.path / "waiting").glob("*")))

    def record(self, student: str, homework: str) -> Record | None:
        return self._records.get((student, homework))

    def files_of(self, record: Record) -> dict[str, Path]:
        return {name: self.path / record.copy_of(name) for name in record.files}

    def is_whole(self, record: Record) -> bool:
        return all(map(Path.is_file, self.files_of(record).values()))

    def keep_files(self, record: Record, files: dict[str, Path]) -> None:
        for name, copy in self.files_of(record).items():
            if copy != files[name]:
                write_whole(copy, files[name].read_bytes())

    def save(self, record: Record) -> None:
        fields = {
            key: value for key, value in dataclasses.asdict(record).items() if key != "edition"
        }
        stored = json.dumps({"format": _FORMAT} | fields, indent=1)
        write_whole(self.path / "records" / f"{record.file_name}.json", stored.encode())
        self._records[record.student, record.homework] = record

    def save_settings(self) -> None:
        stored = {"format": _FORMAT, "settings": dataclasses.asdict(self.settings)}
        write_whole(self.own_files / "settings.json", json.dumps(stored, indent=1).encode())

    def forget(self, record: Record) -> None:
        del self._records[record.student, record.homework]
        (self.path / "records" / f"{record.file_name}.json").unlink()
        (self.path / "feedback" / f"{record.file_name}.html").unlink(missing_ok=True)

    def ask_about(self, name: str, files: dict[str, Path], question: str) -> None:
        """Once only, so that the lecturer can dismiss a question by deleting its folder."""
        if name not in self.settings.asked:
            for path, file in files.items():
                write_whole(self.path / "waiting" / name / path, file.read_bytes())
            write_whole(self.path / "waiting" / name / ".question", question.encode())
            self.settings.asked.append(name)
