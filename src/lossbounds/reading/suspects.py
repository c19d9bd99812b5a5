"""Rows that pandas would read without complaint, and that are probably not what they seem."""

import csv
import io
import re
import warnings
from collections.abc import Callable

import numpy as np

from .columns import Column, Numbers
from .layout import Layout, slow_rows

_TOTAL = re.compile(r"(?i)((grand |sub)?totals?|sum|summe|gesamt):?|(source|notes?):.*")
_AVERAGE = re.compile("(?i)(mean|average):?")
_MAX_LISTED = 20


def check_quotes(layout: Layout) -> None:
    """Two stray quotation marks make one cell of all the rows between them."""
    separator, separators_in_a_row = layout.separator, len(layout.names) - 1
    reader = csv.reader(io.StringIO(layout.body), delimiter=separator, skipinitialspace=True)
    long_cells = [(reader.line_num, cell) for row in reader for cell in row if "\n" in cell]

    def holds_rows(cell: str) -> bool:
        breaks, separators = len(re.findall("\n+", cell)), cell.count(separator)
        is_address = separators < 2 and cell[0] not in f"{separator}\n"  # as in "Rome,\nItaly"
        return separators >= breaks * separators_in_a_row and not is_address

    if not long_cells or not all(holds_rows(cell) for _, cell in long_cells):
        return
    last, cell = layout.line + long_cells[0][0], long_cells[0][1]
    first = last - cell.count("\n")
    message = (
        f"quotation marks make one cell of lines {first} to {last}, which look like rows; pass "
        "quotes=False if the marks are plain text, or quotes=True if that is one cell"
    )
    if separator != ",":
        raise ValueError(message)
    warnings.warn(message, stacklevel=3)  # prose has commas, so the cell may be right


def refuse_ragged_rows(layout: Layout, columns: list[Column | Numbers]) -> None:
    """pandas fills up a short row in silence, so count the cells if the last column has gaps."""
    width = len(layout.names)
    named = max(i + 1 for i, name in enumerate(layout.names) if name != "")
    suspect = any(column.filled.any() for column in columns[width:])
    if not suspect and not columns[named - 1].filled.all():
        lines = io.StringIO(layout.body)
        rows = csv.reader(lines, delimiter=layout.separator, skipinitialspace=True)
        suspect = min(set(map(len, rows)) - {0}) < named
    for number, cells in slow_rows(layout.body, layout.separator) if suspect else ():
        if len(cells) < named or any(cells[width:]):
            line = layout.line + number
            raise ValueError(
                f"line {line} has {len(cells)} cells, but the table has {named} columns; give "
                f"every column a name, row names too, or pass skip=[{line}] if it is a note"
            )


def _labelled(columns: list[Column | Numbers], pattern: re.Pattern[str]) -> np.ndarray:
    """Whether each row's first cell that is not empty matches the pattern."""
    matches = np.zeros(len(columns[0].filled), bool)
    is_empty_so_far = ~matches
    for column in columns:
        if isinstance(column, Column) and is_empty_so_far.any():
            matches |= is_empty_so_far & column.matches(pattern)
        is_empty_so_far &= ~column.filled
    return matches


def refuse_summary_rows(
    layout: Layout, columns: list[Column | Numbers], lines_of: Callable[[list[int]], list[int]]
) -> None:
    """A repeated header, a subtotal, or a total that only notes and other summaries follow."""
    totals = _labelled(columns, _TOTAL)
    suspect = np.ones(len(totals), bool)  # a repeated header has every column's name
    for column, name in zip(columns, layout.names, strict=True):
        suspect &= column.equals(name) if isinstance(column, Column) else False
    if totals.any():
        cells_in_row = np.sum([column.filled for column in columns], axis=0)
        is_data = (cells_in_row >= min(2, len(columns))) & ~totals & ~_labelled(columns, _AVERAGE)
        is_below_data = np.arange(len(totals)) > np.flatnonzero(is_data).max(initial=-1)
        suspect |= (totals & is_below_data) | _labelled(columns, re.compile("(?i)subtotals?:?"))
    if suspect.any():
        lines = lines_of(np.flatnonzero(suspect)[:_MAX_LISTED].tolist())
        raise ValueError(
            f"line {lines[0]} is a second header, a total or a note, it seems; pass skip={lines} "
            "to leave out such lines, or skip=[] if every line belongs to the table"
        )
