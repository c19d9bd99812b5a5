"""`make grade`: mark a folder, a zip or one notebook. It runs the students' code."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path, PurePosixPath

from .. import ROOT
from . import CourseError, collecting, marking, notebooks, pages, records, sets, sheets, sorting
from .by_hand import Sheet
from .marking import Result
from .records import Record, digest
from .sorting import Job

_MAX_KERNELS = 4  # each may take 4 GB


def _marker(record: Record, seconds: float) -> str:
    cells = sets.load(record.homework, record.year).key.cells if record.homework else []
    return digest([cell.source for cell in cells if cell.cell_type == "code"], seconds)


def _answer_digests(job: Job) -> dict[str, str]:
    """What a hand mark rests on: the answer, or else the whole notebook, and the other files."""
    record = job.record
    problem_set = sets.load(record.homework, record.year)
    cells = notebooks.read(job.files[record.notebook]) if record.notebook else []
    others = [file for name, file in job.files.items() if name != record.notebook]
    beside = sorted(map(records.file_digest, others))
    return {
        proof: digest([(cell.source, cell.attachments) for cell in found or cells], beside)
        for proof, found in notebooks.added(cells, problem_set).items()
    }


def _mark(job: Job, seconds: float, fault: str | None) -> Job:
    """Fill in the job's record. Of several notebooks the best counts, and then the longest."""
    record, results = job.record, {}
    for name in job.notebooks:
        cells = notebooks.read(job.files[name])
        problem_set = sets.load(record.homework, record.year)
        result = (
            Result(notes=[fault])
            if fault
            else marking.mark(cells, problem_set, list(job.files.values()), seconds)
        )
        results[name] = result, sum(len(cell.source) for cell in cells)
    if results:
        record.notebook = max(results, key=lambda n: (results[n][0].mark or 0, results[n][1]))
        record.rivals = [name for name in results if name != record.notebook]
        record.result = results[record.notebook][0]
    if len(results) > 1:
        best = PurePosixPath(record.notebook).name
        record.result.notes.append(f"of {len(results)} notebooks the best counts, which is {best}")
    if all(result.mark is not None for result, _ in results.values()):
        record.marker = _marker(record, seconds)
    if job.is_partial and record.result.failures:  # the damaged file may hold the better work
        record.result = Result(notes=[f"what can be read earns {record.result.mark:g}"])
    record.result.notes += job.notes
    record.answers = _answer_digests(job) if record.homework else {}
    return job


def _keep(job: Job, folder: Path, known: dict[tuple[str, str], Record]) -> None:
    """The flags are written first, so that an interrupt cannot lose them."""
    record = job.record
    before = known.get((record.student, record.homework))
    record.received = (
        before.received if before and before.content == record.content else time.time()
    )
    if before and before.content != record.content:
        changed = [
            name for name, text in record.answers.items() if before.answers.get(name) != text
        ]
        changed.append(f"{record.homework}-automatic")
        Sheet(folder, list(known.values())).flag(record.student, changed)
    records.save(folder, record, job.files)
    known[record.student, record.homework] = record
    if record.homework and (unknown := known.pop((record.student, ""), None)):
        records.forget(folder, unknown)


def _mark_all(jobs: list[Job], seconds: float) -> Iterator[Job]:
    """Each job as it ends, with one kernel on each core."""
    wanted = {(job.record.homework, job.record.year) for job in jobs if job.notebooks}
    faults = {name: marking.fault_in_marker(sets.load(name, year)) for name, year in wanted}
    pool = ThreadPoolExecutor(min(_MAX_KERNELS, os.cpu_count() or 1))
    try:
        started = [
            pool.submit(_mark, job, seconds, faults.get(job.record.homework)) for job in jobs
        ]
        yield from (future.result() for future in as_completed(started))
    finally:
        pool.shutdown(cancel_futures=True)


def _class_notes(record: Record, sheet: Sheet) -> Iterator[str]:
    """What only the lecturer is told."""
    own = [other for other in sheet.records if other.student == record.student]
    if record.notebook and all(other.stray for other in own):
        yield "most of this class handed in another set"
    if record.student.endswith(f"({record.account[1]})"):
        yield "another student has the same name"
    if twins := records.same_identifier(record, sheet.records):
        yield f"the same identifier as {', '.join(twins)}"
    for (student, problem), entry in sheet.marks.items():
        if student == record.student and problem.startswith(record.homework) and entry.in_doubt:
            yield f"the answer to {problem} changed; see by-hand.csv"


