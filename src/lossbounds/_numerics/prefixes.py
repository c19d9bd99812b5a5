"""Least squares on each of the first t rows in turn, without fitting each t afresh."""

from collections.abc import Iterator

import numpy as np
from scipy.linalg import solve_triangular

from .._checks import Array
from .span import Span

_BLOCK = 64  # rows added together
_MAX_GROWTH = 1e4  # of A between two fits; the updates can lose that factor in accuracy


def p_and_h(X: Array, y: Array, queries: Array, first: int) -> Iterator[tuple[Array, Array]]:
    """p and h at the queries, in blocks of rows: one row for each t from `first` to len(X).

    A fit serves until a row leaves its span, or A has grown too much. Outside it h is infinite.
    """
    t = first
    while t <= len(X):
        span = Span(X[:t], y[:t])
        h = span.h(queries)
        yield np.where(np.isinf(h), 0, span.project(queries))[None], h[None]

        stop = t + int(np.searchsorted(span.h(X[t:]).cumsum(), _MAX_GROWTH))
        b = y[:t] @ span.whiten(X[:t])
        Q = np.where(np.isinf(h)[:, None], 0, span.whiten(queries))
        for later_p, later_h in _with_more_rows(b, span.whiten(X[t:stop]), y[t:stop], Q):
            yield later_p, np.where(np.isinf(h), np.inf, later_h)
        t = stop + 1


def _with_more_rows(b: Array, X: Array, y: Array, Q: Array) -> Iterator[tuple[Array, Array]]:
    """p and h at the rows of Q after each row of X, in coordinates where A starts as I."""
    A = np.eye(len(b))
    for start in range(0, len(X), _BLOCK):
        rows, outcomes = X[start : start + _BLOCK], y[start : start + _BLOCK]
        solved = np.linalg.solve(A, np.column_stack([Q.T, rows.T]))
        at_queries, at_rows = solved[:, : len(Q)], solved[:, len(Q) :]
        # Sherman-Morrison for a whole block: L removes from each row what the earlier ones told.
        L = np.linalg.cholesky(np.eye(len(rows)) + rows @ at_rows)
        gains = solve_triangular(L, rows @ at_queries, lower=True)
        errors = solve_triangular(L, outcomes - b @ at_rows, lower=True)
        p = b @ at_queries + np.cumsum(gains * errors[:, None], axis=0)
        h = np.sum(Q.T * at_queries, axis=0) - np.cumsum(gains**2, axis=0)
        yield p, h
        A, b = A + rows.T @ rows, b + outcomes @ rows
