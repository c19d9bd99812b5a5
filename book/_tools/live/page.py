"""In the browser, runs one of a page's cells, after the earlier ones that it needs.

Each cell starts from just the names that it needs, as the cells above it left them. So its result
does not depend on the order in which the reader has pressed the buttons.
"""

import ast
import builtins
import contextlib
import copy
import json
import sys
from collections.abc import Callable
from typing import Any

from . import outputs
from .needs import names_in, providers

Cell = dict[str, Any]  # its id and source, and for an exercise its check and the answer's name


class Page:
    def __init__(self, send: Callable[[str, str], None]) -> None:
        """`send` gets the kind and the content of each output, as `outputs` describes them."""
        self._send = send
        self._names: dict[str, Any] = {}  # one for all cells, since functions keep hold of it
        self._left: dict[str, tuple[Any, dict[str, Any]]] = {}  # by id: a version, and its names
        self._is_styled = False

    def run(self, cells_json: str) -> None:
        """Run the last of the cells. The others are those above it."""
        *above, cell = json.loads(cells_json)
        # Another exercise's answer must never stand in for this one's.
        steps = [step for each in above if "check" not in each for step in _steps(each)]
        steps.append(cell)
        try:
            self._execute(steps, len(steps) - 1, is_shown=True)
            if "check" in cell:
                self._check(cell)
        except BaseException as error:  # a reader may type exit()
            self._send("error", outputs.explained(error, steps))

    def _version(self, steps: list[Cell], place: int) -> Any:
        """It changes if this step has been edited, or one that it needs."""
        above = set(providers(_sources(steps), place).values())
        return hash((steps[place]["source"], *(self._version(steps, i) for i in sorted(above))))

    def _names_left_by(self, steps: list[Cell], place: int) -> dict[str, Any]:
        version, names = self._left.get(steps[place]["id"], (None, {}))
        if version != self._version(steps, place):
            names = self._execute(steps, place, is_shown=False)
        return names

    def _execute(self, steps: list[Cell], place: int, is_shown: bool) -> dict[str, Any]:
        step, given = steps[place], {}
        used = names_in(step["source"])
        for name, above in sorted(providers(_sources(steps), place).items(), key=lambda p: p[1]):
            left = self._names_left_by(steps, above)
            if name in left:
                given[name] = left[name]
        for name in used.changed & given.keys() - _modules(given):
            given[name] = copy.deepcopy(given[name])
        self._names.clear()
        self._names.update(given, __name__="__main__", __builtins__=builtins)
        self._style_figures(step["source"])

        self._send("status", "Running…" if is_shown else "Running an earlier cell…")
        with outputs.captured(self._send, is_shown) as show:
            show(_evaluated(step, self._names))
        left = {name: self._names[name] for name in (used.assigned | used.changed) & {*self._names}}
        as_earlier = _without_display(step) if is_shown else step  # as later cells will ask for it
        self._left[step["id"]] = self._version([*steps[:place], as_earlier], place), left
        return left

    def _style_figures(self, source: str) -> None:
        """This is the chapters' `setup()`, put off until a figure may be drawn."""
        if not self._is_styled and ("matplotlib" in sys.modules or "matplotlib" in source):
            from lossbounds.notebook import setup

            setup()
            self._is_styled = True

    def _check(self, cell: Cell) -> None:
        from lossbounds.notebook import check_sealed

        name = cell["answer"]
        if name not in names_in(cell["source"]).assigned or name not in self._names:
            self._send("verdict", f"Not answered yet. Your cell must define {name}.")
            return
        with contextlib.redirect_stdout(outputs.Text()) as verdict:
            check_sealed(cell["check"], **{name: self._names[name]})
        self._send("verdict", verdict.getvalue().strip())


def _sources(steps: list[Cell]) -> list[str]:
    return [step["source"] for step in steps]


def _modules(names: dict[str, Any]) -> set[str]:
    return {name for name, value in names.items() if isinstance(value, type(sys))}


def _statements(cell: Cell) -> list[ast.stmt]:
    try:
        return ast.parse(str(cell["source"])).body
    except SyntaxError:  # it shows when the cell is run
        return []


def _without_display(cell: Cell) -> Cell:
    """The cell without its last line, if that only shows a result."""
    for last in _statements(cell)[-1:]:
        is_alone = isinstance(last, ast.Expr) and not last.col_offset
        if is_alone and not names_in(ast.unparse(last)).changed:
            return cell | {"source": "\n".join(cell["source"].splitlines()[: last.lineno - 1])}
    return cell


def _steps(cell: Cell) -> list[Cell]:
    """An earlier cell, cut so that no library is loaded in vain.

    It shows no result, and a cell of imports becomes a step for each name.
    """
    cell = _without_display(cell)
    statements = _statements(cell)
    imports = [each for each in statements if isinstance(each, ast.Import | ast.ImportFrom)]
    if not imports or len(imports) < len(statements):
        return [cell]
    steps = []
    for statement in imports:
        for alias in list(statement.names):
            statement.names = [alias]
            source = ast.unparse(statement)
            steps.append({"id": f"{cell['id']} {source}", "source": source})
    return steps


def _evaluated(step: Cell, names: dict[str, Any]) -> Any:
    """Run the step, and return the value of its last line, as a notebook does."""
    file = outputs.file_name(step)
    tree = ast.parse(step["source"], file)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, file, "exec"), names)
    if not isinstance(last, ast.Expr):
        return None
    value = eval(compile(ast.Expression(last.value), file, "eval"), names)
    return None if step["source"].rstrip().endswith(";") else value
