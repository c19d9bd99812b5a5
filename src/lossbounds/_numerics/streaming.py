"""Recursive least squares: p and h in every trial of a stream, without a fit for each."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import blas, lapack

from .._checks import Array
from .span import Span
from .staircase import staircase

_BLOCK = 96  # trials predicted together
_IDENTITY = np.eye(_BLOCK, order="F")
_MAX_TOTAL_H = 1e4  # of the rows that share a whitening, which can lose that factor in accuracy


class RecursiveLeastSquares:
    """Keeps the triangular factor R of the rows [x y] seen so far, a ridge's rows included.

    Updating an inverse instead would lose every digit on columns such as timestamps.
    """

    def __init__(self, X: Array, y: Array) -> None:
        self.rank = X.shape[1]  # how many of the leading columns count
        self._R = np.zeros((self.rank + 1, self.rank + 1), order="F")
        self.learn(X, y)

    def learn(self, X: Array, y: Array) -> None:
        rows = np.empty((len(y), len(self._R)), order="F")  # as LAPACK wants them
        rows[:, :-1] = X
        rows[:, -1] = y
        panel = min(4, len(self._R))
        self._R = lapack.dtpqrt(0, panel, self._R, rows, overwrite_a=1, overwrite_b=1)[0]

    def whiten(self, X: Array) -> Array:
        """The rows in coordinates where A is the identity."""
        Z: Array = blas.dtrsm(1.0, self._R[: self.rank, : self.rank], X[:, : self.rank], side=1)
        return Z

    @property
    def weights(self) -> Array:
        """The least-squares weights, in those coordinates."""
        return self._R[: self.rank, -1]


def _safe_length(h: Array) -> int:
    """How many leading rows may share one whitening, given each one's h under it."""
    return int(np.searchsorted(h.cumsum(), _MAX_TOTAL_H))


def _next_block(learner: RecursiveLeastSquares, X: Array, y: Array) -> tuple[Array, Array, Array]:
    """Sherman-Morrison for as many leading rows as is safe: Z, L and the errors.

    Z has those rows whitened, and L L' = I + Z Z'. The square of L's diagonal is 1 + h. The rest of
    each row says how much of each earlier row's error moves the prediction p.
    """
    Z = learner.whiten(X)
    gram = blas.dsyrk(1.0, Z, 1.0, _IDENTITY[: len(Z), : len(Z)], lower=1)  # half of I + Z Z'
    size = max(1, _safe_length(gram.diagonal() - 1))
    Z = Z[:size]
    L, _ = lapack.dpotrf(gram[:size, :size], lower=1, clean=0, overwrite_a=1)
    errors = blas.dtrsv(L, y[:size] - Z @ learner.weights, lower=1)
    return Z, L, errors


def in_each_trial(X: Array, y: Array, alpha: float) -> tuple[Array, Array]:
    """p and h at each row, from the rows before it. Outside their span p is 0 and h infinite."""
    T, n = X.shape
    X, change, new_directions = staircase(X, own_units=alpha > 0)
    learner = RecursiveLeastSquares(np.sqrt(alpha) * change, np.zeros(n))
    learner.rank = n if alpha else 0
    upcoming = [T] if alpha else [*new_directions, T]  # the trials in which the span grows
    p, h = np.zeros(T), np.full(T, np.inf)
    t, size = 0, 1
    while t < T:
        stop = min(t + size, upcoming[0])
        if t == upcoming[0]:
            upcoming.pop(0)
            learner.rank += 1
            stop = t + 1
        elif learner.rank:
            Z, L, errors = _next_block(learner, X[t:stop], y[t:stop])
            stop = t + len(Z)
            h[t:stop] = L.diagonal() ** 2 - 1
            np.fill_diagonal(L, 0)  # a prediction depends on the earlier outcomes alone
            p[t:stop] = Z @ learner.weights + L @ errors
        learner.learn(X[t:stop], y[t:stop])
        size = min(2 * (stop - t), _BLOCK)
        t = stop
    return p, h


def at_queries(X: Array, y: Array, queries: Array, first: int) -> Iterator[tuple[Array, Array]]:
    """p and h at the queries from the first t examples: a row for each t from `first` to len(X).

    One fit supplies the coordinates until a row leaves its span, or A has grown too much.
    Outside the span p is 0 and h is infinite.
    """
    t = first
    while t <= len(X):
        span = Span(X[:t], y[:t])
        h = span.h(queries)
        outside = np.isinf(h)
        yield np.where(outside, 0, span.project(queries))[None], h[None]

        stop = t + _safe_length(np.where(span.outside(X[t:]), np.inf, span.whitened_norms(X[t:])))
        if span.rank:  # otherwise every prediction is 0, and adds nothing to an average
            learner = RecursiveLeastSquares(np.eye(span.rank), y[:t] @ span.whiten(X[:t]))
            inside = np.where(outside[:, None], 0, span.whiten(queries))
            for p, h in _after_each_row(learner, span.whiten(X[t:stop]), y[t:stop], inside):
                yield p, np.where(outside, np.inf, h)
        t = stop + 1


def _after_each_row(
    learner: RecursiveLeastSquares, X: Array, y: Array, queries: Array
) -> Iterator[tuple[Array, Array]]:
    """p and h at the queries, as the learner is given each row in turn."""
    t = 0
    while t < len(X):
        Z, L, errors = _next_block(learner, X[t : t + _BLOCK], y[t : t + _BLOCK])
        Q = learner.whiten(queries)
        gains = blas.dtrsm(1.0, L, Z @ Q.T, lower=1)  # a row for each example
        p = Q @ learner.weights + np.cumsum(gains * errors[:, None], axis=0)
        h = np.sum(Q**2, axis=1) - np.cumsum(gains**2, axis=0)
        yield p, h
        stop = t + len(Z)
        learner.learn(X[t:stop], y[t:stop])
        t = stop


class OnlineRidge:
    """Ridge regression on many runs at once, for outcomes that are known only one at a time.

    It keeps a W with W W' = A^-1, which loses half as many digits as updating the inverse would.
    """

    def __init__(self, runs: tuple[int, ...], d: int, alpha: float) -> None:
        self._W = np.tile(np.eye(d) / np.sqrt(alpha), (*runs, 1, 1))
        self._weights = np.zeros((*runs, d, 1))

    def p_and_h(self, rows: Array) -> tuple[Array, Array]:
        whitened = rows @ self._W
        p = (rows @ self._weights)[..., 0]
        return p, np.einsum("...i,...i->...", whitened, whitened)

    def learn(self, row: Array, outcome: Array) -> None:
        """Add one example to each run. The shapes are (..., 1, d) and (..., 1)."""
        whitened = row @ self._W
        gain = self._W @ whitened.mT  # A^-1 x
        root = np.sqrt(1 + whitened @ whitened.mT)  # of 1 + h
        error = outcome[..., None] - row @ self._weights
        self._weights += gain * error / root**2
        self._W -= gain @ whitened / (root * (1 + root))
