"""A reader's on-line learner, held to the package's own and to sums over every sequence."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge
from sklearn.neighbors import KNeighborsRegressor

import lossbounds as lb

SOURCE = lb.FiniteDistribution([[1, 0.5], [0.2, -0.6], [-0.5, 0]], [1, -1, 1], [0.5, 0.3, 0.2])
X, y = SOURCE.sample(30, seed=0)
PAIRS = lb.FiniteDistribution([[2], [1]], [1, -1], [0.4, 0.6])


def descent(examples, d, step=0.4):
    w = np.zeros(d)
    yield w
    for x, y in examples:
        w = w - step * 2 * (w @ x - y) * x
        w = w / max(1, np.linalg.norm(w))
        yield w


def in_place(examples, d):
    w = np.zeros(d)
    yield w
    for x, y in examples:
        x *= 0.8 * (w @ x - y)
        w -= x
        w /= max(1, np.linalg.norm(w))
        yield w


def vovk(X, y, queries):
    return [y @ X @ np.linalg.pinv(X.T @ X + np.outer(x, x)) @ x for x in queries]


@pytest.mark.parametrize("learner", [descent, in_place, lambda examples, d: descent(examples, d)])
def test_a_generator_agrees_with_the_packages_descent(learner):
    given = X.copy()
    run = lb.online_gradient_descent(X, y, radius=1, step=0.4)
    predictions = lb.online_predictions(learner, given, y)
    np.testing.assert_allclose(lb.square_loss(predictions, y), run.losses)
    average = lb.Averaged(learner).fit(given[:-1], y[:-1])  # the note's m is T
    np.testing.assert_allclose(average.predict(X), X @ run.average)
    np.testing.assert_array_equal(given, X)


@pytest.mark.parametrize("learner", [lb.Vovk(), vovk])
def test_an_ordinary_learner_is_refitted_on_each_prefix(learner):
    np.testing.assert_allclose(
        lb.online_predictions(learner, X, y), lb.vovk_forecast(X, y), 0, 1e-9
    )
    wanted = lb.conversion_excess_risk(PAIRS, 7).averaged.value
    assert lb.excess_risk(lb.Averaged(learner), PAIRS, 7).value == pytest.approx(wanted)


def test_the_suffix_average_is_a_choice_of_weights():
    def clipped(X, y, queries):
        return lb.ForsterWarmuth().fit(X, y).predict(queries).clip(-1, 1)

    suffix = lb.Averaged(clipped, weights=lambda t: t > 6).fit(X, y)
    wanted = lb.suffix_forecast(X, y, SOURCE.X, outcome_bound=1, first=6)
    np.testing.assert_allclose(suffix.predict(SOURCE.X), wanted)


@pytest.mark.parametrize("T", [1, 2, 5])
@pytest.mark.parametrize("loss", [lb.square_loss, lb.hinge_loss])
def test_the_exact_sum_is_over_ordered_sequences(loss, T):
    expected = 0
    for rows in map(list, itertools.product(range(3), repeat=T - 1)):
        path = list(descent(zip(SOURCE.X[rows], SOURCE.y[rows], strict=True), 2))
        w = np.average(path, axis=0, weights=np.arange(1, T + 1) ** 2)
        expected += SOURCE.p[rows].prod() * SOURCE.p @ loss(SOURCE.X @ w, SOURCE.y)
    learners = {"late": lb.Averaged(descent, lambda t: t**2)}
    found = lb.compare(learners, SOURCE, T, loss=loss, radius=0.5)
    assert found.loc[T, "late"] == pytest.approx(expected - SOURCE.best_risk(loss=loss, radius=0.5))
    assert "‖w‖ ≤ 0.5" in found.columns.name
    simulated = lb.excess_risk(learners["late"], SOURCE, T, loss=loss, radius=0.5, runs=300, seed=0)
    assert abs(simulated.value - found.loc[T, "late"]) <= 4 * simulated.stderr + 1e-12


@pytest.mark.parametrize(
    "rule", [lb.ForsterWarmuth(0.5, fit_intercept=True, center="mean"), lb.ReweightedVovk()]
)
def test_the_packages_rules_are_averaged_as_anyone_elses(rule):
    def refitted(X, y, queries):
        return rule.fit(X, y).predict(queries)

    learners = {"ours": lb.Averaged(rule, np.sqrt), "refitted": lb.Averaged(refitted, np.sqrt)}
    runs = lb.compare(learners, SOURCE, 12, intercept=False, runs=4, seed=0).samples
    np.testing.assert_allclose(runs["ours"], runs["refitted"])


def test_with_no_instances_and_no_first_guess():
    np.testing.assert_allclose(lb.online_predictions(np.mean, None, [1, 0, 1]), [0, 1, 0.5])
    add_one = lb.Averaged(lambda ys: (sum(ys) + 1) / (len(ys) + 2))
    always = lb.problems.coin(1, tails_outcome=0)
    found = lb.excess_risk(add_one, always, 3, loss=lb.log_loss)
    assert found.value == pytest.approx(-np.log((1 / 2 + 2 / 3 + 3 / 4) / 3))


def test_an_average_is_a_regressor_like_any_other():
    frame = pd.DataFrame(X, columns=["a", "b"], index=range(30, 0, -1))
    for learner in (descent, Ridge()):
        fitted = pickle.loads(pickle.dumps(lb.Averaged(learner).fit(frame, y)))
        np.testing.assert_allclose(fitted.predict(frame), lb.Averaged(learner).fit(X, y).predict(X))
        with pytest.raises(ValueError, match="different orders"):
            fitted.predict(frame[["b", "a"]])
    assert "intercept" in lb.excess_risk(lb.Averaged(Ridge()), PAIRS, 3).against


def predicts_after_reading(examples, d):
    for x, y in examples:
        yield y * x


def reads_everything(examples, d):
    yield np.zeros(d)
    for x, y in list(examples):
        yield y * x


def forgets_the_first(examples, d):
    yield np.zeros(d)


def yields_twice(examples, d):
    yield np.zeros(d)
    for x, _ in examples:
        yield x
        yield x


def yields_a_number(examples, d):
    yield 0.0


def returns_a_list(examples, d):
    return [np.zeros(d)]


def diverges(examples, d):
    yield np.zeros(d)
    for _ in examples:
        yield np.full(d, np.inf)


@pytest.mark.parametrize(
    ("learner", "words"),
    [
        (predicts_after_reading, "read example 1 before"),
        (reads_everything, "read example 2 before"),
        (forgets_the_first, "yielded 1 times"),
        (yields_twice, "yielded twice"),
        (yields_a_number, r"shape \(2,\), not \(\)"),
        (returns_a_list, "must yield"),
        (diverges, "infinity after 1 examples"),
    ],
)
def test_a_faulty_generator_is_named(learner, words):
    for call in (
        lambda: lb.online_predictions(learner, X, y),
        lambda: lb.Averaged(learner).fit(X, y),
        lambda: lb.excess_risk(lb.Averaged(learner), SOURCE, 4),
        lambda: lb.compare({"Mine": lb.Averaged(learner)}, SOURCE, 4),
    ):
        with pytest.raises(ValueError, match=f"{learner.__name__}.*{words}"):
            call()


def noisy(examples, d):
    yield np.random.default_rng().normal(size=d)
    for x, _ in examples:
        yield x


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: lb.excess_risk(lb.Averaged(descent), PAIRS, 15), "order.*runs="),
        (lambda: lb.excess_risk(lb.Averaged(noisy), PAIRS, 3), "random.*runs="),
        (lambda: lb.compare({"A": descent}, PAIRS, 3), r"pass Averaged\(descent\)"),
        (lambda: lb.excess_risk(lb.Vovk(), PAIRS, 3, loss=lb.hinge_loss), "radius="),
        (lambda: lb.excess_risk(lb.Vovk(), PAIRS, 3, radius=0), "radius must be positive"),
        (lambda: lb.Averaged(descent, [1, 2]).fit(X, y), "weights must be a function"),
        (lambda: lb.Averaged(descent, lambda t: t[1:]).fit(X, y), "31 numbers"),
        (lambda: lb.Averaged(descent, lambda t: t - 2).fit(X, y), "not negative"),
        (lambda: lb.online_predictions(descent, X, y[1:]), "30 rows, but y has 29"),
        (lambda: lb.online_predictions(KNeighborsRegressor(), X, y), "KNeigh.*after 1 examples"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(ValueError, match=words):
        call()
