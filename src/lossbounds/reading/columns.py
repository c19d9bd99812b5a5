"""Columns of text cells, and how they become numbers."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

Name = str | int  # a file with no header has numbered columns
MISSING = {"", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"}
# With a decimal point. Possessive quantifiers let a whole column be matched in one quick pass.
_PLAIN = r"(?:\d++(?:\.\d*+)?|\.\d++|[1-9]\d{0,2}(?:,\d{3})++(?:\.\d*+)?)(?:[eE][-+]?\d++)?"
_NUMBER = re.compile(rf"[-+]?(?:{_PLAIN}|(?i:inf(?:inity)?))", re.ASCII)
_NUMBERS = re.compile(rf"(?:{_NUMBER.pattern}\n)*+", re.ASCII)
_LOOKS_NUMERIC = re.compile(
    r"[-+−(]?[$€£]? ?[-+]?[.,]?\d[\d.,'’ \xa0\u202f]*([eE][-+]?\d+)? ?[%$€£]?\)?"
)
# As numbers, 007 and 07 would be equal, and so might two identifiers of sixteen digits or more.
_IDENTIFIER = re.compile(r"\n(?:0\d++|\d{16,}+)\n")
_Doubt = tuple[str, str]  # a cell, and what to say about it
_SWAP_MARKS = str.maketrans(".,", ",.")


def is_number(cell: str) -> bool:
    return bool(_LOOKS_NUMERIC.fullmatch(cell))


@dataclass(frozen=True)
class Column:
    """Each distinct cell once, so that a long column of few values is quick to examine."""

    values: Any
    codes: Any

    @classmethod
    def of(cls, cells: pd.Series, marks: set[str]) -> Self:
        """`marks` are the reader's own for a missing value."""
        codes, distinct = pd.factorize(cells.to_numpy())
        values = np.array(list(map(str.strip, distinct)), dtype=object)
        for mark in marks - {""}:
            values[values == mark] = "NA"
        return cls(values, codes)

    def equals(self, text: Name) -> Any:
        return (self.values == text)[self.codes]

    def matches(self, pattern: re.Pattern[str]) -> Any:
        return np.fromiter(map(bool, map(pattern.fullmatch, self.values)), bool)[self.codes]

    @cached_property
    def filled(self) -> Any:
        return ~self.equals("")

    @cached_property
    def present(self) -> Any:
        """Which of the distinct values are not missing."""
        return ~np.fromiter(map(MISSING.__contains__, self.values), bool)

    def series(self, converted: Any, dtype: Any = None) -> pd.Series:
        """The column with its present values replaced by `converted`."""
        places = np.where(self.present, self.present.cumsum() - 1, -1)[self.codes]
        return pd.Series(pd.api.extensions.take(converted, places, allow_fill=True), dtype=dtype)


@dataclass(frozen=True)
class Numbers:
    """A column that pandas has converted."""

    values: pd.Series
    kind: type  # int, or float if its first rows show a decimal point

    @property
    def filled(self) -> Any:
        return self.values.notna().to_numpy()


def plain_kinds(
    sample: list[list[str]], text: str, separator: str, decimal: str | None
) -> dict[int, type]:
    """The columns that pandas may convert, going by the first rows: that is many times faster."""
    # pandas would read a code such as 00417 as 417. If the file has one anywhere, no column of
    # whole numbers is left to pandas, since the code may stand below the rows that we looked at.
    edge = rf'[\n "{re.escape(separator)}]'
    has_codes = re.search(rf"0(?<={edge}0)\d++(?:{edge}|$)", text)
    kinds: dict[int, type] = {}
    for i, column in enumerate(zip(*sample, strict=False)):
        cells = [cell for cell in column if cell not in MISSING]
        if not cells or any("," in cell or not _NUMBER.fullmatch(cell) for cell in cells):
            continue
        if not any("." in cell for cell in cells):
            kinds |= {} if has_codes else {i: int}
        elif decimal != "," and not _NUMBERS.fullmatch(
            "\n".join([*cells, ""]).translate(_SWAP_MARKS)
        ):
            kinds[i] = float
    return {} if decimal == separator == "," else kinds


def is_plain(values: pd.Series, kind: type, separator: str) -> bool:
    """Whether the whole column bears out what its first rows suggested."""
    if values.dtype.kind not in "if":
        return False
    if kind is float:
        return True
    # pandas gives floats for whole numbers if a cell is empty, which is harmless. It also does so
    # for 1.000, which may mean a thousand in a file whose separator is not a comma.
    is_whole = values.dtype.kind == "i" or (separator == "," and not (values % 1 > 0).any())
    return is_whole and not (values.abs() >= 1e15).any()


def typed(
    columns: dict[Name, Column | Numbers], separator: str, decimal: str | None
) -> tuple[pd.DataFrame, list[tuple[Name, int, str]]]:
    """The table, and the name, a row and the reason for each column that is in doubt."""
    texts = {name: column for name, column in columns.items() if isinstance(column, Column)}
    readings = {name: _readings(column, decimal or ".,") for name, column in texts.items()}
    shown = {mark for found in readings.values() if len(found) == 1 for mark in found}
    if any(isinstance(column, Numbers) and column.kind is float for column in columns.values()):
        shown.add(".")
    table, doubts = {}, []
    for name, column in columns.items():
        if isinstance(column, Numbers):
            table[name] = column.values.reset_index(drop=True)
            continue
        values = column.values[column.present]
        if readings[name]:
            numbers, doubt = _chosen(values, readings[name], separator, shown)
        else:
            numbers, doubt = None, _why_text(column, decimal or ".,")
        table[name] = column.series(values, "str") if numbers is None else column.series(numbers)
        if doubt:
            cell, reason = doubt
            doubts.append((name, int(column.equals(cell).argmax()), f"{cell!r} {reason}"))
    return pd.DataFrame(table), doubts


