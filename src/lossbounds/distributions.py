"""Distributions on finitely many examples, for which every risk is an exact sum."""

import math
from collections.abc import Mapping
from typing import Any, Self

import numpy as np
import scipy
from numpy.typing import ArrayLike

from . import _checks, _labels
from ._checks import Array, Seed
from ._numerics.factorisation import triangular_factor
from ._numerics.scaling import magnitude, norm
from ._numerics.span import Span
from .losses import Loss, check_loss, formulas, log_loss, refuse_non_convex, square_loss

_MAX_SEARCH_COLUMNS = 100
_MAX_COINS = 5_000


class FiniteDistribution:
    r"""The distribution that draws the example ``(X[i], y[i])`` with probability ``p[i]``.

    ``p=None`` is uniform, so a data set is a distribution. The three arrays are kept as the
    read-only attributes `X`, `y` and `p`. A predictor :math:`f` has the risk
    :math:`\sum_i p_i\,\ell(f(x_i), y_i)`. See :doc:`/book/paper/02-setting`.

    >>> coin = FiniteDistribution([[1], [1]], [1, -1], p=[0.75, 0.25])
    >>> coin.risk([0, 0]), coin.best_weights().round(2), round(coin.best_risk(), 2)
    (1.0, array([0.5]), 0.75)
    """

    has_instances = True
    # The labels of pandas arguments, which later arguments must not have in another order.
    _rows: Any = None
    _columns: Any = None

    def __init__(self, X: ArrayLike, y: ArrayLike, p: ArrayLike | None = None) -> None:
        self._columns = _labels.last_axis_of(X)
        self._rows = _labels.rows_of(y if _labels.is_series(y) else X)
        _labels.refuse_unaligned(X=X, y=y, p=p)
        X, y = _checks.examples(X, y)
        if getattr(p, "name", None) == "proportion":  # value_counts labels by outcome
            _labels.refuse_reordered(_labels.as_labels(y), _labels.rows_of(p), "y", "p")
        single = getattr(p, "dtype", None) == np.float32
        p = np.full(len(y), 1 / len(y)) if p is None else _checks.floats(p, "p", 1)
        if len(p) != len(y):
            raise ValueError(f"p has {len(p)} probabilities for {len(y)} examples")
        if p.min() < 0:
            raise ValueError(f"p contains the negative probability {p.min():g}")
        if abs(p.sum() - 1) > (1e-6 if single else 1e-9):
            raise ValueError(f"the probabilities p must sum to 1, not {p.sum():.12g}")
        self.X, self.y, self.p = X.copy(), y.copy(), p / p.sum()
        for array in (self.X, self.y, self.p):
            array.flags.writeable = False

    @classmethod
    def from_outcomes(cls, chances: Mapping[float, float]) -> Self:
        """A problem with no instances, from ``{outcome: probability}``.

        A learner there may be a function ``rule(outcomes)`` that returns one number, and the
        comparators are the constants. Wherever an instance is called for, as in `X`, it is 1.

        Returns:
            A distribution with one example for each key of `chances`.

        >>> coin = FiniteDistribution.from_outcomes({1: 0.75, -1: 0.25})
        >>> round(coin.best_risk(), 2)
        0.75
        """
        if not (isinstance(chances, Mapping) or _labels.is_series(chances)) or len(chances) == 0:
            raise ValueError("chances must be a dict such as {1: 0.3, 0: 0.7}, and not empty")
        outcomes, p = zip(*chances.items(), strict=True)
        problem = cls(np.ones((len(p), 1)), _checks.floats(outcomes, "the outcomes", 1), p)
        problem.has_instances = False
        return problem

    def __repr__(self) -> str:
        (count, n), span = self.X.shape, f"y in [{self.y.min():.3g}, {self.y.max():.3g}]"
        if count > 6 and not self.has_instances:
            return f"{count:,} outcomes, with {span}"
        if count > 6 or n > 4:
            longest = norm(self.X.T).max()
            return f"{count:,} examples in dimension {n}, with ‖x‖ ≤ {longest:.3g} and {span}"
        form = ("x = {}, " if n == 1 else "x = ({}), ") if self.has_instances else ""
        return "\n".join(
            form.format(", ".join(f"{entry:g}" for entry in x))
            + f"y = {y:g} with probability {p:g}"
            for x, y, p in zip(self.X, self.y, self.p, strict=True)
        )

    def sample(self, size: int | tuple[int, ...], seed: Seed = None) -> tuple[Array, Array]:
        """Independent examples, as ``(X, y)``. A `size` of ``(runs, m)`` gives many samples.

        Returns:
            `X` of shape ``(m, n)`` and `y` of shape ``(m,)``, each after any axis of runs.
        """
        sizes = size if isinstance(size, tuple | list) else (size,)
        shape = tuple(_checks.count(length, "size", 0) for length in sizes)
        _checks.refuse_huge(math.prod(shape) * self.X.shape[1], "size", "sample in batches")
        drawn = _checks.generator(seed).choice(len(self.p), shape, p=self.p)
        return self.X[drawn], self.y[drawn]

    def risk(self, predictions: ArrayLike, *, loss: Loss = square_loss) -> Any:
        """The expected loss of one prediction for each example. Leading axes are predictors.

        Returns:
            One risk, or an array with the leading axes of `predictions`.
        """
        labels = _labels.last_axis_of(predictions)
        _labels.refuse_reordered(self._rows, labels, "the examples", "predictions")
        predictions = _checks.floats(predictions, "predictions")
        if predictions.ndim and predictions.shape[-1] != len(self.y):
            raise ValueError(
                f"predictions has shape {predictions.shape}, but needs one value for each of the "
                f"{len(self.y)} examples on its last axis"
            )
        risks = np.where(self.p > 0, check_loss(loss)(predictions, self.y), 0) @ self.p
        return risks if risks.ndim else float(risks)

    def linear_risk(self, weights: ArrayLike, *, loss: Loss = square_loss) -> Any:
        """The risk of the linear predictor with these `weights`. Leading axes are predictors.

        Returns:
            One risk, or an array with the leading axes of `weights`.
        """
        labels = _labels.last_axis_of(weights)
        _labels.refuse_reordered(self._columns, labels, "the columns of X", "weights")
        weights, n = _checks.floats(weights, "weights"), self.X.shape[1]
        if weights.shape[-1:] != (n,) or weights.size == 0:
            raise ValueError(f"weights has shape {weights.shape}, but needs {n} on its last axis")
        flat = weights.reshape(-1, n)
        if loss is square_loss:  # n + 1 rows can stand for all the examples
            R = triangular_factor(*self._weighted())
            risks = loss(flat @ R[:, :n].T, R[:, n]).sum(axis=1)
        else:
            batches = np.array_split(flat, 1 + len(flat) * len(self.y) // 1_000_000)
            risks = np.concatenate([self.risk(batch @ self.X.T, loss=loss) for batch in batches])
        return risks.reshape(weights.shape[:-1]) if weights.ndim > 1 else float(risks[0])

    def best_weights(self, *, loss: Loss = square_loss, radius: float | None = None) -> Array:
        """The linear predictor of least risk, among those of norm at most `radius`.

        With instances, any loss but the square loss needs a `radius` and at most 100 columns. Its
        least risk is found by a numerical search, to about eleven digits. A loss found not to be
        convex is refused.

        Returns:
            One weight for each column of `X`.
        """
        if radius is not None:
            radius = _checks.positive(radius, "radius")
        if loss is log_loss and radius is None and not self.has_instances:
            return np.array([self.p @ self.y])
        if loss is not square_loss:
            return self._search_ball(check_loss(loss, to_minimise=True), radius)
        weights = self._least_squares().weights()
        if radius is None or norm(weights / radius) <= 1:
            return weights
        return self._best_on_sphere(radius)

    def best_risk(self, *, loss: Loss = square_loss, radius: float | None = None) -> float:
        """The risk of :meth:`best_weights`: the comparison term.

        Under log loss the probability of a 1 must be linear in the instance, as it is for a coin.

        Returns:
            That risk, which an excess risk subtracts.
        """
        if loss is log_loss and radius is None:
            return self._entropy()
        if loss is square_loss and radius is None:
            root, fit = np.sqrt(self.p), self._least_squares().project(self.X)
            return float(loss(np.where(root > 0, fit, 0) * root, self.y * root).sum())
        return float(self.linear_risk(self.best_weights(loss=loss, radius=radius), loss=loss))

    def _entropy(self) -> float:
        """No predictor has a lower log loss than the true probability of a 1 at each instance."""
        support = support_of(self)
        X, y, p = support.X, support.y, support.p
        instance = np.unique(X, axis=0, return_inverse=True)[1].ravel()
        chance = (np.bincount(instance, p * y) / np.bincount(instance, p))[instance]
        if not np.allclose(support._least_squares().project(X), chance, rtol=0, atol=1e-9):
            raise ValueError(
                "log_loss needs a probability of a 1 that is linear in the instance; for others, "
                "use logistic_loss with a radius"
            )
        return float(support.risk(chance, loss=log_loss))

    def _enclosing_radius(self, loss: Loss) -> float:
        """A ball that holds the best constant: the risk slopes upwards at both of its ends."""
        refuse_non_convex(loss, self.y, 4 * (np.abs(self.y).max() or 1.0))
        for radius in (np.abs(self.y).max() or 1.0) * 2.0 ** np.arange(60):
            left, right = (self.p @ loss.derivative(end, self.y) for end in (-radius, radius))
            if left <= 0 <= right:
                return float(radius)
        raise ValueError("this loss has no best constant; give radius=")

    def _weighted(self) -> tuple[Array, Array]:
        root = np.sqrt(self.p)
        return self.X * root[:, None], self.y * root

    def _least_squares(self) -> Span:
        return Span(self.X, self.y, counts=self.p)

    def _best_on_sphere(self, radius: float) -> Array:
        """Under square loss it is a ridge solution, whose norm falls as the ridge grows."""
        X, y = self._weighted()
        X, y = X / magnitude(X), y / magnitude(X) / radius

        def ridge(log_alpha: float) -> Array:
            return Span(X, y, np.exp(log_alpha)).weights()

        large_enough = np.log(2 * np.abs(y @ X).sum())
        log_alpha = scipy.optimize.brentq(
            lambda a: norm(ridge(a)) - 1, -700, large_enough, xtol=1e-14
        )
        return radius * ridge(log_alpha)

    def _search_ball(self, loss: Loss, radius: float | None) -> Array:
        n = self.X.shape[1]
        if radius is None and self.has_instances:
            raise ValueError(
                "with instances, this loss may have no best linear function; pass radius="
            )
        radius = radius or self._enclosing_radius(loss)
        if n > _MAX_SEARCH_COLUMNS:
            raise ValueError(
                f"X has {n} columns, and this loss allows {_MAX_SEARCH_COLUMNS}; approximate the "
                "best weights by the average of online_gradient_descent"
            )
        # A search stops in the first dip, which is the lowest only if the loss is convex.
        refuse_non_convex(loss, self.y, radius * norm(self.X.T).max())
        # The search is over v, with w = radius * unit * v, so that no column is huge.
        unit = 1 / np.maximum(radius * np.abs(self.X).max(axis=0), 1)
        X, (value, derivative) = self.X * radius * unit, formulas(loss)
        first_slope = norm(self.p * loss.derivative(0 * self.y, self.y) @ X)
        p = self.p / (first_slope or 1)

        def risk_and_slope(v: Array) -> tuple[float, Array]:
            return p @ value(X @ v, self.y), (p * derivative(X @ v, self.y)) @ X

        ball = {
            "type": "ineq",
            "fun": lambda v: 1 - v**2 @ unit**2,
            "jac": lambda v: -2 * v * unit**2,
        }
        best, options = np.zeros(n), {"ftol": 1e-16, "maxiter": 3000}
        for _ in range(20):  # a kink can stall the search, so start afresh until nothing is gained
            v = scipy.optimize.minimize(
                risk_and_slope, best, jac=True, constraints=ball, options=options
            ).x
            v /= max(1, norm(unit * v))
            if not risk_and_slope(v)[0] < risk_and_slope(best)[0] - 1e-14:
                return np.array(radius * unit * best)
            best = v
        raise ValueError("no best weights found: loss must be convex and X of moderate scale")


def coin_distribution(theta: ArrayLike) -> FiniteDistribution:
    r"""The paper's :math:`\mathcal D_\theta`: pick one of :math:`n` coins uniformly and toss it.

    The instance is the basis vector :math:`e_i`, and the outcome is 1 with probability
    :math:`\theta_i` and otherwise 0. There may be 5,000 coins. Draw `theta` from a Beta
    distribution to get the paper's prior. See :doc:`/book/paper/07-lower-bounds`.

    Returns:
        A :class:`FiniteDistribution` with two examples for each coin.

    >>> coin_distribution([0.2, 0.9]).best_weights().round(2)
    array([0.2, 0.9])
    """
    theta = _checks.probabilities(_checks.floats(theta, "theta", 1), "theta")
    n = len(theta)
    if not 1 <= n <= _MAX_COINS:
        raise ValueError(f"theta must list 1 to {_MAX_COINS:,} coins; or use bayes_excess_risk")
    outcomes = np.repeat([1, 0], n)
    return FiniteDistribution(np.tile(np.eye(n), (2, 1)), outcomes, np.r_[theta, 1 - theta] / n)


def support_of(distribution: FiniteDistribution) -> FiniteDistribution:
    """The same distribution without its examples of probability 0."""
    if not isinstance(distribution, FiniteDistribution):
        raise ValueError("distribution must be a FiniteDistribution, such as problems.coin()")
    kept = distribution.p > 0
    support = FiniteDistribution(distribution.X[kept], distribution.y[kept], distribution.p[kept])
    support.has_instances = distribution.has_instances
    return support
