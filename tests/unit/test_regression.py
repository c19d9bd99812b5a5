import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import rational
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from sklearn.utils.validation import check_is_fitted
from statsmodels.datasets import longley

import lossbounds as lb

RULES = (lb.LeastSquares, lb.Vovk, lb.ForsterWarmuth)
ESTIMATORS = [rule() for rule in (*RULES, lb.KernelForsterWarmuth, lb.ReweightedVovk)]


def design(seed):
    """Small integers of any rank and shape, with queries inside and outside the span."""
    rng = np.random.default_rng(seed)
    T, n, rank = rng.integers(1, 9), rng.integers(1, 6), rng.integers(1, 6)
    X = rng.integers(-3, 4, (T, rank)) @ rng.integers(-2, 3, (rank, n))
    queries = np.r_[rng.integers(-2, 3, (3, T)) @ X, rng.integers(-3, 4, (3, n))]
    return X.astype(float), rng.uniform(-1, 1, T), queries.astype(float)


def refits(learner, X, y):
    rest = [(np.delete(X, t, 0), np.delete(y, t)) for t in range(len(y))]
    return [clone(learner).fit(*rest[t]).predict(X[[t]])[0] for t in range(len(y))]


@pytest.mark.parametrize("spread", [0, 40])  # 2**40 is 1e12
@pytest.mark.parametrize("seed", range(60))
def test_rules_match_exact_arithmetic(seed, spread):
    X, y, queries = design(seed)
    scale = 2.0 ** np.random.default_rng(seed).integers(-spread, spread + 1, X.shape[1])
    exact = rational.predictions(X * scale, y, queries * scale)
    for rule in RULES:
        model = rule().fit(X * scale, y)
        np.testing.assert_allclose(
            model.predict(queries * scale), exact[rule.__name__], 1e-8, 1e-10
        )
        np.testing.assert_allclose(
            model.query_leverage(queries * scale), exact["leverage"], 0, 1e-10
        )


@pytest.mark.parametrize("x_scale", [1e-160, 1, 1e160])
@pytest.mark.parametrize("y_scale", [1e-160, 1, 1e160])
@pytest.mark.parametrize("rule", RULES)
def test_extreme_magnitudes(rule, x_scale, y_scale):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(12, 3)), rng.normal(size=12)
    exact = rational.predictions(X, y, X)[rule.__name__]
    scaled = X * x_scale, y * y_scale
    assert rational.digits(rule().fit(*scaled).predict(scaled[0]) / y_scale, exact) > 12
    np.testing.assert_allclose(rule().leave_one_out(*scaled) / y_scale, refits(rule(), X, y))


@pytest.mark.parametrize("rule", RULES)
def test_longley_keeps_ten_digits(rule):
    data = longley.load_pandas()
    X, y = np.c_[data.exog, np.ones(16)], data.endog.to_numpy()
    exact = rational.predictions(X, y, X)[rule.__name__]
    assert rational.digits(rule().fit(X, y).predict(X), exact) > 10
    assert (
        rational.digits(rule(fit_intercept=True).fit(data.exog, y).predict(data.exog), exact) > 10
    )


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.parametrize(
    "options", [{}, {"alpha": 0.3}, {"fit_intercept": True}, {"alpha": 2, "fit_intercept": True}]
)
def test_leave_one_out_matches_refits(seed, options):
    X, y, queries = design(seed)
    X, y = np.r_[X, queries[-1:]], np.r_[y, 0.5]
    centred = lb.Vovk(center="mean", **options), lb.ForsterWarmuth(center=0.4, **options)
    for learner in (*(rule(**options) for rule in RULES), *centred):
        np.testing.assert_allclose(learner.leave_one_out(X, y), refits(learner, X, y), 1e-8, 1e-9)


