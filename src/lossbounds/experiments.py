"""Tables of excess risk against the sample size: for any learners, and for the note's descent."""

from collections.abc import Mapping
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from . import _checks, _learners, bounds
from ._checks import Array, Seed
from ._comparators import best_comparator
from ._progress import progress
from ._sampling import Sampling
from .descent import online_gradient_descent, tuned_steps
from .distributions import FiniteDistribution, support_of
from .losses import Loss, check_loss, refuse_non_convex, square_loss
from .risk import Estimate, estimate_from, expected_excess

_BATCH_ENTRIES = 10_000_000  # of the examples that descent is given at once


class Comparison(pd.DataFrame):
    """A DataFrame of excess risks, with a row for each sample size and a column for each learner.

    The name of its ``columns`` says what the comparator is. A table computed from this one is a
    plain DataFrame, so that it never carries standard errors that are not its own. ``table *= 100``
    scales them too. Once its entries have changed in any other way, they are refused.
    """

    _metadata = ["_estimates"]
    _estimates: pd.DataFrame  # the same table, with an Estimate in each cell

    def __imul__(self, factor: Any) -> Self:
        if isinstance(factor, Real):
            self._estimates = self._estimates.map(lambda estimate: _scaled(estimate, factor))
        super().__imul__(factor)  # type: ignore[misc]
        return self

    def __itruediv__(self, divisor: Any) -> Self:  # type: ignore[misc]
        return self.__imul__(1 / divisor)

    def _current_estimates(self) -> pd.DataFrame:
        """Those of the rows and columns that the table still has."""
        estimates = self._estimates.filter(self.index, axis=0).filter(self.columns, axis=1)
        values = estimates.map(lambda estimate: estimate.value)
        shown = self.loc[estimates.index, estimates.columns]
        if estimates.empty or not np.allclose(shown, values, rtol=1e-12, atol=0):
            raise ValueError(
                "this table's entries or labels were changed, so its runs no longer match them; "
                "take stderr or samples first, and change those too"
            )
        return estimates

    @property
    def stderr(self) -> pd.DataFrame:
        """The standard error of each learner's entries; 0 for an exact one."""
        return self._current_estimates().map(lambda estimate: estimate.stderr)

    @property
    def samples(self) -> pd.DataFrame:
        """Each run's own excess risk, indexed by the sample size and the run."""
        runs = self._current_estimates().map(lambda estimate: estimate.samples)
        if not len(runs.to_numpy()[0, 0]):
            raise ValueError("this table is exact, and so has no runs; pass runs= to simulate")
        by_size = {size: pd.DataFrame(dict(row)) for size, row in runs.iterrows()}
        return pd.concat(by_size, names=[self.index.name, "run"])

    def quantiles(self, level: float) -> pd.DataFrame:
        """The excess risk that the share `level` of the runs did not exceed.

        Returns:
            A DataFrame with a row for each sample size, and a column for each learner.
        """
        by_size = self.samples.groupby(level=0, sort=False)
        return by_size.quantile(_checks.probability(level, "level"), interpolation="higher")


def _scaled(estimate: Estimate, factor: Any) -> Estimate:
    value, stderr = factor * estimate.value, abs(factor) * estimate.stderr
    return Estimate(value, stderr, factor * estimate.samples, estimate.against)


def _comparison(estimates: dict[Any, dict[int, Estimate]], index: str, against: str) -> Comparison:
    cells = pd.DataFrame(estimates).rename_axis(index)
    table = Comparison(cells.map(lambda estimate: estimate.value))
    table.columns = table.columns.rename(f"against {against}")
    table._estimates = cells
    return table


def _sizes(values: Any, name: str) -> list[int]:
    sizes = [_checks.count(size, name) for size in (values if np.iterable(values) else [values])]
    if not sizes or len(set(sizes)) < len(sizes):
        raise ValueError(f"{name} must list one or more sizes, each once, not {values!r}")
    return sizes


