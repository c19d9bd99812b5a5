"""Checking, indexing and calling someone else's learner."""

from collections import Counter
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn import utils
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from . import _checks, _labels
from ._checks import Array


class MeanLabel(BaseEstimator):  # type: ignore[misc]
    """Predicts the mean label under a classifier's probabilities: for 0 and 1, that of a 1."""

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier

    def fit(self, X: Any, y: Array) -> Self:
        self.fitted_ = clone(self.classifier).fit(X, y)
        return self

    def predict(self, X: Any) -> Any:
        return self.fitted_.predict_proba(X) @ self.fitted_.classes_


def check_learner(learner: Any) -> None:
    methods = ("fit", "predict", "get_params")
    if isinstance(learner, type) or not all(hasattr(learner, name) for name in methods):
        raise ValueError(
            f"learner must be a scikit-learn regressor, such as ForsterWarmuth(), not {learner!r}"
        )


def indexable(X: Any) -> Any:
    """`X` with its column names, text and gaps, which a pipeline may know how to handle."""
    if np.ma.isMaskedArray(X):
        _checks.refuse_non_numbers(X, "X")
    if sparse.issparse(X):
        return X.tocsr()
    if hasattr(X, "columns") or hasattr(X, "iloc"):
        return X
    if np.ndim(X) == 0:
        raise ValueError("X must have one row for each example")
    return np.asarray(X)


def take(X: Any, rows: Any) -> Any:
    """A copy of these rows. A step such as StandardScaler(copy=False) overwrites its input."""
    return utils._safe_indexing(X, np.asarray(rows))


def predictions(fitted: Any, queries: Any) -> Array:
    size = queries.shape[0]
    result = _checks.floats(
        fitted.predict(take(queries, np.arange(size))), "the learner's prediction"
    )
    if result.size != size:
        raise ValueError("learner must predict one number for each row")
    return result.ravel()


def fit_and_predict(learner: Any, X: Any, y: Array, queries: Any) -> Array:
    return predictions(clone(learner).fit(X, y), queries)


def in_order(X: Any, names: list[Any] | None) -> Any:
    """`X` with its columns in the order of `names`, if it has them in another; otherwise None."""
    own = _labels.column_names(X)
    if names is None or own is None or own == names or Counter(own) != Counter(names):
        return None
    return utils._safe_indexing(X, [own.index(name) for name in names], axis=1)


def last_step(learner: Any) -> Any:
    while isinstance(learner, Pipeline):
        learner = learner[-1]
    return learner


def has_frozen_part(learner: Any) -> bool:
    parts = [learner, *learner.get_params().values()]
    return any(isinstance(part, FrozenEstimator) for part in parts)
