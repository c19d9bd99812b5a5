"""The notebooks that readers get: the student's, and the full one, which adds the solutions."""

import copy
import re
import textwrap
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

import nbformat
from bs4 import Tag
from nbformat import NotebookNode

from ..live.exercises import Exercise, exercises
from . import markdown_cells

Cell = dict[str, Any]
_FOLDED = {"jupyter": {"source_hidden": True}}
_PLOTTED = "application/vnd.lossbounds.plotted+json"  # only nbval reads it


def _tags(cell: Cell) -> list[str]:
    return list(cell["metadata"].get("tags", []))


def _under_other_names(solution: Cell) -> Cell:
    """Or a check would take the solution for the reader's answer, once the notebook has run."""
    source = re.sub(r"\banswer\b", "solved", "".join(solution["source"]))
    return solution | {"source": re.sub(r"\bmy_", "solved_", source)}


def _numbered(source: str, number: int) -> str:
    """With one name for all answers, a check would judge whichever had run last."""
    return re.sub(r"^answer\b", f"answer_{number}", source, flags=re.MULTILINE)


def _sealed_check(exercise: Exercise, number: int) -> str:
    """Selecting a folded cell unfolds it, so its code must not show the answer."""
    lines = "".join(f'    "{line}"\n' for line in textwrap.wrap(exercise.sealed, 72))
    return (
        "# Run this cell to check your answer.\n"
        "from lossbounds.notebook import check_sealed\n\n"
        f"sealed = (\n{lines})\n"
        f"check_sealed(sealed, {exercise.answer}={_numbered(exercise.answer, number)})"
    )


@dataclass
class _Chapter:
    name: str
    cells: list[Cell]
    rendered: dict[int, list[Tag]]
    notebooks: Collection[str]

    def text(self, elements: list[Tag], name: str) -> Iterator[Any]:
        return markdown_cells.cells(elements, name, self.name, self.notebooks)

    def code(self, cell: Cell, rendered: list[Tag]) -> Iterator[Any]:
        folded = {"hide-input", "remove-input", "remove-cell"} & {*_tags(cell)}
        made = nbformat.from_dict({**cell, "metadata": _FOLDED if folded else {}})
        for output in made.outputs:
            output.get("data", {}).pop(_PLOTTED, None)
        yield made
        caption = [line for element in rendered for line in element.select("figcaption p")]
        yield from self.text(caption, f"{cell['id']}-caption")

    def hint(self, index: int) -> Iterator[Any]:
        name, (box,) = self.cells[index]["id"], self.rendered[index]
        box.select(".admonition-title")[0].decompose()
        hint = markdown_cells.markdown([box], self.name, self.notebooks)
        text = f"<details><summary>Hint</summary>\n\n{hint}\n\n</details>"
        yield nbformat.v4.new_markdown_cell(text, id=name)
        if "written" in _tags(self.cells[index - 1]):
            yield nbformat.v4.new_markdown_cell("*Your answer:*", id=f"{name}-answer")

    def solution(self, index: int) -> Iterator[Any]:
        """The page shows a solution's cells in one box. Its heading folds them away."""
        name, (box,) = self.cells[index]["id"], self.rendered[index]
        title, *body = box.find_all(recursive=False)
        heading, metadata = f"#### {title.get_text()}", {"jp-MarkdownHeadingCollapsed": True}
        yield nbformat.v4.new_markdown_cell(heading, id=name, metadata=metadata)
        code = (cell for cell in self.cells[index:] if cell["cell_type"] == "code")
        for k, (is_code, run) in enumerate(groupby(body, lambda tag: tag.css.match(".cell"))):
            if is_code:
                for rendered in run:
                    yield from self.code(_under_other_names(next(code)), [rendered])
            else:
                yield from self.text(list(run), f"{name}-{k}")

    def convert(self, solutions: bool) -> Iterator[Any]:
        solution: list[Any] = []  # it waits for the check, which must see the reader's answer
        numbered = list(enumerate(exercises(self.cells), start=1))
        starters = {exercise.starter: number for number, exercise in numbered}
        checks = {exercise.check: (exercise, number) for number, exercise in numbered}
        for index, cell in enumerate(self.cells):
            tags = _tags(cell)
            if "starter" in tags:
                cell = cell | {"source": _numbered("".join(cell["source"]), starters[cell["id"]])}
            if "check" in tags:
                code = _sealed_check(*checks[cell["id"]])
                metadata = {"tags": ["check"], **_FOLDED}
                yield nbformat.v4.new_code_cell(code, id=cell["id"], metadata=metadata)
            elif "solution" in tags:
                if solutions and index in self.rendered:
                    solution = list(self.solution(index))
            elif "caption" not in tags:
                yield from solution
                solution = []
                if "hint" in tags:
                    yield from self.hint(index)
                elif cell["cell_type"] == "markdown":
                    yield from self.text(self.rendered[index], cell["id"])
                else:
                    yield from self.code(cell, self.rendered.get(index, []))
        yield from solution


def converted(
    name: str, source: Any, rendered: dict[int, list[Tag]], names: Collection[str], solutions: bool
) -> NotebookNode:
    """One chapter's notebook, whose links to the chapters with these `names` are not yet final."""
    chapter = _Chapter(name, source["cells"], copy.deepcopy(rendered), names)
    cells = list(chapter.convert(solutions))
    notebook: NotebookNode = nbformat.v4.new_notebook(cells=cells, metadata=source["metadata"])
    return notebook


def linked(chapters: dict[str, NotebookNode], ending: str) -> dict[str, NotebookNode]:
    """The notebooks by their files' names. Each link now leads to a cell of one of them."""
    made, places = {}, {}
    for name, notebook in chapters.items():
        made[name + ending] = notebook
        for cell in notebook.cells:
            for anchor in cell.metadata.pop("anchors", []):
                places[name, anchor] = f"#cell-id={cell.id}"

    def link(match: re.Match[str]) -> str:
        name, anchor = match.groups()
        return f"]({name}{ending}{places[name, anchor] if anchor else ''})"

    for cell in (cell for notebook in made.values() for cell in notebook.cells):
        if cell.cell_type == "markdown":
            cell.source = re.sub(r"\]\(([\w-]+)\.html#([\w-]*)\)", link, cell.source)
    return made
