"""Least-squares weights of least norm, where many weights fit equally well.

The norm is in the columns' own units, which may differ by any factor, and leaves out the last
weight if that is an intercept. A pseudoinverse would mistake rounding in a large column for signal
in a small one. So we solve for as many weights as there are conditions, and then choose the rest.
"""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas

from .._checks import Array
from .factorisation import Directions


class Conditions(NamedTuple):
    """Two weights fit alike if they agree in w[pivots] + free @ w. `free` is 0 at the pivots."""

    free: Array
    pivots: list[int]


def shortest_weights(conditions: Conditions, solution: Array, intercept: bool) -> Array:
    """The shortest w that fits as `solution` does. Each of its rows may be a solution."""
    free, pivots = conditions
    target = solution[..., pivots] + solution @ free.T

    # The squared norm is |w|^2 + |target - free @ w|^2 in the free weights: a ridge regression.
    counted = slice(1 if intercept else 0, None)
    C = free[counted]
    weights: Array = np.linalg.solve(np.eye(len(C)) + C @ C.T, target[..., counted].T).T @ C
    weights[..., pivots] = target - weights @ free.T
    return weights


def conditions(found: Directions, intercept: bool) -> Conditions:
    """Gauss-Jordan elimination on the span's rows, with rounding cleared."""
    rows, pivots = np.array(found.basis, order="C"), []
    noise = min(8 * found.tolerance / found.singular[-1], 1e-8)
    for k in range(len(rows)):
        size = np.abs(rows[k:])
        is_noise = size < noise
        rows[k:][is_noise] = size[is_noise] = 0
        size *= found.scale
        if intercept and k == 0:  # it costs nothing, so it is solved for first
            size[:, :-1] = 0
        row, column = divmod(int(size.argmax()), size.shape[1])
        rows[[k, k + row]] = rows[[k + row, k]]
        factors = rows[:, column] / rows[k, column]
        factors[k] = 0
        # This is rows -= outer(factors, rows[k]), without building that matrix.
        rows = blas.dger(-1.0, rows[k].copy(), factors, a=rows.T, overwrite_a=True).T
        pivots.append(column)
    rows[np.abs(rows) < noise] = 0
    rows *= found.scale
    free = rows / rows[range(len(rows)), pivots][:, None]
    free[:, pivots] = 0
    return Conditions(free, pivots)
