"""Section 6.2's bound for clipped least squares, and the exercise that sharpens it."""

import numpy as np
import pytest
import sympy as sp
from random_problems import short_examples

import lossbounds as lb


@pytest.mark.parametrize("seed", range(20))
def test_clipping_adds_at_most_eight_leverages_on_each_example(seed):
    X, y = short_examples(seed, 2 + seed % 6)
    X = X * 3.0 ** np.arange(len(X))[:, None]
    rule, xi = lb.LeastSquares(), lb.leverages(X)
    held_out, fit = rule.leave_one_out(X, y), rule.fit(X, y).predict(X)
    assert fit - y == pytest.approx((1 - xi) * (held_out - y), abs=1e-9)
    assert np.all((np.clip(held_out, -1, 1) - y) ** 2 - (fit - y) ** 2 <= 8 * xi)


def test_six_in_place_of_eight():
    loss, r, e, xi = sp.symbols("loss r e xi")
    share = loss - r**2 + 2 * ((1 - xi) * r**2 - r * e) / 3 + 4 * (r * e - e**2) / 3
    peak = loss - (3 + 8 * xi) / (3 + 6 * xi) * e**2
    assert sp.simplify(peak - share - (1 + 2 * xi) * (r - e / (1 + 2 * xi)) ** 2 / 3) == 0
    weight = sp.Rational(3, 2) - (1 - 4 * xi) ** 2 / (6 + 12 * xi)
    assert sp.simplify(peak.subs(e**2, (1 - xi) ** 2 * loss) - xi * loss * weight) == 0
