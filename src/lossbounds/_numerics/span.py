"""A fitted least-squares problem: the one object behind every linear predictor."""

from functools import cached_property
from typing import Any

import numpy as np

from .._checks import Array, representable
from . import factorisation
from .factorisation import BLOCK, Directions, Factors
from .min_norm import shortest_weights
from .scaling import magnitude, norm, offsets

MAX_RIDGE_COLUMNS = 5_000


class Span:
    """Least squares on (X, y) with ridge `alpha`, in coordinates where A is the identity.

    `whitener` is a matrix W with W W' = A^+ on the span of the rows of X. With `intercept`, the
    last column of X is the constant one, and neither the ridge nor the minimum norm counts it.
    `counts` says how many times each row counts.
    """

    # A stored object may lack these three. It names all the others, so they keep their names.
    _origin: Array | None = None  # the offsets taken from the columns before factorising
    _ones: int = -1  # the place of the constant column, whose weight makes up for those offsets
    _row_space: Array | None = None  # a basis of the rows, for a ridge on fewer rows than columns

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
        self._intercept = intercept
        self.ridge = np.full(n, alpha)
        self.ridge[penalised:] = 0
        root = None if counts is None else np.sqrt(counts)
        y = y if root is None else y * root
        self._unit = magnitude(y)

        factors = self._factorise(X, y / self._unit, alpha, root)
        self.whitener, self._coordinates, directions, self._row_space = factors
        if directions is not None:  # only needed where the rows do not span the whole space
            self._scale, self._singular, self._basis, self._tolerance, self._empty = directions
        self.rank = self.whitener.shape[1]
        self._deficient = self.rank < n and self._row_space is None

    def _factorise(self, X: Array, y: Array, alpha: float, root: Array | None) -> Factors:
        """Use a quick factorisation if it is accurate on these rows, and otherwise QR.

        `root` has the square root of each row's count.
        """
        T, n = X.shape

        def rows() -> Array:
            return self._shifted(X) if root is None else self._shifted(X) * root[:, None]

        if T >= n:
            if factors := factorisation.by_gram(rows(), y, self.ridge):
                return factors
        elif alpha:
            if self._intercept:
                self._origin = np.average(X, axis=0, weights=None if root is None else root**2)
                self._origin[-1] = 0
            if factors := factorisation.by_row_space(rows(), y, alpha, self._intercept):
                return factors
            self._origin = None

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

    @property
    def _directions(self) -> Directions:
        return Directions(self._scale, self._singular, self._basis, self._tolerance, self._empty)

    def outside(self, X: Array) -> Any:
        """Which rows lie further from the span than rounding can explain."""
        if not self._deficient:
            return np.zeros(len(X), dtype=bool)
        found, X = self._directions, self._shifted(X)
        with np.errstate(all="ignore"):  # rows of unit size, so that no square leaves range
            rows = X / found.scale
            rows /= np.maximum(np.abs(rows) @ np.ones(X.shape[1]), 1e-300)[:, None]
        inside = rows @ found.basis.T
        rows -= inside @ found.basis
        squared_distance = np.einsum("ij,ij->i", rows, rows)
        # Rounding tilts a direction of the span by about its tolerance over its singular value.
        # So a row may seem this far from the span, and still lie in it.
        noise = inside**2 @ (8 * found.tolerance / found.singular) ** 2
        return ~(squared_distance <= noise) | X[:, found.empty].any(axis=1)

    def whiten(self, X: Array) -> Array:
        """The rows, taken to be in the span, in coordinates where A is the identity."""
        return self._shifted(X) @ self.whitener

    def whitened_norms(self, X: Array) -> Array:
        """x'A^+x for each row, taken to be in the span."""
        norms = np.empty(len(X))
        with np.errstate(over="ignore"):
            for start in range(0, len(X), BLOCK):
                rows = slice(start, start + BLOCK)
                Z = self.whiten(X[rows])
                norms[rows] = np.einsum("ij,ij->i", Z, Z) + self._beyond_the_rows(X[rows])
        return norms

    def _beyond_the_rows(self, X: Array) -> Any:
        """The part of x'A^+x from directions in which A is the ridge alone."""
        if self._row_space is None:
            return 0.0
        penalised = self._shifted(X)[:, : len(self._row_space)]
        rest = penalised - (penalised @ self._row_space) @ self._row_space.T
        return np.einsum("ij,ij->i", rest, rest) / self.ridge[0]

    def h(self, X: Array) -> Array:
        """h = x'A^+x for each new row, and infinity outside the span."""
        return np.where(self.outside(X), np.inf, self.whitened_norms(X))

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
        if not self._deficient or self.rank == 0:
            return self.whitener @ self._coordinates
        return shortest_weights(self._directions, self._coordinates, self._intercept)
