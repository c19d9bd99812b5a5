"""Least squares, Vovk's rule and Forster and Warmuth's rule, as scikit-learn regressors.

With A = aI + sum x_t x_t' and b = sum y_t x_t over the training examples, a query x has

    p = b' A^+ x    the prediction of least squares
    h = x' A^+ x    how unlike the training instances it is; infinite outside their span

and the rules predict p, p/(1 + h) and p/(1 + h)^2.

Leaving one example out needs no refit. The fit to the whole list at example t is zeta + xi y_t,
where the leverage xi is the share of its own outcome, and zeta comes from all the others. Without
that example h = xi/(1 - xi) and p = zeta/(1 - xi).

>>> X, y = np.array([[1, 0], [1, 1], [1, 2], [1, 4]]), np.array([1, -1, 1, 0])
>>> inverse, x = np.linalg.pinv(X[1:].T @ X[1:]), X[0]
>>> p, h = y[1:] @ X[1:] @ inverse @ x, x @ inverse @ x
>>> xi = leverages(X)[0]
>>> zeta = LeastSquares().fit(X, y).predict([x])[0] - xi * y[0]
>>> np.allclose([h, p], [xi / (1 - xi), zeta / (1 - xi)])
True
>>> np.allclose([p / (1 + h) ** 2, (1 - xi) * zeta], ForsterWarmuth().leave_one_out(X, y)[0])
True

`LinearRule` gets the same p and h from a factorisation, which keeps the digits that `pinv` loses.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.utils.validation import check_is_fitted

from . import _checks
from ._checks import Array
from ._linear import HIGH_LEVERAGE, LinearRule, without_each
from ._numerics.scaling import magnitude
from ._numerics.span import Span


class ForsterWarmuth(LinearRule):
    r"""Forster and Warmuth's rule: :math:`p/(1+h)^2`, and 0 outside the span.

    Here :math:`p` is the prediction of :class:`LeastSquares` and :math:`h = x^\top A^+ x`. With
    the defaults, its excess risk is at most :math:`2nY^2/T` on every distribution with
    :math:`|y| \le Y`. See :doc:`/book/paper/06b-new-algorithm`.

    Args:
        alpha: The ridge constant :math:`a \ge 0`.
        fit_intercept: Add a constant feature, which is never penalised.
        center: Where predictions shrink to: a number, or ``"mean"`` for the mean training outcome.
            The prediction is ``center + (p - center) / (1 + h)**2``. Set it if y is far from 0.

    >>> X, y, x = np.array([[1], [2], [-1]]), np.array([1, -1, 1]), np.array([3])
    >>> inverse = np.linalg.pinv(X.T @ X + np.outer(x, x))
    >>> textbook = (1 - x @ inverse @ x) * (y @ X @ inverse @ x)
    >>> print(textbook.round(6), ForsterWarmuth().fit(X, y).predict([x]).round(6))
    -0.16 [-0.16]
    """

    def _formula(self, p: Array, h: Array, center: Any) -> Any:
        return center + (p - center) / (1 + h) ** 2  # Theorem 6.2, after Sherman-Morrison


class Vovk(LinearRule):
    r"""Vovk's rule: :math:`p/(1+h)`, and 0 outside the span of the training instances.

    Here :math:`p` is the prediction of :class:`LeastSquares` and :math:`h = x^\top A^+ x`. The
    parameters are those of :class:`ForsterWarmuth`. See :doc:`/book/paper/06b-new-algorithm`.

    >>> X, y, x = np.array([[1], [2], [-1]]), np.array([1, -1, 1]), np.array([3])
    >>> textbook = y @ X @ np.linalg.pinv(X.T @ X + np.outer(x, x)) @ x
    >>> print(textbook.round(6), Vovk().fit(X, y).predict([x]).round(6))
    -0.4 [-0.4]
    """

    def _formula(self, p: Array, h: Array, center: Any) -> Any:
        return center + (p - center) / (1 + h)  # Section 6.2, after Sherman-Morrison


class LeastSquares(LinearRule):
    r"""Least squares of least norm, or ridge regression: :math:`p = b^\top A^+ x`.

    Here :math:`A = aI + \sum_t x_t x_t^\top` and :math:`b = \sum_t y_t x_t` sum over the
    training examples. `alpha` and `fit_intercept` are as in :class:`ForsterWarmuth`.
    See :doc:`/book/paper/06b-new-algorithm`.

    >>> X, y, x = np.array([[1], [2], [-1]]), np.array([1, -1, 1]), np.array([3])
    >>> textbook = y @ X @ np.linalg.pinv(X.T @ X) @ x
    >>> print(textbook.round(6), LeastSquares().fit(X, y).predict([x]).round(6))
    -1.0 [-1.]
    """

    def __init__(self, alpha: float = 0.0, *, fit_intercept: bool = False) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept

    def _formula(self, p: Array, h: Array, center: Any) -> Any:
        return p

    def _from_span(self, span: Span, design: Array, center: Any, names: Any = None) -> Array:
        return span.predict(design)  # outside the span too

    def _held_out(self, X: Array, y: Array) -> Array:
        if len(y) == 1:
            return np.zeros(1)
        fit, xi = self._fit_and_leverages(X, y)
        predictions, _ = without_each(y, fit, xi)
        high = np.flatnonzero(xi > HIGH_LEVERAGE)
        wide = self._held_out_wide(X, y, high) if high.size and len(X) <= X.shape[1] else None
        if wide is None:
            predictions[high] = [self._refitted(X, y, row) for row in high.tolist()]
        else:
            predictions[high] = wide
        return _checks.representable(predictions, "a prediction")

    def _held_out_wide(self, X: Array, y: Array, rows: Any) -> Array | None:
        """On wide data the `rows` of high leverage are nearly all, so we try not to refit each.

        Suppose that row t has a direction to itself. Then its outcome can be changed without
        spoiling the fit to the others, and the weights w move along some g. Leaving the row out is
        the same as giving it the outcome that makes the weights shortest: y_t - g.w / g.g. The
        first g in each product may be any move that changes the fit at row t alone, and with that
        the formula holds under a ridge too.
        """
        design, intercept = self._design(X), bool(self.fit_intercept)
        no_ridge = Span(design, y, intercept=intercept) if self.alpha else self._span
        others = np.delete(design, rows, axis=0)
        others_rank = Span(others, np.delete(y, rows), 0, intercept).rank if len(others) else 0
        are_alone = others_rank + len(rows) == no_ridge.rank
        if not are_alone or no_ridge.is_ill_conditioned():
            return None

        counted = slice(X.shape[1])  # the norm leaves out the intercept
        w = self._span.weights()[counted]
        g = self._span.influence(design[rows])[:, counted]
        moves = no_ridge.any_influence(design[rows])[:, counted]
        moves /= magnitude(moves, axis=1)[:, None]  # so that no product leaves range
        predictions: Array = y[rows] - (moves @ w) / np.sum(moves * g, axis=1)
        return predictions

    @property
    def coef_(self) -> Array:
        """The fitted weight of each column."""
        check_is_fitted(self, "_span")
        return self._span.weights()[: self.n_features_in_]

    @property
    def intercept_(self) -> float:
        """The fitted intercept, or 0 without one."""
        check_is_fitted(self, "_span")
        return float(self._span.weights()[self.n_features_in_ :].sum())


def leverages(X: ArrayLike) -> Array:
    r"""The leverages :math:`\xi_t = x_t^\top A_T^+ x_t` of the rows of `X`: the paper's (11).

    They lie in [0, 1] and sum to the rank. See :doc:`/book/paper/06c-pseudoinverse`.

    Returns:
        One leverage for each row of `X`.

    >>> X = np.array([[1, 0], [2, 0], [0, 7]])
    >>> textbook = np.diag(X @ np.linalg.pinv(X.T @ X) @ X.T)
    >>> print(textbook.round(6), leverages(X).round(6))
    [0.2 0.8 1. ] [0.2 0.8 1. ]
    """
    X = _checks.instances(X)
    return np.minimum(Span(X, np.zeros(len(X))).whitened_norms(X), 1)