@pytest.mark.parametrize("seed", range(30))
def test_intercept_is_never_penalised(seed):
    X, y, queries = design(seed)
    for ours, peer in ((0, LinearRegression()), (0.7, Ridge(0.7))):
        model = lb.LeastSquares(ours, fit_intercept=True).fit(X, y)
        np.testing.assert_allclose(model.predict(queries), peer.fit(X, y).predict(queries), 0, 1e-8)
        np.testing.assert_allclose(model.coef_, peer.coef_, atol=1e-8)
        assert model.intercept_ == pytest.approx(peer.intercept_, abs=1e-8)


@pytest.mark.parametrize("seed", range(100))
def test_inequalities_of_theorem_6_2(seed):
    X, y, _ = design(seed)
    xi, rank = lb.leverages(X), np.linalg.matrix_rank(X)
    assert xi.min() >= 0 and xi.max() <= 1 and xi.sum() == pytest.approx(rank)
    chain = [
        lb.leave_one_out_gap(lb.ForsterWarmuth(), X, y),
        lb.bounds.regression_gap(X, y),
        lb.bounds.regression_excess(rank, len(y)),
        lb.bounds.regression_excess(X.shape[1], len(y)),
    ]
    assert np.all(np.diff(chain) >= -1e-12)


@pytest.mark.parametrize("rule", RULES)
def test_a_shifted_copy_adds_no_rank(rule):
    x, y = np.random.default_rng(0).normal(size=(2, 30, 1))
    model, X = rule(fit_intercept=True), np.c_[x, x + 1e6]
    wanted = clone(model).fit(x, y[:, 0]).predict(x)
    np.testing.assert_allclose(model.fit(X, y[:, 0]).predict(X), wanted, atol=1e-8)


@pytest.mark.parametrize("exponent", [1, 3, 5, 8])  # each path of the factorisation
@pytest.mark.parametrize("alpha", [0, 1e-7])
def test_many_rows_lose_only_the_digits_of_the_condition_number(exponent, alpha):
    rng, small = np.random.default_rng(0), 10.0**-exponent
    X = rng.normal(size=(4200, 3)) @ [[1, 1, 1], [0, small, 0], [0, 0, small]]
    y = rng.normal(size=4200)
    exact = rational.predictions(X, y, X[:9], alpha)
    model = lb.ForsterWarmuth(alpha).fit(X, y)
    assert rational.digits(model.predict(X[:9]), exact["ForsterWarmuth"]) > 13 - exponent
    assert rational.digits(model.query_leverage(X[:9]), exact["leverage"]) > 13 - exponent


@pytest.mark.parametrize("kind", [np.float32, np.int8, "Int64", "Float32"])
@pytest.mark.parametrize("learner", ESTIMATORS, ids=repr)
def test_narrow_types_are_computed_in_float64(learner, kind):
    X, y = np.random.default_rng(0).integers(-100, 100, (20, 2)), np.arange(20)
    narrow = pd.DataFrame(X).astype(kind), pd.Series(y).astype(kind)
    np.testing.assert_allclose(learner.leave_one_out(*narrow), learner.leave_one_out(X, y), 1e-12)


def test_linear_work_builds_no_square_matrix():
    X, y = np.random.default_rng(0).normal(size=(20_000, 3)), np.ones(20_000)
    tracemalloc.start()
    lb.ForsterWarmuth().fit(X, y).predict(X)
    lb.LeastSquares().leave_one_out(X, y)
    lb.ReweightedVovk().fit(X, y).predict(X[:500])
    lb.regret(lb.vovk_forecast(X, y), X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * X.nbytes


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@pytest.mark.parametrize("learner", [e for e in ESTIMATORS if hasattr(e, "alpha")], ids=repr)
def test_pipeline_search_and_pickle(learner):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["a", "b"])
    pipeline = make_pipeline(StandardScaler(), learner)
    search = GridSearchCV(pipeline, {f"{pipeline.steps[1][0]}__alpha": [1, 1e6]}).fit(X, X.a)
    assert list(search.best_params_.values()) == [1]
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(search)).predict(X), search.predict(X))


