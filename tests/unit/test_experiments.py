"""A reader's own learners and losses, held to sums over every ordered sample."""

import itertools
import math
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import TransformedTargetRegressor
from sklearn.datasets import load_wine
from sklearn.ensemble import VotingRegressor
from sklearn.feature_selection import SelectFromModel
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import lossbounds as lb
from lossbounds import _progress

CHANCES = {1: 0.3, 0: 0.7}
COIN, LEVER = lb.FiniteDistribution.from_outcomes(CHANCES), lb.problems.lever(3, 0.4)
ABSOLUTE = lb.Loss(lambda p, y: abs(p - y), lambda p, y: np.sign(p - y))


def add_half(outcomes):
    return (sum(outcomes) + 0.5) / (len(outcomes) + 1)


def least_squares(X, y, queries):
    return queries @ np.linalg.lstsq(X, y)[0]


class Plain:
    """It has no get_params, and its fit returns nothing."""

    def fit(self, X, y):
        self.weights = np.linalg.lstsq(X, y)[0]

    def predict(self, X):
        return X @ self.weights


def vandal(X, y, queries):
    predictions = least_squares(X, y, queries)
    X[:], y[:], queries[:] = 0, 0, 0
    return predictions


ROWS = LEVER.sample(60, seed=0)
TAKE_A_LEARNER = {
    "exact": lambda learner: lb.excess_risk(learner, LEVER, 5).value,
    "simulated": lambda learner: lb.excess_risk(learner, LEVER, 5, runs=9, seed=0).value,
    "gap": lambda learner: lb.leave_one_out_gap(learner, *ROWS),
    "certify": lambda learner: lb.certify(learner, *ROWS, outcome_range=(0, 1)).predict([[2]]),
}


@pytest.mark.parametrize("use", TAKE_A_LEARNER.values(), ids=TAKE_A_LEARNER)
@pytest.mark.parametrize("learner", [least_squares, vandal, Plain()], ids=["f", "vandal", "class"])
def test_a_function_or_a_plain_object_is_a_learner(use, learner):
    assert use(learner) == pytest.approx(use(lb.LeastSquares()))
    assert not hasattr(learner, "weights")


@pytest.mark.parametrize("use", TAKE_A_LEARNER.values(), ids=TAKE_A_LEARNER)
@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda queries: {}["key"], "raised KeyError"),
        (lambda queries: np.ones(len(queries) + 1), "one number for each"),
        (lambda queries: None, "returned None"),
        (lambda queries: queries[:, 0] * np.nan, "NaN"),
    ],
)
def test_a_faulty_learner_is_named(use, answer, words):
    def mine(X, y, queries):
        return answer(queries)

    with pytest.raises(ValueError, match=f"learner 'mine'.*{words}"):
        use(mine)
    with pytest.raises(ValueError, match=f"learner 'Second'.*{words}"):
        lb.compare({"First": lb.Vovk(), "Second": mine}, LEVER, [3])


@pytest.mark.parametrize(
    ("loss", "formula", "least"),
    [
        (lb.square_loss, lambda p, y: (p - y) ** 2, 0.21),
        (ABSOLUTE, lambda p, y: abs(p - y), 0.3),
        (lb.log_loss, lambda p, y: -math.log(p if y else 1 - p), -math.log(0.3**0.3 * 0.7**0.7)),
    ],
)
def test_a_rule_on_outcomes_alone(loss, formula, least):
    found = lb.compare({"Add half": add_half}, COIN, [4, 1, 7], loss=loss)
    assert found.index.name == "T" and list(found.index) == [4, 1, 7]
    for T, value in found["Add half"].items():
        expected_loss = sum(
            math.prod(map(CHANCES.get, ys)) * formula(add_half(ys[:-1]), ys[-1])
            for ys in itertools.product(CHANCES, repeat=T)
        )
        assert value == pytest.approx(expected_loss - least)
    assert not found.stderr.to_numpy().any() and "constant" in found.columns.name


def test_the_best_constant_may_lie_beyond_the_outcomes():
    best = lb.problems.coin(0.99).best_weights(loss=lb.logistic_loss)
    assert best == pytest.approx([math.log(99)], abs=1e-3)


