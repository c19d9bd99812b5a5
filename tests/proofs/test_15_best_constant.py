"""Chapter 15: the algebra in sympy, the steps on seeded designs, the theorem in fractions."""

import itertools
import math
from fractions import Fraction

import numpy as np
import pytest
import rational
import sympy as sp

import lossbounds as lb

xi, s, t, r = sp.symbols("xi s t r", positive=True)
P, D = 1 + xi - xi**2 / 2, xi * (3 - xi) / 2


def test_the_polynomial():
    assert sp.series(sp.sqrt(1 + 2 * xi), xi, 0, 3).removeO() == P
    assert sp.expand(1 + 2 * xi - P**2 - xi**3 * (1 - xi / 4)) == 0
    assert (sp.diff(P, xi), sp.diff(P, xi, 2)) == (1 - xi, -1)
    assert sp.expand(1 - (1 - xi) * P - xi * D) == 0


def test_the_denominator_as_an_integral_and_as_a_series():
    assert sp.simplify(sp.integrate(r ** (s + t), (r, 0, 1)) - 1 / (1 + s + t)) == 0
    ratio = (1 - 3 * s) / (4 + 3 * s) * (1 - 3 * t) / (4 + 3 * t)
    assert sp.cancel(15 / (4 + 3 * s) / (4 + 3 * t) / (1 - ratio) - 1 / (1 + s + t)) == 0


def test_one_example_at_a_time():
    a, p, u, y = sp.symbols("a p u y")
    squares = (a + xi * p) ** 2 - p * (a + xi * p)
    assert sp.expand(squares - (a**2 - (1 - 2 * xi) * p * a - xi * (1 - xi) * p**2)) == 0
    comparator = 2 * u * y - u**2 - 2 * P * y * (1 - xi) * u + (1 - xi) * u**2
    assert sp.expand(comparator - xi * (D**2 * y**2 - (u - D * y) ** 2)) == 0


def test_the_three_weights():
    total = (1 - xi) + D**2 + xi * (1 - xi) ** 3 + xi**2 * (1 - xi) ** 2 / 4
    assert sp.expand(total - (1 - xi**2 * (1 - xi) ** 2 / 2)) == 0


@pytest.mark.parametrize("seed", range(150))
def test_each_step_on_a_design(seed):
    rng = np.random.default_rng(seed)
    T, n, rank = rng.integers(1, 9), rng.integers(1, 5), rng.integers(1, 5)
    X = rng.integers(-3, 4, (T, rank)) @ rng.integers(-2, 3, (rank, n))
    X = X * 10.0 ** rng.integers(0, 3, (T, 1))
    y, u = rng.normal(size=T), X @ rng.normal(size=n) / (1 + np.abs(X).max())
    H = X @ np.linalg.pinv(X, rtol=1e-10)
    xi, predictions = np.diag(H), lb.ReweightedVovk().leave_one_out(X, y)
    K, psi, budget = H - np.diag(xi), (1 + xi - xi**2 / 2) * y, xi * y**2

    assert (1 + 2 * xi) @ (y * predictions) == pytest.approx(psi @ K @ psi, abs=1e-9)
    rule = predictions @ (predictions - 2 * y) + psi @ K @ psi
    comparator = u @ (2 * y - u) - 2 * psi @ K @ u + u @ K @ u
    corrections = ((1 - xi) * y) @ K**3 @ ((1 - xi) * y) + y @ K**5 @ y / 4
    assert rule <= budget @ (1 - xi) + 1e-9
    assert comparator <= budget @ (xi * (3 - xi) / 2) ** 2 + 1e-9
    assert corrections <= budget @ (xi * (1 - xi) ** 3 + (xi * (1 - xi)) ** 2 / 4) + 1e-9


@pytest.mark.parametrize("seed", range(25))
def test_the_lemma_and_the_theorem_in_fractions(seed):
    rng = np.random.default_rng(seed)
    T, n = int(rng.integers(1, 6)), int(rng.integers(1, 3))
    X = rng.integers(-3, 4, (3, n)) * rng.choice([1, 1, 7], (3, 1))
    y, shares = rational.fractions(rng.integers(-4, 5, 3) / 4), rng.integers(1, 9, 3)
    p = np.array([Fraction(int(share), int(shares.sum())) for share in shares])
    exact_X = rational.fractions(X)
    u = exact_X @ rational.solve(exact_X.T * p @ exact_X, (p * y) @ exact_X)

    loss = bound = added = 0
    for rows in map(list, itertools.combinations_with_replacement(range(3), T)):
        counts = [rows.count(atom) for atom in range(3)]
        chance = math.factorial(T) * math.prod(
            p[i] ** k / math.factorial(k) for i, k in enumerate(counts)
        )
        H, outcomes = rational.hat_matrix(X[rows]), y[rows]
        xi = np.diag(H)
        K, f, slope = (
            H - np.diag(xi),
            (1 + xi - xi**2 / 2) * outcomes - u[rows],
            (1 - xi) * outcomes,
        )
        added += chance * (f @ K @ f + slope @ K**3 @ slope + outcomes @ K**5 @ outcomes / 4)
        loss += chance * sum((rational.reweighted_held_out(X[rows], outcomes) - outcomes) ** 2)
        bound += chance * sum(xi * outcomes**2 * (1 - xi**2 * (1 - xi) ** 2 / 2))
    excess = loss - T * (p @ (u - y) ** 2)
    assert isinstance(excess, Fraction) and added >= 0 and excess <= bound <= n
    source = lb.FiniteDistribution(X, y.astype(float), p.astype(float))
    assert T * lb.excess_risk(lb.ReweightedVovk(), source, T).value == pytest.approx(float(excess))


def test_a_search_breaks_the_older_rules_and_not_this_one():
    rng, T = np.random.default_rng(0), 40
    rules = {"Vovk": lb.Vovk(), "paper": lb.ForsterWarmuth(), "reweighted": lb.ReweightedVovk()}
    worst = dict.fromkeys(rules, -np.inf)
    for _ in range(60):
        L = np.exp(rng.uniform(1, 3))
        chance = rng.uniform(0.7, 1.6) / L
        source = lb.FiniteDistribution([[L], [1]], [1, -1], [chance, 1 - chance])
        for name, rule in rules.items():
            worst[name] = max(worst[name], T * lb.excess_risk(rule, source, T).value)
    assert worst["reweighted"] <= 1 < min(worst["Vovk"], worst["paper"])


@pytest.mark.parametrize("n", [1, 3, 40])
@pytest.mark.parametrize("T", [2, 10, 1000])
def test_the_lower_bound_is_below_the_bayes_risk(n, T):
    bayes = lb.bounds.regression_excess_lower(n, T, concentration=np.sqrt((T - 1) / n) / 2)
    assert lb.bounds.minimax_excess_lower(n, T) <= bayes * (1 + 1e-12)
    assert bayes <= lb.bounds.minimax_excess_upper(n, T)
