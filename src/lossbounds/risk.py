"""Expected excess risk, exact or simulated, and the leave-one-out gap that bounds it."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _checks, _learners
from ._checks import Array, Seed
from ._linear import TallyPredictor, with_ones
from ._numerics import tallies
from ._numerics.scaling import magnitude
from ._progress import progress
from ._regressor import Regressor, center_of
from .distributions import FiniteDistribution, support_of
from .kernel import KernelForsterWarmuth
from .losses import Loss, check_loss, log_loss, square_loss
from .regression import ForsterWarmuth, LeastSquares, Vovk
from .reweighted import ReweightedVovk

# Matched by exact type, because a subclass may predict differently.
_LINEAR_RULES = (LeastSquares, Vovk, ForsterWarmuth)
_MAX_T = 10**13  # beyond it, an excess of 1/T is lost in the rounding of the risk
_MAX_REFITS = 20_000
_MAX_ROWS_REFITTED = 100_000_000


@dataclass(frozen=True, eq=False)
class Estimate:
    """An expectation, as :func:`excess_risk` and :func:`expected_value` return it."""

    value: float
    """The exact expectation, or the mean over the runs."""
    stderr: float
    """The standard error of that mean; 0 for an exact value."""
    samples: Array = field(default_factory=lambda: np.empty(0), repr=False)
    """Each run's own value, for quantiles and paired differences; empty for an exact value."""


def estimate_from(samples: Array) -> Estimate:
    if np.isinf(samples).any():
        return Estimate(math.inf, 0.0, samples)
    unit = magnitude(samples)
    stderr = unit * (samples / unit).std(ddof=1) / np.sqrt(len(samples))
    return Estimate(float(samples.mean()), float(stderr), samples)


def _fit_and_predict(learner: Any, X: Any, y: Array, queries: Any, has_instances: bool) -> Array:
    """With no training examples a function is still asked, but a regressor cannot be fitted."""
    if len(y) or _learners.is_function(learner):
        return _learners.predictions(_learners.trained(learner, X, y, has_instances), queries)
    learner = _learners.last_step(learner)
    center = center_of(learner.center, 0.0, 0) if isinstance(learner, Regressor) else 0.0
    return np.full(len(queries), center)


def comparison_term(
    support: FiniteDistribution, learners: Iterable[Any], loss: Loss
) -> tuple[float, str]:
    """The least risk of any comparator, and what that is. It has an intercept if a learner has."""
    if not support.has_instances:
        return support.best_risk(loss=loss), "the best constant"
    if any(getattr(_learners.last_step(each), "fit_intercept", False) for each in learners):
        wider = FiniteDistribution(with_ones(support.X, True), support.y, support.p)
        return wider.best_risk(loss=loss), "the best w·x + intercept"
    return support.best_risk(loss=loss), "the best w·x"


def expected_value(
    statistic: Callable[[Array, Array], float],
    distribution: FiniteDistribution,
    T: int,
    *,
    runs: int | None = None,
    seed: Seed = None,
) -> Estimate:
    r"""The expectation of ``statistic(X, y)``, where `X` and `y` hold all `T` examples of a sample.

    No example is held back for a test, which is what Theorem 4.1 needs. With ``runs=None`` the
    result is the exact sum :math:`\sum_S P(S)\,f(S)` over unordered samples, of which there may be
    20,000. A statistic found to be random or to depend on the order of the rows is then refused.
    Otherwise it is the mean over `runs` samples drawn with `seed`.
    See :doc:`/book/paper/04-leave-one-out`.

    >>> coin = FiniteDistribution([[1], [1]], [0, 1])
    >>> round(expected_value(lambda X, y: y.max(), coin, T=3).value, 4)
    0.875
    """

    def checked(X: Array, y: Array) -> float:
        return _checks.number(statistic(X, y), "the statistic")

    sampling = Sampling(support_of(distribution), runs, seed)
    return _expectation(checked, sampling, _checks.count(T, "T"))