def report_shared_identifiers(marked: list[Record]) -> None:
    for record in marked:
        twins = records.same_identifier(record, marked)
        if twins and record.student < twins[0]:
            print(f"{record.homework}: {record.student} has the identifier of {', '.join(twins)}.")


def write_reports(folder: Path) -> Sheet:
    """Bring the folder's sheets and pages up to date with its records and its hand marks."""
    sheet = Sheet(folder, records.load(folder))
    for record in sheet.records:
        if not records.is_whole(folder, record):
            raise CourseError(
                f"{folder / 'handed-in'} has lost the files of {record.student}; "
                "run `make grade` on them again, which keeps the hand marks"
            )
    sheet.add_missing_rows()
    sheets.write_marks(folder, [(r, list(_class_notes(r, sheet))) for r in sheet.records])
    pages.write(folder, sheet)
    return sheet


def _is_due(job: Job, before: Record | None, folder: Path, seconds: float) -> bool:
    record = job.record
    if before is None or not records.is_whole(folder, before):
        return True
    if record.stray and not before.stray and record.content != before.content:
        print(
            f"{record.student} handed in another set than the class, so the earlier "
            f"{record.homework} stands. To replace it, mark the new file alone."
        )
        return False
    return (before.content, before.marker) != (record.content, _marker(record, seconds))


def grade(source: Path, folder: Path, year: int, seconds: float = 30) -> None:
    if not source.exists():
        raise CourseError(f"{source} does not exist")
    if folder.is_relative_to(source) or source.is_relative_to(folder):
        raise CourseError(f"the marks go in {folder}, so keep the submissions apart from it")
    if folder.exists() and any(folder.iterdir()) and not records.is_ours(folder):
        raise CourseError(
            f"{folder} holds marks from an earlier version, or other files, which are never "
            "overwritten; move it away first, or rename the submissions"
        )
    with tempfile.TemporaryDirectory() as scratch:
        submissions = collecting.collect(source, Path(scratch))
        known = {(record.student, record.homework): record for record in records.load(folder)}
        Sheet(folder, list(known.values()))  # so that a fault in it shows before the long wait
        jobs = sorting.jobs(submissions, list(known.values()), year)
        due = [
            job
            for job in jobs
            if _is_due(job, known.get((job.record.student, job.record.homework)), folder, seconds)
        ]
        print(f"{len(due)} to mark, {len(jobs) - len(due)} unchanged.", flush=True)
        (folder / "records").mkdir(parents=True, exist_ok=True)
        for count, job in enumerate(_mark_all(due, seconds), start=1):
            _keep(job, folder, known)
            result = job.record.result
            mark = "no mark" if result.mark is None else f"{result.mark:g}"
            line = "; ".join(
                [f"{job.record.student}, {job.record.homework}: {mark}", *result.notes]
            )
            print(f"[{count}/{len(due)}] {''.join(filter(str.isprintable, line))}", flush=True)
    sheet = write_reports(folder)
    for (student, problem), entry in sheet.marks.items():
        if entry.in_doubt:
            print(f"Look again at {student}, {problem}: the answer has changed.")
    report_shared_identifiers(sheet.records)
    print(f"Wrote {folder}. Read the notes in marks.csv, and mark proofs/ into by-hand.csv.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("submissions")
    parser.add_argument("--year", type=int, required=True)
    parser.add_argument("--grades", type=Path, default=ROOT / "grades")
    parser.add_argument("--seconds", type=float, default=30, help="for each cell, and each test")
    options = parser.parse_args()
    if not options.submissions:
        sys.exit("Name a folder, a zip or a notebook: make grade SUBMISSIONS=path")
    handed_in = Path(options.submissions).expanduser().resolve()
    try:
        target = options.grades.resolve() / collecting.folder_name(handed_in)
        grade(handed_in, target, options.year, options.seconds)
    except (CourseError, OSError) as error:
        sys.exit(f"Stopped: {error}.")
    except KeyboardInterrupt:
        sys.exit("Interrupted. The same command goes on from here.")
