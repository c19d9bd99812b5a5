"""The steps of reading a table: decode, find the header, parse, and give each column its type."""

import contextlib
import csv
import io
import itertools
import os
import warnings
from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd

from . import suspects
from .columns import MISSING, Column, Name, Numbers, is_plain, plain_kinds, typed
from .layout import Layout, find_layout, separated, slow_rows
from .text import MAX_BYTES, decoded, with_plain_quotes, without_lines

# Before 3.1, pandas reads 0.000000000000000012345 as 0 unless it is given this, which 3.1 retires.
_PANDAS = tuple(map(int, pd.__version__.split(".")[:2]))
_EXACT_FLOATS: dict[str, Any] = {"float_precision": "round_trip"} if _PANDAS < (3, 1) else {}


def read_table(
    path: str | os.PathLike[str],
    *,
    encoding: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    missing: Collection[str | float] | None = None,
    skip: Collection[int] | None = None,
    quotes: bool | None = None,
    separator: str | None = None,
) -> pd.DataFrame:
    r"""Read a CSV or TSV file of up to 50 MB, without changing it.

    It finds the encoding, the separator, the header and the decimal mark. Where the file could be
    read in two ways, it warns or raises a ValueError, and names the line and the option that
    settles it. The rules are in :doc:`/book/beyond/15-your-data`.

    :returns: A pandas data frame, in which each column holds numbers or text.

    Parameters
    ----------
    encoding
        For example ``"cp1251"``. By default UTF-8 and UTF-16 are recognised, and anything else is
        read as cp1252, with a warning.
    decimal
        ``"."`` or ``","``, to settle numbers such as 1,234.
    header
        Whether the table's first row holds the names. If not, the columns are 0, 1, 2 and so on.
    missing
        Further marks for a missing value, as in ``["?", ".", -999]``.
    skip
        The numbers of lines to leave out, counting from 1. An empty list says that every line
        belongs to the table, so that none is taken for a title or a total.
    quotes
        ``False`` if quotation marks are plain text, and ``True`` if they surely enclose cells.
    separator
        One character. ``" "`` reads columns that are separated by one or more spaces.

    Examples
    --------
    >>> import tempfile
    >>> from pathlib import Path
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "tea.csv").write_text("Spring prices\n\nitem;price\ntea;2,5\n")
    ...     read_table(Path(folder, "tea.csv")).to_dict("list")
    {'item': ['tea'], 'price': [2.5]}
    """
    if decimal not in (None, ".", ","):
        raise ValueError(f'decimal must be "." or ",", not {decimal!r}')
    for name, value in (("header", header), ("quotes", quotes)):
        if not isinstance(value, bool | np.bool_ | None):  # to pandas, header=0 means True
            raise ValueError(f"{name} must be True, False or None, not {value!r}")
    for name, values in (("missing", missing), ("skip", skip)):
        if isinstance(values, str) or not isinstance(values, Collection | None):
            raise ValueError(f"{name} must be a list, as in {name}=[{values!r}]")
    if separator is not None and (len(str(separator)) != 1 or separator in '"\n'):
        raise ValueError(f'separator must be one character, such as " ", not {separator!r}')
    marks = set() if missing is None else {str(mark).strip() for mark in missing}
    is_all_table = skip is not None and len(skip) == 0

    text = decoded(path, encoding)
    if skip is not None:
        text = without_lines(text, skip)
    with _cells_of_any_length():
        is_sure = separator is not None
        text, separator = separated(text, separator, decimal)
        if quotes is not None and not quotes:
            text = with_plain_quotes(text, separator)
        layout = find_layout(text, separator, header, marks, not is_all_table, is_sure)
        columns = _body(layout, decimal, marks)

        def lines_of(rows: list[int]) -> list[int]:
            found = itertools.islice(slow_rows(layout.body, layout.separator), max(rows) + 1)
            lines = [layout.line + number for number, _ in found]
            return [lines[row] for row in rows]

        has_fewer_rows_than_lines = len(columns[0].filled) <= layout.body.strip().count("\n")
        if quotes is None and has_fewer_rows_than_lines and '"' in text:
            suspects.check_quotes(layout)
        suspects.refuse_ragged_rows(layout, columns)
        columns = columns[: len(layout.names)]
        if not is_all_table:
            suspects.refuse_summary_rows(layout, columns, lines_of)
        table, doubts = typed(_named(layout.names, columns), separator, decimal)
        for column, row, doubt in doubts:
            warnings.warn(f"line {lines_of([row])[0]}, column {column!r}: {doubt}", stacklevel=2)
    numbers = pd.to_numeric(pd.Series(list(marks), dtype=object), errors="coerce").dropna()
    # A numeric mark for a missing value counts however it is spelt: -999 also covers -999.0.
    return table.mask(table.isin(numbers.tolist())) if len(numbers) else table