def test_log_loss_with_instances():
    coins = lb.coin_distribution([0.3, 1])
    assert coins.best_risk(loss=lb.log_loss) == pytest.approx(-math.log(0.3**0.3 * 0.7**0.7) / 2)
    with pytest.raises(ValueError, match="linear in the instance"):
        lb.excess_risk(least_squares, LEVER, 3, loss=lb.log_loss)


def test_the_gap_of_a_list_with_no_instances():
    gap = lb.leave_one_out_gap(
        lambda ys: (sum(ys) + 1) / (len(ys) + 2), None, [1, 1, 0, 1], loss=lb.log_loss
    )
    assert gap == pytest.approx(math.log(5 / 4))


@pytest.mark.parametrize("rule", [np.mean, lb.LeastSquares()], ids=["function", "regressor"])
@pytest.mark.parametrize(("T", "runs"), [(3, None), (700, None), (700, 5)])
def test_certain_and_wrong_is_infinite_however_unlikely(rule, T, runs):
    def sure_only_of_heads(outcomes):  # at T = 700, that sample's probability underflows
        return 1.0 if outcomes.all() else 0.3

    learners = {"frequency": rule, "heads": sure_only_of_heads}
    found = lb.compare(learners, COIN, T, loss=lb.log_loss, runs=runs, seed=0)
    assert found.to_numpy().tolist() == [[math.inf, math.inf]]
    always = lb.problems.coin(1, tails_outcome=0)
    right = lb.excess_risk(rule, always, T, loss=lb.log_loss, runs=runs, seed=0)
    assert right.value == pytest.approx(0, abs=1e-12)


@pytest.mark.parametrize("seed", [None, 3, np.random.default_rng(3), np.random.SeedSequence(3)])
def test_simulated_learners_see_the_same_training_sets(seed):
    learners = {"ours": lb.LeastSquares(), "own": least_squares}
    found = lb.compare(learners, LEVER, [9, 4], runs=40, seed=seed)
    runs = found.samples.loc[4]
    np.testing.assert_allclose(runs["ours"], runs["own"], atol=1e-12)
    assert found.loc[4, "own"] == pytest.approx(runs["own"].mean()) and runs["own"].std() > 0
    assert found.stderr.loc[4, "own"] == pytest.approx(runs["own"].std() / math.sqrt(40))
    assert found.quantiles(0.9).loc[4, "own"] == sorted(runs["own"])[36]


def test_a_table_keeps_its_errors_and_gives_them_to_no_other():
    found = lb.compare({"Vovk": lb.Vovk()}, LEVER, [4, 9], runs=10, seed=3)
    found["bound"] = lb.bounds.regression_excess(1, found.index)
    alone = lb.excess_risk(lb.Vovk(), LEVER, 9, runs=10, seed=3)
    stored = pickle.loads(pickle.dumps(found))
    assert (stored.loc[9, "Vovk"], stored.stderr.loc[9, "Vovk"]) == (alone.value, alone.stderr)
    assert not hasattr(2 * found, "stderr") and len(pd.concat([found, found])) == 4


@pytest.mark.parametrize(
    "rule",
    [
        lb.LeastSquares(fit_intercept=True),
        Ridge(1e-9),
        make_pipeline(StandardScaler(), lb.LeastSquares(fit_intercept=True)),
    ],
    ids=["ours", "theirs", "pipeline"],
)
def test_the_comparator_has_the_learners_intercept(rule):
    wine = load_wine().data
    X, y = wine[:40, 1:3] - wine[:40, 1:3].mean(axis=0), wine[:40, 0]
    plain, with_ones = lb.FiniteDistribution(X, y), lb.FiniteDistribution(np.c_[X, [1] * 40], y)
    wanted = lb.excess_risk(least_squares, with_ones, 20, runs=5, seed=0).value
    assert lb.excess_risk(rule, plain, 20, runs=5, seed=0).value == pytest.approx(wanted)
    gap = lb.leave_one_out_gap(least_squares, with_ones.X, y)
    assert lb.leave_one_out_gap(rule, X, y) == pytest.approx(gap) and min(wanted, gap) > 0

    rivals = {"with": rule, "without": lb.Vovk()}
    wide, narrow = (
        lb.compare(rivals, plain, 20, intercept=intercept, runs=5, seed=0)
        for intercept in (True, False)
    )
    widening = plain.best_risk() - with_ones.best_risk()
    np.testing.assert_allclose(wide - narrow, widening)
    assert "intercept" in repr(wide) and "intercept" not in repr(narrow)


