"""Bad input gets a ValueError that names the cause, and good input is never modified."""

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

import lossbounds as lb

X, y = np.array([[1.0, 0], [1, 1], [1, 2]]), np.array([1.0, -1, 1])
COIN, LARGE = lb.FiniteDistribution(X, y), lb.FiniteDistribution(np.eye(40), np.ones(40))
TAKE_EXAMPLES = {
    "fit": lambda X, y: lb.ForsterWarmuth().fit(X, y),
    "leave_one_out": lambda X, y: lb.LeastSquares(fit_intercept=True).leave_one_out(X, y),
    "kernel": lambda X, y: lb.KernelForsterWarmuth().leave_one_out(X, y),
    "distribution": lb.FiniteDistribution,
    "gap": lambda X, y: lb.leave_one_out_gap(lb.Vovk(), X, y),
    "forecast": lb.vovk_forecast,
    "regret": lambda X, y: lb.regret([0, 0, 0], X, y),
    "descent": lambda X, y: lb.online_gradient_descent(X, y, radius=1, step=1),
    "bound": lb.bounds.regression_gap,
    "certify": lambda X, y: lb.certify(lb.Vovk(), X, y, outcome_range=(-1, 1)),
}
BAD_EXAMPLES = {
    "NaN": (np.where(X == 2, np.nan, X), y, "NaN in row 2"),
    "infinite outcome": (X, [1, np.inf, 1], "infinity"),
    "text": (pd.DataFrame({"a": y, "city": ["x", "y", "z"]}), y, "'city' holds text"),
    "dates": (pd.DataFrame({"day": pd.date_range("2026", periods=3)}), y, "'day' holds dates"),
    "intervals": (pd.DataFrame({"band": pd.cut(y, 2)}), y, "'band' holds dates"),
    "masked": (np.ma.masked_equal(X, 2), y, "masked"),
    "masked outcome": (X, np.ma.masked_equal(y, -1), "masked"),
    "nullable": (pd.DataFrame({"a": pd.array([1, None, 2])}), y, "NaN"),
    "short y": (X, y[:2], "shape|inconsistent|equally many"),
    "empty": (X[:0], y[:0], "0 sample|at least one row|2 or more"),
    "sparse": (sparse.csr_array(X), y, "X is sparse"),
    "complex": (X + 1j, y, "(?i)complex"),
}


@pytest.mark.parametrize("function", TAKE_EXAMPLES)
@pytest.mark.parametrize("fault", BAD_EXAMPLES)
def test_bad_examples(function, fault):
    *examples, message = BAD_EXAMPLES[fault]
    with pytest.raises(ValueError, match=message):
        TAKE_EXAMPLES[function](*examples)


@pytest.mark.parametrize("function", TAKE_EXAMPLES)
@pytest.mark.parametrize("order", "CF")
def test_inputs_are_not_modified(function, order):
    instances, outcomes = X.copy(order), y.copy()
    TAKE_EXAMPLES[function](instances, outcomes)
    assert np.array_equal(instances, X) and np.array_equal(outcomes, y)
    assert instances.flags.writeable


