"""A fitted least-squares problem: the one object behind every linear predictor."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from .._checks import Array, representable
from . import factorisation, min_norm, rounding, wide
from .factorisation import BLOCK, Factors
from .pickles import current_span
from .scaling import magnitude, norm, offsets

MAX_RIDGE_SIZE = 5_000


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
        T, n = X.shape
        penalised = n - 1 if intercept else n
        if alpha and min(T, penalised) > MAX_RIDGE_SIZE:
            raise ValueError(
                f"X has {T:,} rows and {penalised:,} columns, and alpha > 0 allows only one of "
                f"them to pass {MAX_RIDGE_SIZE:,}; use fewer columns, or alpha=0"
            )
        self._intercept = intercept
        self._origin: Array | None = None  # the offsets taken from the columns before factorising
        self._ones = -1  # the place of the constant column, whose weight makes up for those offsets
        self._row_space: Array | None = None  # for a ridge on fewer rows than columns
        self._conditions: min_norm.Conditions | None = None  # worked out when first needed
        self.ridge = np.full(n, alpha)
        self.ridge[penalised:] = 0
        root = None if counts is None else np.sqrt(counts)
        y = y if root is None else y * root
        self._unit = magnitude(y)

        factors = self._factorise(X, y / self._unit, root)
        self.whitener, self._coordinates, self._directions = factors
        self.rank = self.whitener.shape[1]
        if self._directions is not None and self.rank < n:
            self._evidence = rounding.evidence_from(X, counts, self.rank)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = current_span(state)

    def _factorise(self, X: Array, y: Array, root: Array | None) -> Factors:
        """Use a quick factorisation if it is accurate on these rows, and otherwise QR.

        `root` has the square root of each row's count.
        """
        T, n = X.shape

        def rows() -> Array:
            return self._shifted(X) if root is None else self._shifted(X) * root[:, None]

        column_of_ones_norm = np.sqrt(T) if root is None else norm(root)
        if T <= np.count_nonzero(self.ridge):
            removed = np.zeros(n)
            if self._intercept:  # from the first row, the others span one dimension fewer
                self._origin = np.append(X[0, :-1], 0)
                removed = np.abs(self._origin) * column_of_ones_norm
            factors, self._row_space = wide.in_row_space(rows(), y, self.ridge, removed)
            return factors
        if T >= n and (quick := factorisation.by_gram(rows(), y, self.ridge)):
            return quick

        # A column such as timestamps is large and nearly constant. In floating point it looks like
        # a multiple of a column of ones, and would be lost, unless we first subtract its offset.
        low, high = X.min(axis=0), X.max(axis=0)
        ones = np.flatnonzero((low == 1) & (high == 1))
        origin = offsets(X[0], low, high)
        origin[ones[-1:]] = 0
        removed = np.abs(origin) * column_of_ones_norm
        if self._intercept:
            self._origin = origin
            return factorisation.by_qr(rows(), y, self.ridge, removed)

        plain = factorisation.by_qr(rows(), y, self.ridge, np.zeros(n))
        has_full_rank = len(plain.coordinates) == min(T, n)
        if has_full_rank or self.ridge.any() or not ones.size or not origin.any():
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

    def _rotated(self, X: Array) -> Array:
        """The rows as they were factorised."""
        shifted = self._shifted(X)
        return shifted if self._row_space is None else wide.rotated(shifted, self._row_space)

    def _solution(self, coordinates: Array) -> Array:
        """Weights of the shifted columns, from coordinates in which A is the identity."""
        weights = coordinates @ self.whitener.T
        return weights if self._row_space is None else wide.unrotated(weights, self._row_space)

    def outside(self, X: Array) -> Any:
        """Which rows lie further from the span than the rounding of float64 can explain."""
        found = self._directions
        if found is None or self.rank == X.shape[1]:
            return np.zeros(len(X), dtype=bool)
        shifted = self._shifted(X)
        rows, _ = found.unit_rows(shifted)  # so that no square leaves range
        inside = rows @ found.basis.T
        rest = rows - inside @ found.basis
        # Rounding tilts a direction of the span by about its tolerance over its singular value.
        # So a row may seem this far from the span, and still lie in it.
        noise = inside**2 @ (8 * found.tolerance / found.singular) ** 2
        is_near = np.einsum("ij,ij->i", rest, rest) <= noise
        return ~is_near | shifted[:, found.empty].any(axis=1)

    def whiten(self, X: Array) -> Array:
        """The rows, taken to be in the span, in coordinates where A is the identity."""
        return self._rotated(X) @ self.whitener

    def whitened_ridge(self) -> Array:
        """The ridge's share of A, in those coordinates."""
        rows = np.sqrt(self.ridge[-len(self.whitener) :, None]) * self.whitener
        share: Array = rows.T @ rows
        return share

    def whitened_norms(self, X: Array) -> Array:
        """x'A^+x for each row, taken to be in the span."""
        norms = np.empty(len(X))
        with np.errstate(over="ignore"):
            for start in range(0, len(X), BLOCK):
                rows = slice(start, start + BLOCK)
                Z = self.whiten(X[rows])
                norms[rows] = np.einsum("ij,ij->i", Z, Z)
        return norms

    def h(self, queries: Array, names: Sequence[Any] | None = None) -> Array:
        """h = x'A^+x for each query, and infinity outside the span.

        A query that was rounded out of the span counts as in it. `names` are for a refusal.
        """
        if self._row_space is not None:
            return self._wide_h(self._shifted(queries), self._row_space)
        h = self.whitened_norms(queries)
        outside = np.flatnonzero(self.outside(queries))
        if self._directions is not None and outside.size:
            rows = queries[outside]
            names = range(queries.shape[1]) if names is None else names
            was_rounded = rounding.was_rounded(
                rows, self._shifted(rows), self._directions, self._evidence, names
            )
            h[outside[~was_rounded]] = np.inf
        return h

    def _wide_h(self, shifted: Array, basis: Array) -> Array:
        alpha = self.ridge[0]
        with np.errstate(over="ignore", invalid="ignore"):
            Z = wide.rotated(shifted, basis)
            within = np.sum((Z @ self.whitener) ** 2, axis=1)
            h = within + wide.squared_distances(shifted, basis, Z, alpha) / alpha
        return np.where(np.isnan(h), np.inf, h)  # NaN is from squares that overflowed

    def may_pass_for_rounded(self, X: Array, lone: Any) -> Any:
        """Those of the `lone` training rows that are close to the span of the other rows of X.

        Left out and then queried, they could be taken for rounded, or be refused. It errs towards
        too many.
        """
        shifted = self._shifted(X)
        scale = np.maximum(norm(shifted), 1e-300)
        sizes = np.maximum(np.abs(shifted[lone] / scale).max(axis=1), 1 / np.sqrt(len(X)))
        # A^+x is orthogonal to the other rows, and its product with x is 1.
        distances = 1 / norm((scale[:, None] * self.whitener) @ self.whiten(X[lone]).T)
        limit = rounding.DOUBTFUL if len(X) > 2 * self.rank else rounding.HARMLESS
        relations = X.shape[1] - self.rank + 1
        return lone[distances <= 8 * limit * sizes * np.sqrt(relations)]

    def project(self, X: Array) -> Array:
        """The least-squares prediction at each row, taken to be in the span."""
        with np.errstate(all="ignore"):
            predictions: Array = self._shifted(X) @ self._solution(self._coordinates) * self._unit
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
            return self._unshifted(self._shortest_weights * self._unit)

    def influence(self, X: Array) -> Array:
        """For each of these training rows, how `weights` move when its outcome rises by 1."""
        return self._unshifted(self._shortest(self._solution(self.whiten(X))))

    def is_ill_conditioned(self) -> bool:
        """Whether an influence, which squares the condition number, keeps under eight digits."""
        found = self._directions
        return found is not None and found.singular[0] > 1e4 * found.singular[-1]

    def any_influence(self, X: Array) -> Array:
        """Moves of the weights that change the fit as `influence` does, but may be longer."""
        return self._unshifted(self._solution(self.whiten(X)))

    @cached_property
    def _shortest_weights(self) -> Array:
        return self._shortest(self._solution(self._coordinates))

    def _shortest(self, weights: Array) -> Array:
        if self._directions is None or self.rank in (0, len(self.whitener)):
            return weights
        if self._conditions is None:
            self._conditions = min_norm.conditions(self._directions, self._intercept)
        return min_norm.shortest_weights(self._conditions, weights, self._intercept)

    def _unshifted(self, weights: Array) -> Array:
        """The weights of the columns as they were given. This overwrites its argument."""
        if self._origin is not None:
            weights[..., self._ones] -= weights @ self._origin
        return representable(weights, "a weight")
