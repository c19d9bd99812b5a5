"""The opponent finds the known hard cases, and what it reports is exact."""

import itertools
import math
import pickle

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression

import lossbounds as lb
from lossbounds import _progress

COIN, BITS = lb.problems.coin(), lb.problems.coin(tails_outcome=0)


def shrunk(times):
    def rule(X, y, queries):
        A, x = X[:, 0] @ X[:, 0], queries[:, 0]
        return x * (y @ X[:, 0]) / A / (1 + x**2 / A) ** times

    return rule


def clipped(X, y, queries):
    return np.clip(shrunk(0)(X, y, queries), -1, 1)


def over_sequences(rule, source, T):
    """The paper's (1), word for word."""
    X, y, p = source.X, source.y, source.p
    total = 0
    for *past, last in itertools.product(range(len(p)), repeat=T):
        total += p[past].prod() * p[last] * (rule(X[past], y[past], X[[last]])[0] - y[last]) ** 2
    slope = (p * y) @ X[:, 0] / (p @ X[:, 0] ** 2)
    return total - p @ (slope * X[:, 0] - y) ** 2


@pytest.mark.parametrize(
    ("rule", "T", "ratio"),
    [
        (shrunk(1), 2, 0.7500),
        (shrunk(1), 30, 1.0333),
        (lb.Vovk(), 200, 1.0688),
        (lb.Vovk(), 500, 1.0699),
        (lb.ForsterWarmuth(), 100, 1.2667),
        (clipped, 20, 1.2098),
    ],
)
def test_it_reaches_the_known_ratios(rule, T, ratio):
    worst = lb.worst_case(rule, T)
    assert worst.ratio == pytest.approx(ratio, abs=2e-4) and not worst.is_growing
    assert worst.excess == pytest.approx(lb.excess_risk(rule, worst.distribution, T).value)
    assert np.abs(worst.distribution.y).max() == 1 and worst.ratio == pytest.approx(
        T * worst.excess
    )
    assert "no upper bound" in repr(worst) and "edge" not in repr(worst)
    assert repr(pickle.loads(pickle.dumps(worst))) == repr(worst)


@pytest.mark.parametrize("rule", [lb.LeastSquares(), lb.LeastSquares(1), lb.LeastSquares(1000)])
def test_a_line_has_no_bound_whatever_its_ridge(rule):
    worst = lb.worst_case(rule, 20)
    assert worst.ratio > 1e5 and "still grows at the edge" in repr(worst)


def test_a_line_with_an_intercept_needs_three_instances():
    rule = lb.LeastSquares(fit_intercept=True)
    worst = lb.worst_case(rule, 20)
    exact = lb.excess_risk(rule, worst.distribution, 20)
    assert worst.ratio == pytest.approx(20 * exact.value / 2) and worst.ratio > 100
    assert worst.against == exact.against


@pytest.mark.parametrize("T", [1, 2, 5, 30])
def test_it_never_refutes_a_theorem(T):
    for rule, constant in (
        (lb.ReweightedVovk(), 1),
        (lb.Vovk(), 1.25),
        (lb.ForsterWarmuth(), 1.38),
    ):
        floor = T * lb.bounds.minimax_excess_lower(1, T) if T > 1 else 1
        assert floor - 1e-9 <= lb.worst_case(rule, T).ratio <= constant + 1e-9


@pytest.mark.parametrize(
    "flaw",
    [
        lambda X, y: X.max() < 0,
        lambda X, y: X.min() < 0 < X.max(),
        lambda X, y: np.abs(X).max() < 0.1,
        lambda X, y: np.abs(X).min() > 100,
        lambda X, y: np.all(y == -1) and np.all(X == 1),
        lambda X, y: np.ptp(X) == 0 and np.ptp(y) > 0,
        lambda X, y: np.any(y == 0),
    ],
    ids=["negative", "both signs", "small", "large", "all tails", "a coin", "zeros"],
)
def test_it_finds_a_flaw_of_each_kind(flaw):
    def flawed(X, y, queries):
        return shrunk(1)(X, y, queries) + 3 * flaw(X, y)

    assert lb.worst_case(flawed, 9).ratio > 20


