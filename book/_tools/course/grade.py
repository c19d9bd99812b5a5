"""`make grade`: mark a folder, a zip or one notebook."""

import argparse
import os
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from .. import ROOT
from . import CourseError, as_command
from .autograde import scoring, trial
from .autograde.kernel import Limits
from .marks import by_hand, class_list, intake, reports, sheets
from .marks.folder import Folder
from .marks.records import Record, digest
from .material import private, sets, syllabus
from .submissions import layouts, matching, notebooks

_MAX_KERNELS = 4  # each may take 4 GB


@dataclass(frozen=True)
class Options:
    """What is left out stays as the folder remembers it."""

    year: int | None = None
    seconds: float | None = None
    student: str | None = None
    class_list: Path | None = None
    column: str | None = None
    unconfined: bool = False
    private_folder: Path = private.FOLDER


def _marker(record: Record, seconds: float) -> str:
    cells = record.problem_set.key.cells if record.homework else []
    return digest([cell.source for cell in cells if cell.cell_type == "code"], seconds)


def _mark(record: Record, files: dict[str, Path], limits: Limits) -> Record:
    """Of several notebooks the best counts, and then the longest."""
    results, lengths = {}, {}
    for name in filter(None, [record.notebook, *record.rivals]):
        cells = notebooks.read(files[name])
        results[name] = scoring.mark(cells, record.problem_set, files, name, limits)
        lengths[name] = sum(len(cell.source) for cell in cells)
    if results:
        record.notebook = max(results, key=lambda name: (results[name].mark or 0, lengths[name]))
        record.rivals = [name for name in results if name != record.notebook]
        record.result = results[record.notebook]
    if record.rivals:
        best = PurePosixPath(record.notebook).name
        record.result.notes.append(f"of {len(results)} notebooks the best counts, which is {best}")
    # The better work may be in a damaged file, or in a notebook that failed only for us.
    if record.is_partial or any(result.in_doubt for result in results.values()):
        record.result.in_doubt = bool(record.result.failures)
    if all(result.mark is not None for result in results.values()):
        record.marker = _marker(record, limits.seconds)
    return record


def _mark_what_is_due(folder: Folder, is_confined: bool) -> None:
    """One kernel on each core. A record counts as unmarked until its new mark is saved."""
    limits = Limits(folder.settings.seconds, is_confined)
    for record in folder.records:
        record.year = folder.settings.year
    whole = filter(folder.is_whole, folder.records)
    due = [record for record in whole if record.marker != _marker(record, limits.seconds)]
    print(f"{len(due)} to mark, {len(folder.records) - len(due)} unchanged.", flush=True)
    for homework in {record.homework for record in due if record.notebook}:
        problem_set = sets.load(homework, folder.settings.year, folder.edition)
        trial.check_solutions(problem_set, is_confined)
    for record in due:
        record.marker, record.result = "", scoring.Result()
        folder.save(record)
    pool = ThreadPoolExecutor(min(_MAX_KERNELS, os.cpu_count() or 1))
    try:
        started = [pool.submit(_mark, record, folder.files_of(record), limits) for record in due]
        for count, future in enumerate(as_completed(started), start=1):
            folder.save(record := future.result())
            result = record.result
            mark = "no mark" if result.mark is None or result.in_doubt else f"{result.mark:g}"
            notes = [f"{record.student}, {record.homework}: {mark}", *result.notes, *record.notes]
            line = "".join(filter(str.isprintable, "; ".join(notes)))
            print(f"[{count}/{len(due)}] {line}", flush=True)
    finally:
        pool.shutdown(cancel_futures=True)


def _is_waiting(path: Path, grades: Path) -> bool:
    return path.name == "waiting" and path.parent.parent == grades


def _own_folder(path: Path, usual: str) -> Path:
    """Canvas gives every download the same name, so another set gets a folder beside the first."""
    is_taken = usual and Folder.is_at(path) and (held := Folder(path).sets) and usual not in held
    return path.with_name(f"{path.name} {usual}") if is_taken else path


