"""A fitted least-squares problem: the one object behind every linear predictor."""

import itertools
from functools import cached_property
from typing import Any

import numpy as np

from .._checks import Array, representable
from . import factorisation
from .factorisation import BLOCK, Directions, Factors
from .min_norm import shortest_weights
from .pickles import current_span
from .scaling import magnitude, norm, offsets

MAX_RIDGE_COLUMNS = 5_000
# A query's distance from the span, over its size. Between these two it is refused.
_HARMLESS, _DOUBTFUL = 1e-5, 0.02


class Span:
    """Least squares on (X, y) with ridge `alpha`, in coordinates where A is the identity.

    `whitener` is a matrix W with W W' = A^+ on the span of the rows of X. With `intercept`, the
    last column of X is the constant one, and neither the ridge nor the minimum norm counts it.
    `counts` says how many times each row counts.
    """

    def __init__(
        self,
        X: Array,
        y: Array,
        alpha: float = 0.0,
        intercept: bool = False,
        counts: Array | None = None,
    ) -> None:
        n = X.shape[1]
        penalised = n - 1 if intercept else n
        if alpha and penalised > MAX_RIDGE_COLUMNS:
            raise ValueError(
                f"X has {penalised:,} columns, and alpha > 0 allows {MAX_RIDGE_COLUMNS:,}; "
                'use KernelForsterWarmuth(kernel="linear") or alpha=0'
            )
        self._intercept, self._rows = intercept, len(X)
        self._origin: Array | None = None  # the offsets taken from the columns before factorising
        self._ones = -1  # the place of the constant column, whose weight makes up for those offsets
        self.ridge = np.full(n, alpha)
        self.ridge[penalised:] = 0
        root = None if counts is None else np.sqrt(counts)
        y = y if root is None else y * root
        self._unit = magnitude(y)

        factors = self._factorise(X, y / self._unit, alpha, root)
        self.whitener, self._coordinates, self._directions = factors
        self.rank = self.whitener.shape[1]

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = current_span(state)

    def _factorise(self, X: Array, y: Array, alpha: float, root: Array | None) -> Factors:
        """Use a quick factorisation if it is accurate on these rows, and otherwise QR.

        `root` has the square root of each row's count.
        """
        T, n = X.shape

        def rows() -> Array:
            return self._shifted(X) if root is None else self._shifted(X) * root[:, None]

        if (T >= n or alpha) and (factors := factorisation.by_gram(rows(), y, self.ridge)):
            return factors

        # A column such as timestamps is large and nearly constant. In floating point it looks like
        # a multiple of a column of ones, and would be lost, unless we first subtract its offset.
        low, high = X.min(axis=0), X.max(axis=0)
        ones = np.flatnonzero((low == 1) & (high == 1))
        origin = offsets(X[0], low, high)
        origin[ones[-1:]] = 0
        removed = np.abs(origin) * (np.sqrt(T) if root is None else norm(root))
        if self._intercept:
            self._origin = origin
            return factorisation.by_qr(rows(), y, self.ridge, removed)
        plain = factorisation.by_qr(rows(), y, self.ridge, np.zeros(n))
        if alpha or not ones.size or not origin.any() or len(plain.coordinates) == min(T, n):
            return plain
        # Here X has its own column of ones. Subtracting offsets changes that column's weight, and
        # so which weights are the shortest. We do it only if it raises the rank.
        self._origin, self._ones = origin, int(ones[-1])
        shifted = factorisation.by_qr(rows(), y, self.ridge, removed)
        if len(shifted.coordinates) > len(plain.coordinates):
            return shifted
        self._origin = None
        return plain

    def _shifted(self, X: Array) -> Array:
        return X if self._origin is None else X - X[:, [self._ones]] * self._origin

    def outside(self, X: Array, names: Any = None) -> Any:
        """Which rows lie further from the span than rounding can explain.

        A user's queries come with their columns' `names`, and may have fewer digits than float64.
        """
        if (found := self._directions) is None or self.rank == X.shape[1]:
            return np.zeros(len(X), dtype=bool)
        with np.errstate(all="ignore"):  # rows of unit size, so that no square leaves range
            rows = self._shifted(X) / found.scale
            size = np.maximum(np.abs(rows).max(axis=1), 1e-300)
            rows /= size[:, None]
        inside = rows @ found.basis.T
        rest = rows - inside @ found.basis
        # Rounding tilts a direction of the span by about its tolerance over its singular value.
        # So a row may seem this far from the span, and still lie in it.
        noise = inside**2 @ (8 * found.tolerance / found.singular) ** 2
        outside = ~(np.sum(rest**2, axis=1) <= noise) | self._shifted(X)[:, found.empty].any(axis=1)
        if names is not None and outside.any():
            misses = np.abs(rest[outside]) * ~found.empty
            outside[outside] = ~self._rounded(X[outside], size[outside], misses, found, names)
        return outside

    def _rounded(self, X: Array, size: Array, misses: Array, found: Directions, names: Any) -> Any:
        """Which rows were in the span until they were rounded. `misses` are over their `size`."""
        distance = misses.max(axis=1)
        typical_size = 1 / np.sqrt(self._rows)  # a scaled column has a norm of about 1
        allowed = _HARMLESS * np.maximum(size, typical_size)
        # A column that never varied has no scale, so only the query's type can excuse a change.
        error = 4 * np.finfo(np.float32).eps * np.abs(X) * (X.dtype == np.float32)
        moved = np.abs(self._shifted(X)[:, found.empty]) > error.max(axis=1, keepdims=True)
        allowed += (error / found.scale)[:, ~found.empty].max(axis=1, initial=0)
        is_rounded = (distance * size <= allowed) & ~moved.any(axis=1)
        is_unclear = (distance <= _DOUBTFUL) & ~is_rounded & ~moved.any(axis=1)
        # With fewer rows, the columns depend on each other by accident, and a near miss is chance.
        if is_unclear.any() and self._rows >= 2 * (self.rank + 1):
            miss = misses[is_unclear.argmax()]
            columns = list(itertools.compress(names, miss > miss.max() / 1e3))
            raise ValueError(
                f"the columns {columns} depended on each other in training, and a row of X misses "
                "that relation so narrowly that it may be rounded; give its full digits, drop one "
                "of those columns, or set alpha > 0"
            )
        return is_rounded

    def whiten(self, X: Array) -> Array:
        """The rows, taken to be in the span, in coordinates where A is the identity."""
        return self._shifted(X) @ self.whitener

    def whitened_norms(self, X: Array) -> Array:
        """x'A^+x for each row, taken to be in the span."""
        norms = np.empty(len(X))
        with np.errstate(over="ignore"):
            for start in range(0, len(X), BLOCK):
                Z = self.whiten(X[start : start + BLOCK])
                norms[start : start + BLOCK] = np.einsum("ij,ij->i", Z, Z)
        return norms

    def h(self, X: Array, names: Any = None) -> Array:
        """h = x'A^+x for each row, and infinity outside the span."""
        return np.where(self.outside(X, names), np.inf, self.whitened_norms(X))

    def project(self, X: Array) -> Array:
        """The least-squares prediction at each row, taken to be in the span."""
        with np.errstate(all="ignore"):
            predictions: Array = self._shifted(X) @ (self.whitener @ self._coordinates) * self._unit
        return predictions

    def predict(self, X: Array) -> Array:
        """The least-squares prediction at any row. Outside the span it has the least norm."""
        predictions, outside = self.project(X), self.outside(X)
        if outside.any():
            predictions[outside] = self._shifted(X[outside]) @ self._shortest_weights * self._unit
        return predictions

    def weights(self) -> Array:
        """The least-squares weights of least norm."""
        with np.errstate(over="ignore"):
            weights = self._shortest_weights * self._unit
            if self._origin is not None:
                weights[self._ones] -= self._origin @ weights
        return representable(weights, "a weight")

    @cached_property
    def _shortest_weights(self) -> Array:
        solution = self.whitener @ self._coordinates
        if self._directions is None or self.rank in (0, len(solution)):
            return solution
        return shortest_weights(self._directions, solution, self._intercept)
