"""A CSV file's separator and header. A row that could be data is never a title."""

import csv
import itertools
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .columns import MISSING, Name, is_number

_SAMPLE_ROWS = 200
_Row = tuple[int, list[str]]  # the line on which a row ends, and its cells


@dataclass(frozen=True)
class Layout:
    separator: str
    names: list[Name]
    line: int  # how many lines stand above the data
    body: str  # the text below them
    sample: list[list[str]]  # its first rows


def slow_rows(text: str, separator: str) -> Iterator[_Row]:
    """Every row that is not empty, slowly: for the top of the file, and for naming a line."""
    lines = (match[0] for match in re.finditer(r".*\n|.+", text))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for cells in reader:
            if any(stripped := [cell.strip() for cell in cells]):
                yield reader.line_num, stripped
    except csv.Error as error:
        raise ValueError(f"the file is not a table: {error}") from error


def _top(text: str, separator: str) -> list[_Row]:
    return list(itertools.islice(slow_rows(text, separator), _SAMPLE_ROWS))


def separated(text: str, given: str | None, decimal: str | None) -> tuple[str, str]:
    """The text without any ``sep=`` line, and the separator that gives most rows of one width."""
    if declared := re.match(r'(?i)"?sep=(.)"?[,;\t]*(?=\n)', text):
        return text[declared.end() :], given or declared[1]
    if given:
        return text, given

    def agreement(separator: str) -> int:
        top = _top(text, separator)
        if separator == decimal and top and len(top[0][1]) == 1:
            return 0  # a single name above cells such as 1,5: the commas are decimal marks
        widths = Counter(len(cells) for _, cells in top if len(cells) > 1)
        return max(widths.values(), default=0)

    return text, max("\t;,|", key=agreement)


def find_layout(
    text: str,
    separator: str,
    header: bool | None,
    marks: set[str],
    may_have_title: bool,
    is_sure: bool,
) -> Layout:
    """The table starts at the first row that is not a title. `marks` stand for missing values.

    `is_sure` says that the reader chose the separator.
    """
    written = dict(_top(text, separator))
    rows = [(n, ["NA" if c and c in marks else c for c in cells]) for n, cells in written.items()]
    widths = Counter(len(cells) for _, cells in rows if not cells[0].startswith("#"))
    width = max(widths, key=lambda size: (widths[size], size), default=0)
    used = [i for i in range(width) if any(any(cells[i : i + 1]) for _, cells in rows)]
    above, least_rows = 0, 2 if header is None or header else 1
    while may_have_title and len(rows) > least_rows and used:
        if not (_is_title(rows, used) if header is None else _is_plainly_title(rows, used, header)):
            break
        above, _ = rows.pop(0)
    if len(rows) < least_rows:
        raise ValueError(
            "the file needs a header and at least one row of data; pass header=False if it has "
            "no header, or quotes=False if its quotation marks are plain text"
        )
    (line, first), sample = rows[0], [cells for _, cells in rows[1:]]
    is_spaced = len(first) == 1 and " " in first[0]
    if is_spaced and not is_sure and all(_has_spaced_numbers(row[0]) for row in sample):
        raise ValueError(
            f'line {line} may hold several columns separated by spaces; pass separator=" " if so, '
            'or separator="," if it is one column'
        )
    if header is None and _could_be_data(first, sample):
        raise ValueError(
            f"line {line} should be the header, but looks like data; pass header=True if it holds "
            "the names, or header=False if the file has none"
        )
    names: list[Name] = [*written[line]]
    if header is not None and not header:
        names = [i if i in used else "" for i in range(max(width, len(first)))]
        line, sample = above, [first, *sample]
    return Layout(separator, names, line, text.split("\n", line)[line], sample)


def _has_spaced_numbers(cell: str) -> bool:
    return sum(is_number(part) or part in MISSING for part in cell.split()) > 1


def _numeric_columns(body: list[list[str]]) -> set[int]:
    columns = itertools.zip_longest(*body, fillvalue="")
    present = ([cell for cell in column if cell not in MISSING] for column in columns)
    return {i for i, cells in enumerate(present) if 2 * sum(map(is_number, cells)) > len(cells)}


def _are_years(cells: list[str]) -> bool:
    return all(re.fullmatch(r"(1[89]|2[01])\d\d", cell) for cell in cells)


def _could_be_data(names: list[str], body: list[list[str]]) -> bool:
    """A header has words above its numbers, or else years at equal steps above other numbers."""
    numbers = [i for i, name in enumerate(names) if is_number(name)]
    above_numbers = [names[i] for i in _numeric_columns(body) if i < len(names) and names[i]]
    has_words = any(name not in MISSING and not is_number(name) for name in above_numbers)
    if not numbers:
        return bool(above_numbers) and not has_words
    years, below = [names[i] for i in numbers], [row[i] for row in body for i in numbers if row[i:]]
    if not _are_years(years) or _are_years(below):
        return True
    steps = set(np.abs(np.diff([int(year) for year in years])))
    return not (has_words or (steps and steps <= {1, 2, 4, 5, 10}))


def _is_plainly_title(rows: list[_Row], used: list[int], header: bool) -> bool:
    """Once the reader has said what the first row is, a gap in it is no reason to drop it."""
    (line, cells), (next_line, _) = rows[:2]
    has_gaps = not all(any(cells[i : i + 1]) for i in used)
    is_one_cell = sum(map(bool, cells)) == 1 and len(used) > 1
    is_set_apart = next_line > line + 1 or len(cells) <= used[-1]
    if cells[0].startswith("# ") and (has_gaps or len(cells) > used[-1] + 1):
        return True
    return is_one_cell and (is_set_apart or (header and len(used) > 2))


def _is_title(rows: list[_Row], used: list[int]) -> bool:
    """Whether the first of `rows` stands above the header, in a table with the `used` columns."""
    (line, cells), (next_line, next_cells), *rest = rows
    body = [row for _, row in rest]
    # A header may leave its first cell empty, above a column of row labels.
    unnamed = {i for i in used[1:] if not any(cells[i : i + 1])}
    next_is_full = all(any(next_cells[i : i + 1]) for i in used[1:])
    next_is_names = next_is_full and not _could_be_data(next_cells, body)
    if cells[0].startswith("#") and cells[0] != "#":
        differs = bool(unnamed) or any(cells[used[-1] + 1 :])
        above_names = next_is_names and not MISSING & set(next_cells)
        is_comment = cells[0][1] in " #" and (above_names or next_cells[0].startswith("# "))
        return differs or is_comment
    if not unnamed:
        return False
    if sum(map(bool, cells)) == 1 or cells[0].endswith(":"):
        return True
    if not any(map(is_number, next_cells)) and not next_is_full:  # perhaps a title of several lines
        return len(rest) > 1 and len(next_cells) < len(body[-1]) and _is_title(rows[1:], used)
    if not next_is_names or MISSING & set(next_cells[1:]):
        return False
    if next_line > line + 1:
        return True
    doubt = (
        f"line {line} could be a title or a header with a name missing; pass skip=[{line}] to "
        f"leave it out, or header=True to keep it, with skip=[{next_line}] if that is no data"
    )
    texts = [i for i, cell in enumerate(cells) if cell]
    names_the_corner = used[0] in texts and not next_cells[used[0]]
    if not unnamed & _numeric_columns(body) or (names_the_corner and len(texts) > 2):
        raise ValueError(doubt)
    # A title fills the first cells of its row. Text after an empty cell looks more like a header.
    if names_the_corner or max(texts) > min(unnamed):
        warnings.warn(f"{doubt}. It is left out.", stacklevel=4)
    return True
