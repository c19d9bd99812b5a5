"""The package against brute force in exact fractions, on each of data/reference_cases.json."""

import json
from fractions import Fraction
from pathlib import Path

import by_definition
import numpy as np
import pytest

import lossbounds as lb

CASES = json.loads((Path(__file__).parents[1] / "data/reference_cases.json").read_text("utf-8"))
RULES = {"ls": lb.LeastSquares, "vovk": lb.Vovk, "fw": lb.ForsterWarmuth}
COUNTS = {"T", "n", "m", "k", "K"}


def parse(value, number):
    """`number` is float or Fraction. A word stays as it is."""
    if isinstance(value, list):
        items = [parse(item, number) for item in value]
        return np.array(items, dtype=float if number is float else object)
    return value if str(value)[0].isalpha() else number(Fraction(value))


def inputs(case, number):
    return {k: v if k in COUNTS else parse(v, number) for k, v in CASES[case].items()}


def gaussian_excess(T, atoms, p, c, y0):
    variance = sum(lb.FiniteDistribution(np.ones((len(p), 1)), y, p).best_risk() for y in atoms.T)
    c = None if c == "sqrt(T-1)" else c
    excess = lb.gaussian_excess_risk(p @ atoms, variance, T, multiplicity=c, prior_mean=y0)
    second_moment = variance + np.sum((p @ atoms) ** 2)
    if c is None and not y0.any():
        assert lb.bounds.gaussian_excess(T, second_moment=second_moment) == pytest.approx(excess)
    return {"excess": excess, "variance": variance, "second_moment": second_moment}


def bernoulli_excess(T, p, beta):
    return {"excess": lb.bernoulli_excess_risk(p, T, multiplicity=2 * beta)}


def bernoulli_loo_gap(y, beta):
    gap = lb.bernoulli_leave_one_out_gap(y, multiplicity=2 * beta)
    best = lb.log_loss(y.mean(), y).mean()
    return {"gap": gap, "best": best, "loo": best + gap}


def predict(X, y, query):
    if not len(y):  # scikit-learn cannot fit no rows, and a zero row carries no information
        X, y = [0 * query], [0]
    made = {name: rule().fit(X, y).predict([query])[0] for name, rule in RULES.items()}
    return {**made, "leverage": lb.Vovk().fit(X, y).query_leverage([query])[0]}


def leverages(X):
    return {"leverages": lb.leverages(X), "rank": lb.leverages(X).sum()}


def regression_loo_gap(X, y):
    gaps = {f"gap_{name}": lb.leave_one_out_gap(rule(), X, y) for name, rule in RULES.items()}
    best = lb.FiniteDistribution(X, y).best_risk()
    return {**gaps, "best": best, "bound": lb.bounds.regression_gap(X, y)}


def regression_excess(T, X, y, p):
    source = lb.FiniteDistribution(X, y, p)
    return {
        **{f"excess_{name}": lb.excess_risk(r(), source, T).value for name, r in RULES.items()},
        "comparison": source.best_risk(),
        "bound_leverage": lb.expected_value(lb.bounds.regression_gap, source, T).value,
        "expected_rank": lb.expected_value(lambda X, y: lb.leverages(X).sum(), source, T).value,
    }


def conversion_excess(T, X, y, p):
    source = lb.FiniteDistribution(X, y, p)
    stopping, averaged = lb.conversion_excess_risk(source, T)
    sequences = map(list, np.ndindex((len(p),) * T))
    regrets = (p[s].prod() * lb.regret(lb.vovk_forecast(X[s], y[s]), X[s], y[s]) for s in sequences)
    return {
        "averaged": averaged.value,
        "random_stopping": stopping.value,
        "expected_regret": sum(regrets),
    }


def bayes_rule(k, K, alpha):
    return {"prediction": lb.shrunk_mean(np.arange(K) < k, multiplicity=2 * alpha, prior_mean=0.5)}


def lower_bound(n, T, alpha):
    sixteen = lb.bayes_excess_risk(n, T, concentration=alpha)
    eighteen = lb.bounds.inverse_visits_lower(n, T, concentration=alpha)
    return {"eq16": sixteen, "eq17": sixteen * (4 * alpha + 2) / alpha, "eq18": eighteen}


def online_vaw(X, y, a):
    made = lb.vovk_forecast(X, y, a)
    total, regret = lb.square_loss(made, y).sum(), lb.regret(made, X, y, a)
    results = {"predictions": made, "total_loss": total, "regret": regret}
    if a:
        sizes = {"instance_bound": np.linalg.norm(X, axis=1).max(), "outcome_bound": abs(y).max()}
        results["bound"] = lb.bounds.worst_case_regret(X.shape[1], len(y), alpha=a, **sizes)
    return {**results, "comparator": total - regret}


def ogd(X, y, U, rule, eta=None, Xmax=None):
    if rule == "note":
        eta = lb.tuned_steps(len(y), radius=U, gradient_bound=4 * U * Xmax**2)
    elif rule == "inv_sqrt":
        eta = eta / np.sqrt(np.arange(1, len(y) + 1))
    run = lb.online_gradient_descent(X, y, radius=U, step=eta)
    return {"iterates": run.iterates, "average": run.average, "sequential_risk": run.losses.mean()}


def note_bounds(m, U, X, delta):
    sizes, b = {"radius": U, "instance_bound": X}, lb.bounds
    M = b.largest_square_loss(**sizes)
    regret = b.descent_regret(m, radius=U, gradient_bound=4 * U * X**2)
    half = b.martingale_deviation(m, loss_bound=M, delta=delta / 2)
    twelve = b.descent_excess_over_sample(m, delta=delta, **sizes)
    fourteen = b.descent_excess(m, delta=delta, **sizes)
    return {
        "M": M,
        "azuma": b.martingale_deviation(m, loss_bound=M, delta=delta),
        "ogd": regret,
        "hoeffding": b.hoeffding_deviation(m, loss_bound=M, delta=delta / 2),
        "bound12": twelve,
        "bound14": fourteen,
        "follows_as_printed": regret + half <= twelve,
    }


@pytest.mark.parametrize("case", CASES)
def test_case(case):
    kind = case.partition("-")[0]
    computed = globals()[kind](**inputs(case, float))
    exact = getattr(by_definition, kind)(**inputs(case, Fraction))
    assert computed.keys() == exact.keys()
    for name, value in exact.items():
        np.testing.assert_allclose(
            computed[name], np.array(value, float), 1e-9, 1e-12, err_msg=name
        )
