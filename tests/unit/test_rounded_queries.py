"""A query that left the span only by rounding gets the right prediction, or a refusal."""

import math

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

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


@pytest.mark.parametrize("categories", [3, 50, 400])
@pytest.mark.parametrize("others", ["none", "a number", "a rare category"])
@pytest.mark.parametrize("scaled", [False, True])
def test_a_new_category_gets_the_centre(categories, others, scaled):
    X = np.eye(categories).repeat(3, axis=0)
    if others == "a number":
        X = np.c_[X, np.sin(np.arange(len(X)))]
    elif others == "a rare category":
        X = np.c_[X, np.arange(len(X)) == 0, np.arange(len(X)) > 0]
    rule = lb.ForsterWarmuth(fit_intercept=True, center=7)
    model = make_pipeline(StandardScaler(), rule) if scaled else rule
    new = X[:2].copy()
    new[:, :categories] = 0
    assert model.fit(X, np.ones(len(X))).predict(new).tolist() == [7, 7]


def test_a_new_category_among_a_thousand():
    model = lb.ForsterWarmuth(fit_intercept=True, center=7).fit(
        np.eye(1000).repeat(2, 0), [1] * 2000
    )
    assert model.predict(np.zeros((1, 1000))) == 7


def test_cross_validation_meets_new_categories():
    kinds = np.random.default_rng(0).permutation(np.r_[np.arange(240) % 50, 50:60])[:, None]
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    model = make_pipeline(encoder, lb.ForsterWarmuth(fit_intercept=True))
    assert cross_val_score(model, kinds, np.sin(kinds[:, 0]), error_score="raise").min() > 0


@pytest.mark.parametrize("size", [100, 10**4, 10**7])
def test_whole_numbers_that_miss_a_relation_among_whole_numbers_were_not_rounded(size):
    parts = np.random.default_rng(0).integers(size, 2 * size, (300, 2))
    X = np.c_[parts, parts.sum(axis=1), a]
    model = lb.Vovk().fit(X, y)
    assert not model.predict(X + [0, 0, 1, 0]).any()
    np.testing.assert_allclose(model.predict(X.astype(np.float32)), model.predict(X), 1e-5)


@pytest.mark.parametrize("e", [1e-6, 1e-4, 0.01, 1])
@pytest.mark.parametrize("rule", RULES)
def test_the_experiments_score_the_rule_that_predict_implements(rule, e):
    X, outcomes = np.array([[1, 1], [1, 1 + e]]), np.array([1, -1])
    source = lb.FiniteDistribution(X, outcomes, [0.9, 0.1])
    by_refits = 0
    for rare in range(10):
        rows = np.repeat([0, 1], [9 - rare, rare])
        risk = source.risk(rule().fit(X[rows], outcomes[rows]).predict(X))
        by_refits += math.comb(9, rare) * 0.1**rare * 0.9 ** (9 - rare) * risk
    for learner in (rule(), make_pipeline(rule())):
        assert lb.excess_risk(learner, source, 10).value == pytest.approx(by_refits, abs=1e-5)

    rows = np.repeat([0, 1], [9, 1])
    direct, refitted = (
        lb.leave_one_out_gap(learner, X[rows], outcomes[rows])
        for learner in (rule(), make_pipeline(rule()))
    )
    assert direct == pytest.approx(refitted, abs=1e-5)


def test_a_near_miss_of_an_accidental_relation_gets_the_papers_answer():
    model = lb.ForsterWarmuth().fit([[0.5, 0.5]] * 9, [1] * 9)
    assert model.predict([[0.5, 0.505]]) == 0
