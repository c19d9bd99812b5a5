"""Forster and Warmuth's rule, clipped, and averaged as in the note."""

import numpy as np
from numpy.typing import ArrayLike

from . import _checks
from ._checks import Array
from ._numerics import prefixes


def suffix_forecast(
    X: ArrayLike,
    y: ArrayLike,
    queries: ArrayLike,
    *,
    outcome_bound: float,
    first: int | None = None,
) -> Array:
    r"""The mean of the paper's rules trained on the first `first`, ..., :math:`m` rows.

    Each is :class:`ForsterWarmuth`, clipped to :math:`[-Y, Y]`. With high probability the mean's
    excess risk is of order :math:`(d + \ln(1/\delta))/m`: see
    :func:`lossbounds.bounds.suffix_forecast_excess` and :doc:`/book/beyond/18-no-logarithm`.

    :returns: An array of shape ``(..., q)``.

    Parameters
    ----------
    X, y
        Of shapes ``(..., m, d)`` and ``(..., m)``. Leading axes are independent runs.
    queries
        Of shape ``(q, d)``, or ``(..., q, d)`` for each run's own.
    outcome_bound
        :math:`Y`. An outcome beyond it is refused.
    first
        From 1 to :math:`m`. The default is a fifth of :math:`m + 1`, rounded down, and at least 1.

    Examples
    --------
    >>> X, y, query = np.array([1, 2, -1, 3]), np.array([1, -1, 1, 1]), 1.5
    >>> A, b = np.cumsum(X**2)[1:], np.cumsum(y * X)[1:]
    >>> textbook = np.clip(b * query / A / (1 + query**2 / A) ** 2, -1, 1).mean()
    >>> fast = suffix_forecast(X[:, None], y, [[query]], outcome_bound=1, first=2)
    >>> print(textbook.round(6), fast.round(6))
    -0.110512 [-0.110512]
    """
    X, y, queries, Y = _checks.runs_and_queries(X, y, queries, outcome_bound)
    m = X.shape[-2]
    first = _checks.first_size(first, m)
    total = np.zeros(queries.shape[:-1])
    with np.errstate(over="ignore", invalid="ignore"):
        for run in np.ndindex(X.shape[:-2]):
            for p, h in prefixes.p_and_h(X[run], y[run] / Y, queries[run], first):
                total[run] += np.clip(p / (1 + h) ** 2, -1, 1).sum(axis=0)  # Theorem 6.2's rule
    return _checks.representable(Y * (total / (m - first + 1)), "a prediction")