def test_a_learner_that_minds_order_is_tried_on_every_sequence():
    def last_example(X, y, queries):
        return shrunk(1)(X[-1:], y[-1:], queries)

    worst = lb.worst_case(last_example, 4)
    assert worst.excess == pytest.approx(over_sequences(last_example, worst.distribution, 4))
    assert worst.ratio == pytest.approx(2 * 0.75, abs=1e-4)  # Vovk's at T = 2
    average = lb.Averaged(lb.Vovk())
    worst = lb.worst_case(average, 7, over=COIN)
    assert worst.excess == pytest.approx(lb.excess_risk(average, worst.distribution, 7).value)


@pytest.mark.parametrize("c", [1, 1.2, 2])
def test_over_a_coin_under_log_loss(c):
    worst = lb.worst_case(
        lambda ys: (sum(ys) + c / 2) / (len(ys) + c), 20, over=BITS, loss=lb.log_loss
    )
    on_a_grid = lb.bernoulli_excess_risk(np.linspace(0, 0.5, 201), 20, multiplicity=c).max()
    assert on_a_grid - 1e-12 <= worst.excess <= on_a_grid + 1e-6


def test_certain_and_wrong_is_infinite():
    worst = lb.worst_case(np.mean, 5, over=BITS, loss=lb.log_loss)
    assert worst.ratio == math.inf and "infinite" in repr(worst)


def test_over_any_convex_loss():
    absolute = lb.Loss(lambda p, y: abs(p - y), lambda p, y: np.sign(p - y))
    worst = lb.worst_case(np.mean, 4, over=BITS, loss=absolute)
    assert worst.excess == pytest.approx(1 / 8, abs=1e-6)  # 2p(1 - p) - p, at p = 1/4


def test_the_ratio_divides_by_the_dimension_and_the_outcomes_size():
    X, y = np.array([[1, 0], [1, 0], [0, 1], [0, 1]]), np.array([5, -5, 5, -5])
    worst = lb.worst_case(lb.Vovk(), 8, over=lb.FiniteDistribution(X, y))
    odds = np.random.default_rng(0).dirichlet([2] * 4, 30)
    tried = [lb.excess_risk(lb.Vovk(), lb.FiniteDistribution(X, y, p), 8).value for p in odds]
    assert max(tried) <= worst.excess == pytest.approx(worst.ratio * 2 * 25 / 8)
    assert worst.excess == pytest.approx(lb.excess_risk(lb.Vovk(), worst.distribution, 8).value)


def tie_breaker(ys, rng=np.random.default_rng(0)):  # noqa: B008
    return np.sign(ys.sum()) or rng.choice([-1, 1])


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: lb.worst_case(LinearRegression(), 20_000), "minutes; use a smaller T"),
        (lambda: lb.worst_case(lb.Vovk(), 10**9), "smaller T"),
        (lambda: lb.worst_case(lb.Averaged(lb.Vovk()), 30), "order.*smaller T"),
        (lambda: lb.worst_case(lambda X, y, q: y[-1] + 0 * q[:, 0], 30), "order.*smaller T"),
        (lambda: lb.worst_case(lb.Vovk(), 5, over=lb.problems.diabetes()), "442 examples"),
        (lambda: lb.worst_case(np.mean, 5), "needs over="),
        (lambda: lb.worst_case(lb.Vovk(), 5, loss=lb.log_loss), "needs over="),
        (lambda: lb.worst_case(lb.Vovk(), 5, over={1: 0.5}), "over must be"),
        (lambda: lb.worst_case(tie_breaker, 5, over=COIN), "random"),
        (lambda: lb.worst_case(lambda X, y, q: np.where(q > 50, np.nan, 0), 5), r"\(60, 1\).*NaN"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_a_slow_search_shows_progress(monkeypatch, capsys):
    monkeypatch.setattr(_progress, "_PATIENCE", 0)
    lb.worst_case(lb.Vovk(), 20)
    assert "] 0 of " in capsys.readouterr().err
