"""Input checks. Each returns its value in the form that the mathematics needs, or says why not."""

import functools
import inspect
import math
from collections.abc import Callable
from datetime import date, time, timedelta
from numbers import Real
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from . import _labels
from ._lazy import is_instance

Array = NDArray[np.float64]
Seed = int | np.random.SeedSequence | np.random.Generator | np.random.RandomState | None
_MAX_ENTRIES = 250_000_000  # 2 GB of float64


def is_sparse(values: Any) -> bool:
    return is_instance(values, "scipy.sparse", "sparray", "spmatrix")


def _is_time_or_interval(entry: Any) -> bool:
    is_time = isinstance(entry, date | time | timedelta)
    return is_time or is_instance(entry, "pandas", "Period", "Interval")


def _has_gaps(objects: Any) -> bool:
    import pandas as pd

    return bool(pd.isna(objects).any())


def refuse_non_numbers(values: Any, name: str) -> None:
    """Refuse what numpy would turn into floats without complaint: text, dates, masked entries."""
    if is_sparse(values):
        raise ValueError(f"{name} is sparse, and must be dense; use {name}.toarray()")
    parts = values if isinstance(values, list | tuple) else [values]
    if any(np.ma.isMaskedArray(part) and np.ma.is_masked(part) for part in parts):
        raise ValueError(f"{name} has masked entries; drop or fill them first")
    if is_instance(values, "pandas", "DataFrame"):
        for label, column in values.items():
            refuse_non_numbers(column, f"{name} column {label!r}")
        return
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} has rows of different lengths") from error
    entries = array.ravel() if array.dtype == object else ()
    if array.dtype.kind in "SUT" or any(isinstance(entry, str | bytes) for entry in entries):
        raise ValueError(f"{name} holds text; encode it as numbers first")
    if array.dtype.kind in "mM" or any(map(_is_time_or_interval, entries)):
        raise ValueError(f"{name} holds dates, durations or intervals; turn them into numbers")
    if len(entries) and _has_gaps(array):
        raise ValueError(f"{name} has missing values (NaN, None or NA); drop or fill them first")


def refuse_non_finite(array: Array, name: str, columns: Any = None) -> None:
    """Name the first NaN or infinity by its place."""
    if np.isfinite(array).all():
        return
    index = tuple(int(i) for i in np.argwhere(~np.isfinite(array))[0])
    place = f" at position {', '.join(map(str, index))}" if index else ""
    if array.ndim == 2:
        place = f" in row {index[0]}, column {index[1] if columns is None else columns[index[1]]!r}"
    raise ValueError(f"{name} contains {'NaN' if np.isnan(array[index]) else 'infinity'}{place}")


def floats(values: Any, name: str, ndim: int | None = None) -> Array:
    """Finite float64 values, with `ndim` axes if that is given."""
    refuse_non_numbers(values, name)
    if np.iscomplexobj(np.asarray(values)):
        raise ValueError(f"{name} holds complex numbers")
    try:
        array = np.asarray(values, dtype=np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"{name} must be a dense array of real numbers: {error}") from error
    if ndim is not None and array.ndim != ndim:
        raise ValueError(f"{name} must be {ndim}-dimensional, but has shape {array.shape}")
    refuse_non_finite(array, name, getattr(values, "columns", None))
    return array


def instances(X: Any, ndim: int | None = 2) -> Array:
    """At least one instance, as rows."""
    array = floats(X, "X", ndim)
    if array.ndim < 2 or array.size == 0:
        raise ValueError(f"X needs at least one row and one column, but has shape {array.shape}")
    return array


def examples(X: Any, y: Any, ndim: int | None = 2) -> tuple[Array, Array]:
    """Instances, and one outcome for each."""
    _labels.refuse_unaligned(X=X, y=y)
    X, y = instances(X, ndim), floats(y, "y")
    if y.shape != X.shape[:-1]:
        raise ValueError(f"X has shape {X.shape}, so y needs shape {X.shape[:-1]}, not {y.shape}")
    return X, y


