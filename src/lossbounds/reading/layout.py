"""Which rows are the table. A row that could be data is never a title."""

import itertools
import re
from collections import Counter

import numpy as np

from .columns import MISSING, Name, is_number
from .options import Options
from .rows import SAMPLE_ROWS, Row, split_rows

_SUMMARY = re.compile(r"(?i)((grand )?totals?|sum|summe|gesamt|mean|average):?|(source|notes?):.*")
_SUBTOTAL = re.compile(r"(?i)subtotals?:?")
# These count only below a summary. On its own, SD is South Dakota and Max is a name.
_STATISTIC = re.compile(
    r"""(?ix)(
        n | count | median | mode | min(imum)? | max(imum)? | range | iqr | q[13] | (25|50|75)%
      | s\.?d | std | (st|std|standard)[._\ ]*dev(iation)? | var(iance)? | cv
      | s\.?e | sem | (std|standard)[._\ ]*err(or)? | skew(ness)? | kurtosis
    )\.?:?"""
)


def find_table(lines: list[str], options: Options) -> tuple[list[Name], list[Row]]:
    """The names and the rows of data, or a ValueError that names the line in doubt."""
    rows = split_rows(lines, options.separator, options.quotes)
    names, body = _names_and_body(rows, options.header, options.missing, not options.is_all_table)
    if not options.is_separator_given:
        _refuse_spaced_columns(names, body)
    _refuse_ragged_rows(names, body)
    if not options.is_all_table:
        _refuse_summary_rows(names, body)
    return names, body


def _names_and_body(
    written: list[Row], header: bool | None, marks: set[str], may_have_title: bool
) -> tuple[list[Name], list[Row]]:
    """The table starts at the first row that is not a title. `marks` stand for missing values."""
    sample = written[:SAMPLE_ROWS]
    rows = [(n, ["NA" if c and c in marks else c for c in cells]) for n, cells in sample]
    widths = Counter(len(cells) for _, cells in rows if not cells[0].startswith("#"))
    width = max(widths, key=lambda size: (widths[size], size), default=0)
    used = [i for i in range(width) if any(any(cells[i : i + 1]) for _, cells in rows)]
    titles, least_rows = 0, 2 if header is None or header else 1
    while may_have_title and len(rows) > least_rows and used:
        if not (_is_title(rows, used) if header is None else _is_plainly_title(rows, used, header)):
            break
        titles, rows = titles + 1, rows[1:]
    if len(rows) < least_rows:
        raise ValueError(
            "the file needs a header and at least one row of data; pass header=False if it has "
            "no header, or quotes=False if its quotation marks are plain text"
        )
    line, first = rows[0]
    if header is None and _could_be_data(first, [cells for _, cells in rows[1:]]):
        raise ValueError(
            f"line {line} should be the header, but looks like data; pass header=True if it holds "
            "the names, or header=False if the file has none"
        )
    if header is None or header:
        return [*written[titles][1]], written[titles + 1 :]
    return [i if i in used else "" for i in range(max(width, len(first)))], written[titles:]


def _refuse_ragged_rows(names: list[Name], body: list[Row]) -> None:
    named = max(i + 1 for i, name in enumerate(names) if name != "")
    for line, cells in body:
        if len(cells) < named or any(cells[len(names) :]):
            raise ValueError(
                f"line {line} has {len(cells)} cells, but the table has {named} columns; give "
                f"every column a name, row names too, or pass skip=[{line}] if it is a note"
            )


def _refuse_summary_rows(names: list[Name], body: list[Row]) -> None:
    """A repeated header, a subtotal, or a total that only notes and other summaries follow."""
    lines = [line for line, cells in body if _interrupts(names, cells)]
    end = len(body)
    while end > 0 and not is_surely_data(names, body[end - 1][1]):
        end -= 1
    is_below_summary = False
    for line, cells in body[end:]:
        if _SUMMARY.fullmatch(_label(cells)):
            is_below_summary = True
            lines.append(line)
        elif is_below_summary and _STATISTIC.fullmatch(_label(cells)):
            lines.append(line)
    if lines := sorted(set(lines))[:20]:
        raise ValueError(
            f"line {lines[0]} is a second header, a total or a note, it seems; pass skip={lines} "
            "to leave out such lines, or skip=[] if every line belongs to the table"
        )


def is_surely_data(names: list[Name], cells: list[str]) -> bool:
    """Whether a row can be neither a summary, nor a note, nor a second header."""
    label = _label(cells)
    if _interrupts(names, cells) or _SUMMARY.fullmatch(label) or _STATISTIC.fullmatch(label):
        return False
    return sum(map(bool, cells)) >= min(2, len(names))


def _label(cells: list[str]) -> str:
    return next(filter(None, cells))


def _interrupts(names: list[Name], cells: list[str]) -> bool:
    return cells == names or bool(_SUBTOTAL.fullmatch(_label(cells)))


def _refuse_spaced_columns(names: list[Name], body: list[Row]) -> None:
    def has_several_numbers(cell: str) -> bool:
        return sum(is_number(part) or part in MISSING for part in cell.split()) > 1

    is_spaced = len(names) == 1 and (names == [0] or " " in str(names[0]))
    if is_spaced and all(has_several_numbers(cells[0]) for _, cells in body):
        raise ValueError(
            f'line {body[0][0]} may hold several columns separated by spaces; pass separator=" " '
            'if so, or separator="," if it is one column'
        )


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


def _is_plainly_title(rows: list[Row], used: list[int], header: bool) -> bool:
    """Once the reader has said what the first row is, a gap in it is no reason to drop it."""
    (line, cells), (next_line, _) = rows[:2]
    has_gaps = not all(any(cells[i : i + 1]) for i in used)
    is_one_cell = sum(map(bool, cells)) == 1 and len(used) > 1
    is_set_apart = next_line > line + 1 or len(cells) <= used[-1]
    if cells[0].startswith("# ") and (has_gaps or len(cells) > used[-1] + 1):
        return True
    return is_one_cell and (is_set_apart or (header and len(used) > 2))


def _is_title(rows: list[Row], used: list[int]) -> bool:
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
    # A title fills the first cells of its row. Text after an empty cell looks more like a header.
    texts = [i for i, cell in enumerate(cells) if cell]
    names_the_corner = used[0] in texts and not next_cells[used[0]]
    if names_the_corner or max(texts) > min(unnamed) or not unnamed & _numeric_columns(body):
        raise ValueError(
            f"line {line} could be a title or a header with a name missing; pass skip=[{line}] to "
            f"leave it out, or header=True to keep it, with skip=[{next_line}] if that is no data"
        )
    return True
