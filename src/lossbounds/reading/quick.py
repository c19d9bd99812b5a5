"""A short cut for long, regular files: pandas splits the rows, and converts the plain numbers.

The result must be just what the careful steps give. But pandas fills up short rows, reads 007 as 7
and takes 1.234 at its word. So we check its work, and leave any file in doubt to the careful steps.
"""

import csv
import io
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from . import layout
from .columns import MISSING, Name, fitting_marks
from .options import Options
from .rows import SAMPLE_ROWS, Row, as_frame, parsed

_TOP_LINES = 3 * SAMPLE_ROWS  # with room for titles and empty lines
# Before 3.1, pandas rounds some floats wrongly unless it is given this option, which 3.1 retires.
_PANDAS = tuple(int(part) for part in pd.__version__.split(".")[:2])
_EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}


@dataclass(frozen=True)
class _Body:
    """What stands below the header, and what pandas made of it."""

    lines: list[str]  # those that are not empty
    text: str  # the same lines, each after a line break
    cells: pd.DataFrame
    plain: list[int]  # the columns that pandas converted
    words: str  # the cells of the other columns, likewise


def names_and_cells(lines: list[str], options: Options) -> tuple[list[Name], pd.DataFrame] | None:
    """The cells are as `as_frame` gives them, except that plain numbers are already converted."""
    try:
        names, top_rows = layout.find_table(lines[:_TOP_LINES], options)
    except ValueError:  # the careful steps see the whole file, and will name the cause
        return None
    if len(top_rows) < SAMPLE_ROWS or not _has_one_line(top_rows[0], lines, options):
        return None
    top = as_frame(top_rows[:SAMPLE_ROWS], len(names))
    samples = [_values(top[place], options) for place in top]
    shown = {mark for sample in samples for mark in ".," if _shows(sample, mark)}
    mark = options.decimal or ("," if "," in shown else ".")
    plain = [place for place, sample in enumerate(samples) if _are_plain(sample, mark)]
    body = _read_body(lines, top, plain, mark, options)
    is_sure = (
        body is not None
        and _has_true_numbers(body, options)
        and _has_full_rows(body, names, options)
        and _has_only_data(body, names, options)
        and _has_one_mark(body, mark, shown, options)
    )
    return (names, body.cells) if body and is_sure else None


def _has_one_line(row: Row, lines: list[str], options: Options) -> bool:
    """A row is known by its last line, which is not where a row of several lines starts."""
    line, cells = row
    alone = parsed([lines[line - 1]], options.separator, options.quotes)
    return any(cells == [cell.strip() for cell in found] for _, found in alone)


def _values(column: pd.Series, options: Options) -> list[str]:
    return list(set(column.tolist()) - MISSING - options.missing)


def _are_plain(values: list[str], mark: str) -> bool:
    """Whether there are numbers, with no unit and no thousands separator."""
    is_bare = re.fullmatch(rf"[-+0-9eE{mark}]+", "".join(values))
    return bool(is_bare) and mark in fitting_marks(values)


def _shows(values: list[str], mark: str) -> bool:
    return _are_plain(values, mark) and fitting_marks(values) == {mark}


def _read_body(
    lines: list[str], top: pd.DataFrame, plain: list[int], mark: str, options: Options
) -> _Body | None:
    """None unless each line is one row, no wider than the `top` rows."""
    blank = f" {options.separator}"
    first = int(top.index[0])
    line_numbers = [n for n, line in enumerate(lines[first - 1 :], first) if line.strip(blank)]
    filled = [lines[n - 1] for n in line_numbers]
    text = "\n".join(["", *filled])
    others = [place for place in range(top.shape[1]) if place not in plain]
    # Given -999, pandas would also pass -999.0 among decimal commas. `read_table` removes it later.
    gaps = [cell for cell in MISSING | options.missing if not re.fullmatch("-?[0-9]+", cell)]
    gaps_by_column: Any = dict.fromkeys(plain, gaps)
    try:
        cells: pd.DataFrame = pd.read_csv(
            io.BytesIO(text.encode()),
            engine="c",
            sep=options.separator,
            decimal=mark,
            header=None,
            skiprows=1,
            quoting=csv.QUOTE_MINIMAL if options.has_quoting else csv.QUOTE_NONE,
            skipinitialspace=True,
            skip_blank_lines=False,
            dtype={place: object for place in others},
            na_values=gaps_by_column,
            keep_default_na=False,
            low_memory=False,
            **_EXACT_FLOATS,
        )
    except ValueError:  # a row is too long, or a quote is never closed
        return None
    if cells.shape != (len(filled), top.shape[1]):
        return None
    cells.index = pd.Index(np.array(line_numbers))
    words = [""]
    for place in others:
        stripped = [cell.strip() for cell in cells[place].tolist()]
        cells[place] = pd.Series(stripped, cells.index, dtype=object)
        words += stripped
    return _Body(filled, text, cells, plain, "\n".join(words))


def _has_full_rows(body: _Body, names: list[Name], options: Options) -> bool:
    """A row that is short or empty has a gap in the last named column, so we split those again."""
    last = max(place for place, name in enumerate(names) if name != "")
    is_gap = body.cells[last].isna() | (body.cells[last] == "")
    doubtful = [body.lines[row] for row in np.flatnonzero(is_gap)]
    rows = parsed(doubtful, options.separator, options.quotes)
    return sum(len(cells) > last for _, cells in rows) == len(doubtful)


def _has_only_data(body: _Body, names: list[Name], options: Options) -> bool:
    """There is no second header and no subtotal, and the last row is no summary."""
    if options.is_all_table:
        return True
    header = r"\W+".join(re.findall(r"\w+", " ".join(map(str, names))))
    if re.search(header, body.text) or "subtotal" in body.words.casefold():
        return False
    [(_, last_row)] = parsed(body.lines[-1:], options.separator, options.quotes)
    return layout.is_surely_data(names, [cell.strip() for cell in last_row])


def _has_true_numbers(body: _Body, options: Options) -> bool:
    """No column of numbers has a word, a long identifier or a code such as 007 further down."""
    has_whole_numbers = False
    for place in body.plain:
        numbers = body.cells[place].to_numpy()
        if numbers.dtype.kind not in "if" or (np.abs(numbers.astype(float)) >= 1e15).any():
            return False
        has_whole_numbers |= (numbers == numbers.round()).any()
    if not has_whole_numbers:
        return True
    # The file may have codes, so long as all of them are in the columns of text.
    separator = options.separator
    return _count_codes(body.text, separator) == _count_codes(body.words, separator)


def _count_codes(text: str, separator: str) -> int:
    """How many numbers are padded with zeros. A search that starts at one character is quick."""
    count = 0
    for start in {"\n", " ", "\t", '"', separator, "+", "-"}:
        if start in text:
            digits = 15 if start in "+-" else 1  # -07 is a number, unless it is very long
            count += len(re.findall(f"{re.escape(start)}0[0-9]{{{digits}}}", text))
    return count


def _has_one_mark(body: _Body, mark: str, shown: set[str], options: Options) -> bool:
    """No column casts doubt on the decimal `mark`, or needs the converted ones to settle it."""
    if options.decimal:
        return True
    for place in set(range(body.cells.shape[1])) - set(body.plain):
        values = _values(body.cells[place], options)
        if fitting_marks(values) - {mark} and re.search("[.,]", "".join(values)):
            return False
    if mark in shown or options.separator != ";":
        return True
    return body.text.count(".") == body.words.count(".")  # between semicolons, 1.234 is in doubt
