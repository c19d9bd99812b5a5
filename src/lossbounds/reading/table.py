"""The steps of reading a table: decode, find the header, parse, and give each column its type."""

import csv
import itertools
import os
import re
from collections.abc import Collection

import numpy as np
import pandas as pd

from . import layout, quick
from .columns import Name, typed
from .gaps import with_empty_gaps
from .options import Options
from .rows import as_frame, likeliest_separator
from .text import MAX_BYTES, read_lines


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

    It finds the encoding, the separator, the header and the decimal mark, and gives each column as
    numbers or as text. Where the file could be read in two ways, a ValueError names the line and
    the option that settles it. The rules are in :doc:`/book/reference/api`.

    Args:
        encoding: For one that is not recognised, such as ``"cp1257"``.
        decimal: ``"."`` or ``","``, to settle numbers such as 1,234.
        header: Whether the first row holds the names. If not, the columns are 0, 1, 2 and so on.
        missing: Further marks for a missing value, as in ``["?", ".", -999]``.
        skip: The numbers of lines to leave out, counting from 1. An empty list says that every line
            belongs to the table, so that none is taken for a title or a total.
        quotes: ``False`` if quotation marks are plain text, ``True`` if they surely enclose cells.
        separator: One character. ``" "`` reads columns that are separated by one or more spaces.

    Returns:
        A pandas DataFrame with the file's rows in their order. A gap is NaN.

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

    lines = read_lines(path, encoding, () if skip is None else skip)
    if declared := re.fullmatch(r'(?i)"?sep=(.)"?[,;\t]*', lines[0]):
        lines[0] = ""
        separator = separator or declared[1]
    limit = csv.field_size_limit(MAX_BYTES)
    try:
        options = Options(
            separator=separator or likeliest_separator(lines, decimal),
            is_separator_given=separator is not None,
            decimal=decimal,
            header=header,
            quotes=quotes,
            missing=marks,
            is_all_table=skip is not None and len(skip) == 0,
        )
        columns = _named_columns(lines, options)
    finally:
        csv.field_size_limit(limit)
    table = typed(columns, options.separator, decimal)
    # A numeric mark for a missing value counts however it is spelt: -999 also covers -999.0.
    numbers = pd.to_numeric(pd.Series(list(marks), dtype=object), errors="coerce").dropna()
    return table.mask(table.isin(numbers.tolist())) if len(numbers) else table


def _names_and_cells(lines: list[str], options: Options) -> tuple[list[Name], pd.DataFrame]:
    if found := quick.names_and_cells(lines, options):
        return found
    names, body = layout.find_table(lines, options)
    return names, as_frame(body, len(names))


def _named_columns(lines: list[str], options: Options) -> pd.DataFrame:
    """Blank and repeated names are filled in as pandas does. Blank columns are left out."""
    names, cells = _names_and_cells(lines, options)
    named: dict[Name, pd.Series] = {}
    for place, name in enumerate(names):
        column = cells[place]
        if name == "" and (column == "").all():
            continue
        if column.dtype == object:
            column = with_empty_gaps(column, place, lines, options)
        if name in named:
            numbered = (f"{name}.{k}" for k in itertools.count(1))
            name = next(new for new in numbered if new not in named and new not in names)
        named[f"Unnamed: {place}" if name == "" else name] = column
    return pd.DataFrame(named)
