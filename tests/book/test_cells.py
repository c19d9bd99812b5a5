"""A page shows its mathematics as cells with results. Folds only draw or check."""

import ast
from pathlib import Path

import nbformat
import pytest

BOOK = Path(__file__).parents[2] / "book"
CHAPTERS = sorted(path for path in BOOK.glob("*/*.ipynb") if path.stem != "appendix")
each_chapter = pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)


def code_before_the_exercises(path):
    for cell in nbformat.read(path, 4).cells:
        if cell.source.startswith("## Exercises"):
            return
        if cell.cell_type == "code":
            yield cell


def tags(cell):
    return set(cell.metadata.get("tags", []))


def names(cell, use):
    nodes = list(ast.walk(ast.parse(cell.source)))
    found = {node.id for node in nodes if type(node) is ast.Name and type(node.ctx) is use}
    functions = {node.name for node in nodes if type(node) is ast.FunctionDef}
    return found | functions if use is ast.Store else found


@each_chapter
def test_a_visible_cell_shows_a_result_or_serves_the_next_ones(path):
    cells = [cell for cell in code_before_the_exercises(path) if "remove-cell" not in tags(cell)]
    for place, cell in enumerate(cells[1:], start=1):
        if "hide-input" not in tags(cell):
            assert "assert " not in cell.source, cell.source
            used = set().union(*(names(each, ast.Load) for each in cells[place + 1 : place + 4]))
            assert cell.outputs or names(cell, ast.Store) & used, cell.source


@each_chapter
def test_the_first_cell_imports_only_what_the_reader_sees_used(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    visible = [cell for cell in cells if not tags(cell) & {"hide-input", "remove-cell"}]
    nodes = ast.walk(ast.parse(cells[0].source))
    imported = {node.asname or node.name for node in nodes if type(node) is ast.alias}
    assert imported - {"lb"} <= set().union(*(names(cell, ast.Load) for cell in visible))


@each_chapter
def test_no_cell_is_saved_collapsed(path):
    assert not any("jupyter" in cell.metadata for cell in nbformat.read(path, 4).cells)


@each_chapter
def test_a_fold_draws_or_checks(path):
    for cell in code_before_the_exercises(path):
        if "hide-input" in tags(cell):
            draws = any("image/png" in output.get("data", {}) for output in cell.outputs)
            assert draws != ("evidence" in tags(cell)), cell.source
            assert draws != ("assert " in cell.source), cell.source
