"""A predictor and a bound on its risk, from one pass over a data set."""

import decimal
import itertools
import textwrap
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import is_classifier

from . import _checks, _labels, _learners
from ._checks import Array, Seed
from .kernel import KernelForsterWarmuth, refuse_many_rows
from .losses import square_loss
from .martingale import betting_bound, staked_bound

_BLOCKS = 40
_Range = tuple[float, float]


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """What :func:`certify` returns. Print it to read the guarantee; pickle it to predict later.

    It holds up to 40 fitted learners, so a stored one can be 40 times the size of one. With the
    kernel rule it takes up to about 30 times the square of the number of rows in bytes: 30 MB for
    1,000 rows, and 2 GB at the limit.
    """

    bound: float
    """With probability ``1 - delta``, the mean squared error of :meth:`predict` is at most this."""
    losses: Array
    """The square loss on each row before it was trained on, in the shuffled order."""
    constant_risk: float
    """The variance of the outcomes, which is the error of the best constant on these rows."""
    delta: float
    """The probability that the guarantee fails."""
    outcome_range: _Range
    """The range assumed for every outcome."""
    _models: tuple[tuple[float, Any], ...]  # each block's weight and predictor
    stakes: Array | None = None
    """The stake on each loss, in the same order, or None with ``adaptive=False``."""
    _columns: list[Any] | None = None
    _remarks: tuple[str, ...] = ()
    _time_units: _labels.TimeUnits | None = None

    def predict(self, X: ArrayLike) -> Array:
        """The average of the blocks' clipped predictions, weighted by their sizes or stakes."""
        rows = _learners.indexable(X)
        # A pipeline may pick its columns by name, so their order is judged by its effect.
        _labels.refuse_other_columns(None, self._time_units or {}, rows, "X")
        predictions = self._average(rows)
        realigned = _learners.in_order(rows, self._columns)
        if realigned is not None and not np.allclose(
            predictions, self._average(realigned), 1e-9, 0
        ):
            raise ValueError(
                f"X has its columns in another order than in training: {self._columns}"
            )
        return predictions

    def _average(self, X: Any) -> Array:
        total = sum(
            weight * _clipped(model, X, self.outcome_range) for weight, model in self._models
        )
        return np.clip(total / sum(weight for weight, _ in self._models), *self.outcome_range)

    def __repr__(self) -> str:
        (low, high), m = self.outcome_range, len(self.losses)
        observed = float(np.average(self.losses, weights=self.stakes))
        weighting = "" if self.stakes is None else ", weighted by the stakes,"
        verdict = "beats" if self.bound < self.constant_risk else "does not beat"
        paragraphs = [
            f"With {100 - 100 * self.delta:.12g}% confidence, this predictor's mean squared error "
            f"on new data is at most {_figure(self.bound, decimal.ROUND_UP)}.",
            f"The observed error on rows not yet trained on{weighting} was {_figure(observed)}, "
            "and the rest is margin. In the outcome's own units, the square root of the bound is "
            f"{_figure(self.bound**0.5, decimal.ROUND_UP)}, and that of the observed error is "
            f"{_figure(observed**0.5)}.",
            f"This assumes that the {m:,} rows and the new data are independent draws from one "
            f"distribution, that every outcome lies in [{low:g}, {high:g}], and that the learner, "
            "the range and the seed were chosen without looking at these rows.",
            f"The guarantee {verdict} the best constant prediction, whose mean squared error on "
            f"these rows is {_figure(self.constant_risk)}.",
            *self._remarks,
        ]
        constant = sum(weight for weight, model in self._models if isinstance(model, float))
        share = constant / (m if self.stakes is None else self.stakes.sum())
        if share > (0.1 if self.stakes is not None else (2 * _warm_up(m) + 1) / m):
            paragraphs.append(
                f"The learner failed on small training sets, so {share:.0%} of this predictor is "
                "the mean outcome. The guarantee includes that."
            )
        return "\n".join(textwrap.fill(paragraph, 80) for paragraph in paragraphs)


