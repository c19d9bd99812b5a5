"""Expected excess risk, exact or simulated, and the leave-one-out gap that bounds it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _checks, _learners
from ._checks import Array, Seed
from ._comparators import Comparator, best_comparator
from ._numerics import tallies
from ._numerics.scaling import magnitude
from ._progress import progress
from ._sampling import Sampling, refuse_chance, refuse_order_or_chance, rows_of
from ._training import Trainer
from .distributions import FiniteDistribution, support_of
from .losses import Loss, check_loss, log_loss, square_loss

_MAX_T = 10**13  # beyond it, an excess of 1/T is lost in the rounding of the risk
_MAX_STEPS, _MAX_SLOW_STEPS = 120_000, 12_000  # in all the sequences of an exact sum


@dataclass(frozen=True, eq=False)
class Estimate:
    """An expectation, as :func:`excess_risk` and :func:`expected_value` return it."""

    value: float
    """The exact expectation, or the mean over the runs."""
    stderr: float
    """The standard error of that mean; 0 for an exact value. It knows only the runs drawn."""
    samples: Array = field(default_factory=lambda: np.empty(0), repr=False)
    """Each run's own value, for quantiles and paired differences; empty for an exact value."""
    against: str | None = None
    """For an excess risk, what it was measured against, such as ``"the best w·x"``."""


def estimate_from(samples: Array, against: str | None = None) -> Estimate:
    if np.isinf(samples).any():
        return Estimate(math.inf, 0.0, samples, against)
    unit = magnitude(samples)
    stderr = unit * (samples / unit).std(ddof=1) / np.sqrt(len(samples))
    return Estimate(float(samples.mean()), float(stderr), samples, against)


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
    20,000. The likeliest of them are tried again and again, and a statistic found to be random or
    to depend on the order of the rows is refused. Otherwise the result is the mean over `runs`
    samples drawn with `seed`.
    See :doc:`/book/paper/04-leave-one-out`.

    Returns:
        An :class:`Estimate`. Its `value` is the expectation, and its `stderr` is 0 if that is
        exact.

    >>> coin = FiniteDistribution([[1], [1]], [0, 1])
    >>> round(expected_value(lambda X, y: y.max(), coin, T=3).value, 4)
    0.875
    """
    support, T = support_of(distribution), _checks.count(T, "T")
    sampling = Sampling(support, runs, seed)

    def value(rows: Any) -> float:
        return _checks.number(statistic(support.X[rows], support.y[rows]), "the statistic")

    def values_of(samples: list[Any]) -> Array:
        return np.array([value(rows) for rows in samples])

    if runs is not None:
        return estimate_from(_each_run(value, sampling, T))
    listed, probabilities = sampling.all_tallies(T)
    values = np.array([value(rows_of(tally)) for tally in progress(listed)])
    refuse_order_or_chance(values_of, listed, values, probabilities)
    return Estimate(float(probabilities @ values), 0.0)


def _each_run(value: Callable[[Any], float], sampling: Sampling, size: int) -> Array:
    samples = sampling.random_samples(size)
    runs = range(_checks.count(sampling.runs, "runs", 2))
    return np.array([value(next(samples)) for _ in progress(runs)])


def excess_risk(
    learner: Any,
    distribution: FiniteDistribution,
    T: int,
    *,
    loss: Loss = square_loss,
    intercept: bool | None = None,
    radius: float | None = None,
    runs: int | None = None,
    seed: Seed = None,
) -> Estimate:
    r"""The relative expected instantaneous loss, equation (1) of the paper.

    .. math:: E\,L(\hat y_T, y_T) - \min_w E\,L(w \cdot x, y)

    **A simulation can miss a rare, costly training set, and still report a tiny standard error.**
    On ``lever(1000, 0.01)`` at ``T=1000``, 400 runs give least squares about 0.00004, and the exact
    value is 0.436. So leave out `runs` wherever the exact sum is within its limit.
    See :doc:`/book/paper/02-setting`.

    Args:
        learner: A function ``f(X, y, queries)``, or an object with `fit` and `predict`, which is
            never changed. With no instances, a function is called as ``rule(outcomes)``.
        distribution: Where the examples come from.
        T: At most :math:`10^{13}`, beyond which rounding would swamp the excess. The learner trains
            on ``T - 1`` examples. With none, an object predicts 0, or its `center`.
        loss: Any convex one. With instances, all but the square loss and log loss need a `radius`.
            Under log loss, a rule that is certain and wrong after repeats of one example scores
            infinity, even in a simulation.
        intercept: Whether the comparator is :math:`w \cdot x` plus a constant. By default it is if
            the learner has ``fit_intercept=True``, itself or inside a pipeline, a search or another
            wrapper. With no instances the comparator is a constant.
        radius: Compare only with weights of at most this norm, as the note does.
        runs: ``None`` sums exactly over unordered samples, as :func:`expected_value` does. For the
            package's linear rules, samples times examples may reach five million. For
            :class:`Averaged` it sums over ordered ones, which on a coin allows ``T=14``, or
            ``T=11`` around another library's estimator. A number simulates that many training
            sets, and takes each one's exact risk.
        seed: Fixes the training sets. One seed gives every learner the same ones.

    Returns:
        An :class:`Estimate`. Its `value` is the excess risk, and its `stderr` is 0 if that is
        exact.

    >>> from lossbounds import ForsterWarmuth
    >>> coin = FiniteDistribution([[1], [1]], [1, -1])
    >>> losses = [(y_1 / 4 - y_2) ** 2 for y_1 in (1, -1) for y_2 in (1, -1)]
    >>> print(np.mean(losses) - 1, round(excess_risk(ForsterWarmuth(), coin, T=2).value, 6))
    0.0625 0.0625
    """
    _learners.check_learner(learner)
    support, T = support_of(distribution), _checks.count(T, "T")
    name = _learners.name_of(learner)
    best = best_comparator(support, {name: learner}, loss, intercept, radius)
    with _learners.naming(name):
        return expected_excess(learner, Sampling(support, runs, seed), T, best, loss)


def expected_excess(
    learner: Any, sampling: Sampling, T: int, best: Comparator, loss: Loss
) -> Estimate:
    """The expected risk of the learner, minus that of the `best` comparator: the paper's (1)."""
    if T > _MAX_T:
        raise ValueError(f"T must be at most 10**13, or rounding swamps the excess; not {T!r}")
    trainer = Trainer(learner, sampling.support, is_batched=loss is not log_loss)
    if sampling.runs is not None:
        risks = _simulated_risks(trainer, sampling, T - 1, loss)
        estimate = estimate_from(risks - best.risk, best.name)
        if loss is log_loss and _can_be_certain_and_wrong(trainer, T - 1):
            return Estimate(math.inf, 0.0, estimate.samples, best.name)
        return estimate
    risks, probabilities = _exact_risks(trainer, sampling, T - 1, loss)
    if np.isinf(risks).any():  # however unlikely that sample is
        return Estimate(math.inf, 0.0, against=best.name)
    return Estimate(float(probabilities @ (risks - best.risk)), 0.0, against=best.name)


