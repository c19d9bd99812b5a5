"""From lines of text to rows of cells."""

import csv
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator

import pandas as pd

Row = tuple[int, list[str]]  # the line on which a row ends, and its cells
SAMPLE_ROWS = 200  # so many rows show a file's separator and its header


def parsed(lines: Iterable[str], separator: str, quotes: bool | None = True) -> Iterator[Row]:
    """The rows that are not empty, one at a time."""
    reader = csv.reader(
        (line + "\n" for line in lines),
        delimiter=separator,
        quotechar='"' if quotes is None or quotes else None,
        skipinitialspace=True,
    )
    return ((reader.line_num, cells) for cells in reader if any(map(str.strip, cells)))


def likeliest_separator(lines: list[str], decimal: str | None) -> str:
    """The separator that gives most of the first rows one width."""

    def agreement(separator: str) -> int:
        rows = itertools.islice(parsed(lines, separator), SAMPLE_ROWS)
        widths = [len(cells) for _, cells in rows]
        if separator == decimal and widths[:1] == [1]:
            return 0  # a single name above cells such as 1,5: the commas are decimal marks
        return max(Counter(width for width in widths if width > 1).values(), default=0)

    return max("\t;,|", key=agreement)


def split_rows(lines: list[str], separator: str, quotes: bool | None) -> list[Row]:
    """The rows that are not empty, without spaces around their cells."""
    *rows, (_, last) = parsed([*lines, "the end"], separator, quotes)
    if separator.join(last) != "the end":
        raise ValueError("a quote is never closed; pass quotes=False if the marks are plain text")
    if quotes is None and any('"' in line for line in lines):
        _refuse_swallowed_rows(rows, separator)
    return [(line, [cell.strip() for cell in cells]) for line, cells in rows]


def as_frame(rows: list[Row], width: int) -> pd.DataFrame:
    """Columns 0, 1, 2 and so on of text cells. The index has their lines' numbers."""
    filled = [cells[:width] + [""] * (width - len(cells)) for _, cells in rows]
    return pd.DataFrame(filled, index=[line for line, _ in rows], dtype=object)


def is_quoted(lines: list[str], separator: str, place: int) -> bool:
    """Whether the cell at `place`, in the last row of `lines`, is written in quotation marks."""
    # The csv module drops the marks around a cell, but of three marks it keeps one.
    *_, (_, cells) = parsed((line.replace('"', '"""') for line in lines), separator)
    return cells[place].startswith('"')


def _refuse_swallowed_rows(rows: list[Row], separator: str) -> None:
    """Two stray quotation marks make one cell of all the rows between them."""

    def holds_rows(cell: str, width: int) -> bool:
        breaks, separators = len(re.findall("\n+", cell)), cell.count(separator)
        is_address = separators < 2 and cell[0] not in f"{separator}\n"  # as in "Rome,\nItaly"
        return separators >= breaks * (width - 1) and not is_address

    long_cells = [
        (line, cell, len(cells)) for line, cells in rows for cell in cells if "\n" in cell
    ]
    if long_cells and all(holds_rows(cell, width) for _, cell, width in long_cells):
        last, cell, _ = long_cells[0]
        first = last - cell.count("\n")
        raise ValueError(
            f"quotation marks make one cell of lines {first} to {last}, which look like rows; pass "
            "quotes=False if the marks are plain text, or quotes=True if that is one cell"
        )
