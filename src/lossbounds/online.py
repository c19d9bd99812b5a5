"""Any on-line learner: its record, and the average of its predictors.

An on-line learner is a generator ``f(examples, d)``. It yields its first `d` weights, and then new
weights after each example ``(x, y)``. An ordinary learner becomes one if it is refitted after each.
"""

from collections.abc import Callable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from . import _checks, _labels, _learners
from ._checks import Array
from ._progress import progress


def online_predictions(learner: Any, X: ArrayLike | None, y: ArrayLike) -> Array:
    r"""The prediction :math:`f_t(x_t)` for each row, from the rows before it.

    :func:`regret` takes these predictions, and :func:`azuma_bound` and :func:`betting_bound` take
    their losses. See :doc:`/book/note/11-risk-bound`.

    Args:
        learner: A generator ``f(examples, d)``, as for :class:`Averaged`. Or an ordinary learner,
            which is refitted for each row. If it cannot answer with no examples, it predicts 0.
        X, y: The examples, in order. ``X=None`` is a list with no instances.

    Returns:
        An array with one prediction for each row.

    >>> def last_ratio(examples, d):
    ...     yield np.zeros(d)
    ...     for x, y in examples:
    ...         yield y / x
    >>> X, y = np.array([[1], [2], [4]]), np.array([3, 2, 0])
    >>> textbook = [0, *(y[:-1] / X[:-1, 0] * X[1:, 0])]
    >>> print(np.array(textbook), online_predictions(last_ratio, X, y))
    [0. 6. 4.] [0. 6. 4.]
    """
    _learners.check_learner(learner, online=True)
    rows, outcomes = _examples(X, y)
    with _learners.naming(_learners.name_of(learner)):
        if _learners.is_online(learner):
            instances = _checks.floats(rows, "X", 2)
            w = iterates(learner, instances, outcomes)
            return _checks.representable(np.sum(w[:-1] * instances, axis=1), "a prediction")
        predictions = np.empty(len(outcomes))
        for t in progress(range(len(outcomes))):
            f_t = _after(t, learner, rows, outcomes, X is not None)
            predictions[t] = f_t.at(_learners.take(rows, [t]))[0]
        return predictions