def descend(X=X, y=y, **options):
    return lb.online_gradient_descent(X, y, **{"radius": 1, "step": 1, **options})


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: lb.FiniteDistribution(X, y, [0.5, 0.2, 0.2]), "sum to 1, not 0.9"),
        (lambda: lb.FiniteDistribution(X, y, [1.5, -0.5, 0]), "negative"),
        (lambda: lb.FiniteDistribution(X, y, [1]), "1 probabilities for 3"),
        (lambda: COIN.risk(np.ones((3, 1))), "predictions has shape"),
        (lambda: COIN.best_weights(loss=lb.hinge_loss), "radius"),
        (lambda: COIN.sample(-1), "size"),
        (lambda: COIN.sample(1, seed="one"), "seed"),
        (lambda: lb.Vovk(-1).fit(X, y), "alpha"),
        (lambda: lb.Vovk(center="median").fit(X, y), "center"),
        (lambda: lb.Vovk(1).fit(np.zeros((5001, 5001)), np.zeros(5001)), "only one.*5,000"),
        (lambda: lb.KernelForsterWarmuth(0).fit(X, y), "alpha must be positive.*outside the span"),
        (lambda: lb.KernelForsterWarmuth(kernel="linear").fit(X * 1e9, y), "standardise"),
        (lambda: lb.KernelForsterWarmuth(kernel="gauss").fit(X, y), "kernel must be"),
        (lambda: lb.KernelForsterWarmuth().fit(np.ones((10_001, 1)), np.ones(10_001)), "Nystroem"),
        (lambda: lb.excess_risk(lb.Vovk(), COIN, 0), "T must"),
        (lambda: lb.excess_risk(lb.Vovk(), COIN, 2.5), "T must"),
        (lambda: lb.excess_risk(lb.Vovk(), COIN, 2, runs=1), "runs must"),
        (lambda: lb.excess_risk(lb.Vovk, COIN, 2), "learner must"),
        (lambda: lb.excess_risk(lb.Vovk(), (X, y), 2), "FiniteDistribution"),
        (lambda: lb.excess_risk(lb.Vovk(), LARGE, 10**9), "runs="),
        (lambda: lb.excess_risk(lb.KernelForsterWarmuth(), LARGE, 9), "runs="),
        (lambda: lb.conversion_excess_risk(COIN, 10**4), "runs="),
        (lambda: lb.gaussian_excess_risk(0, 1, 1), "at least 2"),
        (lambda: lb.gaussian_excess_risk(0, -1, 5), "variance"),
        (lambda: lb.shrunk_mean([], multiplicity=0), "multiplicity"),
        (lambda: lb.bernoulli_excess_risk(1.2, 5), "p must"),
        (lambda: lb.bernoulli_leave_one_out_gap([0, 2]), "labels 0 and 1"),
        (lambda: lb.bayes_excess_risk(2, 10**9, concentration=1), "limit"),
        (lambda: lb.bounds.inverse_visits_lower(5, 100, concentration=0.6), "concentration"),
        (lambda: lb.bounds.worst_case_regret(1, 5, alpha=0), "alpha"),
        (lambda: lb.bounds.regression_excess(1, 5, outcome_bound=1e160), "overflow"),
        (lambda: lb.bounds.descent_excess(9, delta=1.5), "delta"),
        (lambda: lb.square_loss(y[:, None], y), "shape"),
        (lambda: lb.square_loss(1e160, 0), "overflow"),
        (lambda: lb.log_loss(1.5, 1), r"\[0, 1\]"),
        (lambda: descend(radius=0), "radius"),
        (lambda: descend(step=[1, 0, 1]), "step must be positive"),
        (lambda: descend(step=[1, 1]), "step must be one number or 3"),
        (lambda: descend(y=[0, 1, 1], loss=lb.hinge_loss), "labels -1 and 1"),
        (lambda: descend(y=[0, 1, 1], loss=lb.logistic_loss), "labels -1 and 1"),
        (lambda: descend(loss="hinge"), "loss must be"),
        (lambda: descend(X * 1e200), "overflow"),
        (lambda: lb.azuma_bound([0.5, 1.5], 1), r"losses\[1\] = 1.5"),
        (lambda: lb.betting_bound([-0.1], 1), "loss_bound"),
        (lambda: lb.betting_bound(np.zeros((9, 1)), 1), "in rows"),
        (lambda: lb.expected_value(lambda X, y: y[0] * 1e-10, COIN, 3), "order"),
        (lambda: lb.excess_risk(lb.KernelForsterWarmuth(), COIN, 10**9, runs=2), "T needs"),
        (lambda: lb.excess_risk(lb.Vovk(), COIN, 1e19, runs=2), "at most"),
        (lambda: lb.excess_risk(lb.Vovk(), COIN, 1e18, runs=2), r"at most 10\*\*13"),
        (lambda: lb.conversion_excess_risk(COIN, 10**10, runs=2), "limited"),
        (lambda: COIN.sample(10**10), "batches"),
        (lambda: COIN.linear_risk(np.ones(6)), "weights"),
        (lambda: lb.FiniteDistribution([[1], [1]], [0, 1], np.float32([0.5, 0.6])), "sum"),
        (lambda: lb.FiniteDistribution([[1], [1]], [0, 1], [0.5, 0.5000005]), "sum"),
        (lambda: lb.shrunk_mean(np.ones((2, 2, 2)), multiplicity=1), "outcomes"),
        (lambda: lb.vovk_forecast(np.ones((1, 5001)), [1]), "5,001 columns"),
        (lambda: lb.online_gradient_descent([[1]], [1], radius=1, step=1, loss=abs), "be a Loss"),
        (lambda: COIN.best_risk(loss=lb.log_loss, radius=1), "logistic_loss"),
        (lambda: lb.leverages(list(np.ma.masked_equal(X, 2))), "masked"),
        (lambda: lb.betting_bound([], 1), "at least one"),
        (lambda: lb.azuma_bound([0.5], 1, delta=1), "delta"),
        (lambda: lb.betting_bound([0.5], 1, delta=0), "delta"),
        (lambda: lb.certify(lb.Vovk(), X, y, outcome_range=(0, 1)), "-1 in row 1"),
        (lambda: lb.certify(lb.Vovk(), X, y, outcome_range=(1, -1)), "low < high"),
    ],
)
def test_bad_arguments(call, message):
    with pytest.raises(ValueError, match=message):
        call()
