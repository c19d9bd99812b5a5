"""Two ways to factorise a least-squares problem. Each finds a W with W W' = A^+.

Forming A = X'X squares the condition number, so `by_gram` declines unless that is harmless.
`by_qr` is slower and takes everything.
"""

from typing import Any, NamedTuple

import numpy as np

from .._checks import Array, representable
from .scaling import EPS, magnitude

BLOCK = 2048  # rows that stay in the processor's cache
_SAFE_CONDITION = 100  # A then has condition number 1e4, which leaves twelve digits


class Directions(NamedTuple):
    """The singular value decomposition of X / scale, without the directions that are rounding."""

    scale: Array
    singular: Array
    basis: Array
    tolerance: float
    empty: Any  # which columns are zero


class Factors(NamedTuple):
    whitener: Array
    coordinates: Array  # the least-squares weights are whitener @ coordinates
    directions: Directions | None = None  # needed only where A is singular


def by_gram(X: Array, y: Array, ridge: Array) -> Factors | None:
    """The fast path. It declines data that is ill-conditioned or whose squares leave range."""
    with np.errstate(all="ignore"):
        A = X.T @ X + np.diag(ridge)
    if not np.all((A.diagonal() > 1e-200) & (A.diagonal() < 1e200)):
        return None
    norms = np.sqrt(A.diagonal())
    values, vectors = np.linalg.eigh(A / norms / norms[:, None])
    if values[0] * _SAFE_CONDITION**2 < values[-1]:
        return None
    W = vectors / np.sqrt(values) / norms[:, None]
    return Factors(W, (y @ X) @ W)


def triangular_factor(X: Array, y: Array) -> Array:
    """The R of a QR factorisation of [X y], built a block of rows at a time."""
    R: Any = np.zeros((0, X.shape[1] + 1))
    for start in range(0, len(X), BLOCK):
        rows = slice(start, start + BLOCK)
        R = np.linalg.qr(np.vstack([R, np.column_stack([X[rows], y[rows]])]), mode="r")
    return np.asarray(R)


def by_qr(X: Array, y: Array, ridge: Array, removed: Array) -> Factors:
    """The careful path. `removed` is the norm of any offset that was taken from each column."""
    size = max(X.shape)
    # The entries were rounded while they still had their offsets, so a column may not be
    # magnified until that rounding counts as a direction.
    least_scale = removed * min(1, 16 / size)
    R = triangular_factor(X, y)
    found, coordinates = _directions(R, size, least_scale)
    if ridge.any():
        if len(found.singular) < X.shape[1]:  # a ridge would fit the rounding in a null space
            cleaned = found.singular[:, None] * found.basis * found.scale
            R = np.column_stack([cleaned, coordinates])
        rows = np.vstack([R[:, :-1], np.diag(np.sqrt(ridge))])
        outcomes = np.concatenate([R[:, -1], np.zeros(len(ridge))])
        found, coordinates = _directions(triangular_factor(rows, outcomes), size, 0 * removed)
    with np.errstate(over="ignore"):
        whitener = found.basis.T / found.singular / found.scale[:, None]
    representable(whitener, "the inverse of a tiny column of X")
    return Factors(whitener, coordinates, found)


def _directions(R: Array, size: int, least_scale: Array) -> tuple[Directions, Array]:
    """Scaling the columns first makes the rank independent of their units."""
    R, rotated_y = representable(R[:, :-1], "the norm of a column of X"), R[:, -1]
    empty = ~R.any(axis=0)
    scale = magnitude(np.vstack([R, least_scale]), axis=0)
    U, singular, Vt = np.linalg.svd(R / scale, full_matrices=False)
    tolerance = size * EPS * singular.max(initial=0)
    kept = singular > tolerance
    found = Directions(scale, singular[kept], Vt[kept] * ~empty, tolerance, empty)
    return found, rotated_y @ U[:, kept]
