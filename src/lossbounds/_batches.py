"""Trains one of the package's linear rules on many samples of a finite distribution at once."""

from typing import Any, cast

import numpy as np

from . import _checks
from ._checks import Array
from ._numerics.span import Span
from ._settings import center_of

_MAX_PRODUCT_ENTRIES = 20_000_000


class TallyPredictor:
    """Trains a rule on many tallies of (X, y), and predicts every example from each.

    The instances are whitened once, by all of them. Most samples then have a well-conditioned A,
    and share one batched eigendecomposition. The rest are fitted one by one.
    """

    def __init__(self, rule: Any, X: Array, y: Array) -> None:
        self._rule = rule
        self._X = rule._design(X)
        self._y = y
        span = rule._factor(self._X, y)
        self._Z = span.whiten(self._X)
        self._ridge = span.whitened_ridge()

        self._products: Array | None = None  # each example's z z', as a row
        fits_in_memory = 0 < len(y) * span.rank**2 <= _MAX_PRODUCT_ENTRIES
        if fits_in_memory and not span.outside(self._X).any():
            self._products = np.einsum("ki,kj->kij", self._Z, self._Z).reshape(len(y), -1)

    def __call__(self, tallies: Any) -> Array:
        """A row of predictions for each tally."""
        batches = 1 + 10 * len(tallies) * self._entries_for_each() // _MAX_PRODUCT_ENTRIES
        parts = np.array_split(tallies.astype(np.float64), min(batches, len(tallies)))
        predictions = np.vstack([self._one_batch(counts) for counts in parts])
        return _checks.representable(predictions, "a prediction")

    def _entries_for_each(self) -> int:
        return int(self._ridge.size)

    def _one_batch(self, counts: Array) -> Array:
        center = center_of(self._rule.center, counts @ self._y, counts.sum(axis=1))
        centers = np.broadcast_to(center, len(counts))
        predictions, is_sound = self._together(counts, centers)
        fitted: dict[bytes, Array] = {}  # singular tallies tend to repeat
        for row in np.flatnonzero(~is_sound):
            key = counts[row].tobytes()
            if key not in fitted:
                fitted[key] = self._alone(counts[row], centers[row])
            predictions[row] = fitted[key]
        return predictions

    def _together(self, counts: Array, centers: Array) -> tuple[Array, Any]:
        """The predictions, and for which tallies they can be trusted."""
        if self._products is None:
            return np.empty(counts.shape), np.zeros(len(counts), dtype=bool)
        A = (counts @ self._products).reshape(-1, *self._ridge.shape) + self._ridge
        values, vectors = np.linalg.eigh(A)
        is_sound = values[:, 0] > np.maximum(1e-5 * values[:, -1], 1e-100)
        values[~is_sound] = 1
        inverse = (vectors / values[:, None]) @ vectors.mT
        return self._from_inverses(inverse, counts, centers), is_sound

    def _from_inverses(self, inverse: Array, counts: Array, centers: Array) -> Any:
        b = counts @ (self._Z * self._y[:, None])
        p = np.einsum("rij,rj->ri", inverse, b) @ self._Z.T
        h = inverse.reshape(len(counts), -1) @ cast(Array, self._products).T
        return self._rule._formula(p, h, centers[:, None])

    def _alone(self, counts: Array, center: float) -> Any:
        drawn = counts > 0
        if not drawn.any():
            return np.full(len(counts), center)
        span = self._rule._factor(self._X[drawn], self._y[drawn], counts[drawn])
        return self._from_span(span, counts, center)

    def _from_span(self, span: Span, counts: Array, center: float) -> Any:
        return self._rule._from_span(span, self._X, center)


class ReweightedTallies(TallyPredictor):
    """The same for the reweighted rule, which needs x'A^+z for each pair of examples."""

    def _entries_for_each(self) -> int:
        return len(self._y) ** 2

    def _from_inverses(self, inverse: Array, counts: Array, centers: Array) -> Any:
        return self._from_products(self._Z @ inverse @ self._Z.T, counts)

    def _from_span(self, span: Span, counts: Array, center: float) -> Any:
        inside = np.isfinite(span.h(self._X))
        Z = np.where(inside[:, None], span.whiten(self._X), 0)
        return self._from_products(Z @ Z.T, counts)

    def _from_products(self, g: Array, counts: Array) -> Any:
        h = np.diagonal(g, axis1=-2, axis2=-1)
        weights = self._rule._outcome_weights(g, h[..., :, None], h[..., None, :])
        return np.sum(weights * (counts * self._y)[..., None, :], axis=-1)
