"""What makes each of the package's rules a scikit-learn regressor."""

import copy
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _checks, _labels
from ._checks import Array
from ._settings import Center, center_of


class Regressor(RegressorMixin, BaseEstimator, ABC):  # type: ignore[misc]
    """Checks the input of the public methods. A rule supplies the four private ones."""

    center: Center = 0.0
    _columns: Any = None  # scikit-learn compares column names only if they are strings
    _time_units: _labels.TimeUnits = {}

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from the examples, and return the rule. If they are refused, it stays as it was.

        Returns:
            The rule itself, so that ``.predict`` can follow.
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

        Returns:
            One prediction for each row of `X`.
        """
        return _checks.representable(self._predict(self._queries(X)), "a prediction")

    def query_leverage(self, X: ArrayLike) -> Array:
        r"""The leverage :math:`h/(1+h)` of each row as a new instance; 1 outside the span.

        Returns:
            One number in [0, 1] for each row of `X`.
        """
        h: Array = np.minimum(self._h(self._queries(X)), 1e300)
        return h / (1 + h)

    def leave_one_out(self, X: ArrayLike, y: ArrayLike) -> Array:
        """Predict each row from the other rows, in closed form. Any earlier fit is kept.

        Returns:
            One prediction for each row of `X`, made without its outcome.
        """
        scratch: Regressor = clone(self)
        return scratch._held_out(*scratch._examples(X, y))

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The coefficient of determination, as in scikit-learn."""
        _labels.refuse_unaligned(X=X, y=y, sample_weight=sample_weight)
        return float(super().score(X, y, sample_weight))

    @abstractmethod
    def _learn(self, X: Array, y: Array) -> None:
        """Keep whatever the predictions will need."""

    @abstractmethod
    def _predict(self, queries: Array) -> Array:
        """The prediction at each query."""

    @abstractmethod
    def _h(self, queries: Array) -> Array:
        """h = x'A^+x at each query, and infinity outside the span."""

    @abstractmethod
    def _held_out(self, X: Array, y: Array) -> Array:
        """Each row's prediction from the other rows. It may overwrite the fit."""

    def _column_names(self) -> list[Any]:
        return list(getattr(self, "feature_names_in_", range(self.n_features_in_)))

    def _examples(self, X: Any, y: Any) -> tuple[Array, Array]:
        _checks.refuse_non_numbers(X, "X")
        if y is not None:
            _checks.refuse_non_numbers(y, "y")
        _labels.refuse_unaligned(X=X, y=y)
        X, y = validate_data(self, X, y, dtype=np.float64, ensure_all_finite=False)
        _checks.refuse_non_finite(X, "X", getattr(self, "feature_names_in_", None))
        return X, _checks.floats(y, "y")

    def _queries(self, X: Any) -> Array:
        check_is_fitted(self, "_center")
        _checks.refuse_non_numbers(X, "X")
        types = [np.float64, np.float32]  # the span must know if the queries have fewer digits
        queries: Array = validate_data(self, X, reset=False, dtype=types, ensure_all_finite=False)
        _labels.refuse_other_columns(self._columns, self._time_units, X, "X")
        _checks.refuse_non_finite(queries, "X", getattr(self, "feature_names_in_", None))
        return queries