def first_size(first: Any, m: int) -> int:
    """The size of the first training set in an average that ends with all `m` examples."""
    if first is None:
        return max(1, (m + 1) // 5)
    if count(first, "first") > m:
        raise ValueError(f"first must be at most the number of examples, {m}, not {first!r}")
    return int(first)


def count(value: Any, name: str, minimum: int = 1) -> int:
    """A whole number. A float such as 1e6 is one."""
    whole = isinstance(value, Real) and not isinstance(value, bool) and value % 1 == 0
    if not whole or value < minimum:
        raise ValueError(f"{name} must be a whole number of at least {minimum}, not {value!r}")
    if value > 10**18:
        raise ValueError(f"{name} must be at most 10**18, not {value!r}")
    return int(value)


def refuse_huge(entries: int, what: str, instead: str) -> None:
    """Refuse to build an array that is unlikely to fit in memory."""
    if entries > _MAX_ENTRIES:
        raise ValueError(f"{what} needs {entries:,} numbers, over {_MAX_ENTRIES:,}; {instead}")


def number(value: Any, name: str) -> float:
    """One finite number."""
    if isinstance(value, np.ndarray | np.bool_) and value.ndim == 0:
        value = value.item()
    if not isinstance(value, Real) or not math.isfinite(value):
        raise ValueError(f"{name} must be a finite number, not {value!r}")
    return float(value)


def positive(value: Any, name: str) -> float:
    if number(value, name) <= 0:
        raise ValueError(f"{name} must be positive, not {value!r}")
    return float(value)


def nonnegative(value: Any, name: str) -> float:
    if number(value, name) < 0:
        raise ValueError(f"{name} must be positive or zero, not {value!r}")
    return float(value)


def probability(value: Any, name: str) -> float:
    if not 0 <= number(value, name) <= 1:
        raise ValueError(f"{name} must lie in [0, 1], not {value!r}")
    return float(value)


def failure_probability(value: Any, name: str) -> float:
    if not 0 < number(value, name) < 1:
        raise ValueError(f"{name} must lie strictly between 0 and 1, not {value!r}")
    return float(value)


def probabilities(values: Array, name: str) -> Array:
    if not np.all((values >= 0) & (values <= 1)):
        raise ValueError(f"{name} must lie in [0, 1]")
    return values


def switch(value: Any, name: str) -> bool:
    if value not in (True, False):
        raise ValueError(f"{name} must be True or False, not {value!r}")
    return bool(value)


# What an argument of each name must be, in any formula of numbers.
_MEANINGS: dict[str, Callable[[Any, str], float]] = {
    **dict.fromkeys(["T", "m", "d"], count),
    **dict.fromkeys(
        ["n", "outcome_bound", "instance_bound", "second_moment", "variance"], nonnegative
    ),
    **dict.fromkeys(["alpha", "concentration", "radius", "gradient_bound", "loss_bound"], positive),
    **dict.fromkeys(["p", "prior_mean"], probability),
    "delta": failure_probability,
}


def formula(equation: Callable[..., float]) -> Callable[..., Any]:
    """Check the arguments of `equation` by their names. Arrays are broadcast against each other."""

    def on_numbers(**given: Any) -> float:
        checked = {name: _MEANINGS[name](given[name], name) for name in given if name in _MEANINGS}
        try:
            return equation(**given | checked)
        except OverflowError as error:
            raise ValueError("the formula overflowed float64; rescale the inputs") from error

    @functools.wraps(equation)
    def on_arrays(*arguments: Any, **keywords: Any) -> Any:
        given = inspect.signature(equation).bind(*arguments, **keywords).arguments
        arrays = {name: value for name, value in given.items() if np.ndim(value)}
        for name, array in arrays.items():
            refuse_non_numbers(array, name)
        _labels.refuse_unaligned(**arrays)
        return np.vectorize(on_numbers, otypes=[float])(**given) if arrays else on_numbers(**given)

    return on_arrays


def generator(seed: Any) -> np.random.Generator:
    """A random generator from any of numpy's kinds of seed."""
    if isinstance(seed, np.random.RandomState):  # numpy does this itself only from 2.2
        seed = seed._bit_generator
    try:
        return np.random.default_rng(seed)
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"seed must be None, an integer from 0 up or a numpy generator, not {seed!r}"
        ) from error


def representable(result: Any, what: str) -> Array:
    """`result`, unless it overflowed."""
    if not np.isfinite(result).all():
        raise ValueError(f"{what} overflowed float64; rescale the inputs")
    return cast(Array, result)
