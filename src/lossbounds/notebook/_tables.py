"""Tables in Markdown, which read the same in Jupyter, on the site and in print."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from .._lazy import is_instance
from ._text import as_text


@dataclass(frozen=True, repr=False)
class Table:
    """Jupyter shows its Markdown, `data`. The cells on the book's pages draw it from the rest."""

    columns: list[list[str]]  # each starts with its heading
    are_text: list[bool]
    note: str

    @property
    def data(self) -> str:
        rows = [[_literal(cell) for cell in row] for row in zip(*self.columns, strict=True)]
        rows.insert(1, [":--" if is_text else "--:" for is_text in self.are_text])
        lines = "\n".join(f"| {' | '.join(row)} |" for row in rows)
        return f"{lines}\n\n{self.note}" if self.note else lines

    def _repr_markdown_(self) -> str:
        return self.data

    def __repr__(self) -> str:  # what plain Python shows
        return self.data


def _literal(text: str) -> str:
    """Markdown that shows `text` as it is."""
    if "$" in text or "\\" in text:  # only a code span keeps MathJax away in every viewer
        fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
        return f"{fence} {text} {fence}".replace("|", r"\|")
    return re.sub(r"([`*_{}\[\]<>|~&!:@]|\.(?=[^\W\d]))", r"\\\1", text)


def _is_default(index: pd.Index) -> bool:
    """pandas stores evenly spaced keys, such as 10, 20, 30, as a range too."""
    return isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1)


def table(data: Any, formats: str | Mapping[Any, str] = ",.3f") -> Table:
    """A table that shows every row, and shows text as text, wherever it is read.

    `data` is anything that makes a DataFrame, or a dict of named numbers. `formats` is a format
    for all floats, or one for each of some columns. See :doc:`/book/reference/contributing`.

    Returns:
        The table, which Jupyter shows if it is the last value of a cell. Its `data` is Markdown.

    >>> table({"risk": 0.25})
    | Quantity | Value |
    | :-- | --: |
    | risk | 0.250 |
    """
    if isinstance(data, Mapping) and not any(map(np.iterable, data.values())):
        data = {"Quantity": list(data), "Value": pd.Series(list(data.values()), dtype=object)}
    frame = pd.DataFrame(data)
    if frame.index.name or not _is_default(frame.index):
        frame = frame.reset_index(
            names=[name or " " for name in frame.index.names], allow_duplicates=True
        )
    columns, are_text = [], []
    for name, column in frame.items():
        spec = formats if isinstance(formats, str) else formats.get(name, ",.3f")
        columns.append([as_text(name, "g"), *(as_text(value, spec) for value in column)])
        are_text.append(isinstance(next(iter(column), ""), str))
    is_comparison = is_instance(data, "lossbounds.experiments", "Comparison")
    return Table(columns, are_text, f"Excess risk {data.columns.name}." if is_comparison else "")
