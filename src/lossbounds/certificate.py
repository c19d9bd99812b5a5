"""A predictor, with a bound on its risk and the words that state it."""

import decimal
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from . import _labels, _learners
from ._checks import Array
from ._scoring import SQUARED_ERROR, Range, predicted


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """A predictor and its guarantee. Print it to read that; pickle it to predict later.

    One from :func:`certify` holds up to 40 fitted learners, so a stored one can be 40 times the
    size of one. With the kernel rule it takes up to about 30 times the square of the number of rows
    in bytes: 30 MB for 1,000 rows, and 2 GB at the limit.
    """

    bound: float
    """With probability ``1 - delta``, the risk of :meth:`predict` is at most this."""
    losses: Array
    """The loss on each row, or the mean loss on each group, in the shuffled order."""
    constant_risk: float
    """The mean loss of the best constant on these rows. Under square loss, their variance."""
    delta: float
    """The probability that the guarantee fails."""
    outcome_range: Range | None
    """The range that predictions are clipped to, or None for an error rate."""
    _models: tuple[tuple[float, Any], ...]  # each block's weight and predictor
    stakes: Array | None = None
    """The stake on each loss, in the same order, if they weight the predictors."""
    _columns: list[Any] | None = None
    _remarks: tuple[str, ...] = ()
    _time_units: _labels.TimeUnits | None = None
    _measure: str = SQUARED_ERROR
    _is_averaged: bool = True
    _has_groups: bool = False
    _range_holds_outcomes: bool = True  # otherwise the loss itself lists them

    def predict(self, X: ArrayLike) -> Any:
        """The predictions that the bound is for: the one model's, or the blocks' average.

        Returns:
            For each row of `X`, a number in the range, or a label if the bound is an error rate.
        """
        rows = _learners.indexable(X)
        # A pipeline may pick its columns by name, so their order is judged by its effect.
        _labels.refuse_other_columns(None, self._time_units or {}, rows, "X")
        predictions = self._average(rows)
        realigned = _learners.in_order(rows, self._columns)
        if realigned is not None and not self._agree(predictions, self._average(realigned)):
            raise ValueError(
                f"X has its columns in another order than in training: {self._columns}"
            )
        return predictions

    def _agree(self, first: Any, second: Any) -> bool:
        if self.outcome_range is None:
            return np.array_equal(first, second)
        return np.allclose(first, second, rtol=1e-9, atol=0)

    def _average(self, X: Any) -> Any:
        if self.outcome_range is None:
            [(_, classifier)] = self._models
            return predicted(classifier, X, None)
        total = sum(
            weight * predicted(model, X, self.outcome_range) for weight, model in self._models
        )
        return np.clip(total / sum(weight for weight, _ in self._models), *self.outcome_range)

    def __repr__(self) -> str:
        """A line for each paragraph, so that any screen can wrap it."""
        verdict = "beats" if self.bound < self.constant_risk else "does not beat"
        comparison = (
            f"The guarantee {verdict} the best constant prediction, whose {self._measure} on "
            f"these rows is {_figure(self.constant_risk)}."
        )
        paragraphs = [self._claim(), self._observation(), self._assumptions(), comparison]
        return "\n".join([*paragraphs, *self._remarks, *self._failures()])

    def _claim(self) -> str:
        claim = (
            f"With {100 - 100 * self.delta:.12g}% confidence, this predictor's {self._measure} on "
            f"{'a new group' if self._has_groups else 'new data'} is at most "
            f"{_figure(self.bound, decimal.ROUND_UP)}{', on average' * self._has_groups}."
        )
        if self._is_averaged:
            return (
                f"{claim} That is for the averaged predictor in this certificate's predict, and "
                "not for the learner fitted to all the rows."
            )
        if self.outcome_range is None:
            return claim
        return f"{claim} That is for your model, with its predictions clipped to the range."

    def _observation(self) -> str:
        observed = float(np.average(self.losses, weights=self.stakes))
        rows = " on rows not yet trained on" * self._is_averaged
        weighting = "" if self.stakes is None else ", weighted by the stakes,"
        sentence = (
            f"The observed error{rows}{weighting} was {_figure(observed)}, and the rest is margin."
        )
        if self._measure != SQUARED_ERROR:
            return sentence
        return (
            f"{sentence} In the outcome's own units, the square root of the bound is "
            f"{_figure(self.bound**0.5, decimal.ROUND_UP)}, and that of the observed error is "
            f"{_figure(observed**0.5)}."
        )

    def _assumptions(self) -> str:
        draws = f"{len(self.losses):,} {'groups' if self._has_groups else 'rows'}"
        assumed = [f"the {draws} and the new data are independent draws from one distribution"]
        if self.outcome_range is None:
            chosen = "the model was trained and chosen"
        else:
            low, high = self.outcome_range
            if self._range_holds_outcomes:
                assumed.append(f"every outcome lies in [{low:g}, {high:g}]")
            chosen = "the model was trained, and it and the range were chosen,"
        if self._is_averaged:
            chosen = "the learner, the range and the seed were chosen"
        return (
            f"This assumes that {', that '.join(assumed)}, and that {chosen} without looking at "
            "these rows."
        )

    def _failures(self) -> list[str]:
        m = len(self.losses)
        constant = sum(weight for weight, model in self._models if isinstance(model, float))
        share = constant / (m if self.stakes is None else self.stakes.sum())
        if share <= (0.1 if self.stakes is not None else (2 * warm_up(m) + 1) / m):
            return []
        return [
            f"The learner failed on small training sets, so {share:.0%} of this predictor is "
            "the mean outcome. The guarantee includes that."
        ]


def warm_up(m: int) -> float:
    """A learner trained on fewer of the m draws than this tends to lose more than their mean."""
    return min(20, m / 20)


def _figure(value: float, rounding: str = decimal.ROUND_HALF_EVEN) -> str:
    return f"{float(decimal.Context(4, rounding).create_decimal(value)):,.12g}"
