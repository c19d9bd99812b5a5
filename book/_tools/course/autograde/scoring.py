"""Gives one notebook its automatic marks, and notes what the lecturer should know."""

import contextlib
import re
import shutil
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ..material import sets
from ..material.sets import ProblemSet
from ..submissions import names, notebooks
from ..submissions.notebooks import Cell
from . import cells as running
from . import hidden_tests
from .cells import CellRun
from .kernel import Kernel, Limits

_IMPORT = re.compile(
    r"""(?mx) ^[^#'"\n]* \b(?:from \s+ | import \s+ (?:[\w. ]+,\s*)*) lossbounds\b
    | ^[^#\n]* (?:import_module|__import__)\(['"]lossbounds\b"""
)
_STOPPED = (
    r"was stopped after \S+ seconds|crashed the kernel"
    r"|used over \S+ GB of \w+|started over \d+ processes"
)


@dataclass
class Result:
    mark: float | None = None  # None if the notebook could not be marked
    failures: dict[str, str] = field(default_factory=dict)  # the reason, by the test's id
    runs: list[CellRun] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    identifier: str = ""  # what picked this student's numbers in a lab
    in_doubt: bool = False  # the marks that were lost may be our fault


@contextlib.contextmanager
def kernel_among(
    files: dict[str, Path], notebook: str, limits: Limits, answers: set[str]
) -> Iterator[Kernel]:
    """A kernel in the `notebook`'s folder, with the student's files laid out as they had them."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
        (work := Path(name, "work")).mkdir()
        paths = names.own_paths(list(files))
        renamed = [(names.before_renaming(paths[name]), file) for name, file in files.items()]
        for path, file in [*renamed, *((paths[name], file) for name, file in files.items())]:
            (work / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, work / path)
        place = work / paths[notebook].parent if notebook else work
        with contextlib.closing(Kernel(Path(name), place, limits, answers)) as kernel:
            yield kernel


def _tested(problem_set: ProblemSet, kernel: Kernel) -> Result:
    identifier = ""
    if problem_set.is_personal:
        identifier = kernel.ask("identifier", deadline=time.monotonic() + kernel.limits.seconds)[
            "text"
        ]
    reasons = {
        test: hidden_tests.failure(test, problem_set, kernel, identifier)
        for test in problem_set.tests
    }
    earned = sum(test.points for test, reason in reasons.items() if not reason)
    failures = {test.id: reason for test, reason in reasons.items() if reason}
    return Result(earned, failures, identifier=identifier)


def _imports_the_package(cells: list[Cell], problem_set: ProblemSet, kernel: Kernel) -> bool:
    """In a cell, whether or not that line runs, or through any module that a cell imports."""
    own = [c for c in cells if c.kind == "code" and not running.is_untouched(c, problem_set)]
    reply = kernel.ask("has_imported", "lossbounds", deadline=time.monotonic() + 60)
    return bool(reply["value"]) or any(_IMPORT.search(cell.source) for cell in own)


def _errors_only_we_met(cells: list[Cell], result: Result) -> list[str]:
    """Another version of Python or numpy, a missing file or a slower machine may be their cause."""
    saved = {out["error"].partition(":")[0] for c in cells for out in c.outputs if "error" in out}
    errors = [error for run in result.runs for error in run.errors]
    errors += [reason.partition(" gave no answer: ")[2] for reason in result.failures.values()]
    found = [re.match(rf"[A-Z]\w+(?=:)|it ({_STOPPED})", error) for error in errors]
    return sorted({match[0] for match in found if match} - saved - {"NotImplementedError"})


def _notes(cells: list[Cell], result: Result, problem_set: ProblemSet) -> Iterator[str]:
    if problem_set.is_personal and not result.identifier:
        yield "it has no identifier, so only its programs could be marked"
    errors = [error for run in result.runs for error in run.errors] + [*result.failures.values()]
    if stop := re.search(_STOPPED, "\n".join(errors)):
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


def mark(
    cells: list[Cell],
    problem_set: ProblemSet,
    files: dict[str, Path],
    notebook: str,
    limits: Limits,
) -> Result:
    """`files` are all that the student handed in, and `notebook` is the one with these `cells`."""
    year = next(iter(notebooks.years(cells)), problem_set.year)
    try:
        with kernel_among(files, notebook, limits, problem_set.names) as kernel:
            runs = running.run(cells, problem_set, kernel)
            result = _tested(problem_set, kernel)
            if year != problem_set.year:
                there = _tested(sets.load(problem_set.name, year, problem_set.edition), kernel)
                result.in_doubt = (there.mark or 0) > (result.mark or 0)
                result.notes.append(
                    f"it is set for YEAR={year} and was marked for {problem_set.year}; "
                    f"for its own year it earns {there.mark:g}"
                )
            is_allowed = _IMPORT.search(problem_set.setup)
            if not is_allowed and _imports_the_package(cells, problem_set, kernel):
                result.notes.append(
                    "it imports lossbounds, which this set forbids; no mark was taken for that"
                )
    except Exception as error:  # whatever it is, it must cost this student nothing
        return Result(notes=[f"the marker failed: {type(error).__name__}: {error}"])
    result.runs = runs
    result.notes += _notes(cells, result, problem_set)
    if result.failures and (errors := _errors_only_we_met(cells, result)):
        result.in_doubt = True
        result.notes.append(f"the saved notebook does not show what we met: {', '.join(errors)}")
    return result
