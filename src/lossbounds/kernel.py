"""Forster and Warmuth's rule in the feature space of a kernel."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import LinAlgError, cho_solve, cholesky, solve_triangular
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import kernel_metrics, pairwise_kernels

from . import _checks
from ._checks import Array
from ._linear import shrunk, without_each
from ._numerics.scaling import EPS, magnitude
from ._regressor import Regressor
from ._settings import Center, center_of

Kernel = str | Callable[[Array, Array], float]
MAX_ROWS = 10_000  # the kernel matrix then takes 800 MB
_QUERY_BLOCK = 256


def refuse_many_rows(rows: int, name: str) -> None:
    if rows > MAX_ROWS:
        raise ValueError(
            f"{name} has {rows:,} rows, and the kernel matrix is limited to {MAX_ROWS:,}; "
            "use ForsterWarmuth on features from sklearn.kernel_approximation.Nystroem"
        )


class KernelForsterWarmuth(Regressor):
    r"""The kernel ridge prediction divided by :math:`(1+h)^2`.

    Here :math:`h = (k(x,x) - k_x^\top (K + aI)^{-1} k_x)/a`, where :math:`K` is the kernel matrix
    of the training instances, at most 10,000 of them, and :math:`k_x` holds their kernel values
    with :math:`x`. See :doc:`/book/paper/06d-dimension-and-kernels`.

    Args:
        alpha: The ridge constant :math:`a > 0`.
        kernel: A positive semi-definite one: scikit-learn's name for it, or a function of two rows.
        gamma: The named kernel's scale; ``None`` is scikit-learn's default.
        center: Where predictions shrink to, as in :class:`ForsterWarmuth`.

    >>> X, y, x = np.array([[1], [1]]), np.array([3, 3]), np.array([1])
    >>> inverse, k_x = np.linalg.inv(X @ X.T + np.eye(2)), X @ x
    >>> textbook = k_x @ inverse @ y / (1 + x @ x - k_x @ inverse @ k_x) ** 2
    >>> rule = KernelForsterWarmuth(kernel="linear").fit(X, y)
    >>> print(textbook.round(6), rule.predict([x]).round(6))
    1.125 [1.125]
    """

    def __init__(
        self,
        alpha: float = 1.0,
        *,
        kernel: Kernel = "rbf",
        gamma: float | None = None,
        center: Center = 0.0,
    ) -> None:
        self.alpha = alpha
        self.kernel = kernel
        self.gamma = gamma
        self.center = center

    def _formula(self, p: Array, h: Array, center: Any) -> Any:
        return center + (p - center) / (1 + h) ** 2

    def _predict(self, queries: Array) -> Array:
        p, h = self._p_and_h(queries)
        return shrunk(self._formula, p, h, self._center)

    def _held_out(self, X: Array, y: Array) -> Array:
        self._learn(X, y)
        # The hat matrix is I - a (K + aI)^-1.
        inverse = solve_triangular(self._factor, np.eye(len(y)), lower=True, overwrite_b=True)
        xi = 1 - self.alpha * np.einsum("ij,ij->j", inverse, inverse)
        p, h = without_each(y, y - self.alpha * self._dual, xi)
        return shrunk(self._formula, p, h, center_of(self.center, y.sum() - y, len(y) - 1))

    def _learn(self, X: Array, y: Array) -> None:
        if _checks.number(self.alpha, "alpha") <= 0:
            raise ValueError(
                f"alpha must be positive, not {self.alpha!r}: without a ridge, a strictly positive "
                "definite kernel puts every new instance outside the span, and the rule predicts 0"
            )
        if not callable(self.kernel) and self.kernel not in kernel_metrics():
            names = ", ".join(sorted(kernel_metrics()))
            raise ValueError(f"kernel must be a function or one of {names}; not {self.kernel!r}")
        if self.gamma is not None:
            _checks.positive(self.gamma, "gamma")
        refuse_many_rows(len(X), "X")
        self._X, K = X.copy(), self._kernel(X, X)
        if self.alpha < 1e4 * EPS * K.trace():
            raise ValueError(
                f"alpha={self.alpha!r} is lost in the rounding of kernel values as large as "
                f"{K.max():.3g}; raise alpha or standardise X"
            )
        K[np.diag_indices_from(K)] += self.alpha
        try:
            self._factor = cholesky(K.T, lower=True, overwrite_a=True, check_finite=False)
        except LinAlgError as error:
            raise ValueError(f"kernel {self.kernel!r} is not positive semi-definite") from error
        self._dual = cho_solve((self._factor, True), y, check_finite=False)  # (K + aI)^-1 y

    def _p_and_h(self, queries: Array) -> tuple[Array, Array]:
        p, h = np.empty((2, len(queries)))
        queries = queries.astype(np.float64)
        for start in range(0, len(queries), _QUERY_BLOCK):
            rows = slice(start, start + _QUERY_BLOCK)
            k_x = self._kernel(queries[rows], self._X)
            k_xx = self._kernel(queries[rows], queries[rows]).diagonal()
            explained = solve_triangular(self._factor, k_x.T, lower=True, check_finite=False)
            p[rows] = k_x @ self._dual
            h[rows] = (k_xx - (explained**2).sum(axis=0)) / self.alpha
        if h.min() < -0.01:  # far more than rounding, given the check on alpha
            raise ValueError(f"kernel {self.kernel!r} is not positive semi-definite")
        return p, np.maximum(h, 0)

    def _h(self, queries: Array) -> Array:
        return self._p_and_h(queries)[1]

    def _kernel(self, X: Array, other: Array) -> Array:
        if self.kernel == "rbf":  # scikit-learn's distances come from dot products, which cancel
            K: Array = cdist(X, other, "sqeuclidean")
            K *= -float(self.gamma or 1 / X.shape[1])
            return np.exp(K, out=K)
        if self.kernel == "cosine":  # its norms must not overflow
            X, other = X / magnitude(X, 1)[:, None], other / magnitude(other, 1)[:, None]
        scale = {} if self.gamma is None or callable(self.kernel) else {"gamma": self.gamma}
        with np.errstate(all="ignore"):  # on copies, since the chi-squared kernels write to them
            K = pairwise_kernels(X.copy(), other.copy(), self.kernel, filter_params=True, **scale)
        return _checks.representable(K, "the kernel of X")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.regressor_tags.poor_score = True  # it shrinks hard on small samples
        return tags
