import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from sklearn.base import BaseEstimator
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, SGDRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import lossbounds as lb

LEVER = lb.FiniteDistribution([[4, 1], [1, 0], [0, 1]], [1, -1, 0.5], [0.2, 0.5, 0.3])


class Refitted(BaseEstimator):
    """Hides a rule's type, so that it takes the general path."""

    def __init__(self, rule):
        self.rule, self.fit_intercept = rule, rule.fit_intercept

    def fit(self, X, y):
        self.rule.fit(X, y)
        return self

    def predict(self, X):
        return self.rule.predict(X)


@pytest.mark.parametrize(
    "rule",
    [
        lb.LeastSquares(),
        lb.LeastSquares(0.5, fit_intercept=True),
        lb.Vovk(center="mean", fit_intercept=True),
        lb.ForsterWarmuth(),
        lb.ForsterWarmuth(2, center=0.3),
        lb.ReweightedVovk(),
        lb.ReweightedVovk(fit_intercept=True),
    ],
    ids=repr,
)
@pytest.mark.parametrize("T", [2, 3, 6])
def test_batched_path_matches_refits(rule, T):
    fast, slow = (lb.excess_risk(learner, LEVER, T).value for learner in (rule, Refitted(rule)))
    assert fast == pytest.approx(slow, abs=1e-10)
    fast, slow = (lb.excess_risk(r, LEVER, T, runs=20, seed=1) for r in (rule, Refitted(rule)))
    np.testing.assert_allclose(fast.samples, slow.samples, atol=1e-9)


@pytest.mark.parametrize("T", [3, 12])
def test_simulation_agrees_with_the_exact_sum(T):
    exact = lb.excess_risk(lb.Vovk(), LEVER, T), *lb.conversion_excess_risk(LEVER, T)
    simulated = (
        lb.excess_risk(lb.Vovk(), LEVER, T, runs=4000, seed=0),
        *lb.conversion_excess_risk(LEVER, T, runs=300, seed=0),
    )
    for truth, estimate in zip(exact, simulated, strict=True):
        assert truth.stderr == 0 and abs(estimate.value - truth.value) < 4 * estimate.stderr


def test_any_regressor_and_no_training_data():
    ours = lb.excess_risk(lb.LeastSquares(fit_intercept=True), LEVER, 5).value
    assert lb.excess_risk(LinearRegression(), LEVER, 5).value == pytest.approx(ours)
    theirs = LinearRegression(fit_intercept=False)
    for learner, guess in ((theirs, 0), (lb.Vovk(center=2), 2), (lb.Vovk(1), 0)):
        wanted = LEVER.risk(guess) - LEVER.best_risk()
        assert lb.excess_risk(learner, LEVER, 1).value == pytest.approx(wanted)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("options", [{"shuffle": False}, {"random_state": None}])
def test_exact_sum_refuses_a_learner_that_minds_order_or_chance(options):
    with pytest.raises(ValueError, match="runs="):
        lb.excess_risk(SGDRegressor(max_iter=2, **options), LEVER, 5)


@pytest.mark.parametrize("seed", range(30))
def test_theorems_4_1_and_6_2_on_random_distributions(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(3, 2)) * 10 ** rng.uniform(-1, 1, (3, 1))
    source, T = (
        lb.FiniteDistribution(X, rng.uniform(-1, 1, 3), rng.dirichlet([1] * 3)),
        1 + seed % 5,
    )
    rule = lb.ForsterWarmuth()
    chain = [
        lb.excess_risk(rule, source, T).value,
        lb.expected_value(lambda X, y: lb.leave_one_out_gap(rule, X, y), source, T).value,
        lb.expected_value(lb.bounds.regression_gap, source, T).value,
        lb.bounds.regression_excess(2, T),
    ]
    assert np.all(np.diff(chain) >= -1e-12)


def test_an_example_of_probability_zero_is_ignored():
    padded = lb.FiniteDistribution([*LEVER.X, [9, 9]], [*LEVER.y, 9], [*LEVER.p, 0])
    values = [lb.excess_risk(lb.Vovk(), source, 4).value for source in (LEVER, padded)]
    assert values[0] == pytest.approx(values[1])


