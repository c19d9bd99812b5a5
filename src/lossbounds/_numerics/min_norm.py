"""Least-squares weights of least norm, where many weights fit equally well."""

import numpy as np

from .._checks import Array
from .factorisation import Directions


def shortest_weights(found: Directions, solution: Array, intercept: bool) -> Array:
    """The shortest w that agrees with `solution` on the span, and so fits as well.

    The norm is in the columns' own units, which may differ by any factor, and leaves out the last
    weight if that is the `intercept`. A pseudoinverse would mistake rounding in a large column for
    signal in a small one. So solve for as many weights as there are conditions, and then choose
    the rest.
    """
    free, pivots = _eliminate(found, intercept)
    target = free @ solution
    free[:, pivots] = 0  # each condition now reads w[pivot] + free @ w = target

    # The squared norm is |w|^2 + |target - free @ w|^2 in the free weights: a ridge regression.
    counted = slice(1 if intercept else 0, None)
    C = free[counted]
    weights: Array = np.linalg.solve(np.eye(len(C)) + C @ C.T, target[counted]) @ C
    weights[pivots] = target - free @ weights
    return weights


def _eliminate(found: Directions, intercept: bool) -> tuple[Array, list[int]]:
    """The span's rows and their pivots by Gauss-Jordan elimination, with rounding cleared."""
    rows, pivots = found.basis.copy(), []
    noise = min(8 * found.tolerance / found.singular[-1], 1e-8)
    for k in range(len(rows)):
        remaining = rows[k:]
        remaining[np.abs(remaining) < noise] = 0
        size = np.abs(remaining) * found.scale
        if intercept and k == 0:  # it costs nothing, so it is solved for first
            size[:, :-1] = 0
        row, column = divmod(int(size.argmax()), size.shape[1])
        rows[[k, k + row]] = rows[[k + row, k]]
        factors = rows[:, column] / rows[k, column]
        factors[k] = 0
        rows -= np.outer(factors, rows[k])
        pivots.append(column)
    rows[np.abs(rows) < noise] = 0
    rows *= found.scale
    return rows / rows[range(len(rows)), pivots][:, None], pivots
