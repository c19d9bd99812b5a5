"""Corners of the formulas that the larger tests pass over: units, defaults and boundaries."""

import inspect
import math

import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline

import lossbounds as lb
from lossbounds._numerics import tallies

LEVER = lb.FiniteDistribution([[4], [1]], [1, -1], [1 / 3, 2 / 3])


def test_the_bounds_share_their_defaults():
    usual = {"delta": 0.05, "first": None}  # and every size is 1
    for function in vars(lb.bounds).values():
        if inspect.getmodule(function) is lb.bounds:
            for name, parameter in inspect.signature(function).parameters.items():
                assert parameter.default in (parameter.empty, usual.get(name, 1)), function


def test_azumas_bound_has_the_units_of_the_loss():
    wanted = 2 + 7 * math.sqrt(2 / 50 * math.log(10))
    assert lb.azuma_bound([1, 3] * 25, 7, delta=0.1) == pytest.approx(wanted)


def test_the_log_loss_has_its_slope():
    p, y = np.array([0.2, 0.2, 0.9]), np.array([0, 1, 1])
    slope = (lb.log_loss(p + 1e-6, y) - lb.log_loss(p - 1e-6, y)) / 2e-6
    np.testing.assert_allclose(lb.log_loss.derivative(p, y), slope, rtol=1e-6)
    assert lb.hinge_loss.derivative(1, 1) == 0  # at the kink


def test_each_coin_is_picked_equally_often_and_has_its_bias():
    coins = lb.coin_distribution([0.2, 0.7])
    np.testing.assert_allclose(coins.p @ coins.X, [0.5, 0.5])
    np.testing.assert_allclose(coins.best_weights(), [0.2, 0.7])
    assert set(coins.y) == {0, 1} and lb.coin_distribution([0.3]).best_risk() == pytest.approx(0.21)


def test_the_prior_mean_is_zero_unless_given():
    assert lb.shrunk_mean([3, 5], multiplicity=2) == 2
    held_out = np.array([5, 3]) / 2
    gap = np.mean((held_out - [3, 5]) ** 2) - 1
    assert lb.gaussian_leave_one_out_gap([3, 5]) == pytest.approx(gap)


@pytest.mark.parametrize(
    ("p", "options", "wanted"),
    [
        (0, {"multiplicity": 0}, 0),
        (1, {"multiplicity": 0}, 0),
        (0.5, {"multiplicity": 0}, math.inf),
        (0.5, {"prior_mean": 0}, math.inf),
        (0.5, {"prior_mean": 1}, math.inf),
    ],
)
def test_a_rule_that_can_be_certain_is_ruined_only_by_a_random_coin(p, options, wanted):
    assert lb.bernoulli_excess_risk(p, 5000, **options) == wanted  # 2**-4999 underflows


def test_weights_just_outside_the_ball_are_pulled_in():
    assert lb.FiniteDistribution([[1]], [1.01]).best_weights(radius=1) == pytest.approx([1])


def test_a_simulated_conversion_does_not_depend_on_its_batches(monkeypatch):
    whole = lb.conversion_excess_risk(LEVER, 20, runs=2, seed=0)
    monkeypatch.setattr(tallies, "BATCH_ENTRIES", 6)
    for one, other in zip(whole, lb.conversion_excess_risk(LEVER, 20, runs=2, seed=0), strict=True):
        np.testing.assert_allclose(one.samples, other.samples)


def test_with_no_examples_a_rule_that_centres_on_the_mean_predicts_zero():
    untrained = lb.excess_risk(make_pipeline(lb.Vovk(center="mean")), LEVER, 1)
    assert untrained.value == pytest.approx(LEVER.risk(0) - LEVER.best_risk())
    assert lb.excess_risk(LinearRegression(), LEVER, 3).stderr == 0


def test_an_overflow_names_its_step():
    with pytest.raises(ValueError, match="step 3 overflowed"):
        lb.online_gradient_descent([[1], [1], [1e300], [1]], [1, 1, -1, 1], radius=1, step=1)


def test_a_certificate_says_how_much_of_it_is_the_mean():
    def printed(stakes, constant):
        models = (constant, 0.5), (100 - constant, lb.Vovk())
        made = lb.Certificate(0.1, np.full(100, 0.05), 1, 0.05, (0, 1), models, stakes)
        return " ".join(str(made).split())

    assert "25% of this predictor" in printed(np.ones(100), 25)
    assert "first 12 rows" in printed(None, 12)
    assert "failed" not in printed(np.ones(100), 10) + printed(None, 11)


def test_a_rule_shrinks_towards_its_centre():
    """Here p = 5 and h = 1."""
    for rule, wanted in ((lb.ForsterWarmuth, 2 + 3 / 4), (lb.Vovk, 2 + 3 / 2)):
        assert rule(center=2).fit([[1]], [5]).predict([[1]]) == pytest.approx([wanted])


@pytest.mark.parametrize("sign", [1, -1])
def test_the_suffix_average_is_clipped_on_both_sides(sign):
    """Unclipped, the rule predicts about 5.5 here."""
    X, y = np.ones((300, 1)), np.full(300, sign)
    assert lb.suffix_forecast(X, y, [[10]], outcome_bound=1, first=300) == pytest.approx([sign])


def test_a_certificates_first_guess_is_the_middle_of_the_range():
    made = lb.certify(lb.Vovk(), np.ones((40, 1)), np.full(40, 3), outcome_range=(2, 10))
    assert made.losses[0] == (6 - 3) ** 2


def test_probabilities_are_rescaled_and_an_impossible_example_costs_nothing():
    rounded = lb.FiniteDistribution([[1], [1]], [0, 1], np.float32([0.1, 0.9]))
    assert rounded.p.sum() == pytest.approx(1, abs=1e-15)
    assert lb.FiniteDistribution([[1], [1]], [0, 1], [0, 1]).risk(1, loss=lb.log_loss) == 0


def test_one_vector_has_one_risk_and_many_have_an_array():
    assert type(LEVER.linear_risk([0])) is float
    assert LEVER.linear_risk([[0], [1]]) == pytest.approx([1, 9 / 3 + 4 * 2 / 3])
