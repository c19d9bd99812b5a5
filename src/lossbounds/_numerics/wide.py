"""A ridge on no more rows than columns, in O(T^2 n).

Its weights lie in the span of the rows, and a rotation does not change their norm. So we solve the
same problem in an orthonormal basis of that span, which has at most T dimensions. In every other
direction A is just the ridge.
"""

import numpy as np
from scipy.linalg import qr

from .._checks import Array
from . import factorisation
from .factorisation import Factors


def in_row_space(X: Array, y: Array, ridge: Array, removed: Array) -> tuple[Factors, Array]:
    """The factors of the `rotated` rows, and the basis, which leaves out an intercept's column."""
    penalised = np.count_nonzero(ridge)
    basis = _row_space(X[:, :penalised], removed[:penalised])
    Z = rotated(X, basis)
    ridge = ridge[-Z.shape[1] :]
    factors = factorisation.by_gram(Z, y, ridge)
    if factors is None:
        factors = factorisation.by_qr(Z, y, ridge, np.zeros(len(ridge)))
    return Factors(factors.whitener, factors.coordinates), basis


def unrotated(weights: Array, basis: Array) -> Array:
    """Weights in the basis, as weights of the columns."""
    k = basis.shape[1]
    return np.concatenate([weights[..., :k] @ basis.T, weights[..., k:]], axis=-1)


def rotated(X: Array, basis: Array) -> Array:
    """The rows in the basis. A constant column stays as it is."""
    n = len(basis)
    return np.hstack([X[:, :n] @ basis, X[:, n:]])


def squared_distances(X: Array, basis: Array, Z: Array, alpha: float) -> Array:
    """From each row of X to the span of the `basis`, given the rows `rotated` as Z."""
    X, Z = X[:, : len(basis)], Z[:, : basis.shape[1]]
    distances = _squared_lengths(X) - _squared_lengths(Z)  # Pythagoras
    # Where that cancels too many digits, beside the ridge, subtract the vectors instead.
    cancelled = ~(_squared_lengths(X) < 1e4 * (distances + alpha))
    rest = X[cancelled] - Z[cancelled] @ basis.T
    # A large column leaves its rounding behind, but within the span. Take that out too.
    distances[cancelled] = _squared_lengths(rest) - _squared_lengths(rest @ basis)
    return np.maximum(distances, 0)


def _squared_lengths(rows: Array) -> Array:
    lengths: Array = np.einsum("ij,ij->i", rows, rows)
    return lengths


def _row_space(X: Array, removed: Array) -> Array:
    X = X[X.any(axis=1)]
    if not len(X):
        return np.eye(X.shape[1], 1)
    basis = factorisation.orthonormal_columns(X.T)
    if basis is not None:
        return basis
    found, _ = factorisation.directions(np.pad(X, ((0, 0), (0, 1))), max(X.shape), removed)
    # With the largest columns of X first, a pivoted QR keeps the digits of the smallest too.
    order = np.argsort(-found.scale * ~found.empty)
    independent_rows = found.basis * found.scale
    Q, _, _ = qr(independent_rows.T[order], mode="economic", pivoting=True)
    in_own_order: Array = Q[np.argsort(order)]
    return in_own_order
