"""Chapter 12's tools, each step on lists or by exact sums."""

from itertools import product

import numpy as np
import pytest
import sympy as sp
from random_problems import short_examples

import lossbounds as lb


@pytest.mark.parametrize("seed", range(3))
def test_symmetrisation_and_the_complexity_of_the_ball(seed):
    X, y = short_examples(seed, 2)
    angles = np.linspace(0, 2 * np.pi, 60)
    ball = np.concatenate([r * np.c_[np.cos(angles), np.sin(angles)] for r in (0, 0.5, 1)])
    losses, m = (ball @ X.T - y) ** 2, 6
    samples, signs = (np.array(list(product(pair, repeat=m))) for pair in ((0, 1), (-1, 1)))
    deviation = np.max(losses.mean(axis=1)[:, None] - losses[:, samples].mean(axis=2), axis=0)
    complexity = np.max(losses[:, samples] @ signs.T, axis=0).mean() / m
    assert deviation.mean() <= 2 * complexity and 1.5 < complexity * m**0.5 <= 3


@pytest.mark.parametrize("a", [0.3, 5])
def test_leaving_one_out_of_ridge_multiplies_its_error_by_little(a):
    X, y = short_examples(0, 4)
    ridge = lb.LeastSquares(a)
    factors = (ridge.leave_one_out(X, y) - y) / (ridge.fit(X, y).predict(X) - y)
    assert np.all((1 <= factors) & (factors <= 1 + 1 / a))
    alone = (ridge.leave_one_out(X[:1], y[:1]) - y[0]) / (
        ridge.fit(X[:1], y[:1]).predict(X[:1]) - y[0]
    )
    assert alone == pytest.approx(1 + 1 / a)


def test_the_curvature_of_exponential_weights():
    error = sp.Symbol("error")
    phi = sp.exp(-(error**2) / 8)
    assert sp.simplify(phi.diff(error, 2) - phi * (error**2 - 4) / 16) == 0
