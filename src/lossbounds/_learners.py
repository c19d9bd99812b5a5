"""Checking, indexing and calling someone else's learner."""

import copy
import inspect
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from . import _checks, _labels
from ._checks import Array
from ._lazy import is_instance
from ._settings import center_of

_LINEAR_RULES = ("LeastSquares", "Vovk", "ForsterWarmuth")
_OWN_RULES = (*_LINEAR_RULES, "KernelForsterWarmuth", "ReweightedVovk")


class MeanLabel:
    """Predicts the mean label under a classifier's probabilities: for 0 and 1, that of a 1."""

    def __init__(self, classifier: Any) -> None:
        self.classifier = classifier

    def fit(self, X: Any, y: Array) -> None:
        self.fitted_ = trained(self.classifier, X, y)

    def predict(self, X: Any) -> Any:
        return self.fitted_.predict_proba(X) @ self.fitted_.classes_


class FromFunction:
    """Keeps the training set, and hands it to `function` with each batch of queries."""

    def __init__(self, function: Callable[..., Any], X: Any, y: Array, has_instances: bool) -> None:
        self.function, self.X_, self.y_, self.has_instances = function, X, y, has_instances

    def predict(self, X: Any) -> Any:
        if self.has_instances:  # on copies, which the function may overwrite
            rows = self.X_.copy() if isinstance(self.X_, np.ndarray) else copy.deepcopy(self.X_)
            return self.function(rows, self.y_.copy(), X)
        prediction = self.function(self.y_.copy())
        if np.size(prediction) != 1:
            raise ValueError(f"rule(outcomes) must be one number, not shape {np.shape(prediction)}")
        return np.repeat(prediction, len(X))


class Untrained:
    """Stands in for a regressor that has no examples to be fitted to."""

    def __init__(self, learner: Any) -> None:
        last = last_step(learner)
        is_ours = is_instance(last, "lossbounds._regressor", "Regressor")
        self.center = center_of(last.center, 0.0, 0) if is_ours else 0.0

    def predict(self, X: Any) -> Array:
        return np.full(X.shape[0], self.center)


def is_function(learner: Any) -> bool:
    return callable(learner) and not hasattr(learner, "fit")


def own_class(learner: Any) -> str | None:
    """Its class's name, if that is the package's. A subclass may predict differently."""
    return type(learner).__name__ if type(learner).__module__.startswith("lossbounds.") else None


def is_own_rule(learner: Any) -> bool:
    return own_class(learner) in _OWN_RULES


def is_linear_rule(learner: Any) -> bool:
    return own_class(learner) in _LINEAR_RULES


def needs(learner: Any) -> int | None:
    """How many arguments a function must be given: 1 for outcomes, 2 on-line, and otherwise 3."""
    if not is_function(learner):
        return None
    try:
        parameters = inspect.signature(learner).parameters.values()
    except ValueError:  # some built-in functions do not say
        return None
    positional = (inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD)
    return sum(each.kind in positional and each.default is each.empty for each in parameters)


def is_online(learner: Any) -> bool:
    """Whether it is f(examples, d). A lambda that calls a generator is no generator itself."""
    return inspect.isgeneratorfunction(learner) or needs(learner) == 2


def minds_order(learner: Any) -> bool:
    """Whether it says that it depends on the order of its examples, as an average does."""
    return bool(getattr(last_step(learner), "minds_order", False))


def check_learner(learner: Any, name: Any = None, *, online: bool = False) -> None:
    """`online` says whether a generator will do."""
    subject = "learner" if name is None else f"learner {name!r}"
    is_regressor = hasattr(learner, "fit") and hasattr(learner, "predict")
    if isinstance(learner, type) or not (is_regressor or is_function(learner)):
        raise ValueError(
            f"{subject} must be a function, or an object with fit and predict "
            f"such as ForsterWarmuth(), not {learner!r}"
        )
    if inspect.isgeneratorfunction(learner) and not online:
        raise ValueError(
            f"{subject} is on-line, so it has many predictors; pass Averaged({name_of(learner)})"
        )


def name_of(learner: Any) -> str:
    if getattr(learner, "minds_order", False):
        return f"Averaged({name_of(learner.learner)})"
    return str(getattr(learner, "__name__", type(learner).__name__))


@contextmanager
def naming(name: Any, when: str = "") -> Iterator[None]:
    """Put the learner's name on whatever goes wrong while it is run."""
    try:
        yield
    except Exception as error:
        kind = "" if isinstance(error, ValueError) else f" raised {type(error).__name__}"
        raise ValueError(f"learner {name!r}{when}{kind}: {error}") from error