def _simulated_risks(trainer: Trainer, sampling: Sampling, size: int, loss: Loss) -> Array:
    risk = partial(sampling.support.risk, loss=loss)
    if trainer.is_batched:
        batches, _ = sampling.random_tallies(size)
        return np.concatenate([risk(trainer.on_tallies(batch)) for batch in batches])
    return _each_run(lambda rows: risk(trainer.on_rows(rows)), sampling, size)


def _exact_risks(
    trainer: Trainer, sampling: Sampling, size: int, loss: Loss
) -> tuple[Array, Array]:
    """The risk after each training set of `size` examples, and that set's probability."""
    support, learner = sampling.support, trainer.learner

    def risks_of(samples: Any) -> Any:
        return support.risk(trainer.on_samples(samples), loss=loss)

    if _learners.minds_order(learner):
        max_steps = _MAX_SLOW_STEPS if trainer.is_slow else _MAX_STEPS
        sequences, probabilities = sampling.all_sequences(size, max_steps)
        risks = risks_of(progress(sequences))
        spread = slice(None, None, 1 + len(sequences) // 100)
        refuse_chance(risks_of, sequences[spread], risks[spread])
        return risks, probabilities

    if trainer.is_batched:
        limit = tallies.MAX_TALLY_ENTRIES // len(support.p)
        listed, probabilities = tallies.all_tallies(support.p, size, limit)
        possible = probabilities > 0
        listed, probabilities = listed[possible], probabilities[possible]
    else:
        listed, probabilities = sampling.all_tallies(size)
    risks = support.risk(trainer.on_tallies(listed), loss=loss)
    if np.isfinite(risks).all() and not _learners.is_own_rule(learner):
        calls = 150 if trainer.is_slow else 600
        refuse_order_or_chance(risks_of, listed, risks, probabilities, support.risk(0), calls)
    return risks, probabilities


def _can_be_certain_and_wrong(trainer: Trainer, size: int) -> bool:
    """A simulation would seldom draw the sample that repeats one example, so we try each."""
    support = trainer.support
    repeats = (np.full(size, example) for example in range(len(support.p)))
    return bool(np.isinf(support.risk(trainer.on_samples(repeats), loss=log_loss)).any())


def leave_one_out_gap(
    learner: Any,
    X: ArrayLike | None,
    y: ArrayLike,
    *,
    loss: Loss = square_loss,
    intercept: bool | None = None,
) -> float:
    r"""The leave-one-out loss minus the least sample error, equation (12) of the paper.

    .. math:: \frac1T \sum_t L(\hat y_{-t}, y_t) - \min_w \frac1T \sum_t L(w \cdot x_t, y_t)

    The `learner`, the `loss` and `intercept` are as in :func:`excess_risk`, and ``X=None`` is a
    list with no instances. The package's rules use their closed forms, and any other learner is
    refitted once for each row. See :doc:`/book/paper/04-leave-one-out`.

    Returns:
        The gap of this one list. It is negative if the learner beats every comparator.

    >>> from lossbounds import ForsterWarmuth
    >>> X, y, rule = np.array([[1], [1]]), np.array([1, -1]), ForsterWarmuth()
    >>> refits = [rule.fit(X[[1 - t]], y[[1 - t]]).predict(X[[t]])[0] for t in (0, 1)]
    >>> textbook = np.mean((refits - y) ** 2) - np.var(y)
    >>> print(textbook.round(6), round(leave_one_out_gap(rule, X, y), 6))
    0.5625 0.5625
    """
    _learners.check_learner(learner)
    listed = FiniteDistribution(np.ones((np.size(y), 1)) if X is None else X, y)
    listed.has_instances = X is not None
    name = _learners.name_of(learner)
    least_sample_error = best_comparator(listed, {name: learner}, loss, intercept).risk
    with _learners.naming(name):
        if _learners.is_own_rule(learner):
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
        fitted = _learners.trained(learner, _learners.take(X, others), y[others], has_instances)
        held_out[t] = _learners.predictions(fitted, _learners.take(X, [t]))[0]
    return held_out