@contextlib.contextmanager
def _cells_of_any_length() -> Iterator[None]:
    before = csv.field_size_limit(MAX_BYTES)
    try:
        yield
    finally:
        csv.field_size_limit(before)


def _body(layout: Layout, decimal: str | None, marks: set[str]) -> list[Column | Numbers]:
    """The columns below the header, without empty rows.

    pandas converts those whose first rows are plain numbers, which is many times faster. If the
    rest of one turns out otherwise, the file is parsed again with that column as text.
    """
    separator = layout.separator
    below = "\n" + layout.body.rstrip(f"\n {separator}")
    kinds = plain_kinds(layout.sample, below, separator, decimal)

    def parsed(width: int) -> pd.DataFrame:
        # A made-up first row fixes the width. Without it, pandas makes an index of surplus cells.
        first_row = separator.join("0" * width)
        gaps: Any = dict.fromkeys(kinds, sorted(MISSING | marks))
        frame: pd.DataFrame = pd.read_csv(
            io.BytesIO((first_row + below).encode()),
            sep=separator,
            header=None,
            dtype={i: object for i in range(width) if i not in kinds},
            na_values=gaps,
            keep_default_na=False,
            skipinitialspace=True,
            low_memory=False,
            **_EXACT_FLOATS,
        )
        return frame[1:]

    def columns_of(frame: pd.DataFrame) -> list[Column | Numbers]:
        return [
            Numbers(frame[i], kinds[i]) if i in kinds else Column.of(frame[i], marks)
            for i in range(frame.shape[1])
        ]

    try:
        frame = parsed(len(layout.names))
    except pd.errors.ParserError:  # some row is longer than the header
        try:
            frame = parsed(max(map(len, csv.reader(io.StringIO(below), delimiter=separator))))
        except (pd.errors.ParserError, csv.Error) as error:
            raise ValueError(
                "a quote is never closed; pass quotes=False if quotation marks are plain text"
            ) from error

    columns = columns_of(frame)
    filled = np.any([column.filled for column in columns], axis=0)
    # An empty row is dropped and a row of NA is kept, and only the text tells them apart.
    still_plain = {i: kind for i, kind in kinds.items() if is_plain(frame[i], kind, separator)}
    if not filled.all():
        still_plain = {}
    if still_plain != kinds:
        kinds = still_plain
        frame = parsed(frame.shape[1])
        columns = columns_of(frame)
        filled = np.any([column.filled for column in columns], axis=0)
    return columns if filled.all() else columns_of(frame[filled])


def _named(names: list[Name], columns: list[Column | Numbers]) -> dict[Name, Column | Numbers]:
    """Blank and repeated names are filled in as pandas does. Blank columns are left out."""
    named: dict[Name, Column | Numbers] = {}
    for place, (name, column) in enumerate(zip(names, columns, strict=True)):
        if name in named:
            numbered = (f"{name}.{k}" for k in itertools.count(1))
            name = next(new for new in numbered if new not in named and new not in names)
        if name != "":
            named[name] = column
        elif column.filled.any():
            named[f"Unnamed: {place}"] = column
    return named
