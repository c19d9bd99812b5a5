"""Columns of text cells, and how they become numbers."""

import re
import warnings
from typing import Any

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
_IDENTIFIER = re.compile(r"\n(?:0\d++|[-+]?\d{16,}+)\n")
_SWAP_MARKS = str.maketrans(".,", ",.")


def is_number(cell: str) -> bool:
    return bool(_LOOKS_NUMERIC.fullmatch(cell))


def typed(cells: pd.DataFrame, separator: str, decimal: str | None) -> pd.DataFrame:
    """Each column as numbers or as text. The index of `cells` has their lines' numbers."""
    present = {name: _present(column) for name, column in cells.items() if column.dtype == object}
    readings = {name: _readings(values, decimal or ".,") for name, values in present.items()}
    shown = {mark for found in readings.values() if len(found) == 1 for mark in found}
    table = {}
    for name, column in cells.items():
        if name not in present:  # it holds numbers already
            table[name] = column
            continue
        values = present[name]
        if readings[name]:
            numbers = _chosen(column, values, readings[name], separator, shown)
            table[name] = column.map(pd.Series(numbers, values))
            continue
        is_present = ~column.isin(MISSING.difference(values))
        table[name] = column.astype("str").where(is_present)
        if cell := _odd_cell(column[is_present], decimal or ".,"):
            remedy = f"pass missing=[{cell!r}] if it marks a gap, or skip= if the line is no data"
            if is_number(cell):
                remedy = "check decimal=, and that all its cells have the same unit"
            warnings.warn(
                f"{_place(column, cell)} is not a plain number, so the column is text; {remedy}",
                stacklevel=3,
            )
    return pd.DataFrame(table).reset_index(drop=True)


def _place(column: pd.Series, cell: str) -> str:
    return f"line {(column == cell).idxmax()}, column {column.name!r}: {cell!r}"


def _present(column: pd.Series) -> list[str]:
    """Each distinct cell that is not missing. Among country codes, NA is Namibia."""
    values = [cell for cell in column.unique().tolist() if cell not in MISSING]
    return [*values, "NA"] if _are_codes(values) else values


def _are_codes(values: list[str]) -> bool:
    return bool(values) and all(re.fullmatch("[A-Z]{2}", cell) for cell in values)


def may_name_namibia(column: pd.Series) -> bool:
    distinct = column.unique().tolist()
    return "NA" in distinct and _are_codes([cell for cell in distinct if cell not in MISSING])


def _chosen(
    column: pd.Series, values: list[str], readings: dict[str, Any], separator: str, shown: set[str]
) -> Any:
    """The numbers under the right decimal mark. `shown` has the marks that other columns need."""
    numbers, *others = readings.values()
    if list(readings) == [","] and "." in shown:
        cell = next(value for value in values if "," in value or "." in value)
        doubt = "has a decimal comma, but another column has decimal points"
    elif others and (numbers != others[0]).any():
        cell = values[(numbers != others[0]).argmax()]
        doubt = "has a decimal mark or a thousands separator"
        if mark := _settled_mark(cell, separator, shown):
            return readings[mark]
    else:
        return numbers
    raise ValueError(f'{_place(column, cell)} {doubt}; pass decimal="." or decimal=","')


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


def _spellings(values: list[str], marks: str) -> dict[str, str]:
    """The values with decimal points, under each decimal mark that fits all of them."""
    text = _bare(values)
    if text.count("\n") != len(values) + 1 or _IDENTIFIER.search(text):
        return {}
    spellings = {mark: text if mark == "." else text.translate(_SWAP_MARKS) for mark in marks}
    return {mark: spelt for mark, spelt in spellings.items() if _NUMBERS.fullmatch(spelt, 1)}


def fitting_marks(values: list[str]) -> set[str]:
    return set(_spellings(values, ".,"))


def _readings(values: list[str], marks: str) -> dict[str, Any]:
    """The values as numbers, under each decimal mark that fits all of them."""
    found = {}
    for mark, spelt in _spellings(values, marks).items():
        digits = np.array(spelt.replace(",", "").split(), dtype=object)
        found[mark] = digits.astype(float if re.search(r"[.a-zA-Z]|.{19}", spelt) else np.int64)
    return found


def _odd_cell(cells: pd.Series, marks: str) -> str | None:
    """The first cell that spoils a column in which numbers are common."""
    values: list[str] = cells.unique().tolist()
    words = [value for value in values if not is_number(value)]
    if len(words) == len(values):
        return None
    if min(cells.isin(words).mean(), len(words) / len(values)) > 2 / 3:
        return None
    if words:
        return words[0]
    if all(re.fullmatch(r"\d+((\.\d+){2,})?", value) for value in values):  # dates and identifiers
        return None
    bare = _bare(values)
    spellings = (bare if mark == "." else bare.translate(_SWAP_MARKS) for mark in marks)
    fits = (
        [bool(_NUMBER.fullmatch(cell)) for cell in spelt.split("\n")[1:-1]] for spelt in spellings
    )
    return values[int(np.argmin(max(fits, key=sum)))]
