"""Fits a rule that is a function of the least-squares prediction p and of h = x'A^+x."""

from collections.abc import Callable
from typing import Any

import numpy as np

from . import _checks
from ._checks import Array
from ._numerics.span import Span
from ._regressor import Center, Regressor, center_of

_MAX_PRODUCT_ENTRIES = 20_000_000


def with_ones(X: Array, fit_intercept: Any) -> Array:
    """`X`, and a last column of ones if an intercept is wanted."""
    wanted = _checks.switch(fit_intercept, "fit_intercept")
    return np.column_stack([X, np.ones(len(X), X.dtype)]) if wanted else X


def shrunk(rule: Callable[..., Any], p: Array, h: Array, center: Any = 0.0) -> Array:
    """The rule's predictions, and the centre outside the span, where h is infinite."""
    with np.errstate(over="ignore", invalid="ignore"):
        predictions: Array = np.where(np.isinf(h), center, rule(p, h, center))
    return predictions


def without_each(y: Array, fit: Array, xi: Array) -> tuple[Array, Array]:
    """p and h at each example from all the others, given the fit to all and the leverages."""
    with np.errstate(all="ignore"):
        return (fit - xi * y) / (1 - xi), xi / np.maximum(1 - xi, 0)


class LinearRule(Regressor):
    _rule: Callable[..., Any]  # the prediction, from p, h and the centre

    def __init__(
        self, alpha: float = 0.0, *, fit_intercept: bool = False, center: Center = 0.0
    ) -> None:
        self.alpha, self.fit_intercept, self.center = alpha, fit_intercept, center

    def _design(self, X: Array) -> Array:
        return with_ones(X, self.fit_intercept)

    def _factor(self, design: Array, y: Array, counts: Array | None = None) -> Span:
        alpha = _checks.nonnegative(self.alpha, "alpha")
        return Span(design, y, alpha, bool(self.fit_intercept), counts)

    def _learn(self, X: Array, y: Array) -> None:
        self._span = self._factor(self._design(X), y)

    def _h(self, queries: Array) -> Array:
        return self._span.h(self._design(queries), self._column_names())

    def _predict(self, queries: Array) -> Array:
        design = self._design(queries)
        return self._from_span(self._span, design, self._center, self._column_names())

    def _from_span(self, span: Span, design: Array, center: Any, names: Any = None) -> Array:
        return shrunk(self._rule, span.project(design), span.h(design, names), center)

    def _fit_and_leverages(self, design: Array, y: Array) -> tuple[Array, Array]:
        span = self._factor(design, y)
        return span.project(design), span.whitened_norms(design)

    def _held_out(self, X: Array, y: Array) -> Array:
        p, h = without_each(y, *self._fit_and_leverages(self._design(X), y))
        return shrunk(self._rule, p, h, center_of(self.center, y.sum() - y, len(y) - 1))


class TallyPredictor:
    """Trains a rule on many tallies of (X, y), and predicts every example from each.

    The instances are whitened once, by all of them. Most samples then have a well-conditioned A,
    and share one batched eigendecomposition. The rest are fitted one by one.
    """

    def __init__(self, rule: LinearRule, X: Array, y: Array) -> None:
        self._rule, self._X, self._y = rule, rule._design(X), y
        span = rule._factor(self._X, y)
        self._Z, ridge_rows = span.whiten(self._X), np.sqrt(span.ridge)[:, None] * span.whitener
        self._ridge, self._products = ridge_rows.T @ ridge_rows, None
        if 0 < len(y) * span.rank**2 <= _MAX_PRODUCT_ENTRIES and not span.outside(self._X).any():
            self._products = np.einsum("ki,kj->kij", self._Z, self._Z).reshape(len(y), -1)

    def __call__(self, tallies: Any) -> Array:
        batches = 1 + 10 * len(tallies) * self._ridge.size // _MAX_PRODUCT_ENTRIES
        parts = np.array_split(tallies.astype(np.float64), min(batches, len(tallies)))
        return _checks.representable(np.vstack([*map(self._together, parts)]), "a prediction")

    def _together(self, counts: Array) -> Array:
        center = center_of(self._rule.center, counts @ self._y, counts.sum(axis=1))
        centers = np.broadcast_to(center, len(counts))
        predictions, is_sound = np.empty(counts.shape), np.zeros(len(counts), dtype=bool)
        if self._products is not None:
            A = (counts @ self._products).reshape(-1, *self._ridge.shape) + self._ridge
            values, vectors = np.linalg.eigh(A)
            is_sound = values[:, 0] > np.maximum(1e-5 * values[:, -1], 1e-100)
            values[~is_sound] = 1
            inverse = (vectors / values[:, None]) @ vectors.mT
            p = np.einsum("rij,rj->ri", inverse, counts @ (self._Z * self._y[:, None])) @ self._Z.T
            h = inverse.reshape(len(A), -1) @ self._products.T
            predictions = self._rule._rule(p, h, centers[:, None])
        fitted: dict[bytes, Array] = {}  # singular tallies tend to repeat
        for row in np.flatnonzero(~is_sound):
            if (key := counts[row].tobytes()) not in fitted:
                fitted[key] = self._alone(counts[row], centers[row])
            predictions[row] = fitted[key]
        return predictions

    def _alone(self, counts: Array, center: float) -> Array:
        if not (drawn := counts > 0).any():
            return np.full(len(counts), center)
        span = self._rule._factor(self._X[drawn], self._y[drawn], counts[drawn])
        return self._rule._from_span(span, self._X, center)
