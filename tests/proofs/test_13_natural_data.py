"""Chapter 13's bounds for the centred rule."""

import numpy as np
import pytest
import sympy as sp
from random_problems import random_problem

import lossbounds as lb


def test_centring_splits_off_the_comparators_error():
    xi, y, zeta = sp.symbols("xi y zeta")
    p = zeta / (1 - xi)
    assert sp.simplify((1 - xi) ** 2 * (p - y) ** 2 - (zeta - (1 - xi) * y) ** 2) == 0


@pytest.mark.parametrize("seed", range(40))
def test_centred_bounds_on_random_distributions(seed):
    """The outcomes lie far from 0, where a rule that ignored its centre would break the bounds."""
    source, T, _ = random_problem(seed)
    X, T = np.c_[source.X, np.ones(len(source.X))], T + 1
    far, n = lb.FiniteDistribution(X, source.y + 100, source.p), X.shape[1]
    spread = np.abs(far.y - 100.3).max()
    assert lb.excess_risk(lb.ForsterWarmuth(center=100.3), far, T).value <= 2 * n * spread**2 / T
    assert lb.excess_risk(lb.ForsterWarmuth(center="mean"), far, T).value <= 8 * n / T
    assert lb.excess_risk(lb.ForsterWarmuth(), far, T).value > 8 * n / T
