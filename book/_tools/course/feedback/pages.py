"""A student's page of feedback, and the markers' page for each proof."""

import hashlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from html import escape
from pathlib import Path, PurePosixPath
from urllib.parse import quote

from ..marks import by_hand
from ..marks.folder import Folder
from ..marks.records import HandMark, Record, first_of_group
from ..marks.sheets import write_whole
from ..material.sets import Problem
from ..submissions import names, notebooks
from ..submissions.notebooks import Cell
from ..submissions.unpacking import PICTURES
from . import rendering
from .rendering import Renderer

_MAX_INLINE_BYTES = 100_000  # a page of proofs cannot hold a whole class's photos


def _read(folder: Path, record: Record, name: str) -> list[Cell]:
    return notebooks.read(folder / record.copy_of(name)) if name else []


def _cells(folder: Path, record: Record) -> list[Cell]:
    """The notebook as it was saved. A cell that was saved unrun shows what it gave us."""
    cells = _read(folder, record, record.notebook)
    for index, run in enumerate(record.result.runs):
        cells[index] = replace(cells[index], outputs=cells[index].outputs or run.outputs)
    return cells


def _photos(folder: Path, record: Record) -> dict[str, Path]:
    own = names.own_paths(record.files)
    pictures = [name for name in record.files if name.lower().endswith(PICTURES)]
    return {own[name].as_posix(): folder / record.copy_of(name) for name in pictures}


def _paragraphs(texts: list[str], kind: str = "") -> str:
    return "".join(f'<p class="{kind}">{escape(text)}</p>' for text in texts)


def _outcome(problem: Problem, record: Record, entry: HandMark) -> tuple[str, str]:
    """A problem's mark in words, and the box that gives the reasons."""
    scores, reasons, state = [], [], "full"
    if problem.tests and record.result.mark is None:
        scores.append("tests not run yet")
        state = "open"
    elif problem.tests:
        failed = [test for test in problem.tests if test.id in record.result.failures]
        points = sum(test.points for test in problem.tests)
        scores.append(f"{points - sum(test.points for test in failed):g} of {points:g}")
        for test in failed:
            kind, reason = test.id.rpartition("-")[2], record.result.failures[test.id]
            reasons.append(f"The {kind} test, {test.points:g} lost: {reason}")
            state = "lost"
    if problem.by_hand and entry.mark is not None:
        scores.append(f"{entry.mark:g} of {problem.by_hand:g} by hand")
        state = state if entry.mark == problem.by_hand else "lost"
    elif problem.by_hand:
        scores.append(f"not yet marked by hand ({problem.by_hand:g} points)")
        state = "open"
    if entry.comment:
        reasons.append(entry.comment)
    score = ", and ".join(scores)
    heading = f"<p><b>Problem {problem.number}: {score}</b></p>"
    return (
        score,
        f'<div class="result {state}" id="{problem.id}">{heading}{_paragraphs(reasons)}</div>',
    )


def _standing(record: Record) -> Iterator[str]:
    out_of, overruled = record.problem_set.automatic_points, record.hand_mark(record.automatic)
    if record.total is not None:
        yield f"Total: {record.total:g} of {out_of + record.problem_set.hand_points:g}."
    else:
        yield "There is no total yet, because some parts are not yet marked."
    if overruled.mark is not None:
        yield f"Automatic marks, as set by hand: {overruled.mark:g} of {out_of:g}."
        yield overruled.comment
    elif record.needs_a_look:
        yield "The automatic marks below wait for a marker's look."
    elif record.result.mark is not None:
        yield f"Automatic marks: {record.result.mark:g} of {out_of:g}."


def _marked_notebook(record: Record, cells: list[Cell], renderer: Renderer) -> Iterator[str]:
    problem_set, boxes = record.problem_set, {}
    yield f"<p><b>{escape(' '.join(_standing(record)))}</b></p><table>"
    for problem in problem_set.problems:
        entry = record.hand_mark(problem.id) if problem.by_hand else HandMark()
        score, box = _outcome(problem, record, entry)
        if score:
            boxes[problem.id] = box
            link = f'<a href="#{problem.id}">{problem.number}. {escape(problem.title)}</a>'
            yield f"<tr><td>{link}<td>{score}"
    yield "</table><h2>Your notebook</h2>" if cells else "</table>"
    places = notebooks.places(cells, problem_set)
    last_cell = {owner: index for index, parts in enumerate(places) for owner, _ in parts}
    for index, cell in enumerate(cells):
        yield renderer.cell(cell)
        errors = record.result.runs[index].errors if record.result.runs else []
        yield _paragraphs([f"When the marker ran this cell: {error}" for error in errors], "note")
        yield from (boxes.pop(name) for name in list(boxes) if last_cell.get(name) == index)
    yield from boxes.values()


