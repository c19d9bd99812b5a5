"""Fits a rule that is a function of the least-squares prediction p and of h = x'A^+x."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np

from . import _checks
from ._checks import Array
from ._numerics.span import Span
from ._regressor import Regressor
from ._settings import Center, center_of, with_ones

HIGH_LEVERAGE = 0.999  # above it, dividing by 1 - leverage would lose more than three digits


def shrunk(formula: Callable[..., Any], p: Array, h: Array, center: Any) -> Array:
    """The formula's predictions, and the centre outside the span, where h is infinite."""
    with np.errstate(over="ignore", invalid="ignore"):
        predictions: Array = np.where(np.isinf(h), center, formula(p, h, center))
    return predictions


def without_each(y: Array, fit: Array, xi: Array) -> tuple[Array, Array]:
    """p and h at each example from all the others, given the fit to all and the leverages."""
    with np.errstate(all="ignore"):
        p = (fit - xi * y) / (1 - xi)
        h = xi / np.maximum(1 - xi, 0)
    return p, h


class SpanRule(Regressor):
    """A rule that starts from a least-squares fit to its training set."""

    fit_intercept: bool

    def _ridge(self) -> float:
        return 0.0

    def _design(self, X: Array) -> Array:
        return with_ones(X, self.fit_intercept)

    def _factor(self, design: Array, y: Array, counts: Array | None = None) -> Span:
        return Span(design, y, self._ridge(), bool(self.fit_intercept), counts)

    def _learn(self, X: Array, y: Array) -> None:
        self._span = self._factor(self._design(X), y)

    def _h(self, queries: Array) -> Array:
        return self._span.h(self._design(queries), self._column_names())

    def _near_misses(self, X: Array, xi: Array) -> Any:
        """The training rows to refit, since a closed form knows nothing of rounded queries."""
        lone = np.flatnonzero(xi > HIGH_LEVERAGE)
        if self._ridge() or not lone.size or len(X) == 1:
            return []
        return self._span.may_pass_for_rounded(self._design(X), lone)

    def _refitted(self, X: Array, y: Array, row: int) -> float:
        """The prediction for one row from a fit to all the others. It replaces the current fit."""
        others = np.delete(y, row)
        self._center = center_of(self.center, others.sum(), len(others))
        self._learn(np.delete(X, row, axis=0), others)
        return float(self._predict(X[[row]])[0])


class LinearRule(SpanRule):
    """A rule whose prediction is a formula in p and h."""

    def __init__(
        self, alpha: float = 0.0, *, fit_intercept: bool = False, center: Center = 0.0
    ) -> None:
        self.alpha = alpha
        self.fit_intercept = fit_intercept
        self.center = center

    @abstractmethod
    def _formula(self, p: Array, h: Array, center: Any) -> Any:
        """The prediction for a query inside the span."""

    def _ridge(self) -> float:
        return _checks.nonnegative(self.alpha, "alpha")

    def _predict(self, queries: Array) -> Array:
        design = self._design(queries)
        return self._from_span(self._span, design, self._center, self._column_names())

    def _from_span(self, span: Span, design: Array, center: Any, names: Any = None) -> Array:
        return shrunk(self._formula, span.project(design), span.h(design, names), center)

    def _fit_and_leverages(self, X: Array, y: Array) -> tuple[Array, Array]:
        self._learn(X, y)
        design = self._design(X)
        return self._span.project(design), self._span.whitened_norms(design)

    def _held_out(self, X: Array, y: Array) -> Array:
        fit, xi = self._fit_and_leverages(X, y)
        p, h = without_each(y, fit, xi)
        centers = center_of(self.center, y.sum() - y, len(y) - 1)
        predictions = shrunk(self._formula, p, h, centers)
        for row in self._near_misses(X, xi):
            predictions[row] = self._refitted(X, y, row)
        return predictions
