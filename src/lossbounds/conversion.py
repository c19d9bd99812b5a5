"""The two standard ways to turn Vovk's on-line forecaster into a batch learner."""

from typing import Any, NamedTuple

import numpy as np

from . import _checks
from ._batches import TallyPredictor
from ._checks import Seed
from ._comparators import best_comparator
from ._numerics import tallies
from ._training import in_each_trial
from .distributions import FiniteDistribution, support_of
from .losses import square_loss
from .regression import Vovk
from .risk import Estimate, estimate_from


class Conversions(NamedTuple):
    """What :func:`conversion_excess_risk` returns."""

    random_stopping: Estimate
    """The excess risk of predicting with the rule of a uniformly random trial."""
    averaged: Estimate
    """The excess risk of the mean of all the trials' predictions."""


def conversion_excess_risk(
    distribution: FiniteDistribution, T: int, *, runs: int | None = None, seed: Seed = None
) -> Conversions:
    r"""The excess risks of :math:`f_\tau` for uniform :math:`\tau`, and of :math:`\frac1T\sum f_t`.

    Here :math:`f_t` is Vovk's rule with :math:`a = 0` after :math:`t - 1` examples, for
    :math:`t = 1, \dots, T`. With ``runs=None`` both are exact, while `T` is at most 20,000 and the
    unordered samples of all smaller sizes, times the examples, number at most five million.
    Otherwise `runs` sequences are drawn with `seed`. :class:`Averaged` converts any other learner.
    See :doc:`/book/paper/01-total-and-instantaneous`.

    Returns:
        :class:`Conversions`, with an :class:`Estimate` for random stopping and one for averaging.

    >>> y = np.array([1, -1])  # a fair coin, for which f_1 = 0 and f_2 = y_1 / 2
    >>> print(np.mean([0, *(y / 2) ** 2, 0]), np.mean((y / 4) ** 2))
    0.125 0.0625
    >>> both = conversion_excess_risk(FiniteDistribution([[1], [1]], y), T=2)
    >>> print(round(both.random_stopping.value, 6), round(both.averaged.value, 6))
    0.125 0.0625
    """
    support, T, rng = support_of(distribution), _checks.count(T, "T"), _checks.generator(seed)
    if T > (limit := 20_000 if runs is None else 10**7):
        raise ValueError(f"T is limited to {limit:,} here; pass runs= to simulate up to 10,000,000")
    if runs is None:
        return _exact(support, T)
    return _simulated(support, T, _checks.count(runs, "runs", 2), rng)


def _simulated(support: FiniteDistribution, T: int, runs: int, rng: Any) -> Conversions:
    predict, atoms = TallyPredictor(Vovk(), support.X, support.y), len(support.p)
    stopping, averaged = np.zeros(runs), np.zeros(runs)
    for run in range(runs):
        rows = rng.choice(atoms, T, p=support.p)
        total = np.zeros(atoms)
        for _, predictions in in_each_trial(predict, rows[:-1], atoms):
            stopping[run] += support.risk(predictions).sum() / T
            total += predictions.sum(axis=0)
        averaged[run] = support.risk(total / T)
    best = best_comparator(support, {}, square_loss, intercept=False)
    return Conversions(
        estimate_from(stopping - best.risk, best.name),
        estimate_from(averaged - best.risk, best.name),
    )


def _exact(support: FiniteDistribution, T: int) -> Conversions:
    """Walk forward through the tallies. Paths that reach the same tally are merged.

    The average depends on the whole path, but its risk needs only two moments of its error so
    far, S = sum_t (f_t(x) - y) / T. So each tally carries the sums of P, P S and P S^2 over the
    paths that lead to it, where P is a path's probability.
    """
    atoms = len(support.p)
    tallies.refuse_long_sum(atoms + 1, T - 1, tallies.MAX_TALLY_ENTRIES // atoms)
    predict = TallyPredictor(Vovk(), support.X, support.y)
    reached = np.zeros((1, atoms), dtype=np.intp)
    sums = np.array([[np.ones(atoms), np.zeros(atoms), np.zeros(atoms)]])
    stopping = 0.0
    for t in range(T):
        if t:
            reached, sums = tallies.draw_once_more(reached, sums, support.p)
        probability, first, second = sums.transpose(1, 0, 2)  # views, updated in place
        predictions = predict(reached)
        stopping += probability[:, 0] @ support.risk(predictions) / T
        error = (predictions - support.y) / T
        second += 2 * error * first + error**2 * probability  # (S + error)^2
        first += error * probability
    averaged = second.sum(axis=0) @ support.p
    best = best_comparator(support, {}, square_loss, intercept=False)
    return Conversions(
        Estimate(float(stopping - best.risk), 0.0, against=best.name),
        Estimate(float(averaged - best.risk), 0.0, against=best.name),
    )