def compare(
    learners: Mapping[Any, Any],
    distribution: FiniteDistribution,
    T: ArrayLike,
    *,
    loss: Loss = square_loss,
    intercept: bool | None = None,
    radius: float | None = None,
    runs: int | None = None,
    seed: Seed = None,
) -> Comparison:
    r"""The :func:`excess_risk` of each of the named `learners`, at each `T`.

    The values are exact unless `runs` is given. Simulated learners all see the same training sets.
    Slow work shows a progress bar. See :doc:`/book/paper/03-gaussian`.

    Args:
        learners: A dict from each column's name to its learner.
        distribution: Where the examples come from.
        T: One number or a list. A learner trains on ``T - 1`` examples.
        loss: As in :func:`excess_risk`.
        intercept: Whether the one comparator of the whole table is :math:`w \cdot x` plus a
            constant. By default it is if every learner has ``fit_intercept=True``. If only some
            have, and the instances cannot already make a constant, you must say.
        radius: Compare only with weights of at most this norm, as the note does.
        runs: How many training sets to simulate, or ``None`` to sum over all. A simulation can miss
            a rare, costly one: see :func:`excess_risk`.
        seed: Fixes the training sets.

    Returns:
        A :class:`Comparison`, with a row for each `T` and a column for each learner.

    >>> def add_half(outcomes):
    ...     return (sum(outcomes) + 0.5) / (len(outcomes) + 1)
    >>> coin = FiniteDistribution.from_outcomes({1: 0.3, 0: 0.7})
    >>> excess = compare({"Add half": add_half, "Mean": np.mean}, coin, T=[2, 10])
    >>> excess.round(4).to_dict()
    {'Add half': {2: 0.0625, 10: 0.0193}, 'Mean': {2: 0.21, 10: 0.0233}}
    >>> excess.columns.name
    'against the best constant'
    """
    if not isinstance(learners, Mapping) or not learners:
        raise ValueError('learners must be a dict of named learners, such as {"Mine": my_rule}')
    for name, learner in learners.items():
        _learners.check_learner(learner, name)
    support, sizes = support_of(distribution), _sizes(T, "T")
    best = best_comparator(support, learners, loss, intercept, radius)
    if not isinstance(seed, Integral):  # a generator would move on from one learner to the next
        seed = int(_checks.generator(seed).integers(2**63))

    found, sampling = {}, Sampling(support, runs, seed)
    # The largest T goes first, so that a sum that is too long is refused at once.
    for size, name in progress([(size, name) for size in sorted(sizes)[::-1] for name in learners]):
        with _learners.naming(name, f" at T = {size:,}"):
            found[name, size] = expected_excess(learners[name], sampling, size, best, loss)
    by_learner = {name: {size: found[name, size] for size in sizes} for name in learners}
    return _comparison(by_learner, "T", best.name)


def descent_experiment(
    distribution: FiniteDistribution,
    m: ArrayLike,
    *,
    radius: float,
    loss: Loss = square_loss,
    runs: int = 200,
    delta: float = 0.05,
    seed: Seed = None,
) -> Comparison:
    r"""The note's whole experiment: draw `m` examples, descend, average, and take the exact risk.

    The one `loss` is descended, scored and bounded. The columns ``average`` and ``last iterate``
    have the mean excess risks of :math:`\bar w` and :math:`w_m` over the `runs`, against the best
    weights of norm at most `radius`. ``bound`` is :func:`lossbounds.bounds.convex_descent_excess`,
    which all but a share `delta` of the averages keep to. Its :math:`G` and :math:`M`, and with
    them the :func:`tuned_steps`, are worked out from the loss and the distribution. A smaller `m`
    uses the start of the same runs. See :doc:`/book/note/11-risk-bound`.

    Returns:
        A :class:`Comparison` with those three columns, and a row for each `m`.

    >>> absolute = Loss(lambda p, y: abs(p - y), lambda p, y: np.sign(p - y))
    >>> coin = FiniteDistribution.from_outcomes({1: 0.75, -1: 0.25})
    >>> excess = descent_experiment(coin, [100, 1000], radius=1, loss=absolute, seed=0)
    >>> excess["average"].round(2).tolist(), excess["bound"].round(2).tolist()
    ([0.07, 0.02], [1.1, 0.35])
    """
    support, sizes = support_of(distribution), _sizes(m, "m")
    U, loss = _checks.positive(radius, "radius"), check_loss(loss, to_minimise=True)
    runs, rng = _checks.count(runs, "runs", 2), _checks.generator(seed)
    G, M = _gradient_and_loss_bounds(support, U, loss)
    bound = bounds.convex_descent_excess(
        sizes, radius=U, gradient_bound=G, loss_bound=M, delta=delta
    )
    steps = tuned_steps(max(sizes), radius=U, gradient_bound=G)
    best = support.best_risk(loss=loss, radius=U)

    averages, last_iterates = [], []
    batch = max(1, _BATCH_ENTRIES // (max(sizes) * support.X.shape[1]))
    for done in progress(range(0, runs, batch)):
        X, y = support.sample((min(batch, runs - done), max(sizes)), rng)
        w = online_gradient_descent(X, y, radius=U, step=steps, loss=loss).iterates
        averages.append([w[:, :size].mean(axis=1) for size in sizes])
        last_iterates.append(np.array([w[:, size - 1] for size in sizes]))

    def estimates(batches: list[Any]) -> dict[int, Estimate]:
        excess = support.linear_risk(np.concatenate(batches, axis=1), loss=loss) - best
        return dict(zip(sizes, map(estimate_from, excess), strict=True))

    by_learner = {"average": estimates(averages), "last iterate": estimates(last_iterates)}
    table = _comparison(by_learner, "m", "the best weights in the ball")
    table["bound"] = bound
    return table


def _gradient_and_loss_bounds(support: FiniteDistribution, U: float, loss: Loss) -> Array:
    """G and M. Predictions lie in [-UX, UX]. A convex loss is steepest and highest at an end."""
    X = np.linalg.norm(support.X, axis=1).max()
    refuse_non_convex(loss, support.y, U * X)
    y, predictions = np.meshgrid(np.unique(support.y), np.linspace(-U * X, U * X, 41))
    values, slopes = loss(predictions, y), loss.derivative(predictions, y)
    if values.min() < -1e-9 * np.abs(values).max():
        raise ValueError(f"loss must not be negative, but reaches {values.min():.3g}")
    return np.array([X * np.abs(slopes).max(), values.max()])
