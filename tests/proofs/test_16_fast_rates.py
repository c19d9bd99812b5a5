"""Chapter 16: each step of the proof, and the suffix average against exact fractions."""

from itertools import permutations, product

import numpy as np
import pytest
import rational
import sympy as sp

import lossbounds as lb

f, g, y, xi, zeta = sp.symbols("f g y xi zeta", real=True)
DELTA = (f - y) ** 2 - (g - y) ** 2
V = DELTA + (f - g) ** 2


def test_one_example_of_the_lemma():
    v, rule = zeta + xi * y, (1 - xi) * zeta
    first, second = ((rule - to) ** 2 - (v - to) ** 2 for to in (y, g))
    bracket = (2 - xi) * (y**2 - zeta**2) + (g - y) * (y + zeta)
    assert sp.expand(second - first - 2 * (v - rule) * (g - y)) == 0
    assert sp.expand(first + second - 2 * xi * bracket) == 0
    slack = (1 - xi) * y**2 + (g + y) ** 2 / 4 - bracket
    assert sp.expand(slack - (zeta - (g - y) / 2) ** 2 - (1 - xi) * zeta**2) == 0


def test_the_two_bets_ignore_luck_with_16_and_not_with_less():
    assert sp.expand(V - 2 * (f - g) * (f - y)) == 0
    delta, spare = sp.lambdify((f, g, y), (DELTA, V))(*np.mgrid[-1:1:41j, -1:1:41j, -1:1:41j])
    assert np.min((1 - delta / 16) * (1 + spare / 16)) >= 1 - 1e-15
    assert np.min((1 - delta / 15) * (1 + spare / 15)) < 1 - 1e-6


def awkward_problem(rng, size):
    """Instances of many scales, and a comparator whose largest prediction is 1 in size."""
    X = rng.normal(size=(size, rng.integers(1, 3))) * 10 ** rng.uniform(0, 2, (size, 1))
    comparator = X @ rng.normal(size=X.shape[1])
    return X, rng.choice([-1, 1], size), comparator / np.abs(comparator).max()


def test_the_lemma_on_lists():
    rng, shares = np.random.default_rng(0), []
    for _ in range(300):
        X, outcomes, comparator = awkward_problem(rng, rng.integers(1, 12))
        held_out = np.clip(lb.ForsterWarmuth().leave_one_out(X, outcomes), -1, 1)
        shares.append(2 * (held_out - comparator) @ (held_out - outcomes) / X.shape[1])
    assert 2 < max(shares) <= 4


def wealths(problem, comparator, order, k):
    """F, B and the sum of D_t - 4n/t, for the examples drawn in this order."""
    X, outcomes = problem.X, problem.y
    forwards, backwards, total = 1, 1, 0
    for t in range(k + 1, len(order) + 1):
        *past, i = order[:t]
        rule = np.clip(lb.ForsterWarmuth().fit(X[past], outcomes[past]).predict(X), -1, 1)
        deltas = (rule - outcomes) ** 2 - (comparator - outcomes) ** 2
        D, price = problem.p @ deltas, 4 * X.shape[1] / t
        forwards *= (1 - deltas[i] / 16) * np.exp(D / 16)
        backwards *= (1 + (deltas[i] + (rule[i] - comparator[i]) ** 2) / 16) * np.exp(-price / 16)
        total += D - price
    return forwards, backwards, total


@pytest.mark.parametrize("seed", range(4))
def test_each_bet_is_fair_at_best_summed_over_all_samples(seed):
    rng = np.random.default_rng(seed)
    X, outcomes, comparator = awkward_problem(rng, 2)
    problem = lb.FiniteDistribution(X, outcomes, rng.dirichlet([2, 2]))
    orders = list(product(range(2), repeat=5))
    chances = problem.p[orders].prod(axis=1)
    F, B, total = np.transpose([wealths(problem, comparator, order, 2) for order in orders])
    assert 0.9 < chances @ F <= 1 and chances @ B <= 1
    assert np.all(F * B >= np.exp(total / 16) - 1e-12)


def test_the_backward_bet_is_fair_at_best_for_a_fixed_bag():
    problem = lb.FiniteDistribution([[1], [3], [9], [27]], [1, -1, 1, -1])
    comparator = -problem.X[:, 0] / 27
    B = [wealths(problem, comparator, order, 1)[1] for order in permutations(range(4))]
    assert 0.8 < np.mean(B) <= 1


DESIGNS = {
    "ordinary": lambda X: X,
    "collinear": lambda X: np.c_[X[:, :2], X[:, 0] - 2 * X[:, 1]],
    "a direction that comes late": lambda X: X * (np.arange(len(X))[:, None] >= [0, 0, 9]),
    "zero rows first": lambda X: X * (np.arange(len(X)) >= 5)[:, None],
    "growing": lambda X: X * 8.0 ** np.arange(len(X))[:, None],
    "unequal units": lambda X: X * [2.0**-40, 1, 2.0**40],
}


@pytest.mark.parametrize("first", [1, 4, 14])
@pytest.mark.parametrize("design", DESIGNS)
def test_the_average_against_exact_fractions(design, first):
    rng = np.random.default_rng(0)
    X, outcomes = DESIGNS[design](rng.integers(-4, 5, (14, 3))), rng.integers(-3, 4, 14)
    queries = np.r_[X[[2, 13]], 3 * X[[7]], [[1, 1, 1]]]
    rules = [
        rational.predictions(X[:t], outcomes[:t], queries)["ForsterWarmuth"]
        for t in range(first, 15)
    ]
    fast = lb.suffix_forecast(X, outcomes, queries, outcome_bound=3, first=first)
    assert fast == pytest.approx(np.clip(rules, -3, 3).mean(axis=0), abs=1e-9)


def test_long_runs_against_refitting_with_clipping_at_work():
    X = np.random.default_rng(0).normal(size=(2, 200, 2))
    outcomes, queries = np.sign(X[..., 0]), np.array([[3.0, 0], [0.3, 1]])
    for run, fast in enumerate(lb.suffix_forecast(X, outcomes, queries, outcome_bound=1)):
        fits = (lb.ForsterWarmuth().fit(X[run, :t], outcomes[run, :t]) for t in range(40, 201))
        rules = np.array([rule.predict(queries) for rule in fits])
        assert rules.max() > 1 and fast == pytest.approx(np.clip(rules, -1, 1).mean(axis=0))


@pytest.mark.parametrize(("m", "first"), [(1, 1), (8, 1), (9, 2), (2000, 400)])
def test_the_bound_and_its_default(m, first):
    expected = 9 * (4 * 7 * np.log((m + 1) / first) + 32 * np.log(10)) / (m + 1 - first)
    bound = lb.bounds.suffix_forecast_excess(m, 7, outcome_bound=3, delta=0.1)
    assert bound == pytest.approx(expected)


@pytest.mark.parametrize("first", [0, 4, 1.5, True])
def test_a_bad_first_is_refused(first):
    with pytest.raises(ValueError, match="first"):
        lb.suffix_forecast([[1]] * 3, [1] * 3, [[1]], outcome_bound=1, first=first)
    with pytest.raises(ValueError, match="first"):
        lb.bounds.suffix_forecast_excess(3, 1, first=first)