def certify(
    learner: Any,
    X: ArrayLike,
    y: ArrayLike,
    *,
    outcome_range: _Range,
    delta: float = 0.05,
    seed: Seed = 0,
    adaptive: bool = True,
    probabilities: bool | None = None,
) -> Certificate:
    r"""Train a predictor and bound its mean squared error on new data, with no test set.

    The rows are shuffled and cut into about 40 blocks of growing size. A clone of `learner` is
    fitted to the rows before each block, and its clipped predictions are scored on the block. By
    Jensen's inequality the average predictor has :math:`R(\bar f) \le \frac1m \sum_t R(f_t)`,
    which :func:`betting_bound` bounds. See :doc:`/book/beyond/14-certificates`.

    Args:
        learner: A function ``f(X, y, queries)``, or an object with `fit` and `predict`, such as a
            pipeline with all the preprocessing. The mean so far stands in for it on the first 20
            rows or 5%, whichever is less, and until it can be fitted. A classifier may have two
            classes at most.
        X, y: Independent examples from one distribution, as arrays or data frames.
        outcome_range: ``(low, high)``, known to contain every outcome. Do not read it off the data.
        delta: The probability that the guarantee fails.
        seed: Fixes the shuffle. Keeping the best of several seeds voids the guarantee.
        adaptive: Choose each block's stake :math:`\lambda_t` from the earlier losses, and weight
            the predictors by their stakes. ``False`` weights the rows equally, and its bound is
            usually higher. Choose before you see either bound.
        probabilities: Whether to certify ``predict_proba`` and not the hard labels; by default, if
            the learner has it. The predictor then gives the mean label: for 0 and 1, the
            probability of a 1, and the bound is on its Brier score.

    >>> from lossbounds import LeastSquares
    >>> X = np.random.default_rng(0).random((500, 1))
    >>> staked = certify(LeastSquares(), X, X[:, 0], outcome_range=(0, 1))
    >>> plain = certify(LeastSquares(), X, X[:, 0], outcome_range=(0, 1), adaptive=False)
    >>> round(staked.bound, 2), round(plain.bound, 2), round(plain.constant_risk, 2)
    (0.01, 0.02, 0.08)
    >>> bool(plain.bound == betting_bound(plain.losses, 1))
    True
    """
    _learners.check_learner(learner)
    _checks.failure_probability(delta, "delta")
    if probabilities is None:
        probabilities = hasattr(learner, "predict_proba")
    adaptive = _checks.switch(adaptive, "adaptive")
    probabilities = _checks.switch(probabilities, "probabilities")
    low, high = _checked_range(outcome_range)
    rows, outcomes = _checked_examples(X, y, (low, high))
    m = len(outcomes)
    edges = np.append(0, np.unique(np.geomspace(1, m, _BLOCKS + 1).round().astype(int)))
    if isinstance(_learners.last_step(learner), KernelForsterWarmuth):
        refuse_many_rows(edges[-2], "the last training set")
    name = _learners.name_of(learner)
    remarks = _remarks(learner, len(np.unique(outcomes)), probabilities)
    if probabilities:
        learner = _learners.MeanLabel(learner)

    order = _checks.generator(seed).permutation(m)
    with _learners.naming(name):
        try:
            shuffled = _learners.take(rows, order), outcomes[order]
            models, predictions = _one_pass(learner, *shuffled, edges, (low, high))
        except ValueError as error:
            # On the rows in their own order, a fault in X is reported at its true place.
            _learners.trained(learner, _learners.take(rows, np.arange(m)), outcomes.copy())
            remedy = '; set handle_unknown="ignore"' if "unknown categor" in str(error) else ""
            raise ValueError(f"it failed on part of the shuffled rows: {error}{remedy}") from error

    losses, largest_loss = square_loss(predictions, outcomes[order]), (high - low) ** 2
    if adaptive:
        bound, stakes = staked_bound(losses, edges, largest_loss, delta=delta)
        weights = np.add.reduceat(stakes, edges[:-1])
    else:
        bound, stakes = betting_bound(losses, largest_loss, delta=delta), None
        weights = np.diff(edges)
    return Certificate(
        bound=float(bound),
        losses=losses,
        constant_risk=float(outcomes.var()),
        delta=delta,
        outcome_range=(low, high),
        _models=tuple(pair for pair in zip(weights.tolist(), models, strict=True) if pair[0]),
        stakes=stakes,
        _columns=_labels.column_names(rows),
        _remarks=remarks,
        _time_units=_labels.time_units(rows),
    )


