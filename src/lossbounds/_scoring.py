"""How a certificate scores predictions: the range, the loss and its largest value."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from . import _checks, _labels, _learners, losses
from ._checks import Array

Range = tuple[float, float]
SQUARED_ERROR = "mean squared error"
_GRID = 201  # values tried across the range
_NOT_CONVEX = (
    "loss must be convex in the prediction, because certify averages its predictors; for any "
    "other loss, fit a model on some of the rows and give the rest to certify_fitted"
)


class Fitted:
    """A copy of someone's fitted model or function. It sees the rows under their own labels."""

    def __init__(self, model: Any, probabilities: bool) -> None:
        self.model, self.probabilities = copy.deepcopy(model), probabilities

    def predict(self, X: Any) -> Any:
        rows = copy.deepcopy(X)  # the model may overwrite them
        if self.probabilities:
            return self.model.predict_proba(rows) @ self.model.classes_
        answer = getattr(self.model, "predict", self.model)(rows)
        _labels.refuse_unaligned(X=X, prediction=answer)
        return answer


def predicted(model: Any, X: Any, outcome_range: Range | None) -> Any:
    """Labels as they are, or numbers clipped to the range. A float stands for that constant."""
    if outcome_range is None:
        return losses.as_labels(model.predict(X), "its prediction")
    if isinstance(model, float):
        numbers = np.full(X.shape[0], model)
    elif isinstance(model, Fitted):
        numbers = _learners.one_number_each(model.predict(X), X.shape[0])
    else:
        numbers = _learners.predictions(model, X)
    return np.clip(numbers, *outcome_range)


@dataclass(frozen=True)
class Scoring:
    loss: Callable[..., Any]
    range: Range | None  # None if the loss counts mistakes

    @staticmethod
    def checked(loss: Any, outcome_range: Any, *, must_be_convex: bool) -> "Scoring":
        if not callable(loss):
            raise ValueError(f"loss must be a function of (prediction, y), not {loss!r}")
        if loss is losses.zero_one_loss:
            if must_be_convex:
                raise ValueError(_NOT_CONVEX)
            return Scoring(loss, None)
        if outcome_range is None:
            raise ValueError(
                "outcome_range=(low, high) is needed, to bound the loss; for a classifier's error "
                "rate, give certify_fitted loss=zero_one_loss"
            )
        scoring = Scoring(loss, _checked_range(outcome_range))
        try:
            table = scoring._table(scoring._grid())
        except (TypeError, ValueError) as error:
            raise ValueError(
                "loss must take two arrays, (prediction, y), and give one value for each pair, as "
                f"lossbounds.square_loss does; scikit-learn's metrics give a mean. It said: {error}"
            ) from error
        if not np.isfinite(scoring.largest):
            raise ValueError(
                "loss is unbounded on outcome_range; for log_loss, keep the predictions away from "
                "0 and 1, as with outcome_range=(0.01, 0.99)"
            )
        if table.min() < 0 or table.max() == 0:
            raise ValueError("loss must be 0 or more on outcome_range, and not always 0")
        if must_be_convex and np.diff(table, 2).min() < -1e-6 * table.max():
            raise ValueError(_NOT_CONVEX)
        return scoring

    @property
    def labels(self) -> Any:
        """The outcomes that the loss allows, if it lists them."""
        return getattr(self.loss, "_labels", None)

    @property
    def measure(self) -> str:
        if self.loss is losses.square_loss:
            return SQUARED_ERROR
        name = (getattr(self.loss, "_name", None) or "loss").replace("_", " ")
        return f"mean {name}" if self.range else "error rate"

    @property
    def remarks(self) -> tuple[str, ...]:
        if self.range is None or getattr(self.loss, "_name", None):
            return ()
        return (f"It assumes that your loss is at most {self.largest:g} on the whole range.",)

    @cached_property
    def largest(self) -> float:
        """It depends on the range alone, and never on the rows."""
        if self.range is None:
            return 1.0
        # A table of costs for classes 0, 1, 2, ... is large only at whole numbers.
        whole = np.clip(self._grid().round(), *self.range)
        return float(self._table(np.union1d(self._grid(), whole)).max())

    def _grid(self) -> Array:
        assert self.range
        return np.linspace(*self.range, _GRID)

    def _table(self, grid: Array) -> Array:
        """The loss of each prediction on the grid, with a row for each outcome."""
        predictions, outcomes = np.meshgrid(grid, self.labels or grid)
        return self._of(predictions.ravel(), outcomes.ravel()).reshape(outcomes.shape)

    def _of(self, predictions: Any, outcomes: Any) -> Array:
        values = np.asarray(self.loss(predictions.copy(), outcomes.copy()), dtype=float)
        if values.shape != outcomes.shape:
            raise ValueError("loss must return one value for each prediction")
        return values

    def losses(self, predictions: Any, outcomes: Any) -> Array:
        values, largest = self._of(predictions, outcomes), self.largest
        if not ((values >= 0) & (values <= largest * (1 + 1e-7))).all():
            raise ValueError(
                f"loss leaves [0, {largest:g}], the values that it has on a grid over "
                "outcome_range; cap it with np.clip"
            )
        return values

    def outcomes(self, y: Any) -> Any:
        if self.range is None:
            return losses.as_labels(y, "y")
        outcomes = _checks.floats(y, "y")
        outcomes = _checks.floats(
            outcomes[:, 0] if outcomes.shape[1:] == (1,) else outcomes, "y", 1
        )
        (low, high), labels = self.range, _labels.rows_of(y)
        if self.labels:
            self._of(np.full(len(outcomes), low), outcomes)  # it refuses any other outcome
        elif (outside := (outcomes < low) | (outcomes > high)).any():
            row = int(outside.argmax())
            label = "" if labels is None else f" (index {labels[row]})"
            raise ValueError(
                f"y is {outcomes[row]:.15g} in row {row}{label}, counting from 0, which is outside "
                f"outcome_range [{low:g}, {high:g}]"
            )
        return outcomes

    def constant_risk(self, outcomes: Any, weights: Array) -> float:
        """The least weighted mean loss of a constant. Under most losses, of one on the grid."""
        if self.loss is losses.square_loss:
            mean = np.average(outcomes, weights=weights)
            return float(np.average((outcomes - mean) ** 2, weights=weights))
        values, places = np.unique(outcomes, return_inverse=True)
        shares = np.bincount(places, weights) / weights.sum()
        if self.range is None:
            return float(1 - shares.max())
        return min(float(shares @ self._of(np.full(len(values), c), values)) for c in self._grid())


def _checked_range(outcome_range: Any) -> Range:
    ends = _checks.floats(outcome_range, "outcome_range")
    if ends.shape != (2,) or ends[0] >= ends[1]:
        raise ValueError(f"outcome_range must be (low, high) with low < high, not {outcome_range}")
    low, high = map(float, ends)
    if not 1e-150 < high - low < 1e150:
        raise ValueError("the square of outcome_range's width does not fit float64; rescale y")
    return low, high
