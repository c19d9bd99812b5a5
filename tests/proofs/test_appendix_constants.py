"""The appendix's proofs of Chapter 15's lemmas and constants: by sympy and by exact sums."""

import numpy as np
import pytest
import sympy as sp
from random_problems import random_problem

import lossbounds as lb

xi, c, y, r, zeta, rho = sp.symbols("xi c y r zeta rho")
q, v, s = 1 / (1 - rho**2), c * xi * y, xi * (2 - xi)
B = 1 + (1 - xi) * ((1 - c) ** 2 + c**2 * xi)
B_138 = 1 + (1 - xi**2 + 1 / (2 - xi)) / 4


def same(left, right):
    return sp.simplify(sp.together(left - right)) == 0 * right


def test_two_by_two_block():
    root1, root2 = sp.symbols("root1 root2", positive=True)  # the square roots of a_1 and a_2
    cross = rho / (root1 * root2)
    block = sp.eye(2) - sp.Matrix([[1 / root1**2, cross], [cross, 1 / root2**2]]).inv()
    assert same(block[0, 1], root1 * root2 * rho * q) and same(1 - block[0, 0], root1**2 * q)


def test_block_of_the_hat_matrix():
    N, C = sp.Matrix(2, 2, sp.symbols("n:4")), sp.diag(*sp.symbols("d:2"))
    G = N * C.inv() * N.T
    assert same((C + N.T * N) * C.inv() * N.T, N.T * (sp.eye(2) + G))


@pytest.mark.parametrize("first", range(3))
@pytest.mark.parametrize("second", range(3))
def test_the_full_lemmas_series_splits(first, second):
    root, a1, xi1, xi2, z = sp.symbols("root a1 xi1 xi2 z")
    a2, H, f1, f2 = root**2 / a1, root * rho * q, (1 - xi1) ** first, (1 - xi2) ** second
    bracket = sum(
        H ** (2 * k + 1) * sp.diff(f1, xi1, k) * sp.diff(f2, xi2, k) / sp.factorial(k) ** 2
        for k in range(3)
    ).subs({xi1: 1 - a1 * q, xi2: 1 - a2 * q})
    closed = (1 + first * second * z + sp.binomial(first, 2) * sp.binomial(second, 2) * z**2) / (
        1 - z
    ) ** (first + second + 1)
    assert sp.cancel(bracket - root * rho * a1**first * a2**second * closed.subs(z, rho**2)) == 0
    # Differentiating so multiplies the coefficient of z**j by the binomial (j + power, power).
    series = 1 / (1 - z)
    for power in (first, second):
        series = sp.diff(z**power * series, z, power) / sp.factorial(power)
    assert sp.cancel(series - closed) == 0


def test_difference_of_squared_errors():
    f = 1 - (1 - c) * xi
    difference = (f * zeta - y) ** 2 - (zeta - (1 - xi) * y) ** 2
    assert same(difference, s * y**2 - 2 * v * zeta - (1 - f**2) * zeta**2)
    assert same(difference.subs(c, 0), s * (y**2 - zeta**2))


def test_completing_the_matrix_square():
    h = sp.symbols("h:3")
    H = sp.Matrix([[h[0], h[1]], [h[1], h[2]]])
    V, R = sp.Matrix(sp.symbols("v:2")), sp.Matrix(sp.symbols("r:2"))
    assert same(-2 * V.T * H * R - R.T * H * R, V.T * H * V - (R + V).T * H * (R + V))


def test_completing_the_scalar_square():
    summand = s * y**2 - 2 * v * ((1 - xi) * y - r) - xi * (r + v) ** 2 + (2 - xi) * v**2
    assert same(summand, xi * y**2 * B - xi * (r - c * (1 - xi) * y) ** 2)


def test_trade_for_the_papers_rule():
    slack = -xi * y * zeta + xi * y**2 / (4 * (2 - xi)) + s * zeta**2
    assert same(slack, xi * ((2 - xi) * zeta - y / 2) ** 2 / (2 - xi))
    assert same(B.subs(c, sp.S.Half) + 1 / (4 * (2 - xi)), B_138)


def test_the_three_constants():
    peak = B.subs(xi, sp.solve(sp.diff(B, xi), xi)[0])
    assert same(peak, 1 + ((1 - c) ** 2 + c**2) ** 2 / (4 * c**2))
    assert peak.subs(c, 1) == sp.Rational(5, 4)
    assert same(peak.subs(c, 1 / sp.sqrt(2)), 4 - 2 * sp.sqrt(2))
    cubic = sp.Rational(4, 100) - sp.Rational(52, 100) * xi + 2 * xi**2 - xi**3
    assert same(4 * (2 - xi) * (sp.Rational(138, 100) - B_138), cubic)
    assert sp.Poly(cubic).count_roots(0, 1) == 0 and cubic.subs(xi, 0) > 0


def test_the_limit_tends_to_four_thirds():
    L = sp.Symbol("L", positive=True)
    atoms = [(L, 1, 3 / (2 * L)), (1, -1, 1 - 3 / (2 * L))]
    sigma = sum(p * x**2 for x, _, p in atoms)
    w = sum(p * x * y for x, y, p in atoms) / sigma
    limit = sum(p * x**2 / sigma * (y - w * x) * (y + 3 * w * x) for x, y, p in atoms)
    assert sp.limit(limit, L, sp.oo) == sp.Rational(4, 3)


@pytest.mark.parametrize("seed", range(120))
def test_lemmas_on_random_distributions(seed):
    source, T, rng = random_problem(seed)
    w, c = rng.normal(size=source.X.shape[1]) / 10, rng.choice([0, 0.5, 1, rng.random()])

    def slack(X, y):
        H = X @ np.linalg.pinv(X, rtol=1e-10)
        xi = np.diag(H)
        phi = y - X @ w + (v := c * xi * y)
        return phi @ H @ phi - xi @ phi**2 + (1 - xi) @ v**2

    assert lb.expected_value(slack, source, T).value >= -1e-10


@pytest.mark.parametrize("seed", range(120))
def test_theorems_on_random_distributions(seed):
    source, T, rng = random_problem(seed)
    c = rng.random()

    class Between(lb.Vovk):
        def predict(self, X):
            return (1 - (1 - c) * self.query_leverage(X)) * super().predict(X)

    claims = [
        (lb.Vovk(), lambda x: 1 + x * (1 - x)),
        (lb.ForsterWarmuth(), lambda x: 1 + (1 - x**2 + 1 / (2 - x)) / 4),
        (Between(), lambda x: 1 + (1 - x) * ((1 - c) ** 2 + c**2 * x)),
    ]
    rule, weight = claims[seed % 3]
    bound = lb.expected_value(lambda X, y: (x := lb.leverages(X)) * weight(x) @ y**2, source, T)
    assert T * lb.excess_risk(rule, source, T).value <= bound.value + 1e-10
