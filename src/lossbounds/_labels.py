"""Arguments are matched by position. These checks refuse labels that say otherwise."""

import itertools
from collections import Counter
from typing import Any

from ._lazy import is_instance

TimeUnits = dict[str, str | None]  # by column; None for one that holds no dates or durations


def is_series(values: Any) -> bool:
    return is_instance(values, "pandas", "Series")


def as_labels(values: Any) -> Any:
    import pandas as pd

    return pd.Index(values)


def rows_of(values: Any) -> Any:
    """The row labels of a pandas object, and otherwise None."""
    return values.index if is_instance(values, "pandas", "Series", "DataFrame") else None


def column_names(X: Any) -> list[Any] | None:
    """The column names of a data frame from any library."""
    names = getattr(X, "column_names", getattr(X, "columns", None))
    return None if names is None else list(names)


def last_axis_of(values: Any) -> Any:
    """The labels of a series, or the column names of a data frame, and otherwise None."""
    if is_series(values):
        return values.index
    names = column_names(values)
    return None if names is None else as_labels(names)


def time_units(X: Any) -> TimeUnits:
    """polars turns dates into plain numbers beside other columns: days, or microseconds."""
    units: TimeUnits = {}
    schema = getattr(X, "schema", None)
    for name, dtype in schema.items() if isinstance(schema, dict) else ():
        unit = f"{dtype.base_type()} {getattr(dtype, 'time_unit', '')}".strip()
        units[name] = unit if dtype.is_temporal() else None
    return units


def refuse_reordered(first: Any, second: Any, name: str, other: str) -> None:
    if first is None or second is None or len(first) != len(second) or first.equals(second):
        return
    if Counter(first) == Counter(second):
        raise ValueError(
            f"{name} and {other} have the same labels in different orders; align {other} with "
            ".reindex() or .select(), or pass .to_numpy() to match them by position"
        )


def refuse_unaligned(**arguments: Any) -> None:
    """Compare the row labels of each two arguments."""
    for (name, first), (other, second) in itertools.combinations(arguments.items(), 2):
        refuse_reordered(rows_of(first), rows_of(second), name, other)


def refuse_other_columns(names: Any, units: TimeUnits, queries: Any, name: str) -> None:
    """`names` and `units` are those of the training instances."""
    refuse_reordered(names, last_axis_of(queries), "the training columns", name)
    trained = list(units.values())
    for place, (column, unit) in enumerate(time_units(queries).items()):
        wanted = units.get(column, trained[place] if place < len(trained) else None)
        if unit and wanted and unit != wanted:
            raise ValueError(
                f"column {column!r} of {name} is a {unit}, but was a {wanted} in training; "
                "cast it to that type"
            )