@dataclass(frozen=True)
class Sampling:
    """How to take an expectation over samples: exactly, or by `runs` simulations."""

    support: FiniteDistribution
    runs: int | None
    seed: Seed

    def draws(self, size: int) -> tuple[Any, np.random.Generator]:
        """Batches of tallies, and a generator to order their rows: the same for every learner."""
        rng, runs = _checks.generator(self.seed), _checks.count(self.runs, "runs", 2)
        order = np.random.default_rng(rng.integers(2**63))
        return tallies.random_tallies(self.support.p, size, runs, rng), order


def _expectation(statistic: Any, sampling: Sampling, size: int, scale: float = 0) -> Estimate:
    """`scale` is the size of any terms that cancel in the statistic, leaving their rounding."""
    support, runs, atoms = sampling.support, sampling.runs, np.arange(len(sampling.support.p))
    _checks.refuse_huge(size * support.X.shape[1], "T", "use a smaller one")

    def value(rows: Any) -> float:
        return float(statistic(support.X[rows], support.y[rows]))

    if runs is not None:
        batches, order = sampling.draws(size)
        samples = (order.permutation(atoms.repeat(tally)) for batch in batches for tally in batch)
        return estimate_from(np.array([value(next(samples)) for _ in progress(range(int(runs)))]))

    limit = min(_MAX_REFITS, _MAX_ROWS_REFITTED // max(size, 20 * len(atoms)))
    listed, probabilities = tallies.all_tallies(support.p, size, limit)
    values = np.array([value(atoms.repeat(tally)) for tally in progress(listed)])
    if np.isinf(values).any():  # however unlikely that sample is
        return Estimate(math.inf, 0.0)

    # Each tally stands for all its orders, so try other orders on the likeliest and some others.
    order, noise = np.random.default_rng(0), 1e-9 * max(np.abs(values).max(), scale)
    for i in {*np.argsort(probabilities)[-10:], *order.integers(len(listed), size=20)}:
        rows = atoms.repeat(listed[i])
        if any(abs(value(r) - values[i]) > noise for r in (rows[::-1], order.permutation(rows))):
            raise ValueError(
                "the result is random or depends on the order of the rows, so the exact sum "
                "would be wrong; pass runs= to simulate"
            )
    return Estimate(float(probabilities @ values), 0.0)


def excess_risk(
    learner: Any,
    distribution: FiniteDistribution,
    T: int,
    *,
    loss: Loss = square_loss,
    runs: int | None = None,
    seed: Seed = None,
) -> Estimate:
    r"""The relative expected instantaneous loss, equation (1) of the paper.

    .. math:: E\,L(\hat y_T, y_T) - \min_w E\,L(w \cdot x, y)

    The comparator has an intercept if the learner, or its pipeline's last step, has
    ``fit_intercept=True``. With no instances it is a constant. See :doc:`/book/paper/02-setting`.

    Args:
        learner: A function ``f(X, y, queries)``, or an object with `fit` and `predict`, which is
            never changed. With no instances, a function is called as ``rule(outcomes)``.
        distribution: Where the examples come from.
        T: At most :math:`10^{13}`, beyond which rounding would swamp the excess. The learner trains
            on ``T - 1`` examples. With none, an object predicts 0, or its `center`.
        loss: Any for which :meth:`FiniteDistribution.best_risk` needs no radius. Under log loss, a
            rule that is certain and wrong after repeats of one example scores infinity, even in
            a simulation.
        runs: ``None`` sums exactly over unordered samples, as :func:`expected_value` does. For
            least squares, Vovk's rule and the paper's, samples times examples may reach five
            million. A number simulates that many training sets, and takes each one's exact risk.
        seed: Fixes the training sets. One seed gives every learner the same ones.

    >>> coin = FiniteDistribution([[1], [1]], [1, -1])
    >>> losses = [(y_1 / 4 - y_2) ** 2 for y_1 in (1, -1) for y_2 in (1, -1)]
    >>> print(np.mean(losses) - 1, round(excess_risk(ForsterWarmuth(), coin, T=2).value, 6))
    0.0625 0.0625
    """
    _learners.check_learner(learner)
    support, T = support_of(distribution), _checks.count(T, "T")
    best, _ = comparison_term(support, [learner], loss)
    with _learners.naming(_learners.name_of(learner)):
        return expected_excess(learner, Sampling(support, runs, seed), T, best, loss)


def expected_excess(learner: Any, sampling: Sampling, T: int, best: float, loss: Loss) -> Estimate:
    """The expected risk of the learner, minus `best`."""
    support = sampling.support
    if T > _MAX_T:
        raise ValueError(f"T must be at most 10**13, or rounding swamps the excess; not {T!r}")
    if type(learner) in _LINEAR_RULES and loss is not log_loss:
        return _from_tallies(learner, sampling, T - 1, best, loss)

    def excess(X: Array, y: Array) -> float:
        predictions = _fit_and_predict(learner, X, y, support.X, support.has_instances)
        return float(support.risk(predictions, loss=loss) - best)  # (1)

    estimate = _expectation(excess, sampling, T - 1, best + support.risk(0))
    if loss is log_loss and sampling.runs is not None:
        repeats = (np.full(T - 1, atom) for atom in range(len(support.p)))
        if any(excess(support.X[rows], support.y[rows]) == math.inf for rows in repeats):
            return Estimate(math.inf, 0.0, estimate.samples)
    return estimate


def _from_tallies(rule: Any, sampling: Sampling, size: int, best: float, loss: Loss) -> Estimate:
    """The three linear rules can be trained on many samples at once."""
    support = sampling.support
    predict = TallyPredictor(rule, support.X, support.y)
    if sampling.runs is not None:
        risks = [support.risk(predict(batch), loss=loss) for batch in sampling.draws(size)[0]]
        return estimate_from(np.concatenate(risks) - best)
    limit = tallies.MAX_TALLY_ENTRIES // len(support.p)
    listed, probabilities = tallies.all_tallies(support.p, size, limit)
    likely = probabilities > 0
    excess = support.risk(predict(listed[likely]), loss=loss) - best
    return Estimate(float(probabilities[likely] @ excess), 0.0)  # (1)


def leave_one_out_gap(
    learner: Any, X: ArrayLike | None, y: ArrayLike, *, loss: Loss = square_loss
) -> float:
    r"""The leave-one-out loss minus the least sample error, equation (12) of the paper.

    .. math:: \frac1T \sum_t L(\hat y_{-t}, y_t) - \min_w \frac1T \sum_t L(w \cdot x_t, y_t)

    The learner, the comparator and the `loss` are as in :func:`excess_risk`, and ``X=None`` is a
    list with no instances. The package's rules use their closed forms, and any other learner is
    refitted once for each row. See :doc:`/book/paper/04-leave-one-out`.

    >>> X, y, rule = np.array([[1], [1]]), np.array([1, -1]), ForsterWarmuth()
    >>> refits = [rule.fit(X[[1 - t]], y[[1 - t]]).predict(X[[t]])[0] for t in (0, 1)]
    >>> textbook = np.mean((refits - y) ** 2) - np.var(y)
    >>> print(textbook.round(6), round(leave_one_out_gap(rule, X, y), 6))
    0.5625 0.5625
    """
    _learners.check_learner(learner)
    listed = FiniteDistribution(np.ones((np.size(y), 1)) if X is None else X, y)
    listed.has_instances = X is not None
    least_sample_error, _ = comparison_term(listed, [learner], loss)
    with _learners.naming(_learners.name_of(learner)):
        if type(learner) in (*_LINEAR_RULES, KernelForsterWarmuth, ReweightedVovk):
            held_out = learner.leave_one_out(listed.X, listed.y)
        else:
            rows = X if hasattr(X, "columns") else listed.X  # a pipeline may pick columns by name
            held_out = _refitted(learner, rows, listed.y, listed.has_instances)
        losses = check_loss(loss)(held_out, listed.y)
    return float(losses.mean() - least_sample_error)  # (12)


def _refitted(learner: Any, X: Any, y: Array, has_instances: bool) -> Array:
    held_out = np.empty(len(y))
    for t in progress(range(len(y))):
        others = np.delete(np.arange(len(y)), t)
        training, query = _learners.take(X, others), _learners.take(X, [t])
        held_out[t] = _fit_and_predict(learner, training, y[others], query, has_instances)[0]
    return held_out
