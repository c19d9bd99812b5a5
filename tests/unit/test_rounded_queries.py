"""A query that left the span only by rounding gets the right prediction, or a refusal."""

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lossbounds as lb

rng = np.random.default_rng(0)
a, b, other, noise = rng.normal(size=(4, 300))
SUMS, y = pd.DataFrame({"a": a, "other": other, "b": b, "total": a + b}), a - b + noise + 5
RULES = [lb.Vovk, lb.ForsterWarmuth, lb.ReweightedVovk, lb.LeastSquares]
DESIGNS = {
    "one-hot": np.c_[np.eye(3)[rng.integers(3, size=300)], a],
    "a constant": np.c_[np.full(300, 0.1), a, b],
    "sums": SUMS.to_numpy(),
    "wide": rng.normal(size=(5, 9)),
}


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize("rule", RULES)
def test_single_precision(rule, design):
    X = DESIGNS[design]
    for model in (rule(), make_pipeline(StandardScaler(), rule(fit_intercept=True))):
        wanted = model.fit(X, y[: len(X)]).predict(X)
        np.testing.assert_allclose(model.predict(X.astype(np.float32)), wanted, atol=1e-4)


@pytest.mark.parametrize("decimals", [2, 3, 4, 5, 6, 9, 12])
@pytest.mark.parametrize("rule", RULES[:3])
def test_any_rounding_is_right_or_refused(rule, decimals):
    model = rule(fit_intercept=True).fit(SUMS, y)
    if decimals >= 6:
        np.testing.assert_allclose(
            model.predict(SUMS.round(decimals)), model.predict(SUMS), 0, 1e-5
        )
        return
    for row in range(40):
        try:
            rounded = model.predict(SUMS[row : row + 1].round(decimals))
        except ValueError as refusal:
            assert "['a', 'b', 'total']" in str(refusal)
        else:
            assert rounded == pytest.approx(model.predict(SUMS[row : row + 1]), abs=0.05)


def test_a_direction_of_its_own_gets_the_papers_answer():
    model = lb.ForsterWarmuth().fit(SUMS, y)
    assert not model.predict(SUMS.assign(total=a + b + 1)).any()
    unseen = lb.ForsterWarmuth().fit(np.c_[a, 0 * a], y)
    assert unseen.predict([[1, 1e-9]]) == 0 != unseen.predict([[1, 0]])
    few = lb.ForsterWarmuth().fit(SUMS.to_numpy()[:2, :3], y[:2])
    assert not few.predict(SUMS.to_numpy()[2:, :3]).any()


def test_the_suffix_average_forgives_rounding_too():
    exact, rounded = (
        lb.suffix_forecast(SUMS, np.tanh(a), queries, outcome_bound=1)
        for queries in (SUMS, SUMS.round(6))
    )
    np.testing.assert_allclose(rounded, exact, atol=1e-5)


@pytest.mark.parametrize("size", [0.05, 1, 1000])
def test_the_limits_are_shares_of_the_querys_size(size):
    model = lb.Vovk().fit(SUMS.to_numpy(), y)
    inside, off = size * np.array([[1, 1, 1, 2]]), size * np.array([[0, 0, 0, 1]])
    assert model.predict(inside + 1e-6 * off) == pytest.approx(model.predict(inside), 1e-4)
    with pytest.raises(ValueError, match="may be rounded"):
        model.predict(inside + 3e-3 * off)
    assert model.predict(inside + off) == 0


def test_single_precision_excuses_its_own_rounding_and_no_more():
    X = np.c_[a + 1e5, b, a + b + 1e5]
    model = lb.Vovk(fit_intercept=True).fit(X, y)
    np.testing.assert_allclose(model.predict(X.astype(np.float32)), model.predict(X), atol=0.01)
    with pytest.raises(ValueError, match="may be rounded"):  # a thousandth of its size
        model.predict((X + [0, 0, 100]).astype(np.float32))
