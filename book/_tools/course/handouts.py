"""`make course`: the students' homework, its solutions, and the exam, for one year's numbers."""

import argparse
import copy
import shutil
from pathlib import Path

import nbformat
from nbclient import NotebookClient

from .. import ROOT
from . import exam, sets


def build(target: Path, year: int) -> None:
    for part in ("students", "solutions", "exam"):
        shutil.rmtree(target / part, ignore_errors=True)
        (target / part).mkdir(parents=True)
    for name in sets.SOURCES:
        problem_set = sets.load(name, year)
        solved = NotebookClient(copy.deepcopy(problem_set.key)).execute()
        nbformat.write(problem_set.handout, target / "students" / f"{name}.ipynb")
        nbformat.write(solved, target / "solutions" / f"{name}.ipynb")
    exam.write(target / "exam", year)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--year", type=int, required=True)
    parser.add_argument("--into", type=Path, default=ROOT / "_build/course")
    options = parser.parse_args()
    build(options.into, options.year)
    print(f"Wrote {options.into}: give out students/, and keep solutions/ and exam/.")