def _folder_for(source: Path, grades: Path, usual: str, is_late: bool, student: str) -> Path:
    """A download has a folder of its own name. Late work joins the class's folder for its set."""
    if grades.is_relative_to(source):
        raise CourseError(f"the marks go in {grades}, so keep the submissions apart from it")
    own = _own_folder(grades / layouts.folder_name(source), usual)
    if not is_late or (Folder.is_at(own) and source.suffix.lower() != ".ipynb" and not student):
        return own
    folders = [Folder(path) for path in sorted(grades.glob("*")) if Folder.is_at(path)]
    fitting = [folder for folder in folders if usual in folder.sets or not usual]
    if len(fitting) > 1 and student:
        fitting = [each for each in fitting if intake.roll_of(each).called(student)] or fitting
    if len(fitting) > 1:
        names = ", ".join(folder.path.name for folder in fitting)
        raise CourseError(f"this work could belong in {names}; put it in a folder of that name")
    return fitting[0].path if fitting else own


def _remember(folder: Folder, options: Options, years: list[int], usual: str) -> None:
    """A new folder takes the year that most of its notebooks were given out with."""
    settings = folder.settings
    settings.year = options.year or settings.year or max(years, key=Counter(years).get, default=0)  # type: ignore[arg-type]
    if not settings.year:
        raise CourseError("no notebook says which year it is from; add YEAR=")
    settings.seconds = options.seconds or settings.seconds
    settings.column = options.column or settings.column
    listed = options.class_list or (settings.class_list and folder.own_files / settings.class_list)
    if listed and usual:  # so that a fault in it shows before the long wait
        class_list.read(listed).column(sets.load(usual, settings.year), settings.column)
    if options.class_list:
        settings.class_list = options.class_list.name
        sheets.write_whole(folder.own_files / settings.class_list, options.class_list.read_bytes())


def _find_edition(folder: Folder, stamps: list[str], options: Options) -> None:
    """A folder keeps the stamp of most of its first notebooks, so removing one gains nothing."""
    stamp, year = folder.edition.stamp, folder.settings.year
    if not stamp and not any(record.notebook for record in folder.records):
        stamp = max(sorted(stamps, reverse=True), key=stamps.count, default="")
    folder.use(private.as_set(options.private_folder, year, stamp))
    if stamp and (course := syllabus.read()).year == year:
        if private.edition(options.private_folder, course) != folder.edition:
            print("Your problems changed after `make course`. To mark by them, run that first.")


def grade(source: Path, grades: Path, options: Options) -> Path:
    """Returns the folder of marks."""
    if not source.exists():
        raise CourseError(f"{source} does not exist")
    if not options.unconfined:
        trial.check_confinement([source, grades, options.private_folder, *sets.SOURCES.values()])
    with tempfile.TemporaryDirectory() as scratch:
        submissions = layouts.collect(source, Path(scratch), bool(options.student))
        contents = [matching.contents_of(one, options.year or 0) for one in submissions]
        usual = matching.usual_set(submissions, contents)
        if path := next((up.parent for up in source.parents if _is_waiting(up, grades)), None):
            usual = Folder(path).usual_set or usual
        else:
            path = _folder_for(source, grades, usual, len(submissions) == 1, options.student or "")
        if path.exists() and any(path.iterdir()) and not Folder.is_at(path):
            raise CourseError(
                f"{path} holds marks from an earlier version, or other files, which are never "
                "overwritten; move it away first, or rename the submissions"
            )
        folder = Folder(path)
        by_hand.read(path / "by-hand.csv", folder.records, folder.settings.western)
        _remember(folder, options, [year for each in contents for year in each.years], usual)
        _find_edition(folder, [stamp for each in contents for stamp in each.stamps], options)
        intake.take(folder, submissions, usual, options.student)
    _mark_what_is_due(folder, not options.unconfined)
    reports.write(folder)
    reports.tell_shared_identifiers(folder.records)
    print(f"Wrote {path}. Read the notes in marks.csv, and mark proofs/ into by-hand.csv.")
    return path


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("submissions")
    parser.add_argument("--grades", type=Path, default=ROOT / "grades")
    parser.add_argument("--year", type=int, help="if not the folder's, or most notebooks'")
    parser.add_argument("--seconds", type=float, help="for each cell, and each test")
    parser.add_argument("--student", help="whose work it is")
    parser.add_argument("--class-list", type=lambda name: Path(name).expanduser())
    parser.add_argument("--column", help="part of the heading under which the marks go")
    parser.add_argument("--unconfined", action="store_true", help="let the code at all your files")
    given = vars(parser.parse_args())
    with as_command():
        if not (handed_in := given.pop("submissions")):
            raise CourseError("name a folder, a zip or a notebook: make grade SUBMISSIONS=path")
        grade(
            Path(handed_in).expanduser().resolve(), given.pop("grades").resolve(), Options(**given)
        )