@contextmanager
def saying(when: str | Callable[[], str]) -> Iterator[None]:
    """Add the circumstances to whatever goes wrong."""
    try:
        yield
    except Exception as error:
        kind = "" if isinstance(error, ValueError) else f"it raised {type(error).__name__}: "
        raise ValueError(f"{when() if callable(when) else when}, {kind}{error}") from error


def trained(learner: Any, X: Any, y: Array, has_instances: bool = True) -> Any:
    """A fitted copy. The `fit` of someone's own class need not return anything."""
    if is_function(learner):
        return FromFunction(learner, X, y, has_instances)
    is_average = getattr(learner, "minds_order", False)
    if not len(y) and not is_average:
        return Untrained(learner)
    from sklearn.base import clone

    fitted = clone(learner, safe=False)
    fitted.fit(None if is_average and not has_instances else X, y)
    return fitted


def first_guess(fitted: Any, queries: Any) -> Array:
    """The predictions after no examples. Few functions are written for that, so 0 stands in."""
    with warnings.catch_warnings(action="ignore"):
        try:
            return predictions(fitted, queries)
        except (ValueError, ArithmeticError, LookupError):
            return np.zeros(queries.shape[0])


def _utilities() -> Any:
    """scikit-learn's, which can index any library's data frames. Plain arrays do without."""
    import sklearn.utils

    return sklearn.utils


def indexable(X: Any) -> Any:
    """`X` with its column names, text and gaps, which a pipeline may know how to handle."""
    if np.ma.isMaskedArray(X):
        _checks.refuse_non_numbers(X, "X")
    if hasattr(X, "columns") or hasattr(X, "iloc") or _checks.is_sparse(X):
        return _utilities().indexable(X)[0]
    if np.ndim(X) == 0:
        raise ValueError("X must have one row for each example")
    return np.asarray(X)


def take(X: Any, rows: Any) -> Any:
    """A copy of these rows. A step such as StandardScaler(copy=False) overwrites its input.

    A frame's rows are labelled 0, 1, ... afresh. So its labels agree with the places in a bare y,
    and a learner may pair the two either way.
    """
    if isinstance(X, np.ndarray):
        return X[np.asarray(rows)]
    taken = _utilities()._safe_indexing(X, np.asarray(rows))
    return taken if _labels.rows_of(taken) is None else taken.reset_index(drop=True)


def predictions(fitted: Any, queries: Any) -> Array:
    size = queries.shape[0]
    answer = fitted.predict(take(queries, np.arange(size)))
    is_plain = type(answer) is np.ndarray and answer.dtype == float and answer.shape == (size,)
    if is_plain and np.isfinite(answer).all():  # the usual case, and a search has thousands
        return np.array(answer)
    if answer is None:
        raise ValueError("it returned None, and not its predictions")
    if _labels.rows_of(answer) is not None and _labels.rows_of(queries) is not None:
        asked = _labels.as_labels(range(size))
        _labels.refuse_reordered(asked, answer.index, "the queries", "its prediction")
    return one_number_each(answer, size)


def one_number_each(answer: Any, size: int) -> Array:
    result = _checks.floats(answer, "its prediction")
    if result.size != size:
        raise ValueError(
            f"it must predict one number for each of {size} rows, but gave shape {result.shape}"
        )
    return result.ravel()


def in_order(X: Any, names: list[Any] | None) -> Any:
    """`X` with its columns in the order of `names`, if it has them in another; otherwise None."""
    own = _labels.column_names(X)
    if names is None or own is None or own == names or Counter(own) != Counter(names):
        return None
    return _utilities()._safe_indexing(X, [own.index(name) for name in names], axis=1)


def last_step(learner: Any) -> Any:
    while is_instance(learner, "sklearn.pipeline", "Pipeline"):
        learner = learner[-1]
    return learner


def has_intercept(learner: Any) -> bool:
    """Whether it has fit_intercept=True, or wraps a learner that has, as a search does."""
    learner = last_step(learner)  # an earlier step's intercept, as in a selector, predicts nothing
    if isinstance(learner, list | tuple):
        return any(map(has_intercept, learner))
    if isinstance(learner, dict):  # a wrapper's attributes, or the grid that it searches
        return any(
            np.any(value) if str(key).endswith("fit_intercept") else has_intercept(value)
            for key, value in learner.items()
        )
    if hasattr(learner, "fit_intercept"):
        return bool(learner.fit_intercept)
    if hasattr(learner, "fit") and not isinstance(learner, type):
        attributes = getattr(learner, "__dict__", {})
        return has_intercept({k: v for k, v in attributes.items() if not k.endswith("_")})
    return False


def has_frozen_part(learner: Any) -> bool:
    parts = [learner, *getattr(learner, "get_params", dict)().values()]
    return any(is_instance(part, "sklearn.frozen", "FrozenEstimator") for part in parts)
