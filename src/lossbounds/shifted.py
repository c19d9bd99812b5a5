"""Vovk's forecaster trained on shifted outcomes, and averaged as in the note."""

import numpy as np
from numpy.typing import ArrayLike

from . import _checks
from ._checks import Array
from ._numerics.streaming import OnlineRidge


def shifted_forecast(
    X: ArrayLike, y: ArrayLike, queries: ArrayLike, *, alpha: float, outcome_bound: float
) -> Array:
    r"""The values at the `queries` of :math:`\frac1m (f_1 + \dots + f_m)`.

    Here :math:`f_t` is Vovk's forecaster, clipped to :math:`[-Y, Y]` and trained on the shifted
    outcomes :math:`z_s = 2y_s - f_s(x_s)` for :math:`s < t`. Its excess risk is of order
    :math:`d \ln m/m` with high probability: see :func:`lossbounds.bounds.shifted_forecast_excess`
    and :doc:`/book/beyond/17-fast-and-sure`. Each query costs :math:`O(md^2)`.

    :returns: An array of shape ``(..., q)``.

    Parameters
    ----------
    X, y
        Of shapes ``(..., m, d)`` and ``(..., m)``. Leading axes are independent runs.
    queries
        Of shape ``(q, d)``, or ``(..., q, d)`` for each run's own.
    alpha
        The ridge constant :math:`a > 0`. The bound needs :math:`a = X^2 \ge \|x\|^2`.
    outcome_bound
        :math:`Y`. An outcome beyond it is refused.

    Examples
    --------
    >>> X, y, query = np.array([1, 0.5, 1]), np.array([1, -1, 1]), 0.8
    >>> A, b, textbook = 1, 0, 0
    >>> for x_t, y_t in zip(X, y):
    ...     textbook += np.clip(b * query / (A + query**2), -1, 1) / 3
    ...     z_t = 2 * y_t - np.clip(b * x_t / (A + x_t**2), -1, 1)
    ...     A, b = A + x_t**2, b + z_t * x_t
    >>> fast = shifted_forecast(X[:, None], y, [[query]], alpha=1, outcome_bound=1)
    >>> print(textbook.round(6), fast.round(6))
    0.273787 [0.273787]
    """
    X, y, queries, Y = _checks.runs_and_queries(X, y, queries, outcome_bound)
    m = X.shape[-2]
    ridge = OnlineRidge(X, _checks.positive(alpha, "alpha"))

    def f(instances: Array) -> Array:
        p, h = ridge.p_and_h(instances)
        return np.clip(p / (1 + h), -Y, Y)

    average = np.zeros(queries.shape[:-1])
    with np.errstate(over="ignore", invalid="ignore"):
        for t in range(m):
            x = X[..., t : t + 1, :]
            average += f(queries) / m
            ridge.learn(x, 2 * y[..., t : t + 1] - f(x))  # the shifted outcome
    return _checks.representable(average, "a prediction")
