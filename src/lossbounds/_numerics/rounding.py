"""Tells a query that left the span by rounding from one that brings a new direction.

Where columns depend on each other, as a total depends on its parts, a query saved with fewer digits
misses their relation. In exact arithmetic it is then outside the span, and gets the centre.
"""

import itertools
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from .._checks import Array
from .factorisation import Directions

# A query's distance from the span, over its size. Between these two it may be refused.
HARMLESS, DOUBTFUL = 1e-5, 0.02


class Evidence(NamedTuple):
    """What the training rows say about the relations between their columns."""

    rows: float
    is_established: bool  # with few different rows, the columns depend on each other by accident
    is_whole: Any  # which columns held only whole numbers


def evidence_from(X: Array, counts: Array | None, rank: int) -> Evidence:
    enough = 2 * (rank + 1)
    different: set[bytes] = set()
    for row in X:
        different.add((row + 0.0).tobytes())  # adding zero turns -0.0 into 0.0
        if len(different) == enough:
            break
    rows = len(X) if counts is None else counts.sum()
    return Evidence(rows, len(different) == enough, np.all(X == X.round(), axis=0))


def was_rounded(
    queries: Array, shifted: Array, found: Directions, evidence: Evidence, names: Sequence[Any]
) -> Any:
    """Which of these queries, all outside the span, lay in it before they were rounded.

    `shifted` has them without their columns' offsets. If one cannot be told, it is refused, with
    the `names` of the columns concerned.
    """
    rows, sizes = found.unit_rows(shifted)
    misses = np.abs(rows - rows @ found.basis.T @ found.basis) * ~found.empty
    distances = misses.max(axis=1)
    typical_size = 1 / np.sqrt(evidence.rows)  # a scaled column has a norm of about 1
    share_of_size = distances * sizes / np.maximum(sizes, typical_size)
    if queries.dtype != np.float32 and share_of_size.min() > DOUBTFUL:
        return np.zeros(len(queries), dtype=bool)
    is_concerned = misses > distances[:, None] / 1e3

    type_error = np.zeros(queries.shape)
    if queries.dtype == np.float32:
        type_error += 4 * np.finfo(np.float32).eps * np.abs(queries)
    type_excuses = distances * sizes <= (type_error / found.scale * ~found.empty).max(axis=1)

    # A column that never varied has no scale, so only the query's type can excuse a change.
    changes = np.abs(shifted[:, found.empty])
    is_new = np.any(changes > type_error.max(axis=1, keepdims=True), axis=1)
    # Whole numbers that miss a relation among whole numbers were not rounded.
    is_whole = evidence.is_whole & (queries == queries.round())
    is_new |= np.all(is_whole | ~is_concerned, axis=1) & ~type_excuses

    is_rounded = ((share_of_size <= HARMLESS) | type_excuses) & ~is_new

    # Roundings partly cancel. Many small misses that add up, as a new category's do, are no doubt.
    relations = max(1, np.sum(~found.empty) - len(found.singular))
    each_relation = np.sqrt(np.sum(misses**2, axis=1) / relations)
    is_unclear = (np.maximum(distances, each_relation) <= DOUBTFUL) & ~is_rounded & ~is_new
    if evidence.is_established and is_unclear.any():
        columns = list(itertools.compress(names, is_concerned[is_unclear.argmax()]))
        raise ValueError(
            f"the columns {columns} depended on each other in training, and a row of X misses "
            "that relation so narrowly that it may be rounded; give its full digits, drop one "
            "of those columns, or set alpha > 0"
        )
    return is_rounded
