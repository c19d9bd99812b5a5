"""Estimating a mean under square loss ("Gaussian") and a coin under log loss ("Bernoulli")."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr, kl_div

from . import _checks, _labels
from ._checks import Array
from ._numerics.scaling import norm
from ._numerics.tallies import binomial
from .losses import check_labels, log_loss, square_loss


def _shrunk(total: Any, size: int, multiplicity: float, prior_mean: Any) -> Any:
    multiplicity = _checks.nonnegative(multiplicity, "multiplicity")
    if multiplicity + size == 0:
        raise ValueError("with no training outcomes, multiplicity must be positive")
    return (multiplicity * prior_mean + total) / (multiplicity + size)  # Sections 3 and 5


def _prior(prior_mean: ArrayLike, shape: tuple[int, ...], labels: Any) -> Array:
    """`shape` and `labels` are those of one outcome."""
    _labels.refuse_reordered(labels, _labels.rows_of(prior_mean), "an outcome", "prior_mean")
    prior = _checks.floats(prior_mean, "prior_mean")
    if prior.shape not in ((), shape):
        raise ValueError(f"prior_mean has shape {prior.shape}, but an outcome has shape {shape}")
    return prior


def _outcomes(outcomes: ArrayLike, minimum: int) -> Array:
    array = _checks.floats(outcomes, "outcomes")
    if array.ndim not in (1, 2) or len(array) < minimum:
        raise ValueError(
            f"outcomes must list {minimum} or more numbers or vectors, but has shape {array.shape}"
        )
    return array


def shrunk_mean(outcomes: ArrayLike, *, multiplicity: float, prior_mean: ArrayLike = 0.0) -> Any:
    r"""The mean of the `outcomes` and of :math:`c` imagined copies of the prior mean :math:`y_0`.

    .. math:: \frac{c\,y_0 + y_1 + \dots + y_{T-1}}{c + T - 1}

    `multiplicity` is :math:`c \ge 0`. Outcomes are numbers, or vectors given as rows. Both of the
    paper's density estimators and its Bayes rule have this form.
    See :doc:`/book/paper/03-gaussian`.

    Returns:
        The prediction, which is a vector if the outcomes are vectors.

    >>> float(shrunk_mean([1, 1, 1], multiplicity=2, prior_mean=0.5))
    0.8
    """
    array = _outcomes(outcomes, 0)
    prior = _prior(prior_mean, array.shape[1:], _labels.last_axis_of(outcomes))
    mean = _shrunk(array.sum(axis=0), len(array), multiplicity, prior)
    return _checks.representable(mean, "the sum of the outcomes")


def gaussian_excess_risk(
    mean: ArrayLike,
    variance: ArrayLike,
    T: ArrayLike,
    *,
    multiplicity: ArrayLike | None = None,
    prior_mean: ArrayLike = 0.0,
) -> Any:
    r"""The exact excess risk of :func:`shrunk_mean` under square loss.

    .. math:: \frac{(T-1)\,\sigma^2 + c^2\,\|\mu - y_0\|^2}{(c + T - 1)^2}

    `mean` is :math:`\mu`, and `variance` is :math:`\sigma^2 = E\|y - \mu\|^2`.
    ``multiplicity=None`` is the paper's :math:`c = \sqrt{T-1}`, which needs :math:`T \ge 2`.
    Any argument may be an array. If `mean` has more axes than `variance`, its last holds the
    coordinates of one vector outcome, so give each of several means its own variance.
    See :doc:`/book/paper/03-gaussian`.

    Returns:
        The expected squared distance from the prediction to the mean.

    >>> gaussian_excess_risk(mean=0, variance=1, T=10)
    0.0625
    >>> gaussian_excess_risk(mean=[0, 1], variance=[1, 0], T=10, multiplicity=1).round(2)
    array([0.09, 0.01])
    """
    mu = _checks.floats(mean, "mean")
    if mu.ndim > np.ndim(variance):
        prior = _prior(prior_mean, mu.shape[-1:], _labels.last_axis_of(mean))
        distance = norm(np.moveaxis(mu - prior, -1, 0))
    else:
        _labels.refuse_unaligned(mean=mean, variance=variance, prior_mean=prior_mean)
        distance = mu - _checks.floats(prior_mean, "prior_mean")
    return _variance_plus_bias(distance, variance, T, multiplicity)


@_checks.formula
def _variance_plus_bias(distance: float, variance: float, T: int, c: float | None) -> float:
    size = _checks.count(T, "T", 2 if c is None else 1) - 1
    c = math.sqrt(size) if c is None else c
    squared_bias = square_loss(_shrunk(0, size, c, distance), 0)
    noise = variance * (size / (c + size) / (c + size))
    return float(noise + squared_bias)  # Theorem 3.1, for any multiplicity


def gaussian_leave_one_out_gap(
    outcomes: ArrayLike, *, multiplicity: float | None = None, prior_mean: ArrayLike = 0.0
) -> float:
    r"""The leave-one-out square loss of :func:`shrunk_mean`, minus the sample variance.

    .. math:: \frac1T \sum_t \|\hat y_{-t} - y_t\|^2 - \frac1T \sum_t \|\bar y - y_t\|^2

    ``multiplicity=None`` is :math:`\sqrt{T-1}`. See :doc:`/book/paper/04-leave-one-out`.

    Returns:
        The gap of this one list. Its mean over i.i.d. lists bounds the excess risk.

    >>> gaussian_leave_one_out_gap([1, -1], multiplicity=0)
    3.0
    """
    y = _outcomes(outcomes, 2 if multiplicity is None else 1)
    size, prior = len(y) - 1, _prior(prior_mean, y.shape[1:], _labels.last_axis_of(outcomes))
    y, prior = y - y[0], prior - y[0]  # keeps the digits of outcomes far from 0
    c = math.sqrt(size) if multiplicity is None else multiplicity
    held_out = _shrunk(y.sum(axis=0) - y, size, c, prior)
    return float((square_loss(held_out, y) - square_loss(y.mean(axis=0), y)).sum() / len(y))


@_checks.formula
def bernoulli_excess_risk(
    p: float, T: int, *, multiplicity: float = 2.0, prior_mean: float = 0.5
) -> float:
    r"""The exact excess risk of :func:`shrunk_mean` under log loss, for a coin of bias `p`.

    .. math:: E\Big[p \ln\frac{p}{\hat y} + (1-p) \ln\frac{1-p}{1-\hat y}\Big]

    It is infinite if the rule can be certain and wrong. `T` is at most ten million. Any argument
    may be an array, and the result is then an array. See :doc:`/book/paper/05-bernoulli`.

    Returns:
        The expected log loss minus the coin's entropy, in nats.

    >>> round(bernoulli_excess_risk(0, T=1), 4)
    0.6931
    """
    ones, probabilities = binomial(T, p)
    heads = _shrunk(ones, T - 1, multiplicity, prior_mean)
    tails = _shrunk(T - 1 - ones, T - 1, multiplicity, 1 - prior_mean)
    if 0 < p < 1 and multiplicity * prior_mean * (1 - prior_mean) == 0:
        return math.inf  # even where the fatal sample's probability underflows
    return float(probabilities @ (kl_div(p, heads) + kl_div(1 - p, tails)))


def bernoulli_leave_one_out_gap(
    outcomes: ArrayLike, *, multiplicity: float = 2.0, prior_mean: float = 0.5
) -> float:
    r"""The leave-one-out log loss of :func:`shrunk_mean`, minus the sample's entropy.

    With the defaults it is :math:`\ln(1 + 1/T)` for any :math:`T` outcomes in {0, 1}.
    See :doc:`/book/paper/05-bernoulli`.

    Returns:
        The gap of this one list, in nats.

    >>> round(bernoulli_leave_one_out_gap([0, 1, 1, 1]), 4)
    0.2231
    """
    y = _outcomes(_checks.floats(outcomes, "outcomes", 1), 1)
    check_labels(log_loss, y)
    prior = _checks.probability(prior_mean, "prior_mean")
    held_out = _shrunk(y.sum() - y, len(y) - 1, multiplicity, prior)
    entropy = entr(y.mean()) + entr(1 - y.mean())
    return float(log_loss(held_out, y).mean() - entropy)  # the gap of Theorem 5.1


@_checks.formula
def bayes_excess_risk(n: int, T: int, *, concentration: float) -> float:
    r"""The least average excess risk on `n` coins drawn from Beta(α, α): the paper's (16).

    .. math:: \frac{\alpha}{4\alpha + 2}\; E\,\frac{1}{K + 2\alpha},
        \qquad K \sim \mathrm{Binomial}(T - 1, 1/n)

    `concentration` is :math:`\alpha > 0`, the expectation is (17), and `T` is at most ten
    million. Outcomes are in {0, 1}; multiply by :math:`4Y^2` for :math:`\pm Y`. The Bayes rule
    (15) that attains it is ``shrunk_mean(tosses, multiplicity=2 * alpha, prior_mean=0.5)`` on the
    queried coin's tosses. See :doc:`/book/paper/07-lower-bounds`.

    Returns:
        The excess risk of the Bayes rule, averaged over the prior.

    >>> round(bayes_excess_risk(1, T=2, concentration=0.5), 4)
    0.0625
    """
    alpha, (visits, probabilities) = concentration, binomial(T, 1 / _checks.count(n, "n"))
    return float(probabilities @ (alpha / (visits + 2 * alpha)) / (4 * alpha + 2))  # (16)
