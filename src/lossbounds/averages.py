"""Two averages of on-line predictors, whose risk falls fast with high probability."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _checks, _labels
from ._checks import Array
from ._numerics import streaming


def suffix_forecast(
    X: ArrayLike,
    y: ArrayLike,
    queries: ArrayLike,
    *,
    outcome_bound: float,
    first: int | None = None,
) -> Array:
    r"""The mean prediction of the paper's rules trained on the first `first`, ..., :math:`m` rows.

    Each is :class:`ForsterWarmuth`, clipped to :math:`[-Y, Y]`. With high probability the mean's
    excess risk is of order :math:`(d + \ln(1/\delta))/m`: see
    :func:`lossbounds.bounds.suffix_forecast_excess` and :doc:`/book/beyond/16-fast-rates`.

    Args:
        X, y: Of shapes ``(..., m, d)`` and ``(..., m)``. Leading axes are independent runs.
        queries: Of shape ``(q, d)``, or ``(..., q, d)`` for each run's own.
        outcome_bound: :math:`Y`. An outcome beyond it is refused.
        first: From 1 to :math:`m`. By default a fifth of :math:`m + 1`, rounded down, or else 1.

    Returns:
        One prediction in :math:`[-Y, Y]` for each query, after any axes of runs.

    >>> X, y, query = np.array([1, 2, -1, 3]), np.array([1, -1, 1, 1]), 1.5
    >>> A, b = np.cumsum(X**2)[1:], np.cumsum(y * X)[1:]
    >>> textbook = np.clip(b * query / A / (1 + query**2 / A) ** 2, -1, 1).mean()
    >>> fast = suffix_forecast(X[:, None], y, [[query]], outcome_bound=1, first=2)
    >>> print(textbook.round(6), fast.round(6))
    -0.110512 [-0.110512]
    """
    X, y, queries, Y = _runs_and_queries(X, y, queries, outcome_bound)
    m = X.shape[-2]
    first = _checks.first_size(first, m)
    total = np.zeros(queries.shape[:-1])
    with np.errstate(over="ignore", invalid="ignore"):
        for run in np.ndindex(X.shape[:-2]):
            for p, h in streaming.at_queries(X[run], y[run] / Y, queries[run], first):
                total[run] += np.clip(p / (1 + h) ** 2, -1, 1).sum(axis=0)
    return _checks.representable(Y * (total / (m - first + 1)), "a prediction")


def shifted_forecast(
    X: ArrayLike, y: ArrayLike, queries: ArrayLike, *, alpha: float, outcome_bound: float
) -> Array:
    r"""The values at the `queries` of :math:`\frac1m (f_1 + \dots + f_m)`.

    Here :math:`f_t` is Vovk's forecaster, clipped to :math:`[-Y, Y]` and trained on the shifted
    outcomes :math:`z_s = 2y_s - f_s(x_s)` for :math:`s < t`. With `alpha` :math:`= X^2 \ge
    \|x\|^2`, its excess risk is of order :math:`d \ln m/m` with high probability: see
    :func:`lossbounds.bounds.shifted_forecast_excess` and :doc:`/book/beyond/appendix`.
    The other arguments are those of :func:`suffix_forecast`.

    Returns:
        One prediction in :math:`[-Y, Y]` for each query, after any axes of runs.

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
    X, y, queries, Y = _runs_and_queries(X, y, queries, outcome_bound)
    *runs, m, d = X.shape
    alpha = _checks.positive(alpha, "alpha")
    if np.abs(X).max() > 1e6 * math.sqrt(alpha):
        raise ValueError(
            f"alpha={alpha:g} is lost in the rounding of instances as large as "
            f"{np.abs(X).max():.3g}; use the largest squared norm that an instance can have"
        )
    _checks.refuse_huge(math.prod(runs) * d * d, "each run's matrix", "use fewer runs or columns")
    ridge = streaming.OnlineRidge(tuple(runs), d, alpha)

    def f(instances: Array) -> Array:
        p, h = ridge.p_and_h(instances)
        return np.clip(p / (1 + h), -Y, Y)

    average = np.zeros(queries.shape[:-1])
    with np.errstate(over="ignore", invalid="ignore"):
        for t in range(m):
            x_t, y_t = X[..., t : t + 1, :], y[..., t : t + 1]
            average += f(queries) / m
            ridge.learn(x_t, 2 * y_t - f(x_t))  # the shifted outcome
    return _checks.representable(average, "a prediction")


def _runs_and_queries(
    X: Any, y: Any, queries: Any, bound: Any
) -> tuple[Array, Array, Array, float]:
    """Runs of examples whose outcomes keep to `bound`, each run's queries, and the bound."""
    _labels.refuse_other_columns(_labels.last_axis_of(X), _labels.time_units(X), queries, "queries")
    X, y = _checks.examples(X, y, ndim=None)
    queries = _checks.floats(queries, "queries")
    *runs, _, d = X.shape
    if queries.ndim < 2 or queries.shape[-1] != d or queries.shape[:-2] not in ((), tuple(runs)):
        raise ValueError(
            f"X has shape {X.shape}, so queries needs rows of {d} numbers, for all runs or for "
            f"each; it has shape {queries.shape}"
        )
    shape = (*runs, *queries.shape[-2:])
    _checks.refuse_huge(math.prod(shape), "queries", "use fewer runs, queries or columns")
    Y = _checks.positive(bound, "outcome_bound")
    if (beyond := np.abs(y) > Y).any():
        place = ", ".join(map(str, np.argwhere(beyond)[0]))
        raise ValueError(f"y[{place}] = {y[beyond][0]:.15g} is beyond outcome_bound = {Y:g}")
    return X, y, np.broadcast_to(queries, shape), Y