@pytest.mark.parametrize("center", [0, 2.5, "mean"])
def test_linear_kernel_is_the_linear_rule(center):
    X, y, queries = design(0)
    kernel = lb.KernelForsterWarmuth(0.5, kernel="linear", center=center).fit(X, y)
    linear = lb.ForsterWarmuth(0.5, center=center).fit(X, y)
    np.testing.assert_allclose(kernel.predict(queries), linear.predict(queries), atol=1e-10)
    np.testing.assert_allclose(kernel.leave_one_out(X, y), linear.leave_one_out(X, y), atol=1e-10)


@pytest.mark.parametrize("kernel", ["rbf", "laplacian", "poly"])
def test_kernel_rule_shrinks_kernel_ridge(kernel):
    rng = np.random.default_rng(0)
    X, y, queries = rng.normal(size=(15, 2)), rng.normal(size=15), rng.normal(size=(300, 2))
    model = lb.KernelForsterWarmuth(0.4, kernel=kernel, gamma=0.7).fit(X, y)
    ridge = KernelRidge(0.4, kernel=kernel, gamma=0.7).fit(X, y).predict(queries)
    shrink = (1 - model.query_leverage(queries)) ** 2
    np.testing.assert_allclose(model.predict(queries), shrink * ridge, atol=1e-10)
    np.testing.assert_allclose(model.leave_one_out(X, y), refits(model, X, y), atol=1e-10)


def test_ridge_on_large_duplicated_columns():
    X, y, queries = np.c_[[3, 1, 4], [3, 1, 4]] * 1e9, [1, 0, 2], np.array([[1e9, 0], [1e9, 1e9]])
    exact = rational.predictions(X, y, queries, alpha=1)["LeastSquares"]
    np.testing.assert_allclose(lb.LeastSquares(1).fit(X, y).predict(queries), exact, 1e-9)


def test_kernels_far_from_the_origin():
    def held_out(kernel, X):
        return lb.KernelForsterWarmuth(kernel=kernel).leave_one_out(pd.DataFrame(X), [0, 1, -1])

    near, far = (np.array([[0, 1], [size, 0], [size, 1]]) for size in (100.0, 1e9))
    np.testing.assert_allclose(held_out("rbf", far), held_out("rbf", near), atol=1e-12)
    for scale in (1e-160, 1e160):
        np.testing.assert_allclose(held_out("cosine", near * scale), held_out("cosine", near))
    assert np.isfinite(held_out("chi2", near)).all()


@pytest.mark.parametrize("intercept", [True, False])
def test_one_second_of_unix_time(intercept):
    t = 1.7e9 + np.linspace(0, 1, 10**6)
    X = t[:, None] if intercept else np.c_[t, np.ones(len(t))]
    model = lb.LeastSquares(fit_intercept=intercept).fit(X, t - 1.7e9)
    assert model.coef_[0] == pytest.approx(1, abs=1e-9)
    assert model.predict(X[-1:]) == pytest.approx(1, abs=1e-9)


@pytest.mark.parametrize("rows", [10_000, 100_000])
def test_a_quartic_in_the_calendar_year(rows):
    year = np.random.default_rng(0).uniform(2000, 2020, rows)
    X, y = year[:, None] ** np.arange(1, 5), ((year - 2010) / 10) ** 4
    assert lb.LeastSquares(fit_intercept=True).fit(X, y).score(X, y) == pytest.approx(1, abs=1e-6)
    assert lb.FiniteDistribution(np.c_[X, np.ones(rows)], y).best_risk() < 1e-6 * y.var()


@pytest.mark.parametrize("learner", ESTIMATORS, ids=repr)
def test_a_refused_fit_changes_nothing(learner):
    learner, X = clone(learner), pd.DataFrame({"a": [1.0, 2, 4], "b": [0.0, 1, 0]})
    bad = pd.DataFrame({"c": [1, np.nan]}), [1, 2]
    with pytest.raises(ValueError, match="NaN"):
        learner.fit(*bad)
    with pytest.raises(NotFittedError):
        check_is_fitted(learner)
    before = learner.fit(X, [1, 2, 3]).predict(X)
    with pytest.raises(ValueError, match="NaN"):
        learner.fit(*bad)
    np.testing.assert_array_equal(learner.predict(X), before)