@pytest.mark.parametrize("mine", [lb.ForsterWarmuth(), least_squares], ids=["rule", "function"])
def test_a_rival_never_changes_a_score(mine):
    rare = lb.problems.lever(100, 0.05, far_outcome=1)
    rivals = {"Mine": mine, "Ridge": Ridge()}
    with pytest.raises(ValueError, match="'Ridge' has an intercept and 'Mine'.*intercept=False"):
        lb.compare(rivals, rare, 9)
    alone = lb.excess_risk(mine, rare, 9)
    assert lb.compare(rivals, rare, 9, intercept=False).loc[9, "Mine"] == alone.value

    with_ones = lb.FiniteDistribution([[1, 1], [100, 1], [3, 1]], [1, 1, 0])  # one class, not two
    alone = lb.excess_risk(mine, with_ones, 4)
    assert lb.compare(rivals, with_ones, 4).loc[4, "Mine"] == pytest.approx(alone.value)


def test_an_estimate_says_what_it_was_measured_against():
    shifted = lb.FiniteDistribution([[1], [2]], [5, 5])  # the best w is 3, and its risk is 2.5
    for runs in (None, 3):
        narrow, wide = (
            lb.excess_risk(lambda X, y, q: [5, 5], shifted, 2, intercept=intercept, runs=runs)
            for intercept in (False, True)
        )
        assert (narrow.value, narrow.against) == (pytest.approx(-2.5), "the best w·x")
        assert wide.value == pytest.approx(0) and "the best w·x + intercept" in repr(wide)
    assert lb.excess_risk(add_half, COIN, 2).against == "the best constant"
    assert lb.conversion_excess_risk(shifted, 2).averaged.against == "the best w·x"
    gaps = [lb.leave_one_out_gap(Ridge(), shifted.X, shifted.y, intercept=i) for i in (False, True)]
    assert gaps == pytest.approx([-2.5, 0])


@pytest.mark.parametrize(
    ("learner", "has_one"),
    [
        (GridSearchCV(Ridge(), {"alpha": [1]}, cv=2), True),
        (GridSearchCV(make_pipeline(StandardScaler(), Ridge()), {}, cv=2), True),
        (make_pipeline(GridSearchCV(lb.Vovk(), {"fit_intercept": [False, True]}, cv=2)), True),
        (TransformedTargetRegressor(Ridge()), True),
        (VotingRegressor([("a", lb.Vovk()), ("b", Ridge())]), True),
        (GridSearchCV(lb.Vovk(), {"alpha": [1]}, cv=2), False),
        (make_pipeline(SelectFromModel(Ridge()), lb.Vovk()), False),
    ],
)
def test_an_intercept_is_found_inside_wrappers(learner, has_one):
    found = lb.excess_risk(learner, LEVER, 12, runs=2, seed=0)
    assert ("intercept" in found.against) == has_one


@pytest.mark.parametrize("T", [3, 5, 41])
def test_a_rule_that_breaks_ties_at_random_has_no_exact_sum(T):
    for seed in range(20):
        rng = np.random.default_rng(seed)

        def majority(y, rng=rng):
            return np.sign(y.sum()) or rng.choice([-1, 1])

        with pytest.raises(ValueError, match="random.*runs="):
            lb.excess_risk(majority, lb.problems.coin(0.6), T)
        with pytest.raises(ValueError, match="random.*runs="):
            lb.expected_value(lambda X, y: majority(y), lb.problems.coin(0.6), T - 1)


