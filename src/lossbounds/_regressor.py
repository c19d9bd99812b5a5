"""What makes each of the package's rules a scikit-learn regressor."""

import copy
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _checks, _labels
from ._checks import Array

Center = float | Literal["mean"]
_AS_FLOATS = {"dtype": np.float64, "ensure_all_finite": False}


def _is_ready(values: Any, ndim: int) -> bool:
    """Such an array needs no conversion, and looking for one takes longer than a small fit."""
    is_array = type(values) is np.ndarray and values.dtype == np.float64
    return is_array and values.ndim == ndim and values.size > 0


def center_of(center: Center, total: Any, size: Any) -> Any:
    """Where a rule shrinks to, after `size` training outcomes that sum to `total`."""
    if not isinstance(center, str):
        return _checks.number(center, "center")
    if center != "mean":
        raise ValueError(f'center must be a number or "mean", not {center!r}')
    return total / np.maximum(size, 1)


class Regressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Checks the input of the four public methods. A rule supplies the four private ones."""

    center: Center = 0.0
    _columns: Any = None  # scikit-learn compares column names only if they are strings
    _time_units: _labels.TimeUnits = {}

    def _learn(self, X: Array, y: Array) -> None:
        raise NotImplementedError

    def _predict(self, queries: Array) -> Array:
        raise NotImplementedError

    def _h(self, queries: Array) -> Array:
        raise NotImplementedError

    def _held_out(self, X: Array, y: Array) -> Array:
        raise NotImplementedError

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the training examples. If they are refused, the rule stays as it was.

        :returns: The rule itself.
        """
        draft = copy.copy(self)
        rows, outcomes = draft._examples(X, y)
        draft._columns, draft._time_units = _labels.last_axis_of(X), _labels.time_units(X)
        draft._center = center_of(self.center, outcomes.sum(), len(outcomes))
        draft._learn(rows, outcomes)
        self.__dict__ = draft.__dict__
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Predict each row as if it alone were the new instance.

        :returns: An array with one prediction for each row.
        """
        return _checks.representable(self._predict(self._queries(X)), "a prediction")

    def query_leverage(self, X: ArrayLike) -> Array:
        r"""The leverage :math:`h/(1+h)` of each row as a new instance; 1 outside the span.

        :returns: An array with one number in [0, 1] for each row.
        """
        h: Array = np.minimum(self._h(self._queries(X)), 1e300)
        return h / (1 + h)

    def leave_one_out(self, X: ArrayLike, y: ArrayLike) -> Array:
        """Predict each row from the other rows, in closed form. Any earlier fit is kept.

        :returns: An array with one prediction for each row.
        """
        scratch: Regressor = clone(self)
        return scratch._held_out(*scratch._examples(X, y))

    def _examples(self, X: Any, y: Any) -> tuple[Array, Array]:
        _checks.refuse_non_numbers(X, "X")
        if y is not None:
            _checks.refuse_non_numbers(y, "y")
        _labels.refuse_reordered(_labels.rows_of(X), _labels.rows_of(y), "X", "y")
        is_ready = _is_ready(X, ndim=2) and _is_ready(y, ndim=1) and len(X) == len(y)
        X, y = validate_data(self, X, y, skip_check_array=is_ready, **_AS_FLOATS)
        _checks.refuse_non_finite(X, "X", getattr(self, "feature_names_in_", None))
        return X, _checks.floats(y, "y")

    def _queries(self, X: Any) -> Array:
        check_is_fitted(self, "_center")
        _checks.refuse_non_numbers(X, "X")
        is_ready = _is_ready(X, ndim=2)
        queries: Array = validate_data(
            self, X, reset=False, skip_check_array=is_ready, **_AS_FLOATS
        )
        _labels.refuse_other_columns(self._columns, self._time_units, X, "X")
        _checks.refuse_non_finite(queries, "X", getattr(self, "feature_names_in_", None))
        return queries