def _feedback(folder: Path, record: Record, cells: list[Cell]) -> str:
    renderer = Renderer(_photos(folder, record))
    work = record.problem_set.title if record.homework else "Not marked"
    title = f"{record.student}: {work}"
    notes = record.result.notes + record.notes
    parts = [f"<h1>{escape(title)}</h1>"]
    parts.append(_paragraphs([f"Note: {note}." for note in notes], "note"))
    if record.homework:
        parts += _marked_notebook(record, cells, renderer)
    if others := [PurePosixPath(name).name for name in record.files if name != record.notebook]:
        parts += ["<h2>Also handed in</h2>", _paragraphs(others)]
        parts += map(renderer.photo, renderer.photos)
    return rendering.page(title, f"<section>{''.join(parts)}</section>")


def _stored_picture(folder: Path, media_type: str, data: bytes) -> str:
    if len(data) <= _MAX_INLINE_BYTES or "svg" in media_type:  # an SVG file could hold a script
        return rendering.inline_address(media_type, data)
    address = f"pictures/{hashlib.sha256(data).hexdigest()[:16]}.{media_type.partition('/')[2]}"
    if not (path := folder / "proofs" / address).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return address


def _answer(folder: Path, record: Record, proof: Problem, label: str) -> str:
    def answer_in(name: str) -> list[Cell]:
        cells = _cells(folder, record) if name == record.notebook else _read(folder, record, name)
        return notebooks.answers(cells, record.problem_set)[proof.id]

    found = answer_in(record.notebook)
    rivals = {PurePosixPath(name).name: answer_in(name) for name in record.rivals}
    renderer = Renderer(_photos(folder, record), partial(_stored_picture, folder))
    links = {"The whole notebook": f"feedback/{record.file_name}.html"} if record.notebook else {}
    for name in record.files:
        if name != record.notebook:
            links[PurePosixPath(name).name] = record.copy_of(name)
    anchors = (f'<a href="../{quote(path)}">{escape(text)}</a>' for text, path in links.items())
    notes = [] if found else ["No answer was found under this problem. Follow the links."]
    if record.label(proof.id) != proof.id:
        notes.append(f"This answer has changed. Its mark goes in the row {record.label(proof.id)}.")
    body = [rendering.macros(_read(folder, record, record.notebook)), *map(renderer.cell, found)]
    for name, other in rivals.items():
        if other and other != found:
            body += [_paragraphs([f"The answer in {name}:"], "note"), *map(renderer.cell, other)]
    body += map(renderer.photo, renderer.photos)
    return (
        f'<section class="answer"><h2>{escape(label)}</h2><p>{" · ".join(anchors)}</p>'
        f"{_paragraphs(notes, 'note')}{''.join(body)}</section>"
    )


def _top_of_proof(proof: Problem) -> str:
    text = Renderer().text
    return (
        f"<section><h1>Marking {proof.id}, out of {proof.by_hand:g}</h1>{text(proof.task)}"
        f'<div class="scheme">{text(proof.scheme)}</div></section>'
    )


def write(folder: Folder) -> None:
    labels, path = by_hand.labels(folder.records), folder.path
    proof_pages: dict[str, list[str]] = {}
    for record in (everyone := folder.records):
        feedback = _feedback(path, record, _cells(path, record))
        write_whole(
            path / "feedback" / f"{record.file_name}.html", feedback.encode(errors="replace")
        )
        is_marked = record.homework and first_of_group(record, everyone) is record
        for proof in record.problem_set.proofs if is_marked else []:
            sections = proof_pages.setdefault(proof.id, [_top_of_proof(proof)])
            sections.append(_answer(path, record, proof, labels[record.student].removeprefix("'")))
    for name, sections in proof_pages.items():
        page = rendering.page(f"Marking {name}", "".join(sections))
        write_whole(path / "proofs" / f"{name}.html", page.encode(errors="replace"))