@pytest.mark.parametrize(
    "loss",
    [
        lb.Loss(
            lambda p, y: np.minimum((p - y) ** 2, 1), lambda p, y: 2 * (p - y) * (abs(p - y) < 1)
        ),
        lb.Loss(lambda p, y: 1.0 * (p * y <= 0), lambda p, y: 0 * p),
        lb.Loss(
            lambda p, y: np.log1p(9 * (p - y) ** 2),
            lambda p, y: 18 * (p - y) / (1 + 9 * (p - y) ** 2),
        ),
    ],
    ids=["capped", "mistakes", "Cauchy"],
)
def test_a_loss_that_is_not_convex_has_no_comparison_term(loss):
    coin = lb.problems.coin(0.75)
    for call in (
        lambda: lb.excess_risk(np.mean, coin, 5, loss=loss),
        lambda: lb.compare({"Mean": np.mean}, coin, 5, loss=loss),
        lambda: lb.leave_one_out_gap(np.mean, None, [1, 1, -1], loss=loss),
        lambda: LEVER.best_risk(loss=loss, radius=2),
    ):
        with pytest.raises(ValueError, match="convex"):
            call()


@pytest.mark.parametrize("labels", [range(60), range(100, 40, -1), [7] * 60, [*"abc"] * 20])
def test_a_learner_may_pair_rows_and_outcomes_by_label(labels):
    def by_label(X, y, queries):
        rows = X.assign(y=pd.Series(y))
        return least_squares(rows[["x"]].to_numpy(), rows["y"], queries.to_numpy())

    X, y = pd.DataFrame({"x": ROWS[0][:, 0]}, index=labels), ROWS[1]
    for use in (
        lambda learner: lb.certify(learner, X, y, outcome_range=(0, 1)).bound,
        lambda learner: lb.leave_one_out_gap(learner, X, y),
    ):
        assert use(by_label) == pytest.approx(use(lb.LeastSquares()))
    with pytest.raises(ValueError, match="different orders"):
        lb.certify(lambda X, y, queries: queries["x"].sort_values(), X, y, outcome_range=(0, 1))


def test_a_table_changed_in_place_never_keeps_stale_errors():
    found = lb.compare({"A": lb.Vovk(), "B": least_squares}, LEVER, [4, 9], runs=10, seed=3)
    stderr, samples = found.stderr, found.samples
    found *= -100
    found /= 4
    pd.testing.assert_frame_equal(found.stderr, 25 * stderr)
    pd.testing.assert_frame_equal(found.samples, -25 * samples)
    found["B"] *= 2
    for stale in ("stderr", "samples"):
        with pytest.raises(ValueError, match="were changed"):
            getattr(found, stale)
    del found["B"]
    pd.testing.assert_frame_equal(found.stderr, 25 * stderr[["A"]])


def test_a_learner_that_fails_is_named_with_its_T():
    with pytest.raises(ValueError, match="learner 'Third' at T = 3 raised IndexError"):
        lb.compare({"Third": lambda ys: np.sort(ys)[2]}, COIN, [3, 9])


@pytest.mark.parametrize(
    ("loss", "G", "M"), [(lb.square_loss, 6, 9), (lb.hinge_loss, 1, 3), (ABSOLUTE, 1, 3)]
)
def test_the_notes_experiment_uses_one_loss_throughout(loss, G, M):
    source = lb.FiniteDistribution([[1], [0.5], [-0.5]], [1, -1, 1], [0.6, 0.3, 0.1])
    found = lb.descent_experiment(source, [7, 30], radius=2, loss=loss, runs=3, delta=0.1, seed=0)
    X, y = source.sample((3, 30), seed=0)
    least = min(source.p @ loss(w * source.X[:, 0], source.y) for w in np.linspace(-2, 2, 4001))
    for run, m in itertools.product(range(3), (7, 30)):
        w = [0.0]
        for t in range(1, m):
            x, step = X[run, t - 1, 0], math.sqrt(2 / t) * 2 / G
            w.append(np.clip(w[-1] - step * loss.derivative(w[-1] * x, y[run, t - 1]) * x, -2, 2))
        risks = [source.p @ loss(v * source.X[:, 0], source.y) for v in (np.mean(w), w[-1])]
        np.testing.assert_allclose(found.samples.loc[m, run], np.array(risks) - least, atol=1e-6)
        bound = 2 * 2 * G * math.sqrt(2 / m) + 1.5 * M * math.sqrt(2 / m * math.log(20))
        assert found.loc[m, "bound"] == pytest.approx(bound)


