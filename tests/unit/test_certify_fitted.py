"""Certificates for a fitted model, under other losses, and for groups of rows."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.stats import beta
from sklearn import metrics
from sklearn.linear_model import LogisticRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import lossbounds as lb

UNIT = {"outcome_range": (0, 1)}
X = np.random.default_rng(0).random((300, 1))
Y = X[:, 0]


def half(X):
    return np.full(len(X), 0.5)


def memorise(X, y, queries):
    seen = dict(zip(X[:, 0], y, strict=True))
    return [seen.get(key, 0) for key in queries[:, 0]]


def absolute(prediction, y):
    return abs(prediction - y)


def test_it_is_that_very_model_and_later_changes_do_not_reach_it():
    tree = DecisionTreeRegressor().fit(X[:100], Y[:100])
    wanted = tree.predict(X[100:])
    certificate = lb.certify_fitted(tree, X[100:], Y[100:], **UNIT)
    tree.fit(X, 1 - Y)
    assert np.array_equal(pickle.loads(pickle.dumps(certificate)).predict(X[100:]), wanted)
    assert np.allclose(np.sort(certificate.losses), np.sort((wanted - Y[100:]) ** 2))


def test_an_error_rate_for_three_classes_of_text_is_near_the_binomial_bound():
    labels = pd.Series(np.array(["a", "b", "c"])[(3 * Y).astype(int)])
    tree = DecisionTreeClassifier(max_depth=1).fit(X[:100], labels[:100])
    certificate = lb.certify_fitted(tree, X[100:], labels[100:], loss=lb.zero_one_loss)
    mistakes = np.sum(tree.predict(X[100:]) != labels[100:])
    assert certificate.losses.sum() == mistakes and "error rate" in str(certificate)
    assert certificate.bound == pytest.approx(
        beta.ppf(0.95, mistakes + 1, 200 - mistakes), abs=0.06
    )
    assert list(certificate.predict(X)) == list(tree.predict(X))
    assert certificate.constant_risk == pytest.approx(1 - labels[100:].value_counts().max() / 200)


@pytest.mark.parametrize("rate", [0.01, 0.3])
def test_the_bound_covers_even_if_the_file_is_sorted(rate):
    rng = np.random.default_rng(0)
    bounds = [
        lb.certify_fitted(np.zeros_like, np.zeros(200), np.sort(y), delta=0.2, **UNIT).bound
        for y in rng.random((300, 200)) < rate
    ]
    assert np.mean(np.less(bounds, rate)) <= 0.2 and np.median(bounds) < rate + 0.1


@pytest.mark.parametrize("is_fitted", [False, True])
def test_unequal_groups_are_covered_and_their_rows_are_not(is_fitted):
    """Half the groups have the outcome 1 and are small, so predicting 0 has the risk 1/2."""
    rng, failures = np.random.default_rng(0), []
    for _ in range(40):
        outcomes = rng.integers(2, size=60)
        groups = np.repeat(np.arange(60), np.where(outcomes, 3, 20))
        data, row = (groups[:, None], outcomes[groups]), []
        for named in (groups, None):
            if is_fitted:
                found = lb.certify_fitted(np.zeros_like, *data, groups=named, **UNIT)
            else:
                found = lb.certify(memorise, *data, groups=named, **UNIT)
            row.append(found.bound < np.mean((found.predict([[-1]]) - [0, 1]) ** 2))
        failures.append(row)
    with_groups, without = np.mean(failures, axis=0)
    assert with_groups <= 0.1 and without > 0.9
    assert f"{len(groups) - 60} of the {len(groups)} rows repeat" in str(found)


def test_no_group_is_split():
    groups = pd.Series(np.random.default_rng(0).integers(50, size=300)).astype(str)

    def has_seen(X, y, queries):
        return np.isin(queries[:, 0], X[:, 0]) * 1.0

    rows = groups.astype(int).to_numpy()[:, None]
    found = lb.certify(has_seen, rows, np.zeros(300), groups=groups, **UNIT)
    assert len(found.losses) == groups.nunique() and not found.losses[1:].any()
    assert "a new group" in str(found) and "repeat" not in str(found)


def test_another_convex_loss_is_covered():
    rng = np.random.default_rng(0)
    options = {"outcome_range": (0, 10), "loss": absolute, "delta": 0.2}
    found = [
        lb.certify(lambda X, y, q: np.full(len(q), 5.0), X, y, **options)
        for y in 10 * rng.random((40, 300))
    ]
    bounds = [each.bound for each in found]  # the risk is 2.5
    assert np.mean(np.less(bounds, 2.5)) <= 0.2 and np.median(bounds) < 2.9
    assert "averaged predictor" in str(found[0]) and "square" not in str(found[0])


@pytest.mark.parametrize(
    ("loss", "limits", "labels", "largest"),
    [
        (lb.log_loss, (0.01, 0.99), (0, 1), np.log(100)),
        (lb.hinge_loss, (-2, 2), (-1, 1), 3),
        (absolute, (0, 5), (0, 1), 5),
    ],
)
def test_the_largest_loss_comes_from_the_range(loss, limits, labels, largest):
    y = np.array(labels)[(Y > 0.5) * 1]
    options = {"outcome_range": limits, "loss": loss, "adaptive": False}
    found = lb.certify(LogisticRegression(), X, y, **options)
    assert found.bound == pytest.approx(lb.betting_bound(found.losses, largest))


@pytest.mark.parametrize("loss", [lb.zero_one_loss, lambda p, y: np.minimum(abs(p - y), 0.2)])
def test_a_loss_that_is_not_convex_is_for_a_fitted_model(loss):
    with pytest.raises(ValueError, match="convex.*certify_fitted"):
        lb.certify(lb.LeastSquares(), X, Y, loss=loss, **UNIT)
    found = lb.certify_fitted(half, X, Y, loss=loss, **UNIT)
    assert found.losses.mean() == pytest.approx(loss(half(X), Y).mean())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"outcome_range": None}, "outcome_range.*is needed"),
        ({"groups": [1] * 300}, "2 or more groups"),
        ({"groups": [1, 2]}, "each of 300 rows"),
        ({"groups": [None, *range(299)]}, "groups has no label in row 0"),
        ({"y": ["a"] * 300, "loss": lb.zero_one_loss}, "both be text"),
        ({"y": Y.round(), "loss": lb.log_loss}, "unbounded"),
        ({"loss": np.subtract}, "0 or more"),
        ({"model": DecisionTreeRegressor()}, "not fitted"),
        ({"model": DecisionTreeRegressor().fit(X, Y), "loss": lb.zero_one_loss}, "a regressor"),
        ({"model": DecisionTreeClassifier().fit(X[:3], [0, 1, 2]), "y": Y.round()}, "two classes"),
        ({"loss": lambda p, y: max(p - y, 0)}, "two arrays"),
        ({"loss": metrics.zero_one_loss}, "two arrays"),
        ({"groups": "patient"}, "the column itself"),
    ],
)
def test_bad_input_is_named(changes, cause):
    with pytest.raises(ValueError, match=cause):
        lb.certify_fitted(**{"model": half, "X": X, "y": Y, **UNIT, **changes})


def test_a_table_of_costs_scores_the_labels_and_finds_its_largest():
    def cost(prediction, y):
        return np.where((prediction == 1) & (y == 2), 100.0, prediction != y)

    classes = (4 * Y).astype(int)
    classifier = LogisticRegression().fit(X, classes)
    found = lb.certify_fitted(classifier, X, classes, loss=cost, outcome_range=(0, 3))
    assert found.losses.mean() == pytest.approx(cost(classifier.predict(X), classes).mean())
    assert "at most 100 on" in str(found)


@pytest.mark.parametrize("options", [UNIT, {"loss": lb.zero_one_loss}])
def test_a_fitted_model_sees_the_rows_own_labels(options):
    frame = pd.DataFrame({"x": Y}).sample(frac=1, random_state=0)
    y = frame.x.round()
    assert not lb.certify_fitted(lambda rows: y.loc[rows.index], frame, y, **options).losses.any()
    with pytest.raises(ValueError, match="order"):
        lb.certify_fitted(lambda rows: rows.x.sort_values().round(), frame, y, **options)