@pytest.mark.parametrize(("alpha", "spread"), [(1e-20, 0), (1e-6, 0), (3, 0), (1e-6, 20), (3, 20)])
@pytest.mark.parametrize("seed", range(4))
def test_a_ridge_on_wide_data_matches_exact_arithmetic(alpha, spread, seed):
    rng = np.random.default_rng(seed)
    rows = rng.normal(size=(7, 8)) * 2.0 ** rng.integers(-spread, spread + 1, 8)
    X, y = rows[:4], rng.normal(size=4)
    exact = rational.predictions(X, y, rows, alpha)
    for rule in RULES:
        assert rational.digits(rule(alpha).fit(X, y).predict(rows), exact[rule.__name__]) > 8


@pytest.mark.parametrize("alpha", [0, 0.01])
@pytest.mark.parametrize("intercept", [False, True])
def test_leave_one_out_on_wide_data(alpha, intercept):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(12, 30)) + 5, rng.normal(size=12)
    for rule in RULES:
        learner = rule(alpha, fit_intercept=intercept)
        np.testing.assert_allclose(learner.leave_one_out(X, y), refits(learner, X, y), 1e-9, 1e-11)


WIDE = {
    "plain": lambda rows: rows,
    "scales": lambda rows: rows * 2.0 ** np.array([30, -20, 0, 10, -30, 20, 0, -10, 5]),
    "repeated rows": lambda rows: 2.0**20 * rows[[0, 1, 0, 3, 4, 5, 6]],
    "a far row": lambda rows: np.r_[rows[:3], 2.0**20 * rows[:1], rows[4:]],
    "a timestamp": lambda rows: rows + np.r_[1.7e9, np.zeros(8)],
    "empty columns": lambda rows: rows * [1, 0, 1, 1, 0, 1, 1, 1, 1],
    "all zero": lambda rows: 0 * rows,
}


@pytest.mark.parametrize("alpha", [0, 2.0**-10, 4])
@pytest.mark.parametrize("intercept", [False, True])
@pytest.mark.parametrize("kind", WIDE)
def test_wide_data_of_each_kind_matches_exact_arithmetic(kind, intercept, alpha):
    rng = np.random.default_rng(0)
    rows, y = WIDE[kind](rng.integers(-99, 100, (7, 9)) / 16), rng.integers(-9, 10, 5) / 8

    def exact(X, y, queries):  # four rows, so that centring them rounds nothing
        origin, level = (X.mean(axis=0), y.mean()) if intercept else (0, 0)
        return level + rational.predictions(X - origin, y, queries - origin, alpha)["LeastSquares"]

    model, X = lb.LeastSquares(alpha, fit_intercept=intercept), rows[:5]
    held_out = [exact(np.delete(X, t, 0), np.delete(y, t), X[[t]])[0] for t in range(5)]
    assert rational.digits(model.leave_one_out(X, y), np.array(held_out)) > 6
    assert rational.digits(model.fit(X[:4], y[:4]).predict(rows), exact(X[:4], y[:4], rows)) > 6


def test_a_ridge_on_few_rows_takes_any_number_of_columns():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(12, 20_000)), rng.normal(size=12)
    ours, peer = (
        lb.LeastSquares(3, fit_intercept=True).fit(X[:9], y[:9]),
        Ridge(3).fit(X[:9], y[:9]),
    )
    np.testing.assert_allclose(ours.coef_, peer.coef_, atol=1e-12)
    linear, kernel = lb.ForsterWarmuth(3), lb.KernelForsterWarmuth(3, kernel="linear")
    np.testing.assert_allclose(*(rule.fit(X[:9], y[:9]).predict(X) for rule in (linear, kernel)))