def experiment(value, derivative):
    return lb.descent_experiment(LEVER, 9, radius=1, loss=lb.Loss(value, derivative))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: experiment(lambda p, y: (p - y) ** 2, lambda p, y: p - y), "must match"),
        (lambda: experiment(lambda p, y: np.sin(p) + 1, lambda p, y: np.cos(p)), "convex"),
        (lambda: experiment(lambda p, y: -p * y, lambda p, y: -y), "negative"),
        (lambda: lb.compare([lb.Vovk()], LEVER, [2]), "dict of named learners"),
        (lambda: lb.compare({"A": lb.Vovk}, LEVER, [2]), "learner 'A' must be"),
        (lambda: lb.compare({"A": lb.Vovk()}, LEVER, [2, 2]), "each once"),
        (lambda: lb.compare({"A": lb.Vovk()}, LEVER, [2]).samples, "runs="),
        (lambda: lb.compare({"A": lambda ys: ys}, COIN, [3]), "'A'.*one number"),
        (lambda: lb.compare({"A": lambda ys: 1.1}, COIN, 3, loss=lb.log_loss), r"'A'.*\[0, 1\]"),
        (lambda: lb.FiniteDistribution.from_outcomes({"heads": 1}), "outcomes holds text"),
        (lambda: lb.FiniteDistribution.from_outcomes([0.5, 0.5]), "must be a dict"),
        (lambda: lb.bounds.gaussian_excess([5, 1]), "at least 2"),
    ],
)
def test_refusals(call, words):
    with pytest.raises(ValueError, match=words):
        call()


def test_formulas_take_arrays():
    T, c = np.array([[2], [10], [50]]), np.array([1, 3])
    np.testing.assert_allclose(lb.bounds.regression_excess(c, T, outcome_bound=2), 8 * c / T)
    np.testing.assert_allclose(
        lb.gaussian_excess_risk([0, 0.6], [1, 0.64], T, multiplicity=c),
        ((T - 1) * [1, 0.64] + c**2 * [0, 0.36]) / (c + T - 1) ** 2,
    )
    one_vector = lb.gaussian_excess_risk([3, 4], 11, T)
    np.testing.assert_allclose(one_vector, 36 / (T + 2 * np.sqrt(T - 1)))
    np.testing.assert_allclose(lb.bernoulli_excess_risk([0, 1], T), np.log(1 + 1 / T) * [1, 1])


def test_only_slow_work_shows_progress(monkeypatch, capsys):
    for patience, shown in ((math.inf, False), (0, True)):
        monkeypatch.setattr(_progress, "_PATIENCE", patience)
        lb.compare({"A": add_half}, COIN, [2, 3, 9])
        printed = capsys.readouterr()
        assert ("0 of 3" in printed.err, printed.out) == (shown, "")


def test_a_descent_is_summed_up_in_a_line():
    run = lb.online_gradient_descent([[1]] * 4, [1, 1, 3, 3], radius=2, step=0.5)
    assert repr(run) == "4 steps in dimension 1: mean loss 1.5, 50% of the steps projected"


@pytest.mark.parametrize("slope_error", [-0.5, 0.5])
def test_a_derivative_that_is_off_to_either_side_is_refused(slope_error):
    wrong = lb.Loss(lambda p, y: (p - y) ** 2, lambda p, y: 2 * (p - y) + slope_error)
    with pytest.raises(ValueError, match="derivative must match"):
        lb.descent_experiment(lb.problems.coin(), 10, radius=1, loss=wrong)


def test_descent_in_batches_makes_just_the_runs_asked_for(monkeypatch):
    monkeypatch.setattr("lossbounds.experiments._BATCH_ENTRIES", 30)
    excess = lb.descent_experiment(lb.problems.coin(), 10, radius=1, runs=7, seed=0)
    assert len(excess.samples) == 7