class Averaged(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    r"""The average :math:`(f_1 + \dots + f_T)/T` of a learner's predictors, as a learner.

    It trains on :math:`T - 1` examples, and :math:`f_t` has seen the first :math:`t - 1`. This is
    the paper's conversion, and the note's average with :math:`m = T`. It depends on the order of
    the examples, so an exact :func:`excess_risk` sums over sequences, and needs a small `T`.
    See :doc:`/book/note/09-average-predictor`.

    Args:
        learner: A generator ``f(examples, d)``, which yields its first `d` weights, and then new
            weights after each example ``(x, y)``. It may update one array in place, but must not
            read ahead. Or an ordinary learner, which is refitted after each example. If that
            cannot answer with no examples, :math:`f_1` is 0.
        weights: A function that takes the array ``[1, ..., T]``, and returns how much each
            :math:`f_t` counts. So ``lambda t: t == t[-1]`` keeps the last alone.

    >>> def descent(examples, d):
    ...     w = np.zeros(d)
    ...     yield w
    ...     for x, y in examples:
    ...         w = w - 0.5 * (w @ x - y) * x
    ...         yield w
    >>> X, y, x = np.array([[1], [1]]), np.array([1, -1]), np.array([2])
    >>> textbook = np.average(list(descent(zip(X, y), 1)), axis=0, weights=[1, 2, 3]) @ x
    >>> print(textbook.round(6), Averaged(descent, lambda t: t).fit(X, y).predict([x]).round(6))
    0.083333 [0.083333]
    """

    minds_order = True

    def __init__(self, learner: Any, weights: Callable[[Any], ArrayLike] | None = None) -> None:
        self.learner = learner
        self.weights = weights

    def fit(self, X: ArrayLike | None, y: ArrayLike) -> Self:
        """Run the learner through the examples, in order. ``X=None`` means no instances.

        Returns:
            This object. For a generator, its attribute ``coef_`` has the averaged weights.
        """
        _learners.check_learner(self.learner, online=True)
        rows, outcomes = _examples(X, y)
        shares = self._shares(len(outcomes) + 1)
        if _learners.is_online(self.learner):
            instances = _checks.floats(rows, "X", 2)
            with _learners.saying(f"in {_learners.name_of(self.learner)}"):
                self.coef_ = shares @ iterates(self.learner, instances, outcomes)
        else:
            self._predictors = [
                (shares[seen], _after(seen, self.learner, rows, outcomes, X is not None))
                for seen in np.flatnonzero(shares).tolist()
            ]
        self._columns, self._time_units = _labels.last_axis_of(X), _labels.time_units(X)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """The averaged predictor's value at each row.

        Returns:
            An array with one prediction for each row.
        """
        check_is_fitted(self, "_columns")
        _labels.refuse_other_columns(self._columns, self._time_units, X, "X")
        if not _learners.is_online(self.learner):
            queries = _learners.indexable(X)
            parts = [share * f_t.at(queries) for share, f_t in self._predictors]
            return _checks.representable(np.sum(parts, axis=0), "a prediction")
        queries = _checks.floats(X, "X", 2)
        if queries.shape[1] != len(self.coef_):
            raise ValueError(f"X has {queries.shape[1]} columns, and had {len(self.coef_)}")
        return _checks.representable(queries @ self.coef_, "a prediction")

    def _shares(self, T: int) -> Array:
        """How much each of f_1, ..., f_T counts. They sum to 1."""
        if self.weights is None:
            return np.full(T, 1 / T)
        if not callable(self.weights):
            raise ValueError("weights must be a function of the array 1, ..., T, as in lambda t: t")
        # As floats, because powers of whole numbers overflow in silence.
        weights = _checks.floats(self.weights(np.arange(1.0, T + 1)), "what weights returned")
        if weights.shape not in ((), (T,)):
            raise ValueError(f"weights must return {T} numbers here, not shape {weights.shape}")
        if weights.min() < 0 or weights.max() == 0:
            raise ValueError("weights must return numbers that are not negative, and not all 0")
        weights = np.broadcast_to(weights / weights.max(), T)
        shares: Array = weights / weights.sum()
        return shares


def iterates(learner: Any, X: Array, y: Array) -> Array:
    """The weights that an on-line learner yields: a row before each example, and one more."""
    m, d = X.shape
    w = np.empty((m + 1, d))
    yielded = read = 0

    def examples() -> Iterator[tuple[Array, float]]:
        nonlocal read
        for example in zip(X.copy(), y, strict=True):  # a copy, which the learner may overwrite
            if read == yielded:
                raise ValueError(
                    f"it read example {read + 1} before it had yielded the weights to predict it "
                    "with; yield once before the loop, and once after each example"
                )
            read += 1
            yield example

    generator = learner(examples(), d)
    if not isinstance(generator, Iterator):
        raise ValueError("a function f(examples, d) must yield its weights, and not return them")
    for weights in generator:
        if read < yielded:
            raise ValueError(f"it yielded twice without reading example {read + 1} in between")
        if np.shape(weights) != (d,):
            raise ValueError(f"it must yield weights of shape ({d},), not {np.shape(weights)}")
        w[yielded] = weights
        yielded += 1
        if yielded == len(w):
            break
    if yielded < len(w):
        raise ValueError(
            f"it yielded {yielded} times for {m} examples; it must yield once before the first "
            "example, and once after each"
        )
    is_finite = np.isfinite(w).all(axis=1)
    if not is_finite.all():
        raise ValueError(f"its weights hold NaN or infinity after {is_finite.argmin()} examples")
    return w


def _examples(X: Any, y: Any) -> tuple[Any, Array]:
    """There may be none. A frame stays a frame, since a pipeline may pick columns by name."""
    _labels.refuse_unaligned(X=X, y=y)
    outcomes = _checks.floats(y, "y", 1)
    rows = np.ones((len(outcomes), 1)) if X is None else _learners.indexable(X)
    if rows.shape[0] != len(outcomes):
        raise ValueError(f"X has {rows.shape[0]} rows, but y has {len(outcomes)}")
    return rows, outcomes


class _Predictor:
    """An ordinary learner's f_t. Its errors say how many examples it had."""

    def __init__(self, fitted: Any, seen: int) -> None:
        self._fitted, self._seen = fitted, seen

    def at(self, queries: Any) -> Array:
        if not self._seen:
            return _learners.first_guess(self._fitted, queries)
        with _learners.saying(f"after {self._seen} examples"):
            return _learners.predictions(self._fitted, queries)


def _after(seen: int, learner: Any, X: Any, y: Array, has_instances: bool) -> _Predictor:
    past = np.arange(seen)
    with _learners.saying(f"after {seen} examples"):
        fitted = _learners.trained(learner, _learners.take(X, past), y[past], has_instances)
    return _Predictor(fitted, seen)
