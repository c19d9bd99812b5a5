"""Gives one notebook its automatic marks, and notes what the lecturer should know."""

import contextlib
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import running, sets, testing
from .kernel import Kernel
from .notebooks import Cell
from .running import CellRun
from .sets import ProblemSet

_IMPORT = re.compile(
    r"""(?mx) ^[^#'"\n]* \b(?:from \s+ | import \s+ (?:[\w. ]+,\s*)*) lossbounds\b
    | ^[^#\n]* (?:import_module|__import__)\(['"]lossbounds\b"""
)


@dataclass
class Result:
    mark: float | None = None  # None if the notebook could not be marked
    failures: dict[str, str] = field(default_factory=dict)  # the reason, by the test's id
    runs: list[CellRun] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    identifier: str = ""  # what picked this student's numbers in a lab


@contextlib.contextmanager
def _kernel_among(files: list[Path], seconds: float) -> Iterator[Kernel]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        (work := Path(name, "work")).mkdir()
        for file in files:
            shutil.copyfile(file, work / file.name)
        with contextlib.closing(Kernel(Path(name), seconds)) as kernel:
            yield kernel


def _tested(problem_set: ProblemSet, kernel: Kernel) -> Result:
    identifier = ""
    if problem_set.is_personal:
        identifier = kernel.ask("identifier", deadline=time.monotonic() + kernel.seconds)["text"]
    reasons = {
        test: testing.failure(test, problem_set, kernel, identifier) for test in problem_set.tests
    }
    earned = sum(test.points for test, reason in reasons.items() if not reason)
    failures = {test.id: reason for test, reason in reasons.items() if reason}
    return Result(earned, failures, identifier=identifier)


def _notes(cells: list[Cell], result: Result, problem_set: ProblemSet) -> Iterator[str]:
    own = [c for c in cells if c.kind == "code" and not running.is_untouched(c, problem_set)]
    if any(_IMPORT.search(cell.source) for cell in own) and not _IMPORT.search(problem_set.setup):
        yield "it imports lossbounds, which this set forbids; no mark was taken for that"
    if problem_set.is_personal and not result.identifier:
        yield "it has no identifier, so only its programs could be marked"
    errors = [error for run in result.runs for error in run.errors] + [*result.failures.values()]
    if stop := re.search(
        r"was stopped after \S+ seconds|crashed the kernel|used over .* GB of memory",
        "\n".join(errors),
    ):
        yield f"some code {stop[0]}"
    if result.failures:
        for module in sorted({*re.findall(r"No module named '([\w.]+)'", "\n".join(errors))}):
            yield f"it imports {module}, which the marker lacks; that may have cost marks"
        for cell, run in zip(cells, result.runs, strict=True):
            saved, fresh = (
                "".join(output.get("text/plain", "") for output in outputs)
                for outputs in (cell.outputs, run.outputs)
            )
            if cell.id.endswith("-data") and saved and saved != fresh:
                yield "its saved data differ from the data that were marked"


def mark(cells: list[Cell], problem_set: ProblemSet, files: list[Path], seconds: float) -> Result:
    """`files` are what else the student handed in, which the notebook may read."""
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    years = [int(year) for year in re.findall(r"(?m)^YEAR *= *(\d+)", code)]
    try:
        with _kernel_among(files, seconds) as kernel:
            runs = running.run(cells, problem_set, kernel)
            result = _tested(problem_set, kernel)
            if years and years[0] != problem_set.year:
                there = _tested(sets.load(problem_set.name, years[0]), kernel)
                result.notes.append(
                    f"it is set for YEAR={years[0]} and was marked for {problem_set.year}; "
                    f"for its own year it earns {there.mark:g}"
                )
    except Exception as error:  # whatever it is, it must cost this student nothing
        return Result(notes=[f"the marker failed: {type(error).__name__}: {error}"])
    result.runs = runs
    result.notes += _notes(cells, result, problem_set)
    return result


def fault_in_marker(problem_set: ProblemSet) -> str | None:
    """If our own solutions lose a mark here, then no student's mark can be trusted."""
    cells = [Cell(cell.cell_type, cell.source) for cell in problem_set.key.cells]
    result = mark(cells, problem_set, [], seconds=120)
    if result.mark is None:
        return result.notes[0]
    for test, reason in result.failures.items():
        return f"the marker failed: the set's own solution does not pass {test}: {reason}"
    return None
