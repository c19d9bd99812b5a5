"""Recursive least squares: p and h in every trial of a stream, without a fit for each."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy.linalg import blas, lapack

from .._checks import Array
from .span import Span
from .staircase import staircase

_BLOCK = 96  # trials predicted together
_MAX_TOTAL_H = 1e4  # of the rows that share a whitening, which can lose that factor in accuracy


class Block:
    """Consecutive trials, with the instances Z in coordinates where the past A is I.

    It is Sherman-Morrison for all of them at once. With L L' = I + Z Z', the square of L's diagonal
    is 1 + h, and the rest of each row says how the earlier rows' errors move the prediction p.
    """

    def __init__(self, Z: Array, weights: Array) -> None:
        self._Z, self._weights = Z, weights
        self._L = lapack.dpotrf(np.eye(len(Z)) + Z @ Z.T, lower=1)[0]
        self.h = self._L.diagonal() ** 2 - 1

    def _errors(self, y: Array) -> Any:
        return blas.dtrsv(self._L, y - self._Z @ self._weights, lower=1)

    def p(self, y: Array) -> Any:
        """The prediction in each trial. It depends on the earlier outcomes alone."""
        return self._Z @ self._weights + np.tril(self._L, -1) @ self._errors(y)

    def p_and_h_at(self, Q: Array, y: Array) -> tuple[Array, Array]:
        """A row for each trial, with p and h at the whitened queries Q."""
        gains = blas.dtrsm(1.0, self._L, self._Z @ Q.T, lower=1)[:-1]
        p = np.vstack([Q @ self._weights, gains * self._errors(y)[:-1, None]])
        h = np.vstack([np.sum(Q**2, axis=1), -(gains**2)])
        return p.cumsum(axis=0), h.cumsum(axis=0)


class RecursiveLeastSquares:
    """Keeps the triangular factor R of the rows [x y] seen so far, a ridge's rows included.

    Updating an inverse instead would lose every digit on columns such as timestamps.
    """

    def __init__(self, X: Array, y: Array) -> None:
        self.rank = X.shape[1]  # how many of the leading columns count
        self._R = np.zeros((self.rank + 1, self.rank + 1), order="F")
        self.learn(X, y)

    def learn(self, X: Array, y: Array) -> None:
        rows = np.column_stack([X, y])
        self._R = lapack.dtpqrt(0, min(8, len(self._R)), self._R, rows, overwrite_a=1)[0]

    def whiten(self, X: Array) -> Any:
        return blas.dtrsm(1.0, self._R[: self.rank, : self.rank], X[:, : self.rank], side=1)

    def blocks(self, X: Array, y: Array) -> Iterator[tuple[slice, Block]]:
        """The trials, a safe number at a time. Each block is learnt when the next is asked for."""
        t, size = 0, 1
        while t < len(X):
            Z = self.whiten(X[t : t + size])
            size = max(1, int(np.searchsorted(np.sum(Z**2, axis=1).cumsum(), _MAX_TOTAL_H)))
            trials = slice(t, t + size)
            yield trials, Block(Z[:size], self._R[: self.rank, -1])
            self.learn(X[trials], y[trials])
            t, size = t + size, min(2 * size, _BLOCK)


def in_each_trial(X: Array, y: Array, alpha: float) -> tuple[Array, Array]:
    """p and h at each row, from the rows before it. Outside their span h is infinite."""
    T, n = X.shape
    Z, change, new_directions = staircase(X, own_units=alpha > 0)
    learner = RecursiveLeastSquares(np.sqrt(alpha) * change, np.zeros(n))
    p, h, start = np.zeros(T), np.full(T, np.inf), 0
    for rank, stop in [(n, T)] if alpha else enumerate([*new_directions, T]):
        learner.rank, outcomes = rank, y[start:stop]
        for trials, block in learner.blocks(Z[start:stop], outcomes) if rank else ():
            p[start:stop][trials], h[start:stop][trials] = block.p(outcomes[trials]), block.h
        learner.learn(Z[stop : stop + 1], y[stop : stop + 1])
        start = stop + 1
    return p, h


def at_queries(X: Array, y: Array, queries: Array, first: int) -> Iterator[tuple[Array, Array]]:
    """p and h at the queries from the first t examples: a row for each t from `first` to len(X).

    One fit supplies the coordinates until a row leaves its span, or A has grown too much.
    """
    t = first
    while t <= len(X):
        span = Span(X[:t], y[:t])
        outside = np.isinf(span.h(queries, range(X.shape[1])))
        stop = t + int(np.searchsorted(span.h(X[t:]).cumsum(), _MAX_TOTAL_H))
        # One more trial, with a row of zeros, reports on all the examples up to `stop`.
        Z, outcomes = np.pad(span.whiten(X[t:stop]), ((0, 1), (0, 0))), np.append(y[t:stop], 0)
        learner = RecursiveLeastSquares(np.eye(span.rank), y[:t] @ span.whiten(X[:t]))
        Q = span.whiten(queries)
        for trials, block in learner.blocks(Z, outcomes) if span.rank else ():
            p, h = block.p_and_h_at(learner.whiten(Q), outcomes[trials])
            yield p, np.where(outside, np.inf, h)
        t = stop + 1
