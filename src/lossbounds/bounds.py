r"""Closed-form bounds, each named for what it bounds.

In the paper's bounds `n` is the dimension, `T` counts the examples, the test example included,
`outcome_bound` is :math:`Y \ge |y|` and `instance_bound` is :math:`X \ge \|x\|`. In the note's,
`m` is the sample size, `radius` is :math:`U`, `loss_bound` is :math:`M`, and `delta` is the
probability of failure. Each function returns the value of its formula, as a float. If any of these
arguments is an array, it returns an array.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from . import _checks
from ._checks import count, formula
from ._numerics.tallies import binomial
from .density import bayes_excess_risk
from .losses import square_loss


@formula
def gaussian_excess(T: int, *, second_moment: float = 1.0) -> float:
    r""":math:`E\|y\|^2/(T + 2\sqrt{T-1})`: Theorem 3.1, in :doc:`/book/paper/03-gaussian`.

    >>> gaussian_excess(10)
    0.0625
    """
    return second_moment / (T + 2 * math.sqrt(count(T, "T", 2) - 1))  # Theorem 3.1


@formula
def bernoulli_excess(T: int) -> float:
    r""":math:`\ln(1 + 1/T)`: Theorem 5.1, in :doc:`/book/paper/05-bernoulli`.

    >>> round(bernoulli_excess(4), 4)
    0.2231
    """
    return math.log1p(1 / T)  # Theorem 5.1


def regression_gap(X: ArrayLike, y: ArrayLike) -> float:
    r""":math:`\frac2T \sum_t \xi_t y_t^2`, above Forster and Warmuth's leave-one-out gap.

    Its expectation is the first bound of Theorem 6.2, in :doc:`/book/paper/06b-new-algorithm`.

    >>> round(regression_gap([[1], [1]], [1, -1]), 4)
    1.0
    """
    from .regression import leverages  # only this bound needs scikit-learn

    X, y = _checks.examples(X, y)
    return float(2 * np.mean(leverages(X) * square_loss(0, y)))  # Theorem 6.2, first line


@formula
def regression_excess(n: float, T: int, *, outcome_bound: float = 1.0) -> float:
    r""":math:`2nY^2/T`: Theorem 6.2, in :doc:`/book/paper/06b-new-algorithm`.

    `n` may be the expected dimension of the span of `T` instances.

    >>> regression_excess(5, 100)
    0.1
    """
    return 2 * n / T * outcome_bound**2  # Theorem 6.2


@formula
def regression_excess_lower(
    n: int, T: int, *, concentration: float, outcome_bound: float = 1.0
) -> float:
    r""":math:`4Y^2` times (16), which no learner beats on every distribution.

    This is Figure 1's :math:`(n - o(1))Y^2/T`; see :doc:`/book/paper/07-lower-bounds`.

    >>> round(regression_excess_lower(1, 2, concentration=0.5), 4)
    0.25
    """
    floor = bayes_excess_risk(n, T, concentration=concentration)
    return 4 * float(floor) * outcome_bound**2  # Theorem 7.1


@formula
def minimax_excess_upper(n: float, T: int, *, outcome_bound: float = 1.0) -> float:
    r""":math:`nY^2/T`, which :class:`lossbounds.ReweightedVovk` keeps to on every distribution.

    See :doc:`/book/beyond/15-best-constant`.

    >>> minimax_excess_upper(5, 100)
    0.05
    """
    return n / T * outcome_bound**2


@formula
def minimax_excess_lower(n: int, T: int, *, outcome_bound: float = 1.0) -> float:
    r""":math:`nY^2/(\sqrt{T-1} + \sqrt n)^2`, which every learner reaches on some distribution.

    It needs :math:`T \ge 2`. See :doc:`/book/beyond/15-best-constant`.

    >>> minimax_excess_lower(1, 10)
    0.0625
    """
    n, T = count(n, "n"), count(T, "T", 2)
    return n / (math.sqrt(T - 1) + math.sqrt(n)) ** 2 * outcome_bound**2


@formula
def inverse_visits_lower(n: int, T: int, *, concentration: float) -> float:
    r""":math:`\frac nT (1 - (1 - \frac1n)^T) - (2\alpha - 1) \frac{n^2}{T^2}`: the paper's (18).

    For `concentration` :math:`\alpha \ge 1` it lies below (17), :math:`E[1/(K + 2\alpha)]`, and
    for :math:`\alpha = 1/2` it equals it. See :doc:`/book/paper/07-lower-bounds`.

    >>> inverse_visits_lower(1, 4, concentration=1)
    0.1875
    """
    if concentration < 1 and concentration != 0.5:
        raise ValueError(f"concentration must be 1/2, or 1 or more, for (18); not {concentration}")
    seen = -math.expm1(T * math.log1p(-1 / n)) if count(n, "n") > 1 else 1.0  # 1 - (1 - 1/n)**T
    return n / T * seen - (2 * concentration - 1) * (n / T) ** 2  # (18)


@formula
def worst_case_regret(
    n: int, T: int, *, alpha: float, instance_bound: float = 1.0, outcome_bound: float = 1.0
) -> float:
    r""":math:`nY^2 \ln(1 + TX^2/(an))`, for Vovk's forecaster with `alpha` :math:`= a > 0`.

    See :doc:`/book/paper/06a-known-results`.

    >>> round(worst_case_regret(1, 1, alpha=0.25), 4)
    1.6094
    """
    growth = T * instance_bound**2 / (alpha * count(n, "n"))
    return n * math.log1p(growth) * outcome_bound**2  # the paper's Figure 1, row 2


@formula
def expected_regret(n: int, T: int, *, outcome_bound: float = 1.0) -> float:
    r""":math:`nY^2 (1 + \ln T)`, for Vovk's forecaster with :math:`a = 0` on i.i.d. examples.

    See :doc:`/book/paper/06a-known-results`.

    >>> expected_regret(3, 1)
    3.0
    """
    return count(n, "n") * (1 + math.log(T)) * outcome_bound**2  # Figure 1, row 3


@formula
def expected_regret_lower(
    n: int, T: int, *, concentration: float, outcome_bound: float = 1.0
) -> float:
    r"""The sum of :func:`regression_excess_lower` over trials 1 to `T`, under ten million.

    It is a finite form of Figure 1's :math:`(n - o(1))Y^2 \ln T`.
    See :doc:`/book/paper/06a-known-results`.

    >>> round(expected_regret_lower(1, 2, concentration=0.5), 4)
    0.75
    """
    # We add up (16) coin by coin, and not trial by trial. A toss that follows K earlier ones of its
    # coin costs alpha/(K + 2 alpha), over 4 alpha + 2. In T trials a coin gets a binomial number.
    tosses, probabilities = binomial(T + 1, 1 / count(n, "n"))
    each_toss = concentration / (np.arange(tosses[-1]) + 2 * concentration)
    one_coin = probabilities @ np.append(0, each_toss.cumsum())[tosses]
    return 4 * n * float(one_coin) / (4 * concentration + 2) * outcome_bound**2


@formula
def descent_regret(m: int, *, radius: float, gradient_bound: float) -> float:
    r""":math:`2\sqrt2\,UG/\sqrt m`, above the average regret of gradient descent with tuned steps.

    For square loss :math:`G = 4UX^2`, which gives the note's :math:`8(UX)^2\sqrt{2/m}`.
    See :doc:`/book/note/08-gradient-descent`.

    >>> descent_regret(2, radius=1, gradient_bound=4)
    8.0
    """
    return 2 * radius * gradient_bound * math.sqrt(2 / m)


@formula
def largest_square_loss(*, radius: float = 1.0, instance_bound: float = 1.0) -> float:
    r""":math:`M = 4(UX)^2`, when :math:`|y| \le UX`. See :doc:`/book/note/11-risk-bound`.

    >>> largest_square_loss(radius=2, instance_bound=1.5)
    36.0
    """
    return 4 * (radius * instance_bound) ** 2


@formula
def martingale_deviation(m: int, *, loss_bound: float, delta: float = 0.05) -> float:
    r""":math:`M\sqrt{(2/m) \ln(1/\delta)}`, the last term of the note's (2).

    See :doc:`/book/note/10-martingale`.

    >>> round(martingale_deviation(100, loss_bound=4), 4)
    0.9791
    """
    return loss_bound * math.sqrt(2 / m * -math.log(delta))  # the note's (2)


@formula
def hoeffding_deviation(m: int, *, loss_bound: float, delta: float = 0.05) -> float:
    r""":math:`M\sqrt{\ln(1/\delta)/(2m)}`, half of :func:`martingale_deviation`.

    The note uses it with :math:`\delta/2`. See :doc:`/book/note/10-martingale`.

    >>> round(hoeffding_deviation(100, loss_bound=4, delta=0.025), 4)
    0.5432
    """
    return loss_bound * math.sqrt(-math.log(delta) / (2 * m))  # Hoeffding's inequality


@formula
def descent_excess_over_sample(
    m: int, *, radius: float = 1.0, instance_bound: float = 1.0, delta: float = 0.05
) -> float:
    r""":math:`12(UX)^2\sqrt{(2/m) \ln(2/\delta)}`.

    With probability :math:`1 - \delta/2` the average predictor's risk exceeds the least sample
    error in the ball by no more. See :doc:`/book/note/11-risk-bound`.

    >>> round(descent_excess_over_sample(100), 4)
    3.2594
    """
    # Of the 12, Azuma's inequality costs 4 and the regret 8.
    return 12 * (radius * instance_bound) ** 2 * math.sqrt(2 / m * -math.log(delta / 2))


@formula
def descent_excess(
    m: int, *, radius: float = 1.0, instance_bound: float = 1.0, delta: float = 0.05
) -> float:
    r""":math:`14(UX)^2\sqrt{(2/m) \ln(2/\delta)}`.

    With probability :math:`1 - \delta` the average predictor's risk exceeds the least risk in the
    ball by no more. See :doc:`/book/note/11-risk-bound`.

    >>> round(descent_excess(100), 4)
    3.8027
    """
    # Of the 14, Azuma's inequality costs 4, the regret 8, and Hoeffding's inequality 2.
    return 14 * (radius * instance_bound) ** 2 * math.sqrt(2 / m * -math.log(delta / 2))


@formula
def convex_descent_excess(
    m: int, *, radius: float, gradient_bound: float, loss_bound: float, delta: float = 0.05
) -> float:
    r""":math:`2\sqrt2\,UG/\sqrt m + \frac32 M\sqrt{(2/m) \ln(2/\delta)}`.

    It is :func:`descent_excess` for any convex loss in :math:`[0, M]` whose gradients are at most
    :math:`G` long. See :doc:`/book/note/11-risk-bound`.

    >>> round(convex_descent_excess(100, radius=5, gradient_bound=1, loss_bound=6), 4)
    3.8588
    """
    regret = descent_regret(m, radius=radius, gradient_bound=gradient_bound)
    azuma = martingale_deviation(m, loss_bound=loss_bound, delta=delta / 2)
    hoeffding = hoeffding_deviation(m, loss_bound=loss_bound, delta=delta / 2)
    return float(azuma + regret + hoeffding)


@formula
def shifted_forecast_excess(
    m: int, d: int, *, outcome_bound: float = 1.0, delta: float = 0.05
) -> float:
    r""":math:`Y^2 (1/2 + 4.5\,d \ln(1 + m/d) + 20 \ln(1/\delta))/m`, in `d` dimensions.

    With probability :math:`1 - \delta`, the risk of :func:`lossbounds.shifted_forecast` with
    :math:`a = X^2` exceeds the least risk in the ball of radius :math:`Y/X` by no more.
    See :doc:`/book/beyond/appendix`.

    >>> round(shifted_forecast_excess(2000, 10), 3)
    0.15
    """
    return (0.5 + 4.5 * d * math.log1p(m / d) - 20 * math.log(delta)) / m * outcome_bound**2


@formula
def suffix_forecast_excess(
    m: int, d: int, *, outcome_bound: float = 1.0, delta: float = 0.05, first: int | None = None
) -> float:
    r""":math:`Y^2 (4d \ln(T/k) + 32 \ln(1/\delta))/(T - k)`, where :math:`T = m + 1`.

    With probability :math:`1 - \delta`, the risk of :func:`lossbounds.suffix_forecast` with
    `first` :math:`= k` exceeds that of a fixed :math:`u` with :math:`|u \cdot x| \le Y` by no more.
    See :doc:`/book/beyond/16-fast-rates`.

    >>> round(suffix_forecast_excess(2000, 10), 4)
    0.1001
    """
    T, k = m + 1, _checks.first_size(first, m)
    return (4 * d * math.log(T / k) - 32 * math.log(delta)) / (T - k) * outcome_bound**2