@pytest.mark.parametrize(
    "make", [int, np.int64, np.random.default_rng, np.random.RandomState, np.random.SeedSequence]
)
def test_every_kind_of_seed_repeats(make):
    def draws(seed):
        risks = lb.excess_risk(lb.Vovk(), LEVER, 9, runs=9, seed=make(seed)).samples
        return np.r_[risks, LEVER.sample(30, make(seed))[1]]

    assert np.array_equal(draws(3), draws(3)) and not np.array_equal(draws(3), draws(4))


@pytest.mark.parametrize("loss", [lb.square_loss, lb.logistic_loss, lb.hinge_loss])
@pytest.mark.parametrize("radius", [0.2, 20])
@pytest.mark.parametrize("n", [1, 3])
def test_best_in_the_ball_matches_a_peer(loss, radius, n):
    rng = np.random.default_rng(n)
    X = rng.normal(size=(25, n))
    y = np.sign(X.sum(axis=1) + rng.normal(size=25))
    source = lb.FiniteDistribution(X, y, rng.dirichlet([3] * 25))
    limits = [lambda v: radius**2 - v[:n] @ v[:n]]
    if loss is lb.hinge_loss:  # smooth once each example has a slack variable
        limits += [lambda v: v[n:], lambda v: v[n:] - 1 + y * (X @ v[:n])]
        start, objective = np.r_[np.zeros(n), np.ones(25)], lambda v: source.p @ v[n:]
    else:
        start, objective = np.zeros(n), lambda v: source.p @ loss(X @ v, y)
    constraints = [{"type": "ineq", "fun": limit} for limit in limits]
    peer = minimize(objective, start, method="SLSQP", constraints=constraints, tol=1e-12)
    assert np.linalg.norm(source.best_weights(loss=loss, radius=radius)) <= radius * (1 + 1e-12)
    assert source.best_risk(loss=loss, radius=radius) == pytest.approx(peer.fun, abs=1e-7)


def test_linear_risk_keeps_leading_axes():
    weights = np.random.default_rng(0).normal(size=(4, 3, 2))
    np.testing.assert_allclose(
        LEVER.linear_risk(weights), (weights @ LEVER.X.T - LEVER.y) ** 2 @ LEVER.p
    )


def test_pipelines_keep_column_names_and_centres():
    frame = pd.DataFrame(LEVER.X, columns=["a", "b"])
    by_name = make_pipeline(make_column_transformer(("passthrough", ["a", "b"])), lb.Vovk(center=5))
    for measure, arguments in (
        (lb.leave_one_out_gap, (frame, LEVER.y)),
        (lb.excess_risk, (LEVER, 1)),
    ):
        ours, bare = (measure(learner, *arguments) for learner in (by_name, lb.Vovk(center=5)))
        assert getattr(ours, "value", ours) == pytest.approx(getattr(bare, "value", bare))


def test_the_expected_value_of_an_event_is_its_probability():
    assert lb.expected_value(lambda X, y: y.max() > 0.6, LEVER, 2).value == pytest.approx(0.36)


def test_the_packages_losses_survive_copying():
    assert (
        pickle.loads(pickle.dumps(lb.hinge_loss)) is copy.deepcopy(lb.hinge_loss) is lb.hinge_loss
    )


def test_a_learner_that_overwrites_its_input_changes_nothing():
    safe, in_place = (
        make_pipeline(FunctionTransformer(double), LinearRegression())
        for double in (lambda X: 2 * X, lambda X: np.multiply(X, 2, out=X))
    )
    assert lb.excess_risk(in_place, LEVER, 4).value == lb.excess_risk(safe, LEVER, 4).value


def test_with_no_examples_a_rule_that_centres_on_the_mean_predicts_zero():
    lever = lb.problems.lever(4, 1 / 3, far_outcome=-1)
    untrained = lb.excess_risk(make_pipeline(lb.Vovk(center="mean")), lever, 1)
    assert untrained.value == pytest.approx(lever.risk(0) - lever.best_risk())
    assert lb.excess_risk(LinearRegression(), lever, 3).stderr == 0
