"""Fits a rule that is a function of the least-squares prediction p and of h = x'A^+x."""

from functools import cached_property
from typing import Any

import numpy as np

from . import _checks
from ._checks import Array
from ._numerics.span import Span
from ._numerics.tallies import BatchedLeastSquares
from ._regressor import Center, Regressor, center_of


def with_ones(X: Array, fit_intercept: Any) -> Array:
    """`X`, and a last column of ones if an intercept is wanted."""
    if fit_intercept not in (True, False):
        raise ValueError(f"fit_intercept must be True or False, not {fit_intercept!r}")
    return np.column_stack([X, np.ones(len(X))]) if fit_intercept else X


class LinearRule(Regressor):
    def __init__(
        self, alpha: float = 0.0, *, fit_intercept: bool = False, center: Center = 0.0
    ) -> None:
        self.alpha, self.fit_intercept, self.center = alpha, fit_intercept, center

    @staticmethod
    def _rule(p: Array, h: Array, center: Any) -> Any:
        """The prediction for a query inside the span."""
        raise NotImplementedError

    @staticmethod
    def _held_out_rule(zeta: Array, xi: Array) -> Any:
        """The prediction for an example from all the others, about the centre 0.

        The fit to the whole list is zeta + xi y there: xi is the example's leverage, and zeta is
        what the other outcomes contribute.
        """
        raise NotImplementedError

    def _design(self, X: Array) -> Array:
        return with_ones(X, self.fit_intercept)

    def _ridge(self) -> float:
        return _checks.nonnegative(self.alpha, "alpha")

    def _factor(self, design: Array, y: Array, counts: Array | None = None) -> Span:
        return Span(design, y, self._ridge(), bool(self.fit_intercept), counts)

    def _learn(self, X: Array, y: Array) -> None:
        self._span = self._factor(self._design(X), y)

    def _h(self, queries: Array) -> Array:
        return self._span.h(self._design(queries))

    def _predict(self, queries: Array) -> Array:
        return self._from_span(self._span, self._design(queries), self._center)

    def _from_span(self, span: Span, design: Array, center: Any) -> Array:
        p, h = span.project(design), span.h(design)
        with np.errstate(over="ignore", invalid="ignore"):
            predictions: Array = np.where(np.isinf(h), center, self._rule(p, h, center))
        return predictions

    def _split_fit(self, design: Array, y: Array) -> tuple[Array, Array]:
        """The zeta and xi for which the least-squares fit to all rows is zeta + xi y."""
        span = self._factor(design, y)
        xi = np.minimum(span.whitened_norms(design), 1)
        return span.project(design) - xi * y, xi

    def _held_out(self, X: Array, y: Array) -> Array:
        zeta, xi = self._split_fit(self._design(X), y)
        center = center_of(self.center, y.sum() - y, len(y) - 1)
        predictions: Array = center + self._held_out_rule(zeta - (1 - xi) * center, xi)
        return predictions


class TallyPredictor:
    """Trains a rule on many tallies of (X, y), and predicts every example from each."""

    def __init__(self, rule: LinearRule, X: Array, y: Array) -> None:
        self._rule, self._X, self._y = rule, rule._design(X), y
        self._together = BatchedLeastSquares(rule._factor(self._X, y), self._X, y)

    def __call__(self, tallies: Any) -> Array:
        counts = tallies.astype(np.float64)
        center = center_of(self._rule.center, counts @ self._y, counts.sum(axis=1))
        centers = np.broadcast_to(center, len(counts))
        p, h, solved = self._together(counts)
        predictions = self._rule._rule(p, h, centers[:, None])
        fitted: dict[bytes, Array] = {}  # singular tallies tend to repeat
        for row in np.flatnonzero(~solved):
            if (key := counts[row].tobytes()) not in fitted:
                fitted[key] = self._alone(counts[row], centers[row])
            predictions[row] = fitted[key]
        return _checks.representable(predictions, "a prediction")

    def _alone(self, counts: Array, center: float) -> Array:
        drawn = counts > 0
        if not drawn.any():
            return np.full(len(counts), center)
        span = self._rule._factor(self._X[drawn], self._y[drawn], counts[drawn])
        instances, places = self._distinct
        predictions: Array = self._rule._from_span(span, instances, center)[places]
        return predictions

    @cached_property
    def _distinct(self) -> tuple[Array, Any]:
        """Examples often share their instance, which then needs only one prediction."""
        as_bytes = np.ascontiguousarray(self._X).view(f"V{self._X[0].nbytes}")  # quicker to sort
        _, first, places = np.unique(as_bytes.ravel(), return_index=True, return_inverse=True)
        return self._X[first], places
