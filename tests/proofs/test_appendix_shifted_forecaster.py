"""The appendix: the algebra in sympy, and the forecaster against its definition and its bound."""

import numpy as np
import pytest
import sympy as sp

import lossbounds as lb

f, g, y, s, Y = sp.symbols("f g y s Y", real=True)
Z, z = (f - y) ** 2 - (g - y) ** 2, 2 * y - f


def test_the_shift_buys_a_square():
    assert sp.expand((f - z) ** 2 - (g - z) ** 2 - 2 * Z - (f - g) ** 2) == 0
    assert sp.expand(Z - (f - g) * (f + g - 2 * y)) == 0


def test_the_exponential_inequality():
    slack = sp.log(1 + s) - s + 5 * s**2 / 8
    assert slack.subs(s, 0) == 0
    assert sp.simplify(sp.diff(slack, s) - s * (sp.Rational(5, 4) - 1 / (1 + s))) == 0
    assert sp.solve(sp.Rational(5, 4) - 1 / (1 + s)) == [sp.Rational(-1, 5)]
    assert sp.simplify(20 * Y**2 * 5 * (Z / (20 * Y**2)) ** 2 / 8 - Z**2 / (32 * Y**2)) == 0


def by_definition(X, outcomes, queries):
    """Each round's forecast, and the average at the queries, for X = Y = 1."""
    A, b, forecasts, total = np.eye(X.shape[1]), np.zeros(X.shape[1]), [], 0

    def forecast(x):
        return np.clip(b @ np.linalg.solve(A + np.outer(x, x), x), -1, 1)

    for x, outcome in zip(X, outcomes, strict=True):
        total += np.array([forecast(query) for query in queries])
        forecasts.append(forecast(x))
        A, b = A + np.outer(x, x), b + (2 * outcome - forecasts[-1]) * x
    return np.array(forecasts), total / len(X)


@pytest.mark.parametrize("seed", range(40))
def test_the_regret_on_a_design(seed):
    rng = np.random.default_rng(seed)
    m, d, rank = rng.integers(1, 80), rng.integers(1, 5), rng.integers(1, 4)
    X = (rng.normal(size=(m, rank)) + 1) @ rng.normal(size=(rank, d))
    X /= np.linalg.norm(X, axis=1).max()
    u = rng.normal(size=d)
    u /= np.linalg.norm(u)
    outcomes = np.sign(X @ u) if seed % 2 else rng.choice([-1, 1], m)
    forecasts, average = by_definition(X, outcomes, X[:5])
    ours = lb.shifted_forecast(X, outcomes, X[:5], alpha=1, outcome_bound=1)
    np.testing.assert_allclose(ours, average, atol=1e-12)

    differences = (forecasts - outcomes) ** 2 - (X @ u - outcomes) ** 2
    squares = (forecasts - X @ u) ** 2
    assert np.all(differences**2 <= 16 * squares + 1e-12)
    assert np.sum(differences + squares / 2) <= 0.5 + 4.5 * d * np.log(1 + m / d)


@pytest.mark.parametrize("seed", range(5))
def test_the_forecasts_learn_shifted_outcomes_and_keep_the_bound(seed):
    """The bound is too loose to notice a missing shift, so the shift is checked too."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(6, 2))
    X /= np.linalg.norm(X, axis=1).max()
    source = lb.FiniteDistribution(X, np.sign(X[:, 0]), rng.dirichlet([1] * 6))
    rows, outcomes = source.sample(30, rng)
    sums = [
        t * lb.shifted_forecast(rows[:t], outcomes[:t], rows, alpha=1, outcome_bound=1)
        for t in range(1, 31)
    ]
    forecasts = np.diag(np.diff(sums, axis=0, prepend=0))
    shifted = 2 * outcomes - forecasts
    np.testing.assert_allclose(forecasts, lb.vovk_forecast(rows, shifted, 1).clip(-1, 1), 0, 1e-9)

    average = lb.shifted_forecast(*source.sample((200, 600), rng), X, alpha=1, outcome_bound=1)
    excess = source.risk(average) - source.best_risk(radius=1)
    assert np.mean(excess > lb.bounds.shifted_forecast_excess(600, 2)) <= 0.05


def test_leading_axes_are_independent_runs():
    rng = np.random.default_rng(0)
    X, outcomes = rng.uniform(-0.5, 0.5, (2, 3, 9, 2)), rng.uniform(-1, 1, (2, 3, 9))
    own = lb.shifted_forecast(X, outcomes, X[..., :4, :], alpha=1, outcome_bound=1)
    for run in np.ndindex(2, 3):
        np.testing.assert_allclose(own[run], by_definition(X[run], outcomes[run], X[run][:4])[1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y": [1, -1.5]}, r"y\[1\] = -1.5 is beyond outcome_bound"),
        ({"queries": [1, 2]}, "queries needs rows of 1"),
        ({"alpha": 0}, "alpha must be positive"),
        ({"alpha": 1e-30}, "lost in the rounding"),
    ],
)
def test_refusals(change, message):
    arguments = {"X": [[1], [1]], "y": [1, 1], "queries": [[1]], "alpha": 1, "outcome_bound": 1}
    with pytest.raises(ValueError, match=message):
        lb.shifted_forecast(**arguments | change)
