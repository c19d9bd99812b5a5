"""Vovk's on-line forecaster, and regret."""

import numpy as np
from numpy.typing import ArrayLike

from . import _checks, _labels
from ._checks import Array
from ._numerics import streaming
from ._numerics.scaling import magnitude
from ._numerics.span import Span
from .losses import square_loss

_MAX_COLUMNS = 5_000


def vovk_forecast(X: ArrayLike, y: ArrayLike, alpha: float = 0.0) -> Array:
    r"""Vovk's prediction :math:`b_{t-1}^\top (aI + A_t)^+ x_t` in each trial :math:`t`.

    `alpha` is :math:`a \ge 0`. A trial costs :math:`O(n^2)`, and `X` may have up to 5,000
    columns. See :doc:`/book/paper/06a-known-results`.

    Returns:
        One prediction for each row of `X`, made before its outcome is seen.

    >>> X, y = np.array([[1, 0], [1, 1], [2, 1], [1, 3]]), np.array([6, 6, -3, 0])
    >>> A, b, textbook = np.zeros((2, 2)), np.zeros(2), []
    >>> for x_t, y_t in zip(X, y):
    ...     A += np.outer(x_t, x_t)
    ...     textbook.append(b @ np.linalg.pinv(A) @ x_t)
    ...     b += y_t * x_t
    >>> np.allclose(textbook, vovk_forecast(X, y))
    True
    """
    X, y = _checks.examples(X, y)
    if X.shape[1] > _MAX_COLUMNS:
        raise ValueError(f"X has {X.shape[1]:,} columns, past the limit of {_MAX_COLUMNS:,}")
    unit = magnitude(y)
    with np.errstate(over="ignore", invalid="ignore"):
        p, h = streaming.in_each_trial(X, y / unit, _checks.nonnegative(alpha, "alpha"))
        predictions = unit * np.where(np.isinf(h), 0, p / (1 + h))  # after Sherman-Morrison
    return _checks.representable(predictions, "a prediction")


def regret(predictions: ArrayLike, X: ArrayLike, y: ArrayLike, alpha: float = 0.0) -> float:
    r"""The relative total loss of on-line `predictions`, equation (8) of the paper.

    .. math:: \sum_t (\hat y_t - y_t)^2 - \min_w \Big(\sum_t (w \cdot x_t - y_t)^2 + a\|w\|^2\Big)

    `alpha` is :math:`a \ge 0`. See :doc:`/book/paper/06a-known-results`.

    Returns:
        The total over all the trials, and not the mean. It can be negative.

    >>> round(regret([0], [[1]], [1], alpha=0.25), 2)
    0.8
    """
    _labels.refuse_unaligned(X=X, y=y, predictions=predictions)
    X, y = _checks.examples(X, y)
    predictions = _checks.floats(predictions, "predictions", 1)
    best = Span(X, y, _checks.nonnegative(alpha, "alpha"))
    penalty = np.sum((np.sqrt(alpha) * best.weights()) ** 2) if alpha else 0
    comparator = square_loss(best.project(X), y).sum() + penalty
    return float(square_loss(predictions, y).sum() - comparator)  # (8)
