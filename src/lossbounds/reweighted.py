"""Vovk's rule with a weight on each outcome, which brings the paper's constant 2 down to 1."""

from typing import Any

import numpy as np

from ._checks import Array
from ._linear import SpanRule

_BLOCK_ENTRIES = 32_768  # queries times training rows, handled together
_SERIES_TERMS = 15  # each is at most 4/49 of the last, so these reach machine precision


def _P(xi: Array) -> Any:
    return 1 + xi * (1 - 0.5 * xi)  # the Taylor polynomial of sqrt(1 + 2 xi)


class ReweightedVovk(SpanRule):
    r"""A rule with excess risk at most :math:`nY^2/T` on every distribution with :math:`|y| \le Y`.

    .. math:: \hat y_T = \sum_{s < T} H_{Ts}\,y_s\,\frac{P(\xi_s)\,P(\xi_T)}{1 + \xi_s + \xi_T},
        \qquad P(\xi) = 1 + \xi - \xi^2/2

    :math:`H` is the hat matrix of the training instances and the query, and :math:`\xi` is its
    diagonal. The rule predicts 0 outside the span. It keeps the training set, and **a query costs**
    :math:`O(Tn)`, where the other linear rules take :math:`O(n^2)`. `fit_intercept` adds a
    constant feature. See :doc:`/book/beyond/15-best-constant`.

    >>> X, y = np.array([[1], [2], [-1], [3]]), np.array([1, -1, 1])  # the last row is the query
    >>> H = X @ np.linalg.pinv(X)
    >>> xi = np.diag(H)
    >>> P = 1 + xi - xi**2 / 2
    >>> textbook = np.sum(H[3, :3] * y * P[:3] * P[3] / (1 + xi[:3] + xi[3]))
    >>> print(textbook.round(6), ReweightedVovk().fit(X[:3], y).predict(X[3:]).round(6))
    -0.37461 [-0.37461]
    """

    def __init__(self, *, fit_intercept: bool = False) -> None:
        self.fit_intercept = fit_intercept

    def _outcome_weights(self, g: Array, h: Array, xi_before: Array) -> Any:
        """How much each training outcome counts at each query.

        With the training set's A, g is x_T'A^+x_s, h is x_T'A^+x_T and xi_before is x_s'A^+x_s.
        Sherman-Morrison adds the query to A.
        """
        H_Ts = g / (1 + h)
        xi_T = h / (1 + h)
        xi_s = np.maximum(xi_before - g * H_Ts, 0)
        return H_Ts * _P(xi_s) * _P(xi_T) / (1 + xi_s + xi_T)

    def _learn(self, X: Array, y: Array) -> None:
        super()._learn(X, y)
        self._whitened = self._span.whiten(self._design(X))
        self._y = y.copy()

    def _predict(self, queries: Array) -> Array:
        U, all_h = self._whitened, self._h(queries)
        xi_before = np.einsum("ij,ij->i", U, U)
        inside, predictions = np.flatnonzero(np.isfinite(all_h)), np.zeros(len(queries))
        block = max(1, _BLOCK_ENTRIES // len(U))
        for start in range(0, len(inside), block):
            rows = inside[start : start + block]
            g = self._span.whiten(self._design(queries[rows])) @ U.T
            predictions[rows] = self._outcome_weights(g, all_h[rows, None], xi_before) @ self._y
        return predictions

    def _held_out(self, X: Array, y: Array) -> Array:
        """A series separates the two leverages in the denominator, so H is never built:

        1/(1 + s + t) = 15/((4 + 3s)(4 + 3t)) sum_j (theta(s) theta(t))^j.
        """
        self._learn(X, y)
        U = self._whitened  # H = U U'
        xi = np.minimum(np.einsum("ij,ij->i", U, U), 1)
        theta = (1 - 3 * xi) / (4 + 3 * xi)
        factors = np.vander(theta, _SERIES_TERMS) * (_P(xi) / (4 + 3 * xi))[:, None]
        terms = factors * y[:, None]
        from_others = U @ (U.T @ terms) - xi[:, None] * terms
        predictions: Array = 15 * np.einsum("tj,tj->t", factors, from_others)
        for row in self._near_misses(X, xi):
            predictions[row] = self._refitted(X, y, row)
        return predictions
