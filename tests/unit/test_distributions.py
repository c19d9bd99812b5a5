import numpy as np
import pytest
from statsmodels import datasets

import lossbounds as lb


def test_each_coin_is_picked_equally_often_and_has_its_bias():
    coins = lb.coin_distribution([0.2, 0.7])
    np.testing.assert_allclose(coins.p @ coins.X, [0.5, 0.5])
    np.testing.assert_allclose(coins.best_weights(), [0.2, 0.7])
    assert set(coins.y) == {0, 1} and lb.coin_distribution([0.3]).best_risk() == pytest.approx(0.21)


def test_weights_just_outside_the_ball_are_pulled_in():
    assert lb.FiniteDistribution([[1]], [1.01]).best_weights(radius=1) == pytest.approx([1])


def test_probabilities_are_rescaled_and_an_impossible_example_costs_nothing():
    rounded = lb.FiniteDistribution([[1], [1]], [0, 1], np.float32([0.1, 0.9]))
    assert rounded.p.sum() == pytest.approx(1, abs=1e-15)
    assert lb.FiniteDistribution([[1], [1]], [0, 1], [0, 1]).risk(1, loss=lb.log_loss) == 0


LEVER = lb.FiniteDistribution([[4], [1]], [1, -1], [1 / 3, 2 / 3])


def test_one_vector_has_one_risk_and_many_have_an_array():
    assert type(LEVER.linear_risk([0])) is float
    assert LEVER.linear_risk([[0], [1]]) == pytest.approx([1, 9 / 3 + 4 * 2 / 3])


@pytest.mark.parametrize(
    "name", "anes96 engel grunfeld longley modechoice randhie stackloss statecrime".split()
)
def test_a_data_set_is_that_of_statsmodels(name):
    ours = lb.problems.dataset(name).select_dtypes("number")
    theirs = getattr(datasets, name).load_pandas().data.rename(columns=str.lower)
    np.testing.assert_allclose(ours, theirs[ours.columns.str.lower()], rtol=1e-12)


def test_an_unknown_data_set_is_told_the_names():
    with pytest.raises(ValueError, match="'anes96'.*not 'iris'"):
        lb.problems.dataset("iris")