@pytest.mark.parametrize("alpha", [0, 0.01])
def test_leave_one_out_on_wide_data_refits_no_row(alpha, monkeypatch):
    monkeypatch.delattr("lossbounds._linear.SpanRule._refitted")
    X = np.random.default_rng(0).normal(size=(30, 90))[[0, *range(30)]]
    for rule in RULES:
        assert np.isfinite(rule(alpha, fit_intercept=True).leave_one_out(X, X[:, 0])).all()


def test_a_tall_fit_whose_sample_of_rows_misleads():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(4200, 2)) @ [[1, 1], [0, 1e-4]], rng.normal(size=4200)
    X[1] = [1e5, -1e5]
    exact = rational.predictions(X, y, X[:9])["LeastSquares"]
    assert rational.digits(lb.LeastSquares().fit(X, y).predict(X[:9]), exact) > 10


@pytest.mark.parametrize("spread", [0, 40])
@pytest.mark.parametrize("seed", range(30))
def test_the_reweighted_rule_matches_exact_arithmetic(seed, spread):
    X, y, queries = design(seed)
    scale = 2.0 ** np.random.default_rng(seed).integers(-spread, spread + 1, X.shape[1])
    X, queries = X * scale, queries * scale
    for intercept in (False, True):
        rule = lb.ReweightedVovk(fit_intercept=intercept)
        lists = [np.c_[np.r_[X, [query]], np.full(len(X) + 1, intercept)] for query in queries]
        exact = [float(rational.reweighted_held_out(rows, [*y, 0])[-1]) for rows in lists]
        np.testing.assert_allclose(rule.fit(X, y).predict(queries), exact, 1e-8, 1e-10)
        held_out = rational.reweighted_held_out(lists[0][:-1], y).astype(float)
        np.testing.assert_allclose(rule.leave_one_out(X, y), held_out, 1e-8, 1e-10)


@pytest.mark.parametrize("x_scale", [1e-160, 1e160])
@pytest.mark.parametrize("y_scale", [1e-160, 1e160])
def test_the_reweighted_rule_at_extreme_magnitudes(x_scale, y_scale):
    rng, rule = np.random.default_rng(0), lb.ReweightedVovk()
    X, y = rng.normal(size=(12, 3)), rng.normal(size=12)
    exact = rational.reweighted_held_out(X, y).astype(float)
    assert rational.digits(rule.leave_one_out(X * x_scale, y * y_scale) / y_scale, exact) > 12
    assert rational.digits(np.array(refits(rule, X * x_scale, y * y_scale)) / y_scale, exact) > 12


def test_the_reweighted_leave_one_out_builds_no_square_matrix():
    X = np.random.default_rng(0).normal(size=(20_000, 20))
    tracemalloc.start()
    lb.ReweightedVovk().leave_one_out(X, X[:, 0])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20 * X.nbytes


def test_a_rule_shrinks_towards_its_centre():
    """Here p = 5 and h = 1."""
    for rule, wanted in ((lb.ForsterWarmuth, 2 + 3 / 4), (lb.Vovk, 2 + 3 / 2)):
        assert rule(center=2).fit([[1]], [5]).predict([[1]]) == pytest.approx([wanted])


@pytest.mark.parametrize("start", [1.7e9, 1.7e12])
@pytest.mark.parametrize("seed", range(10))
def test_the_weights_beside_indicators_a_time_and_an_intercept(seed, start):
    rng = np.random.default_rng(seed)
    X = np.c_[np.eye(3)[rng.integers(3, size=12)], start + rng.integers(1, 1000, 12).cumsum()]
    y, centred = rng.normal(size=12), 12 * X - X.sum(axis=0)  # whole numbers, so it is exact
    shortest = 12 * rational.predictions(centred, y, np.eye(4))["LeastSquares"]
    fitted = lb.LeastSquares(fit_intercept=True).fit(X, y)
    np.testing.assert_allclose(fitted.coef_, shortest, 1e-5, 1e-9)
    np.testing.assert_allclose(X @ fitted.coef_ + fitted.intercept_, fitted.predict(X), 0, 1e-5)