def _one_pass(
    learner: Any, X: Any, y: Array, edges: Any, outcome_range: _Range
) -> tuple[list[Any], Array]:
    """Each block's predictor, and each row's prediction from the earlier blocks."""
    models, predictions = list[Any](), np.empty(len(y))
    for start, stop in itertools.pairwise(edges):
        past, block = np.arange(start), np.arange(start, stop)  # copies, which a learner may alter
        model: Any = float(y[past].mean()) if start else sum(outcome_range) / 2
        if start >= _warm_up(len(y)):
            try:  # This sees past rows only, so falling back on the mean keeps the guarantee.
                fitted = _learners.trained(learner, _learners.take(X, past), y[past])
                _learners.predictions(fitted, _learners.take(X, past[:1]))
                model = fitted
            except ValueError:
                if stop == len(y) or not isinstance(models[-1], float):
                    raise
        models.append(model)
        predictions[block] = _clipped(model, _learners.take(X, block), outcome_range)
    return models, predictions


def _warm_up(m: int) -> float:
    """A learner trained on fewer rows than this tends to lose more than their mean does."""
    return min(20, m / 20)


def _clipped(model: Any, X: Any, outcome_range: _Range) -> Array:
    """The predictions of a fitted learner, or of the constant that stands in for one."""
    if isinstance(model, float):
        return np.clip(np.full(X.shape[0], model), *outcome_range)
    return np.clip(_learners.predictions(model, X), *outcome_range)


def _remarks(learner: Any, labels: int, probabilities: bool) -> tuple[str, ...]:
    """What else the guarantee assumes, and what it means for a classifier."""
    if probabilities and not hasattr(learner, "predict_proba"):
        raise ValueError("probabilities=True needs a learner with the method predict_proba")
    classifies = probabilities or (hasattr(learner, "__sklearn_tags__") and is_classifier(learner))
    if classifies and labels > 2:
        raise ValueError(
            f"a classifier needs two classes, but y has {labels}; their numbers are only names, "
            "so certify one class against the rest, or use a regressor if they are amounts"
        )
    remarks = []
    if _learners.has_frozen_part(learner):
        remarks.append("It assumes that the learner's frozen model was trained on other rows.")
    if probabilities:
        remarks.append("For labels 0 and 1 it predicts probabilities, and bounds the Brier score.")
    elif classifies:
        remarks.append("It bounds the squared error of averaged labels, and not the mistake rate.")
    return tuple(remarks)


def _figure(value: float, rounding: str = decimal.ROUND_HALF_EVEN) -> str:
    return f"{float(decimal.Context(4, rounding).create_decimal(value)):,.12g}"


def _checked_range(outcome_range: Any) -> _Range:
    ends = _checks.floats(outcome_range, "outcome_range")
    if ends.shape != (2,) or ends[0] >= ends[1]:
        raise ValueError(f"outcome_range must be (low, high) with low < high, not {outcome_range}")
    low, high = map(float, ends)
    if not 1e-150 < high - low < 1e150:
        raise ValueError("the square of outcome_range's width does not fit float64; rescale y")
    return low, high


def _checked_examples(X: Any, y: Any, outcome_range: _Range) -> tuple[Any, Array]:
    rows, outcomes = _learners.indexable(X), _checks.floats(y, "y")
    outcomes = _checks.floats(outcomes[:, 0] if outcomes.shape[1:] == (1,) else outcomes, "y", 1)
    m, (low, high), labels = len(outcomes), outcome_range, _labels.rows_of(y)
    if rows.shape[0] != m or m < 2:
        raise ValueError(f"X and y need equally many rows, 2 or more, not {rows.shape[0]} and {m}")
    _labels.refuse_unaligned(X=X, y=y)
    if (outside := (outcomes < low) | (outcomes > high)).any():
        row = int(outside.argmax())
        label = "" if labels is None else f" (index {labels[row]})"
        raise ValueError(
            f"y is {outcomes[row]:.15g} in row {row}{label}, counting from 0, which is outside "
            f"outcome_range [{low:g}, {high:g}]"
        )
    return rows, outcomes