def _chosen(
    values: Any, readings: dict[str, Any], separator: str, shown: set[str]
) -> tuple[Any, _Doubt | None]:
    """The numbers under the right decimal mark, or None if nothing shows which that is."""
    if list(readings) == [","] and "." in shown:
        reason = (
            "is read with a decimal comma, but another column has decimal points; pass "
            'decimal="." to keep it as text'
        )
        return readings[","], (
            next(value for value in values if "," in value or "." in value),
            reason,
        )
    first, *others = readings.values()
    if not others or (first == others[0]).all():
        return first, None
    cell = values[(first != others[0]).argmax()]
    if mark := _settled_mark(cell, separator, shown):
        return readings[mark], None
    reason = (
        'has a decimal mark or a thousands separator; pass decimal="." or ",". It is read as text.'
    )
    return None, (cell, reason)


def _why_text(column: Column, marks: str) -> _Doubt | None:
    """Something to say about a column of text that the reader may expect to be numbers."""
    values = column.values[column.present]
    if all(value.isascii() and value.isdigit() and len(value) < 16 for value in values):
        padded = [value for value in values if len(value) > 1 and value[0] == "0"]
        if {len(value) for value in padded} == {
            min(map(len, values))
        }:  # all of one width, like months 01 to 12
            reason = "starts with 0, so the column is read as text; pandas.to_numeric converts it"
            return padded[0], reason
    if cell := _odd_cell(column, marks):
        remedy = (
            f"pass missing=[{cell!r}] if it marks a gap, or skip= with this line if it is no data"
        )
        if is_number(cell):
            remedy = "check decimal=, and that all its cells have the same unit"
        return cell, f"is not a plain number, so the column is read as text; {remedy}"
    return None


def _settled_mark(cell: str, separator: str, shown: set[str]) -> str | None:
    """The decimal mark of a cell such as 1,234, from those that other columns have `shown`."""
    if "." in cell and separator != ";" and "," not in shown:
        return "."
    if "." in cell and separator == ",":  # a quoted 1,2 in another column may be a list
        return None
    return next(iter(shown)) if len(shown) == 1 else None


def _bare(values: Any) -> str:
    """The values, one on a line, without spaces between thousands or a shared unit."""
    text = "\n".join(["", *values, ""]).replace("\u2212", "-")
    for unit in "%$€£":
        if text.count(unit) == len(values):
            sign = re.escape(unit)
            text = re.sub(rf"(?m)^([-+]?){sign}[ \xa0]?|[ \xa0\u202f]?{sign}$", r"\1", text)
    if any(space in text for space in " '’\xa0\u202f"):
        text = re.sub(r"[ '’\xa0\u202f](?<=\d.)(?=\d{3}(?!\d))", "", text)
    return text


def _readings(column: Column, marks: str) -> dict[str, Any]:
    """The present values as numbers, under each decimal mark that fits all of them."""
    values = column.values[column.present]
    if len(values) and not (is_number(values[0]) or _NUMBER.fullmatch(values[0])):
        return {}
    text = _bare(values)
    if text.count("\n") != len(values) + 1 or _IDENTIFIER.search(text):
        return {}
    found: dict[str, Any] = {}
    for mark in marks:
        spelt = text if mark == "." else text.translate(_SWAP_MARKS)
        if found and spelt == text:  # no cell has a point or a comma, so both readings agree
            found[mark] = found["."]
        elif _NUMBERS.fullmatch(spelt, 1):
            digits = np.array(spelt.replace(",", "").split(), dtype=object)
            numbers = pd.to_numeric(digits)
            # pandas can drop digits after many zeros, and Python's own floats do not.
            found[mark] = digits.astype(float) if numbers.dtype.kind == "f" else numbers
    return found


def _odd_cell(column: Column, marks: str) -> str | None:
    """The first cell that spoils a column in which numbers are common."""
    values = column.values[column.present]
    numeric = np.fromiter(map(bool, map(_LOOKS_NUMERIC.fullmatch, values)), bool)
    share = np.average(
        numeric, weights=np.bincount(column.codes, minlength=len(column.values))[column.present]
    )
    if max(share, numeric.mean()) < 1 / 3:
        return None
    if not numeric.all():
        return str(values[numeric.argmin()])
    if all(re.fullmatch(r"\d+((\.\d+){2,})?", value) for value in values):  # dates and identifiers
        return None
    cells = _bare(values).split("\n")[1:-1]
    spellings = (
        [cell if mark == "." else cell.translate(_SWAP_MARKS) for cell in cells] for mark in marks
    )
    fits = max(([bool(_NUMBER.fullmatch(cell)) for cell in spelt] for spelt in spellings), key=sum)
    return str(values[np.argmin(fits)])
