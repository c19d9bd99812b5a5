"""Two ways to factorise a least-squares problem. Each finds a W with W W' = A^+.

Forming A = X'X squares the condition number, so `by_gram` declines unless that is harmless or can
be repaired. `by_qr` is slower and takes everything.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import lapack

from .._checks import Array, representable
from .scaling import EPS, magnitude, norm

BLOCK = 2048  # rows that stay in the processor's cache
_SAFE_CONDITION = 100  # A then has condition number 1e4, which leaves twelve digits
_REPAIRABLE_CONDITION = 1e6  # it leaves four, which a second pass can build on


class Directions(NamedTuple):
    """The singular value decomposition of X / scale, without the directions that are rounding."""

    scale: Array
    singular: Array
    basis: Array
    tolerance: float
    empty: Any  # which columns are zero

    def unit_rows(self, X: Array) -> tuple[Array, Array]:
        """The rows of X / scale, each divided by its largest entry, and those sizes."""
        with np.errstate(all="ignore"):
            rows = X / self.scale
            sizes = np.maximum(np.abs(rows).max(axis=1), 1e-300)
            return rows / sizes[:, None], sizes


class Factors(NamedTuple):
    whitener: Array
    coordinates: Array  # the least-squares weights are whitener @ coordinates
    directions: Directions | None = None  # needed only where A is singular


def by_gram(X: Array, y: Array, ridge: Array) -> Factors | None:
    """The fast path. It declines data that is ill-conditioned or whose squares leave range."""
    step = len(X) // BLOCK
    if step > 1:  # a sample of the rows gives a rough W at little cost
        W, condition = _whitener(_gram(X[::step], ridge / step))
        if _SAFE_CONDITION < condition <= _REPAIRABLE_CONDITION:
            return _repaired(W, X, y, ridge)
    W, condition = _whitener(_gram(X, ridge))
    if condition <= _SAFE_CONDITION:
        return Factors(W, (y @ X) @ W)
    if condition <= _REPAIRABLE_CONDITION and step:  # on fewer rows, QR is quick enough
        return _repaired(W, X, y, ridge)
    return None


def orthonormal_columns(X: Array) -> Array | None:
    """An orthonormal basis of the columns of X, if the fast path can find one safely."""
    W, condition = _whitener(_gram(X, np.zeros(X.shape[1])))
    return X @ W if condition <= _SAFE_CONDITION else None


def _gram(X: Array, ridge: Array) -> Array:
    with np.errstate(all="ignore"):
        A: Array = X.T @ X + np.diag(ridge)
    return A


def _whitener(A: Array) -> tuple[Array, float]:
    """W from the eigenvectors of A, and the condition number of X with its columns scaled."""
    if not np.all((A.diagonal() > 1e-200) & (A.diagonal() < 1e200)):
        return A, np.inf
    norms = np.sqrt(A.diagonal())
    values, vectors = np.linalg.eigh(A / norms / norms[:, None])
    if values[0] <= EPS * values[-1]:
        return A, np.inf
    return vectors / np.sqrt(values) / norms[:, None], np.sqrt(values[-1] / values[0])


def _repaired(W: Array, X: Array, y: Array, ridge: Array) -> Factors | None:
    """X @ W is nearly orthonormal. So forming its own A is harmless, and that corrects W."""
    A = W.T @ (ridge[:, None] * W)
    b = np.zeros(len(W))
    with np.errstate(all="ignore"):
        for start in range(0, len(X), BLOCK):
            rows = slice(start, start + BLOCK)
            Z = X[rows] @ W
            A += Z.T @ Z
            b += y[rows] @ Z
    correction, condition = _whitener(A)
    if condition > _SAFE_CONDITION:  # the sample missed some rows that are unlike the rest
        return None
    return Factors(W @ correction, b @ correction)


def triangular_factor(X: Array, y: Array) -> Array:
    """The R of a QR factorisation of [X y], built a block of rows at a time."""
    n = X.shape[1]
    R = np.zeros((0, n + 1))
    for start in range(0, len(X), BLOCK):
        rows = slice(start, start + BLOCK)
        stack = np.empty((len(R) + len(y[rows]), n + 1), order="F")  # as LAPACK wants it
        stack[: len(R)] = R
        stack[len(R) :, :n] = X[rows]
        stack[len(R) :, n] = y[rows]
        factored, _, _ = lapack.dgeqrt(min(8, *stack.shape), stack, overwrite_a=True)
        R = np.triu(factored[: n + 1])
    return R


def by_qr(X: Array, y: Array, ridge: Array, removed: Array) -> Factors:
    """The careful path. `removed` is the norm of any offset that was taken from each column."""
    size = max(X.shape)
    R = triangular_factor(X, y)
    found, coordinates = directions(R, size, removed)
    if ridge.any():
        if len(found.singular) < X.shape[1]:  # a ridge would fit the rounding in a null space
            cleaned = found.singular[:, None] * found.basis * found.scale
            R = np.column_stack([cleaned, coordinates])
        rows = np.vstack([R[:, :-1], np.diag(np.sqrt(ridge))])
        outcomes = np.concatenate([R[:, -1], np.zeros(len(ridge))])
        found, coordinates = directions(triangular_factor(rows, outcomes), size, 0 * removed)
    with np.errstate(over="ignore"):
        whitener = found.basis.T / found.singular / found.scale[:, None]
    representable(whitener, "the inverse of a tiny column of X")
    return Factors(whitener, coordinates, found)


def directions(R: Array, size: int, removed: Array) -> tuple[Directions, Array]:
    """The directions of X, and the coordinates of y, from the factor R of [X y].

    Scaling the columns first makes the rank independent of their units. `size` is the longer side
    of X.
    """
    R, rotated_y = R[:, :-1], R[:, -1]
    lengths = representable(norm(R), "the norm of a column of X")
    # The entries were rounded while they still had their offsets, so a column may not be
    # magnified until that rounding counts as a direction.
    least_scale = removed * min(1, 16 / size)
    scale = magnitude(np.vstack([lengths, least_scale]), axis=0)
    V, singular, Ut = np.linalg.svd((R / scale).T, full_matrices=False)  # quicker if R is wide
    tolerance = size * EPS * singular.max(initial=0)
    kept = singular > tolerance
    empty = lengths == 0
    found = Directions(scale, singular[kept], V.T[kept] * ~empty, tolerance, empty)
    return found, Ut[kept] @ rotated_y
