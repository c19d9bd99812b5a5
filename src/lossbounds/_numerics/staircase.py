"""A change of basis that settles the rank of a stream of instances at every trial.

Afterwards column k is exactly 0 until the trial in which the k-th direction first appears. So no
rounding is left in collinear columns, for a tiny ridge to amplify.
"""

import itertools

import numpy as np
from scipy.linalg import blas

from .._checks import Array
from .scaling import EPS, magnitude, offsets

_MAX_BLOCK = 4096


def staircase(X: Array, own_units: bool) -> tuple[Array, Array, list[int]]:
    """Z = X @ change, with `change` and the trials in which Z's columns stop being zero.

    A change of basis alters no prediction if the ridge changes with it. A ridge sees the columns
    in their own units, so with one the pivots are chosen in those.
    """
    Z, change, slack = _without_offsets(X)
    scale = magnitude(Z, axis=0)
    Z /= scale
    basis, entries = _eliminate(Z, slack / scale, scale if own_units else None)
    Z = Z @ basis
    for k, entry in itertools.zip_longest(range(Z.shape[1]), entries, fillvalue=len(Z)):
        Z[:entry, k] = 0
    return Z, change / scale @ basis, entries


def _without_offsets(X: Array) -> tuple[Array, Array, Array]:
    """Z = X @ change, in which at most one column, the anchor, stays far from zero.

    The third result is the size at which each column was rounded, though it no longer shows.
    """
    Z, change = X.copy(order="F"), np.eye(X.shape[1])  # the work is column by column
    low, high = Z.min(axis=0), Z.max(axis=0)
    offset = offsets(X[0], low, high)
    if not offset.any():
        return Z, change, offset
    is_exact = (np.abs(offset) < 2**52) & (X == X.round()).all(axis=0)
    slack = np.abs(offset) * ~is_exact
    far = np.flatnonzero(offset)
    for j, k in itertools.combinations(far[::-1], 2):  # an end minus a start, which is exact
        if np.abs(Z[:, j] - Z[:, k]).max() < min(abs(Z[0, j]), abs(Z[0, k])) / 1e3:
            Z[:, j] -= Z[:, k]
            change[:, j] -= change[:, k]
            slack[j] += slack[k]
    spread = np.ptp(Z, axis=0)
    anchor = min(far[Z[0, far] != 0], key=lambda j: spread[j] / abs(Z[0, j]))
    # Take the anchor's multiple from each column. On the differences that rounds almost nothing.
    first = np.where(offset != 0, Z[0], 0) if spread[anchor] == 0 else Z[0].copy()
    first[anchor] = 0
    ratio = first / Z[0, anchor]
    Z -= first
    Z -= np.outer(Z[:, anchor] - Z[0, anchor], ratio)
    change -= np.outer(change[:, anchor], ratio)
    return Z, change, slack + np.abs(ratio) * spread[anchor]


def _eliminate(Z: Array, slack: Array, scale: Array | None) -> tuple[Array, list[int]]:
    """Column elimination, one direction at a time: the basis, and the rows that brought each.

    Those rows are kept in `leaders`, and `leaders @ basis` is the lower triangular `steps`.
    """
    T, n = Z.shape
    basis, leaders, steps = np.eye(n), np.zeros((n, n)), np.zeros((n, n))
    leader_sizes, entries = np.zeros(n), list[int]()
    t, size = 0, 1
    while t < T and (k := len(entries)) < n:
        # What the leaders cannot explain in the next rows, with 0 wherever that is only rounding.
        rows, unused = Z[t : t + size], basis[:, k:]
        known = rows @ basis[:, :k]
        mix = blas.dtrsm(1.0, steps[:k, :k], known, side=1, lower=1) if k else known
        new = (rows - mix @ leaders[:k]) @ unused
        sizes = np.abs(rows) + slack + np.abs(mix).max(axis=1, initial=0)[:, None] * leader_sizes
        new[np.abs(new) <= 4 * (k + 1) * EPS * (sizes @ np.abs(unused))] = 0
        if not new.any():
            t, size = t + size, min(2 * size, _MAX_BLOCK)
            continue
        first = int(new.any(axis=1).argmax())
        step = _keep_one_entry(new[first], unused, scale)
        unit = magnitude(rows[first])
        leaders[k] = rows[first] / unit
        steps[k, : k + 1] = np.append(known[first], step) / unit
        leader_sizes = np.maximum(leader_sizes, (np.abs(rows[first]) + slack) / unit)
        entries.append(t + first)
        t, size = t + first + 1, 1
    return basis, entries


def _keep_one_entry(new: Array, unused: Array, scale: Array | None) -> float:
    """Change the `unused` columns so that the row `new` is 0 in all but the first. Return that."""
    units = 1 if scale is None else np.abs(unused / scale[:, None]).max(axis=0)
    pivot = int(np.abs(new / units).argmax())
    new[[0, pivot]] = new[[pivot, 0]]
    unused[:, [0, pivot]] = unused[:, [pivot, 0]]
    unused[:, 1:] -= np.outer(unused[:, 0], new[1:] / new[0])
    return float(new[0])
