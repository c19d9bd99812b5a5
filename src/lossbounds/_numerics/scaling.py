"""Changes of unit and of origin that round nothing."""

from typing import Any

import numpy as np

from .._checks import Array

EPS = float(np.finfo(np.float64).eps)


def magnitude(values: Array, axis: int | None = None) -> Any:
    """A power of two within a factor of two of the largest absolute value."""
    largest = np.maximum(values.max(axis, initial=0), -values.min(axis, initial=0))
    return np.ldexp(0.5, np.frexp(largest)[1])


def norm(vectors: Array) -> Any:
    """The length along the first axis, even where its square is out of range."""
    with np.errstate(over="ignore"):
        lengths = np.sqrt(np.einsum("i...,i...->...", vectors, vectors))
        if np.all((lengths > 1e-150) & (lengths < 1e150)):
            return lengths
        return np.hypot.reduce(np.abs(vectors), axis=0)  # safe, and many times slower


def offsets(first_row: Array, low: Array, high: Array) -> Array:
    """The first entry of each column that stays close to it, as timestamps do, and otherwise 0.

    The difference of two floats within a factor of two of each other is exact.
    """
    return np.where(high - low < np.abs(first_row) / 2, first_row, 0.0)
