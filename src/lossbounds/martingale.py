"""High-probability bounds on a learner's average risk, from its on-line losses alone."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import logsumexp, softmax

from . import _checks
from ._checks import Array
from .bounds import martingale_deviation

_STAKES = np.array([*2.0 ** np.arange(-8, 0), 0.75, 0.95])


def _scaled(losses: ArrayLike, loss_bound: float) -> Array:
    bound, array = _checks.positive(loss_bound, "loss_bound"), _checks.floats(losses, "losses")
    if array.ndim == 0 or array.size == 0 or array.shape[-1] == 1 < array.size:
        raise ValueError(f"losses must list at least one loss, in rows, not shape {array.shape}")
    outside = (array < 0) | (array > bound * (1 + 1e-7))  # a largest loss may round upwards
    if outside.any():
        place = ", ".join(map(str, np.argwhere(outside)[0]))
        raise ValueError(
            f"losses[{place}] = {array[outside][0]:g} is outside [0, loss_bound] = [0, {bound:g}]"
        )
    return np.minimum(array / bound, 1)


def azuma_bound(losses: ArrayLike, loss_bound: float, *, delta: float = 0.05) -> Any:
    r"""The right side of the note's (2): the mean loss plus :math:`M\sqrt{(2/m)\ln(1/\delta)}`.

    With probability :math:`1 - \delta` it exceeds the mean risk of the predictors that suffered
    the `losses`. `loss_bound` is :math:`M`, which must be fixed before the data is seen, and so
    must :math:`m`. Leading axes are independent runs. See :doc:`/book/note/10-martingale`.

    Returns:
        The bound, in the units of the losses. With leading axes, there is one for each run.

    >>> float(azuma_bound([0.1] * 1000, loss_bound=1).round(3))
    0.177
    """
    scaled = _scaled(losses, loss_bound)
    width = martingale_deviation(scaled.shape[-1], loss_bound=1, delta=delta)
    return float(loss_bound) * (scaled.mean(axis=-1) + width)  # the note's (2)


def betting_bound(losses: ArrayLike, loss_bound: float, *, delta: float = 0.05) -> Any:
    r"""A bound like :func:`azuma_bound` that is sharper for steady losses and holds at all times.

    With the losses scaled to [0, 1], it is the :math:`R \le 1` at which

    .. math:: e^{\lambda m R} \prod_t (1 + \lambda (c_t - \ell_t))\,e^{-\lambda c_t},

    averaged over :math:`\lambda = 1/256, 1/128, \dots, 1/2, 0.75, 0.95`, reaches
    :math:`1/\delta`. Here :math:`c_t` is the mean of the earlier losses, and :math:`c_1 = 1/2`.
    Leading axes are independent runs. See :doc:`/book/beyond/14-certificates`.

    Returns:
        The bound, in the units of the losses. With leading axes, there is one for each run.

    >>> losses = np.full(1000, 0.1)
    >>> R, guesses = betting_bound(losses, loss_bound=1), np.append(0.5, losses[1:])
    >>> stakes = np.array([*2.0 ** np.arange(-8, 0), 0.75, 0.95])[:, None]
    >>> factors = (1 + stakes * (guesses - losses)) * np.exp(stakes * (R - guesses))
    >>> print(R.round(3), factors.prod(axis=1).mean().round(6))
    0.105 20.0
    """
    scaled = _scaled(losses, loss_bound)
    delta, m = _checks.failure_probability(delta, "delta"), scaled.shape[-1]
    guess = (scaled.cumsum(axis=-1) - scaled) / np.maximum(np.arange(m), 1)
    guess[..., 0] = 0.5
    log_wealth = [
        (np.log1p(stake * (guess - scaled)) - stake * guess).sum(axis=-1) for stake in _STAKES
    ]
    target = np.log(len(_STAKES)) - np.log(delta)  # for the sum of the wealths, not their mean
    return float(loss_bound) * _highest_claim(np.stack(log_wealth, axis=-1), m * _STAKES, target)


def _highest_claim(at_zero: Array, slopes: Array, target: float) -> Any:
    """The R <= 1 at which the log of the sum of exp(at_zero + slopes R) reaches `target`.

    That is convex in R, so Newton's method stays above the root, which is the safe side.
    """
    claim, step = np.ones(at_zero.shape[:-1]), np.ones(1)
    while step.max() > 1e-12:
        logs = at_zero + slopes * claim[..., None]
        surplus = np.maximum(logsumexp(logs, axis=-1) - target, 0)
        step = surplus / (softmax(logs, axis=-1) @ slopes)
        claim = claim - step
    return claim


def staked_bound(
    losses: Array, edges: Any, loss_bound: float, *, delta: float
) -> tuple[Any, Array]:
    r"""A bound on the mean of the risks weighted by stakes, and those stakes.

    It is the theorem on adaptive stakes in :doc:`/book/beyond/14-certificates`. Each block between
    two `edges` gets a stake and a guess from the latest half of the losses before it. The first
    tenth, whose predictors are poor, gets no stake. Leading axes are independent runs.
    """
    scaled = _scaled(losses, loss_bound)
    log_inverse_delta, m = -np.log(_checks.failure_probability(delta, "delta")), scaled.shape[-1]
    blocks = [(start, stop) for start, stop in itertools.pairwise(edges[1:]) if stop > m / 10]
    staked_rows = m - blocks[0][0]
    stakes, guesses = np.zeros(scaled.shape), np.zeros(scaled.shape)
    for start, stop in blocks:
        recent = scaled[..., start // 2 : start]
        guess = recent.mean(axis=-1, keepdims=True)
        squares = np.sum((recent - guess) ** 2, axis=-1, keepdims=True)
        variance = (1 / 4 + squares) / (recent.shape[-1] + 1)  # never 0, however steady they were
        best_stake = np.sqrt(2 * log_inverse_delta / (variance * staked_rows))
        stakes[..., start:stop], guesses[..., start:stop] = np.minimum(best_stake, 0.95), guess
    costs = stakes * guesses - np.log1p(stakes * (guesses - scaled))
    bound = (log_inverse_delta + costs.sum(axis=-1)) / stakes.sum(axis=-1)
    return float(loss_bound) * np.minimum(bound, 1), stakes


def held_out_bound(losses: Array, loss_bound: float, *, delta: float) -> float:
    r"""A bound on the mean of i.i.d. losses, such as those of one model on a test set.

    A fixed risk allows the exactly fair bet :math:`1 + \lambda_t (R - \ell_t)`. The bound is the
    least claim :math:`R` that the final wealth rejects. The highest wealth on the way would do too,
    but it depends so much on the order that one fixed shuffle cannot make up for a sorted file.
    """
    from scipy.optimize import brentq

    scaled = _scaled(losses, loss_bound)
    target, t = -np.log(_checks.failure_probability(delta, "delta")), np.arange(1, len(scaled) + 1)
    means = (1 / 2 + scaled.cumsum()) / (t + 1)
    variances = (1 / 4 + np.cumsum((scaled - means) ** 2)) / (t + 1)
    stakes = np.sqrt(2 * target / len(t) / np.append(1 / 4, variances[:-1]))  # from the past alone

    def surplus(claim: float) -> float:
        allowed = np.minimum(stakes, 0.99 / (1 - claim))  # so that the wealth stays positive
        return float(np.log1p(allowed * (claim - scaled)).sum() - target)

    highest = 1 - 1e-9
    return loss_bound * (float(brentq(surplus, 0, highest)) if surplus(highest) > 0 else 1.0)
