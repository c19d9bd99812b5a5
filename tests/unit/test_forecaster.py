import numpy as np
import pytest
import rational

import lossbounds as lb

T = 120
rng = np.random.default_rng(0)
a, b, c = rng.integers(-1000, 1000, (3, T)) / 256
ones, seconds, late = np.ones(T), 1.7e9 + np.arange(T), np.arange(T) >= T // 2
starts = 1.7e12 + np.cumsum(1 + 256 * abs(c))
STREAMS = {
    "plain": [a, b, c],
    "collinear": [a, b, a + b, 2 * a],
    "timestamps": [ones, seconds, a],
    "milliseconds": [1000 * seconds + a, b, ones],
    "timestamps twice": [seconds, ones, seconds, a],
    "timestamps beside indicators": [a > 0, a <= 0, 1.7e9 + 3600 * np.arange(T)],
    "start and end": [starts, starts + 1000],
    "start and a varying end": [a, starts, starts + 1 + (b > 0)],
    "start, end and duration": [starts, starts + 256 * abs(b), 256 * abs(b)],
    "start and end in two units": [starts, (starts + 2560 * abs(b)) // 1000],
    "moderate offsets": [100 + a, 100 + a + b / 64, 30 + c, ones],
    "late and sparse": [late * a, (np.arange(T) > 12) * b, (np.arange(T) % 37 == 36) * c],
    "zero for half": [a, late * b, ones],
    "zero at first": [late * a, late * b],
    "all zero": [0 * a],
    "doubling": [2.0 ** np.arange(T)],
    "scales": [a * 2.0**40, b / 2.0**40, a * 2.0**39, c],
    "repeated rows": [np.repeat(a[:6], 20), np.repeat(b[:6], 20), ones],
}


@pytest.mark.parametrize("alpha", [0, 1e-30, 1e-12, 1])
@pytest.mark.parametrize("stream", STREAMS)
def test_keeps_seven_digits(stream, alpha):
    X, y = np.column_stack(STREAMS[stream]).astype(float), np.sin(np.arange(T))
    assert rational.digits(lb.vovk_forecast(X, y, alpha), rational.forecasts(X, y, alpha)) >= 7


@pytest.mark.parametrize("seed", range(40))
def test_sparse_streams_of_any_rank(seed):
    rng = np.random.default_rng(seed)
    X = (rng.integers(-3, 4, (14, 5)) * (rng.random((14, 5)) < 0.3)) @ rng.integers(-2, 3, (5, 6))
    y, alpha = rng.normal(size=14), seed % 2 / 4
    np.testing.assert_allclose(
        lb.vovk_forecast(X, y, alpha), rational.forecasts(X, y, alpha), 0, 1e-9
    )


@pytest.mark.parametrize("copy", [lambda x: x + 1e6, lambda x: 0.1 * x + 0.3])
def test_a_rounded_copy_adds_no_rank(copy):
    x, y = np.random.default_rng(1).normal(size=(2, T))
    wanted = lb.vovk_forecast(np.c_[ones, x], y)
    np.testing.assert_allclose(lb.vovk_forecast(np.c_[ones, x, copy(x)], y), wanted, atol=1e-7)


@pytest.mark.parametrize("seed", range(10))
def test_rounded_combinations_add_no_rank_after_first_rows_that_nearly_repeat(seed):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(T, 4)), rng.normal(size=T)
    X[1:4] = X[0] + 1e-4 * X[1:4]
    wider = np.c_[X, X @ rng.normal(size=(4, 3))]
    np.testing.assert_allclose(lb.vovk_forecast(wider, y), lb.vovk_forecast(X, y), atol=1e-7)


@pytest.mark.parametrize("scale", [1e-160, 1e160])
def test_extreme_magnitudes(scale):
    X = np.c_[a, b]
    np.testing.assert_allclose(
        lb.vovk_forecast(X * scale, c / scale) * scale, lb.vovk_forecast(X, c)
    )


def test_a_prediction_does_not_see_its_own_or_later_outcomes():
    X = np.c_[a, b]
    before, after = (lb.vovk_forecast(X, np.where(late, change, c)) for change in (0.0, 1000.0))
    np.testing.assert_array_equal(before[: T // 2 + 1], after[: T // 2 + 1])


@pytest.mark.parametrize("seed", range(10))
def test_regret_bound_against_an_opponent(seed):
    rng = np.random.default_rng(seed)
    X, y, alpha = rng.uniform(-0.5, 0.5, (40, 4)), np.zeros(40), 10 ** rng.uniform(-3, 1)
    for t in range(40):
        y[t] = -1 if lb.vovk_forecast(X, y, alpha)[t] > 0 else 1
    regret = lb.regret(lb.vovk_forecast(X, y, alpha), X, y, alpha)
    assert 0 < regret <= lb.bounds.worst_case_regret(4, 40, alpha=alpha)


def test_a_ridge_on_columns_of_very_different_scales():
    X = np.array([[3, 8, 4], [5, 9, 8], [3, 2, 9], [2, 5, 3]]) * [1e-12, 1, 1e12]
    np.testing.assert_allclose(lb.vovk_forecast(X, c[:4], 1), rational.forecasts(X, c[:4], 1), 1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_a_ridge_on_dependent_columns_of_very_different_scales(seed):
    rng = np.random.default_rng(seed)
    X = rng.integers(-9, 10, (8, 3)) @ rng.integers(-3, 4, (3, 6)) * 2.0 ** rng.integers(-60, 60, 6)
    np.testing.assert_allclose(
        lb.vovk_forecast(X, c[:8], 1), rational.forecasts(X, c[:8], 1), 0, 1e-7
    )
